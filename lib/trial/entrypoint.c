#include "trial/entrypoint.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/pattern.h"
#include "base/text.h"
#include "trial/boot.h"
#include "trial/printed.h"

#define TIMEOUT_MS (20 * SECONDS)
/* Each closed file that an entrypoint reads can name another. */
#define MOST_ATTEMPTS 5

/* The entrypoint's one argument. `sh -c`, `bash` and `exec "$@"` all run a lone script. */
#define PRINTER GUEST_RUNTIME "/print-variables"
#define MARK "repro-variables-follow"
#define PRINTER_TEXT "#!/bin/sh\nprintf " MARK "\nexec cat /proc/self/environ\n"

/* Starts the entrypoint, which is its arguments, in the folder $0. */
#define SETS_VARIABLES "repro-entrypoint-sets-variables"
#define STARTER                                                                          \
	"cd \"$0\"; for word; do "                                                       \
	"{ echo \"$word\"; cat \"$(command -v -- \"$word\")\"; } 2>/dev/null | "         \
	"grep -qIE '(^|[;& \t])(export|source|[.]) ' && echo " SETS_VARIABLES "; done; " \
	"exec \"$@\""

static int run_entrypoint(struct printed *out, struct session *session,
			  const struct session_spec *spec, struct error *err)
{
	const struct image_start *start = &spec->image->start;
	auto_strv struct strv args = { 0 }, env = { 0 };
	auto_str struct str report = { 0 };
	const struct blob printer = { PRINTER_TEXT, strlen(PRINTER_TEXT) };
	const struct command command = { .args = &args,
					 .env = &env,
					 .dir = "/",
					 .timeout_ms = TIMEOUT_MS,
					 .on_output = printed_collect,
					 .context = out };

	strv_add_each(&args, "sh", "-c", STARTER, start->folder, NULL);
	strv_add_all(&args, &start->entrypoint);
	strv_add(&args, PRINTER);
	if (start->as_root)
		strv_add(&env, "HOME=/root");
	strv_foreach(variable, &spec->given)
		if (!starts_with(*variable, "PATH="))
			strv_add(&env, *variable);
	if (link_send_file(&session->link, PRINTER, 0755, printer, err) < 0)
		return -1;
	return link_run(&report, &session->link, &command, err);
}

/* Append the paths of which a shell has complained that it may not use them. */
static void find_denied(struct strv *paths, const struct str *errors)
{
	static struct pattern denied = { .source = "/[^\\s:'\"]+(?=['\"]?: Permission denied)" };
	const char *text = str_text(errors);
	struct span found = { 0 };

	while (paths->len < 16 &&
	       pattern_search(&found, &denied, text, strlen(text), found.end) == SEARCH_FOUND)
		strv_add_owned(paths, xstrndup(text + found.start, found.end - found.start));
}

/* An entrypoint may test for a file of root's, and go on in silence if it cannot see one. */
static void add_usual_needs(struct strv *paths, const struct image_start *start)
{
	/* NVIDIA's reads nothing there, and copying its huge images can take minutes. */
	if (start->as_root && !ends_with(start->entrypoint.items[0], "/nvidia_entrypoint.sh"))
		strv_add(paths, "/root/");
	if (!streq(start->folder, "/"))
		strv_add_owned(paths, xformat("%s/", start->folder));
}

/* Run the entrypoint, and again each time that more of the image has been opened to it. */
static int run_with_access(struct printed *out, struct session *session,
			   const struct context *context, const struct session_spec *spec,
			   struct error *err)
{
	const struct strv no_variables = { 0 };

	for (int attempt = 1; attempt <= MOST_ATTEMPTS; attempt++) {
		auto_strv struct strv usual = { 0 }, denied = { 0 };

		add_usual_needs(&usual, &spec->image->start);
		if (boot_session(session, context, spec, &no_variables, err) < 0)
			return -1;

		int opened = boot_open_paths(session, spec, &usual, err);
		if (opened == 0) {
			printed_clear(out);
			if (run_entrypoint(out, session, spec, err) < 0)
				return -1;
			find_denied(&denied, &out->errors);
			opened = boot_open_paths(session, spec, &denied, err);
		}
		if (opened <= 0)
			return opened;
	}
	return 0;
}

/* Run the entrypoint in a sandbox of its own. */
static int run_in_own_sandbox(struct printed *out, const struct context *context,
			      const struct session_spec *asked, struct error *err)
{
	auto_mounts struct mounts mounts = { 0 };
	CLEANUP(session_clear) struct session session = { 0 };
	struct limits limits = { 0 };
	const struct session_spec spec = { .image = asked->image,
					   .user = asked->user,
					   .given = asked->given,
					   .limits = &limits,
					   .network = NETWORK_NONE,
					   .gpus = &(struct gpu_request){ 0 },
					   .mounts = &mounts };

	limits_complete(&limits, context->engine, false);
	mounts_add_scratch(&mounts);

	int result = run_with_access(out, &session, context, &spec, err);
	session_close(&session, result < 0 ? err : NULL);
	return result;
}

/*
 * After the mark come variables that each end in NUL. Returns whether there is a mark.
 * Those that were `given` are for the script, and not for every command.
 */
static bool read_variables(struct strv *out, const struct str *output, const struct strv *given)
{
	/* These describe the sandbox that the entrypoint ran in, or name what it made there. */
	static struct pattern of_that_sandbox = {
		.source = "^(?:HOME|HOSTNAME|PWD|OLDPWD|SHLVL|_|(?:NVIDIA|CUDA)_VISIBLE_DEVICES)=|"
			  "^[^=]+=(?:/tmp/|/var/tmp/|/root/\\.cache)[^:]*$"
	};
	static struct pattern assignment = { .source = "^[A-Za-z_][\\w.]*=" };
	const char *text = str_text(output), *end = text + output->len;
	const char *mark = memmem(text, output->len, MARK, strlen(MARK));

	if (!mark)
		return false;
	for (const char *variable = mark + strlen(MARK); variable < end;
	     variable += strlen(variable) + 1)
		if (pattern_matches(&assignment, variable) &&
		    !pattern_matches(&of_that_sandbox, variable) && !strv_has(given, variable))
			strv_add(out, variable);
	return true;
}

/* Without its variables, the script may meet another Python than the one that the image means. */
static void doubt_environment(struct error *doubt, const char *program, const struct str *errors)
{
	auto_strv struct strv lines = { 0 };

	strv_add_split(&lines, str_text(errors), "\r\n");

	auto_free char *last = text_one_line(lines.len ? lines.items[lines.len - 1] : "", 200);
	error_fill(
		doubt, ERROR_OTHER,
		"the image's entrypoint '%s' sets variables, but did not get as far as starting a command",
		program);
	error_add_detail(doubt, last);
	error_add_advice(
		doubt,
		"build an image from this one that sets them with ENV, and has 'ENTRYPOINT []'");
	error_blame(doubt, CAUSE_ENTRYPOINT);
}

/* `bash` or `sh -c` runs our lone script, but would not run `python bug.py`. */
static bool is_a_shell(const struct strv *entrypoint)
{
	static struct pattern last_word = {
		.source = "^(?:(?:.*/)?(?:ba|da|z)?sh|-[a-z]*[cil]|--login)$"
	};

	return pattern_matches(&last_word, entrypoint->items[entrypoint->len - 1]);
}

int entrypoint_variables(struct strv *out, struct session *session, const struct context *context,
			 const struct session_spec *spec, struct error *err)
{
	const struct image *image = spec->image;

	if (!image->start.entrypoint.len)
		return 0;

	auto_free char *name = xformat("probes/entrypoint-%.32s", hash_text(image->id).hex);
	auto_free char *cache = user_path(FOLDER_CACHE, name);
	auto_free char *program = text_one_line(image->start.entrypoint.items[0], 100);
	auto_printed struct printed printed = { 0 };
	auto_error struct error ignored = { 0 };
	/* The answer may depend on the operator's variables, and would hold their secrets. */
	bool may_cache = !spec->given.len;
	bool is_cached =
		may_cache && file_read(&printed.output, cache, 2 * PRINTED_LIMIT, &ignored) == 0;

	if (!is_cached && run_in_own_sandbox(&printed, context, spec, err) < 0)
		return -1;
	if (!read_variables(out, &printed.output, &spec->given)) {
		/* This is not cached: on a busy machine it may only have been slow. */
		if (strstr(str_text(&printed.output), SETS_VARIABLES)) {
			doubt_environment(&session->doubt, program, &printed.errors);
			return 0;
		}
		strv_add_format(
			&session->notes,
			_("the image's entrypoint '%s' starts no command, and was passed over"),
			program);
	}
	session->wraps_commands = out->len && !is_a_shell(&image->start.entrypoint);
	if (may_cache && !is_cached)
		file_replace(cache, printed.output.data, printed.output.len, 0600, &ignored);
	return 0;
}
