#include "trial/install.h"

#include <fcntl.h>

#include "base/file.h"
#include "base/text.h"
#include "env/pip_settings.h"
#include "trial/capture.h"

#define INSTALLER GUEST_RUNTIME "/installer.py"
#define REQUEST GUEST_RUNTIME "/request.json"
#define INSTALL_TIMEOUT_MS (SECONDS * 3600 * 6) /* gigabytes over a slow line */

struct installer {
	const struct context *context;
	const struct recipe *recipe;
	struct pip_settings pip;
	struct session session;
	json_t *request, *answer;
	struct str line;
	struct capture errors;
};

/* Each line that the installer prints is a JSON object: progress, or the answer. */
static void on_output(void *context, bool is_stderr, const char *bytes, size_t len)
{
	struct installer *installer = context;
	struct progress *progress = installer->context->progress;
	struct str *line = &installer->line;

	if (is_stderr)
		capture_add(&installer->errors, bytes, len);
	else if (line->len < 4 * MIB)
		str_add(line, bytes, len);
	for (const char *end; (end = memchr(str_text(line), '\n', line->len));) {
		auto_json json_t *message =
			json_loadb(line->data, (size_t)(end - line->data), 0, NULL);

		if (json_get_string(message, "progress"))
			progress->update(progress, json_get_text(message, "progress"), 0, 0);
		else
			json_object_update(installer->answer, message);
		str_drop_front(line, (size_t)(end - line->data) + 1);
	}
}

/* Copy a host's file in. Secrets travel this way, and never in the engine's settings. */
static int send_copy(struct link *link, const char *source, const char *target, struct error *err)
{
	auto_close int fd = open(source, O_RDONLY | O_CLOEXEC);

	if (fd < 0) {
		error_fill_errno(err, "cannot read '%s'", source);
		return error_blame(err, CAUSE_INSTALL);
	}
	if (link_send_entry(link, "file", target, 0600, 0, NULL, err) < 0)
		return -1;
	return link_send_content(link, fd, source, err);
}

static int send_pip_files(struct installer *installer, struct error *err)
{
	struct link *link = &installer->session.link;
	const struct pip_settings *pip = &installer->pip;
	const char *client = json_get_string(pip->options, "client-cert");

	if (pip->netrc && link_send_file(link, GUEST_HOME "/.netrc", 0600,
					 (struct blob){ pip->netrc, strlen(pip->netrc) }, err) < 0)
		return -1;
	if ((pip->authorities &&
	     send_copy(link, pip->authorities, GUEST_HOME "/authorities.pem", err) < 0) ||
	    (client && send_copy(link, client, GUEST_HOME "/client.pem", err) < 0))
		return error_wrap(err, "pip's settings name a certificate");
	if (pip->authorities)
		json_object_set_new(pip->options, "cert",
				    json_string(GUEST_HOME "/authorities.pem"));
	if (client)
		json_object_set_new(pip->options, "client-cert",
				    json_string(GUEST_HOME "/client.pem"));
	return 0;
}

static int send_request(struct installer *installer, struct error *err)
{
	const struct recipe *recipe = installer->recipe;
	struct link *link = &installer->session.link;
	auto_strv struct strv requirements = { 0 }, chosen = { 0 };
	json_t *request = installer->request;

	strv_foreach(requirement, &recipe->requirements) {
		bool is_file = **requirement == '/';

		strv_add_owned(&requirements, is_file ? path_join("/tmp", path_name(*requirement))
						      : xstrdup(*requirement));
		if (strv_has(&recipe->chosen, *requirement))
			strv_add(&chosen, requirements.items[requirements.len - 1]);
		if (is_file && send_copy(link, *requirement,
					 requirements.items[requirements.len - 1], err) < 0)
			return -1;
	}
	json_object_set_new(request, "requirements", json_texts(&requirements));
	json_object_set_new(request, "chosen", json_texts(&chosen));
	json_object_set_new(request, "spares", json_texts(&recipe->spares));
	json_object_set_new(request, "no_deps", json_boolean(recipe->no_deps));
	json_object_set_new(request, "requires_python", json_text(recipe->python));
	json_object_set_new(request, "exclude_newer", json_text(recipe->exclude_newer));
	json_object_set_new(request, "allow_source", json_boolean(recipe->allow_source));
	json_object_set_new(request, "pip",
			    installer->pip.options ? json_incref(installer->pip.options)
						   : json_object());
	/* The host's own packages are not part of any environment. */
	json_object_set_new(request, "base",
			    installer->context->engine->has_images
				    ? map_as_json(&installer->session.inventory.versions)
				    : json_null());

	auto_free char *text = must(json_dumps(request, 0));
	return link_send_file(link, REQUEST, 0600, (struct blob){ text, strlen(text) }, err);
}

static int explain_failure(const struct installer *installer, const struct str *report,
			   struct error *err)
{
	auto_free char *last = capture_last_lines(&installer->errors, 1);
	const char *reason = json_get_string(installer->answer, "error");
	const char *advice = json_get_string(installer->answer, "advice");
	auto_free char *said = without_credentials(reason ? reason : last);

	if (wire_get_number(report, "oom_kills", 0) > 0)
		error_fill(err, ERROR_OTHER, "the installer ran out of memory");
	else if (wire_get(report, "timeout"))
		error_fill(err, ERROR_OTHER, "the installer ran out of time");
	else
		error_fill(err, ERROR_OTHER, "%s", said);
	if (json_object_get(installer->request, "list"))
		error_add_context(err, "cannot list the releases");
	else
		error_add_context(err, "cannot install the packages");
	if (advice)
		error_add_advice(err, "%s", advice);
	else
		error_add_advice(err, "check the requirements, and the index with 'repro doctor'");
	return error_blame(err, CAUSE_INSTALL);
}

static int converse(struct installer *installer, struct error *err)
{
	struct session *session = &installer->session;
	auto_strv struct strv args = { 0 };
	auto_str struct str report = { 0 };
	const struct command command = { .args = &args,
					 .env = &session->env,
					 .dir = GUEST_HOME,
					 .timeout_ms = INSTALL_TIMEOUT_MS,
					 .on_output = on_output,
					 .context = installer };

	if (inventory_needs_python(&session->inventory, err) < 0 ||
	    send_pip_files(installer, err) < 0 || send_request(installer, err) < 0)
		return -1;
	strv_add_each(&args, session->inventory.interpreter, INSTALLER, REQUEST, NULL);
	strv_add_all(&session->env, &installer->pip.proxy);
	if (link_run(&report, &session->link, &command, err) < 0)
		return -1;
	return wire_get_number(&report, "exit", -1) == 0 ? 0
							 : explain_failure(installer, &report, err);
}

/* `borrowed` is a sandbox to run it in, or NULL for one of its own. */
static int try_installer(json_t **answer, json_t *request, const struct context *context,
			 const struct image *image, const struct layer *layer,
			 const struct recipe *recipe, struct sandbox *borrowed, struct error *err)
{
	struct installer installer = { .context = context,
				       .recipe = recipe,
				       .request = request,
				       .answer = must(json_object()),
				       .errors.limit = 4 * KIB };
	auto_mounts struct mounts mounts = { 0 };
	auto_strv struct strv folders = { 0 };
	bool online = recipe->requirements.len || recipe->spares.len || !layer;
	struct limits limits = { 0 };
	const struct session_spec spec = {
		.image = image,
		.layer = layer,
		.user = identity_for(context->engine, NULL),
		.limits = &limits,
		.network = online ? NETWORK_HOST : NETWORK_NONE,
		.gpus = &(struct gpu_request){ 0 },
		.mounts = &mounts,
		.borrowed = borrowed,
	};
	int result = 0;

	if (online && pip_settings_load(&installer.pip, err) < 0)
		result = error_blame(err, CAUSE_INSTALL);
	limits_complete(&limits, context->engine, false);
	mounts_add_scratch(&mounts);
	if (!context->engine->is_remote)
		pip_local_sources(&folders, &installer.pip);
	strv_foreach(folder, &folders)
		mounts_add(&mounts, *folder, *folder);
	if (result == 0)
		result = session_open(&installer.session, context, &spec, err);
	if (result == 0)
		result = converse(&installer, err);

	context->progress->update(context->progress, NULL, 0, 0);
	session_close(&installer.session, result < 0 ? err : NULL);
	session_clear(&installer.session);
	pip_settings_clear(&installer.pip);
	capture_clear(&installer.errors);
	str_clear(&installer.line);
	json_decref(*answer);
	*answer = installer.answer;
	return result;
}

/* Takes `request`. */
static int run_installer(json_t **answer, json_t *request, const struct context *context,
			 const struct image *image, const struct layer *layer,
			 const struct recipe *recipe, struct error *err)
{
	auto_json json_t *owned = request;

	for (int attempts = 1;
	     try_installer(answer, owned, context, image, layer, recipe, NULL, err) < 0; attempts++)
		if (!engine_retries(err, attempts) ||
		    pause_for(SECONDS, context->engine->cancel, err) < 0)
			return -1;
	return 0;
}

/* The recipe's requirements, fit to show on one line. */
static char *brief_requirements(const struct recipe *recipe)
{
	auto_free char *list = strv_join(&recipe->requirements, " ");
	auto_free char *safe = without_credentials(list);

	return text_one_line(safe, 200);
}

int install_layer(struct layer_contents *out, const struct context *context,
		  const struct image *image, const struct layer *layer, const struct recipe *recipe,
		  struct error *err)
{
	auto_free char *wanted = brief_requirements(recipe);
	auto_json json_t *answer = NULL;

	if (*wanted)
		progress_notice(context->progress, _("installing %s"), wanted);
	if (run_installer(&answer, json_pack("{ss}", "folder", STORE_FOLDER), context, image, layer,
			  recipe, err) < 0)
		return -1;
	map_set_from_json(&out->installed, json_object_get(answer, "installed"));
	map_set_from_json(&out->spares, json_object_get(answer, "spares"));
	json_get_texts(&out->notes, answer, "notes");
	out->bytes = json_get_integer(answer, "bytes");
	return 0;
}

/* Files and URLs stay as they are; all else is the very versions that were installed. */
static int pin_recipe(struct recipe *out, const struct recipe *recipe, const struct map *installed,
		      struct error *err)
{
	recipe_copy(out, recipe);
	set_owned(&out->exclude_newer, NULL);
	out->no_deps = true;
	strv_foreach(requirement, &recipe->requirements)
		if (requirement_is_plain(*requirement))
			recipe_drop_project(out, *requirement);
	map_foreach(name, installed) {
		auto_free char *pin = xformat("%s==%s", name, map_get(installed, name));

		if (!requirements_name_project(&out->requirements, name) &&
		    recipe_add(out, pin, err) < 0)
			return error_blame(err, CAUSE_INSTALL);
	}
	return 0;
}

static int install_again(const struct refill *refill, struct sandbox *sandbox, struct error *err)
{
	const struct reinstallation *again = (const struct reinstallation *)refill;
	const struct map *installed = &again->layer->contents.installed;
	auto_map struct map reinstalled = { 0 };
	auto_json json_t *request = json_pack("{ss}", "folder", STORE_FOLDER), *answer = NULL;
	CLEANUP(recipe_clear) struct recipe pinned = { 0 };

	if (pin_recipe(&pinned, again->recipe, installed, err) < 0 ||
	    try_installer(&answer, request, again->context, again->image,
			  &(struct layer){ .store = again->layer->store }, &pinned, sandbox,
			  err) < 0)
		return -1;
	map_set_from_json(&reinstalled, json_object_get(answer, "installed"));
	if (map_equals(&reinstalled, installed))
		return 0;
	error_fill(err, ERROR_OTHER, "the packages are no longer those that were first installed");
	error_add_advice(err, "add --reinstall");
	return error_blame(err, CAUSE_INSTALL);
}

struct reinstallation install_refill(const struct context *context, const struct image *image,
				     const struct layer *layer, const struct recipe *recipe)
{
	return (struct reinstallation){ .refill = { install_again },
					.context = context,
					.image = image,
					.layer = layer,
					.recipe = recipe };
}

int install_rank_pythons(struct strv *out, const struct context *context, const struct image *image,
			 const struct recipe *recipe, const struct strv *versions,
			 struct error *err)
{
	auto_free char *wanted = brief_requirements(recipe);
	auto_json json_t *answer = NULL;

	if (*wanted)
		progress_notice(context->progress, _("choosing a Python for %s"), wanted);
	if (run_installer(&answer, json_pack("{so}", "rank", json_texts(versions)), context, image,
			  NULL, recipe, err) < 0)
		return -1;
	json_get_texts(out, answer, "pythons");
	return 0;
}

static void read_releases(struct releases *out, const json_t *list)
{
	const json_t *release;
	size_t i;

	json_array_foreach(list, i, release)
		*APPEND(out->items, out->count) = (struct release){
			.pin = xstrdup(json_get_text(release, "pin")),
			.version = xstrdup(json_get_text(release, "version")),
			.day = xstrdup(json_get_text(release, "day")),
			.bytes = json_get_integer(release, "bytes"),
		};
}

int install_find_releases(struct release_lists *out, struct strv *notes,
			  const struct context *context, const struct image *image,
			  const struct recipe *recipe, struct release_extras extras,
			  struct error *err)
{
	auto_free char *wanted = brief_requirements(recipe);
	auto_strv struct strv also = { 0 };
	auto_json json_t *answer = NULL;
	const json_t *releases;
	size_t i;

	if (extras.previews)
		strv_add(&also, "pre");
	if (extras.yanked)
		strv_add(&also, "yanked");
	if (extras.days)
		strv_add(&also, "days");
	if (*wanted)
		progress_notice(context->progress, _("listing the releases of %s"), wanted);
	if (run_installer(&answer, json_pack("{so}", "list", json_texts(&also)), context, image,
			  NULL, recipe, err) < 0)
		return -1;
	json_array_foreach(json_object_get(answer, "projects"), i, releases)
		read_releases(APPEND(out->items, out->count), releases);
	json_get_texts(notes, answer, "notes");
	return 0;
}
