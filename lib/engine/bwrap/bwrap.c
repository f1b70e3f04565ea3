#include "engine/bwrap/internal.h"

#include <poll.h>
#include <sys/socket.h>

#include "base/file.h"
#include "base/pattern.h"
#include "base/process.h"
#include "engine/channel.h"
#include "engine/delivery.h"

#define OLDEST_VERSION "0.6"
#define PATIENCE_MS (15 * SECONDS)

struct jail {
	struct sandbox sandbox;
	struct channel channel;
};

static struct jail *jail_of(struct sandbox *sandbox)
{
	return (struct jail *)sandbox;
}

static bool kernel_switch_is(const char *path, const char *value)
{
	auto_error struct error ignored = { 0 };
	auto_str struct str text = { 0 };

	return file_read(&text, path, KIB, &ignored) == 0 && starts_with(str_text(&text), value);
}

/*
 * Add the reason and the advice to an error whose message is bubblewrap's own last line. Most
 * refusals are the machine's policy on user namespaces. Returns -1.
 */
static int explain_refusal(struct error *err)
{
	static struct pattern apparmor = {
		.source = "uid map: Permission denied|RTM_NEWADDR: Operation not permitted"
	};
	static struct pattern namespaces = { .source = "(?i)namespace|Can't mount proc" };

	if (pattern_matches(&apparmor, err->message) ||
	    (pattern_matches(&namespaces, err->message) &&
	     kernel_switch_is("/proc/sys/kernel/apparmor_restrict_unprivileged_userns", "1"))) {
		error_add_context(
			err, "AppArmor does not let bubblewrap make a sandbox, as on Ubuntu 24.04");
		error_add_advice(
			err,
			"allow it once with: echo 'abi <abi/4.0>, profile bwrap /usr/bin/bwrap flags=(unconfined) { userns, }' "
			"| sudo tee /etc/apparmor.d/bwrap && sudo apparmor_parser -r /etc/apparmor.d/bwrap");
	} else if (pattern_matches(&namespaces, err->message)) {
		error_add_context(err, "this machine does not let bubblewrap make a sandbox");
		error_add_advice(
			err,
			"have an administrator allow user namespaces (sysctl user.max_user_namespaces and "
			"kernel.unprivileged_userns_clone); inside a container, run repro on its host");
	} else {
		error_add_context(err, "bubblewrap could not start the sandbox");
		error_add_advice(err, "run 'repro doctor'");
	}
	return error_blame(err, CAUSE_ENGINE);
}

int bwrap_try(struct engine *engine, struct error *err)
{
	auto_strv struct strv args = { 0 };
	auto_str struct str output = { 0 };

	bwrap_add_isolation(&args);
	strv_add(&args, "/bin/true");
	if (process_run(&output, &args, NULL, patience_for(PATIENCE_MS, engine->cancel), err) < 0)
		return explain_refusal(err);
	return 0;
}

static int bwrap_resolve(struct image *out, struct engine *engine, const char *reference,
			 enum resolve_mode mode, struct progress *progress, struct error *err)
{
	const char *version = after_prefix(reference, HOST_PYTHON);

	(void)progress;
	image_clear(out);
	if (version)
		bwrap_find_python(out, version, engine->cancel);
	if (out->id || mode == RESOLVE_LOCAL)
		return 0;
	if (!version)
		return error_set(err, "'%s' is an image, and the bwrap engine has none", reference);
	error_fill(err, ERROR_NOT_FOUND, "this machine has no Python %s", version);
	error_add_advice(
		err,
		"get it with 'uv python install %s', 'pyenv install %s' or 'conda create -n py python=%s'",
		version, version, version);
	return error_blame(err, CAUSE_MISSING_COMMAND);
}

static int bwrap_send(struct sandbox *sandbox, struct blob bytes, struct patience patience,
		      struct error *err)
{
	return channel_send(&jail_of(sandbox)->channel, bytes, patience, err);
}

static int bwrap_receive(struct str *out, struct sandbox *sandbox, struct patience patience,
			 struct error *err)
{
	return channel_receive(out, &jail_of(sandbox)->channel, patience, err);
}

static void bwrap_stop(struct sandbox_end *out, struct sandbox *sandbox)
{
	channel_close(out ? &out->last_words : NULL, &jail_of(sandbox)->channel, 5 * SECONDS);
	free(sandbox);
}

/* bubblewrap fails after it has been started, so wait for the guest's first byte. */
static int await_guest(struct jail *jail, struct error *err)
{
	char first;

	if (wait_for_fd(jail->channel.stream, POLLIN,
			patience_for(4 * PATIENCE_MS, jail->sandbox.engine->cancel), err) < 0)
		return -1;
	if (recv(jail->channel.stream, &first, 1, MSG_PEEK) == 1)
		return 0;

	auto_free char *said = scratch_file_last_line(jail->channel.errors);
	error_fill(err, ERROR_OTHER, "%s", said ? said : _("it did not say why"));
	return explain_refusal(err);
}

static int bwrap_start(struct sandbox **out, struct engine *engine, const struct sandbox_spec *spec,
		       struct error *err)
{
	auto_strv struct strv args = { 0 }, env = { 0 };
	__attribute__((unused)) auto_close int lock = delivery_hold();

	if (bwrap_arguments(&args, &env, engine, spec, err) < 0)
		return error_blame(err, CAUSE_ENGINE);

	struct jail *jail = xcalloc(1, sizeof(*jail));

	jail->sandbox.engine = engine;
	if (channel_open(&jail->channel, &args, &env, err) < 0 || await_guest(jail, err) < 0) {
		bwrap_stop(NULL, &jail->sandbox);
		return error_blame(err, CAUSE_ENGINE);
	}
	*out = &jail->sandbox;
	return 0;
}

static int bwrap_list(struct items *out, struct engine *engine, enum item_kind kind,
		      const char *name, struct error *err)
{
	auto_free char *folder = bwrap_store_path("");

	(void)engine;
	return kind == ITEM_STORE ? items_add_folder(out, folder, name, err) : 0;
}

static int bwrap_remove(struct engine *engine, enum item_kind kind, const char *name,
			struct error *err)
{
	auto_free char *path = bwrap_store_path(name);

	(void)engine;
	return kind == ITEM_STORE ? remove_tree(path, err) : 0;
}

static void bwrap_close(struct engine *engine)
{
	free(engine);
}

static const struct engine_ops bwrap_ops = {
	.resolve = bwrap_resolve,
	.start = bwrap_start,
	.send = bwrap_send,
	.receive = bwrap_receive,
	.stop = bwrap_stop,
	.list = bwrap_list,
	.remove = bwrap_remove,
	.close = bwrap_close,
};

int bwrap_open(struct engine **out, int cancel, struct error *err)
{
	auto_strv struct strv args = { 0 };
	auto_str struct str answer = { 0 };

	strv_add_each(&args, "bwrap", "--version", NULL);
	if (process_run(&answer, &args, NULL, patience_for(PATIENCE_MS, cancel), err) < 0) {
		if (err->code == ERROR_NOT_FOUND)
			error_fill(err, ERROR_NOT_FOUND, "bubblewrap is not installed");
		return error_advise(err, "install bubblewrap ('sudo apt install bubblewrap')");
	}

	auto_free char *version =
		trimmed(str_text(&answer) + strcspn(str_text(&answer), "0123456789"));
	if (strverscmp(version, OLDEST_VERSION) < 0) {
		error_fill(err, ERROR_OTHER, "bubblewrap %s is too old", version);
		return error_advise(err, "upgrade to bubblewrap %s or later", OLDEST_VERSION);
	}
	*out = xcalloc(1, sizeof(**out));
	**out = (struct engine){ .ops = &bwrap_ops,
				 .cancel = cancel,
				 .name = "bwrap",
				 .product = "bubblewrap",
				 .version = TAKE(version),
				 .address = xstrdup("bwrap"),
				 .memory = local_memory(),
				 .runs_as_operator = true };
	if (!getuid())
		(*out)->caveat = xstrdup(_(
			"under bwrap the script has your rights to what it can see, and you are root: use another account for strangers' code"));
	return 0;
}
