#include "trial/installer.h"

#include <fcntl.h>

#include "base/file.h"
#include "base/text.h"
#include "env/package_store.h"
#include "env/pip_settings.h"
#include "env/version.h"
#include "trial/capture.h"

#define REQUEST GUEST_RUNTIME "/request.json"
#define INSTALL_TIMEOUT_MS (SECONDS * 3600 * 6) /* gigabytes over a slow line */

struct installer {
	const struct installer_task *task;
	const struct context *context;
	const struct recipe *recipe;
	struct pip_settings pip;
	struct session session;
	json_t *answer;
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

/* Where the task's tree is, and the packages; null if it has no package store. */
static json_t *describe_shared(const struct installer *installer)
{
	const struct engine *engine = installer->context->engine;

	if (!installer->task->tree_of)
		return json_null();

	auto_free char *packages = package_store_folder(engine, NULL);
	auto_free char *tree = package_store_folder(engine, installer->task->tree_of);
	return json_pack("{so so}", "store", json_sprintf(PACKAGES_FOLDER "/%s", packages), "tree",
			 json_sprintf(PACKAGES_FOLDER "/%s", tree));
}

static int send_request(struct installer *installer, struct error *err)
{
	const struct recipe *recipe = installer->recipe;
	struct link *link = &installer->session.link;
	auto_strv struct strv requirements = { 0 }, chosen = { 0 };
	auto_json json_t *request =
		must(json_pack("{ss ss so}", "task", installer->task->name, "folder", STORE_FOLDER,
			       "shared", describe_shared(installer)));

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
	json_object_update(request, installer->task->details);
	json_object_set_new(request, "again", json_boolean(installer->task->borrowed));
	json_object_set_new(request, "prefers_cpu",
			    json_boolean(installer->task->installation->prefers_cpu));
	json_object_set_new(request, "reinstall", json_boolean(recipe->reinstall));
	json_object_set_new(request, "indexes", json_texts(&recipe->indexes));
	json_object_set_new(request, "chosen", json_texts(&chosen));
	json_object_set_new(request, "spares", json_texts(&recipe->spares));
	json_object_set_new(request, "project", json_text(recipe->project.known_as));
	json_object_set_new(request, "no_deps", json_boolean(recipe->no_deps));
	json_object_set_new(request, "requires_python", json_text(recipe->python));
	json_object_set_new(request, "exclude_newer", json_text(recipe->exclude_newer));
	json_object_set_new(request, "allow_source", json_boolean(recipe->allow_source));
	/* An order has to last from one sandbox to the next. */
	json_object_set_new(request, "builds_apart",
			    json_boolean(!installer->context->engine->forgets_stores));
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
	if (streq(installer->task->name, "list"))
		error_add_context(err, "cannot list the releases");
	else if (streq(installer->task->name, "remove"))
		error_add_context(err, "cannot remove the packages");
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
					 .dir = GUEST_RUNTIME,
					 .timeout_ms = INSTALL_TIMEOUT_MS,
					 .on_output = on_output,
					 .context = installer };

	if (inventory_needs_python(&session->inventory, err) < 0 ||
	    guest_files_send(installer->context->guest->installer, &session->link, err) < 0 ||
	    send_pip_files(installer, err) < 0 || send_request(installer, err) < 0)
		return -1;
	strv_add_each(&args, session->inventory.interpreter, "-m", "installer", REQUEST, NULL);
	strv_add_all(&session->env, &installer->pip.proxy);
	if (link_run(&report, &session->link, &command, err) < 0)
		return -1;
	return wire_get_number(&report, "exit", -1) == 0 ? 0
							 : explain_failure(installer, &report, err);
}

/* Keep the store's size, and an image on which to run when something is to be removed from it. */
static void note_package_store(const struct installer *installer)
{
	const struct image *image = installer->task->installation->image;
	const struct engine *engine = installer->context->engine;
	auto_free char *name = NULL;

	if (!installer->task->tree_of || !json_object_get(installer->answer, "store_bytes"))
		return;
	if (engine->has_images) {
		name = xstrdup(engine->is_cluster ? image->reference : image->id);
	} else {
		auto_free char *minor = version_minor(installer->session.inventory.python);

		name = xformat(HOST_PYTHON "%s", minor);
	}
	package_store_note(engine, json_get_integer(installer->answer, "store_bytes"), name);
}

static int try_installer(json_t **answer, const struct installer_task *task, struct error *err)
{
	const struct context *context = task->installation->context;
	const struct recipe *recipe = task->installation->recipe;
	struct installer installer = { .task = task,
				       .context = context,
				       .recipe = recipe,
				       .answer = must(json_object()),
				       .errors.limit = 4 * KIB };
	auto_mounts struct mounts mounts = { 0 };
	auto_strv struct strv folders = { 0 };
	/* On an engine that remaps users, the network decides who owns the package store. */
	bool online = recipe->requirements.len || recipe->spares.len || !task->store;
	struct limits limits = { 0 };
	const struct session_spec spec = {
		.image = task->installation->image,
		.layer = &(struct layer){ .store = (char *)task->store },
		.fills_packages = task->tree_of,
		.user = identity_for(context->engine, NULL),
		.limits = &limits,
		.network = online ? NETWORK_HOST : NETWORK_NONE,
		.gpus = &(struct gpu_request){ 0 },
		.mounts = &mounts,
		.borrowed = task->borrowed,
	};
	int result = 0;

	if (online && pip_settings_load(&installer.pip, &recipe->indexes, err) < 0)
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

	note_package_store(&installer);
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

int installer_run(json_t **answer, const struct installer_task *task, struct error *err)
{
	const struct engine *engine = task->installation->context->engine;

	for (int attempts = 1; try_installer(answer, task, err) < 0; attempts++)
		if (task->borrowed || !engine_retries(err, attempts) ||
		    pause_for(SECONDS, engine->cancel, err) < 0)
			return -1;
	return 0;
}
