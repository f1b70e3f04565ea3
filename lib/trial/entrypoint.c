#include "trial/entrypoint.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/pattern.h"
#include "base/text.h"
#include "trial/boot.h"

#define TIMEOUT_MS (20 * SECONDS)
#define OUTPUT_LIMIT MIB
/* Each closed file that an entrypoint reads can name another. */
#define MOST_ATTEMPTS 4

/* The entrypoint's one argument. `sh -c`, `bash` and `exec "$@"` all run a lone script. */
#define PRINTER GUEST_RUNTIME "/print-variables"
#define MARK "repro-variables-follow"
#define PRINTER_TEXT "#!/bin/sh\nprintf " MARK "\nexec cat /proc/self/environ\n"

struct printed {
	struct str output, errors;
};

static void printed_clear(struct printed *printed)
{
	str_clear(&printed->output);
	str_clear(&printed->errors);
}

static void collect(void *context, bool is_stderr, const char *bytes, size_t len)
{
	struct printed *printed = context;
	struct str *stream = is_stderr ? &printed->errors : &printed->output;

	if (stream->len < OUTPUT_LIMIT)
		str_add(stream, bytes, len);
}

static int run(struct printed *out, struct session *session, const struct image_start *start,
	       struct error *err)
{
	auto_strv struct strv args = { 0 }, env = { 0 };
	auto_str struct str report = { 0 };
	const struct blob printer = { PRINTER_TEXT, strlen(PRINTER_TEXT) };
	const struct command command = { .args = &args,
					 .env = &env,
					 .dir = "/",
					 .timeout_ms = TIMEOUT_MS,
					 .on_output = collect,
					 .context = out };

	/* The shell names a folder or a program that is closed, which the guest would not. */
	strv_add_each(&args, "sh", "-c", "cd \"$0\"; exec \"$@\"", start->folder, NULL);
	strv_add_all(&args, &start->entrypoint);
	strv_add(&args, PRINTER);
	if (start->as_root)
		strv_add(&env, "HOME=/root");
	if (link_send_file(&session->link, PRINTER, 0755, printer, err) < 0)
		return -1;
	return link_run(&report, &session->link, &command, err);
}

/* Append the paths of which a shell has complained that it may not use them. */
static void find_denied(struct strv *paths, const struct str *errors)
{
	static struct pattern denied = {
		.source = "/[^\\s:'\"]+(?=['\"]?: Permission denied)|can't cd to \\K/\\S+"
	};
	const char *text = str_text(errors);
	struct span found = { 0 };

	while (paths->len < 16 &&
	       pattern_search(&found, &denied, text, strlen(text), found.end) == SEARCH_FOUND)
		strv_add_owned(paths, xstrndup(text + found.start, found.end - found.start));
}

static int run_with_access(struct printed *out, struct session *session,
			   const struct context *context, const struct session_spec *spec,
			   struct error *err)
{
	const struct strv no_variables = { 0 };

	for (int attempt = 1;; attempt++) {
		auto_strv struct strv denied = { 0 };

		printed_clear(out);
		if (boot_session(session, context, spec, &no_variables, err) < 0 ||
		    run(out, session, &spec->image->start, err) < 0)
			return -1;
		find_denied(&denied, &out->errors);
		if (attempt == MOST_ATTEMPTS)
			return 0;

		int opened = boot_open_paths(session, spec, &denied, err);
		if (opened <= 0)
			return opened;
	}
}

/* Append what the printer wrote, from its mark on; nothing if the entrypoint never started it. */
static int ask(struct str *answer, const struct context *context, const struct session_spec *like,
	       struct error *err)
{
	CLEANUP(mounts_clear) struct mounts mounts = { 0 };
	CLEANUP(session_clear) struct session session = { 0 };
	CLEANUP(printed_clear) struct printed printed = { 0 };
	struct limits limits = { 0 };
	const struct session_spec spec = { .image = like->image,
					   .user = like->user,
					   .limits = &limits,
					   .network = NETWORK_NONE,
					   .gpus = &(struct gpu_request){ 0 },
					   .mounts = &mounts };

	limits_complete(&limits, context->engine, false);
	mounts_add_scratch(&mounts);

	int result = run_with_access(&printed, &session, context, &spec, err);
	session_close(&session, result < 0 ? err : NULL);

	const char *text = str_text(&printed.output);
	const char *mark = memmem(text, printed.output.len, MARK, strlen(MARK));
	if (mark)
		str_add(answer, mark, printed.output.len - (size_t)(mark - text));
	return result;
}

/* `answer` is the mark, and then settings that each end in NUL. */
static void read_variables(struct strv *out, const struct str *answer)
{
	/* These describe the sandbox that the entrypoint ran in, and not the image. */
	static struct pattern of_that_sandbox = {
		.source = "^(?:HOME|HOSTNAME|PWD|OLDPWD|SHLVL|_|NVIDIA_VISIBLE_DEVICES)="
	};
	static struct pattern setting = { .source = "^[A-Za-z_][\\w.]*=" };

	for (size_t at = strlen(MARK); at < answer->len; at += strlen(answer->data + at) + 1)
		if (pattern_matches(&setting, answer->data + at) &&
		    !pattern_matches(&of_that_sandbox, answer->data + at))
			strv_add(out, answer->data + at);
}

int entrypoint_variables(struct strv *out, struct strv *notes, const struct context *context,
			 const struct session_spec *spec, struct error *err)
{
	const struct image *image = spec->image;

	if (!image->start.entrypoint.len)
		return 0;

	auto_free char *name = xformat("probes/entrypoint-%.32s", hash_text(image->id).hex);
	auto_free char *cache = user_path(FOLDER_CACHE, name);
	auto_error struct error ignored = { 0 };
	auto_str struct str answer = { 0 };

	if (file_read(&answer, cache, 2 * OUTPUT_LIMIT, &ignored) < 0) {
		str_truncate(&answer, 0);
		if (ask(&answer, context, spec, err) < 0)
			return -1;
		file_replace(cache, answer.data, answer.len, 0600, &ignored);
	}
	read_variables(out, &answer);
	if (!answer.len) {
		auto_free char *program = text_one_line(image->start.entrypoint.items[0], 100);

		strv_add_owned(
			notes,
			xformat("the image's entrypoint '%s' starts no command, so any variables that it sets are missing; give those with -e",
				program));
	}
	return 0;
}
