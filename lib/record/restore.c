#include "record/restore.h"

#include "base/units.h"
#include "record/old.h"
#include "verdict/log.h"

#define MOST_PARTS 100

static void restore_frames(struct signature *out, const json_t *frames)
{
	const json_t *frame;
	size_t i;

	json_array_foreach(frames, i, frame) {
		signature_add_frame(out, json_get_text(frame, "file"),
				    json_get_text(frame, "function"), "");
		signature_innermost(out)->line = (long)json_get_integer(frame, "line");
		if (json_get_string(frame, "source"))
			signature_innermost(out)->source =
				frame_text(json_get_text(frame, "source"));
	}
}

static int restore_signature(struct signatures *out, const json_t *object, struct error *err)
{
	CLEANUP(signature_clear) struct signature signature = { 0 };
	const char *kind = json_get_text(object, "kind"), *type = json_get_string(object, "type");

	while (signature.kind < SIGNATURE_LAUNCH &&
	       !streq(kind, signature_kind_name(signature.kind)))
		signature.kind++;
	signature.signal = parse_signal(json_get_text(object, "signal"));
	if (!streq(kind, signature_kind_name(signature.kind)) ||
	    (signature.kind == SIGNATURE_EXCEPTION && !type) ||
	    (signature.kind == SIGNATURE_SIGNAL && !signature.signal))
		return error_set(err,
				 "an expected failure is not an exception, a signal or an error");
	signature.type = type ? xstrdup(type) : NULL;
	signature.message = xstrdup(json_get_text(object, "message"));
	str_add_text(&signature.rest, json_get_text(object, "rest"));
	json_get_texts(&signature.native, object, "native_frames");
	restore_frames(&signature, json_object_get(object, "frames"));
	signatures_add(out, &signature);
	return 0;
}

static int restore_logs(struct expectation *out, const json_t *logs, struct error *err)
{
	const json_t *log, *failure;
	size_t i, j;

	json_array_foreach(logs, i, log) {
		if (!json_array_size(log))
			return error_set(err, "an expected log has no failure");

		struct signatures *failures = APPEND(out->logs, out->log_count);

		json_array_foreach(log, j, failure)
			if (restore_signature(failures, failure, err) < 0)
				return -1;
	}
	return 0;
}

int old_restore_expectation(struct expectation *out, const json_t *expect, struct error *err)
{
	auto_strv struct strv texts = { 0 }, regexes = { 0 };
	const json_t *logs = json_object_get(expect, "log");
	const char *signal = json_get_string(expect, "signal");

	json_get_texts(&texts, expect, "text");
	json_get_texts(&regexes, expect, "regex");
	if (texts.len + regexes.len + json_array_size(logs) > MOST_PARTS)
		return error_set(err, "the expectation has more than %d parts", MOST_PARTS);
	strv_foreach(text, &texts)
		if (expectation_add_text(out, *text, err) < 0)
			return -1;
	strv_foreach(regex, &regexes)
		if (expectation_add_regex(out, *regex, err) < 0)
			return -1;
	if (signal && !(out->signal = parse_signal(signal)))
		return error_set(err, "'%s' is not a signal", signal);
	out->has_exit = json_is_integer(json_object_get(expect, "exit"));
	out->exit = (int)json_get_integer(expect, "exit");
	out->exit_is_plain = json_is_true(json_object_get(expect, "plain_exit"));
	out->hang = json_is_true(json_object_get(expect, "hang"));
	out->nan = json_is_true(json_object_get(expect, "nan"));
	return restore_logs(out, logs, err) < 0 ? -1 : expectation_check(out, err);
}

/* What was printed tells more than the record's failure, such as a crash's native frames. */
static bool expect_printed(struct expectation *out, const json_t *run, const char *summary)
{
	auto_signatures struct signatures failures = { 0 };
	auto_error struct error ignored = { 0 };
	auto_str struct str log = { 0 };

	str_add_text(&log, json_get_text(run, "stderr"));
	if (log_read_failures(&failures, &log, &ignored) < 0)
		return false;

	auto_free char *printed = signature_summary(signatures_final(&failures));

	if (ends_with(summary, printed))
		signatures_move(APPEND(out->logs, out->log_count), &failures);
	return ends_with(summary, printed);
}

/* Anything can exit 1, so its last words count too, up to their first number or path. */
static int expect_exit(struct expectation *out, const json_t *run, struct error *err)
{
	static struct pattern last_words = { .source = "(?m)^[ \\t]*([^\\n\\d/]{8,200}).*\\s*\\z" };
	const char *errors = json_get_text(run, "stderr");
	auto_strv struct strv groups = { 0 };

	out->has_exit = out->exit_is_plain = true;
	out->exit = (int)json_get_integer(json_object_get(run, "failure"), "exit");
	if (!pattern_capture(&groups, &last_words,
			     *skip_spaces(errors) ? errors : json_get_text(run, "stdout")))
		return 0;

	auto_free char *words = trimmed(groups.items[1]);

	return *words ? expectation_add_text(out, words, err) : 0;
}

int old_expect_failure_of(struct expectation *out, const json_t *run, struct error *err)
{
	const json_t *failure = json_object_get(run, "failure");
	const char *kind = json_get_text(failure, "kind");

	if (streq(kind, "timeout") || streq(kind, "oom") || !*kind)
		return error_set(err, "the run did not end in a failure that another could show");
	if (expect_printed(out, run, json_get_text(failure, "summary")))
		return 0;
	if (streq(kind, "signal")) {
		out->signal = parse_signal(json_get_text(failure, "signal"));
		return out->signal ? 0 : error_set(err, "the failure names no signal");
	}
	if (streq(kind, "exception") && json_get_string(failure, "type"))
		return restore_signature(APPEND(out->logs, out->log_count), failure, err);
	return expect_exit(out, run, err);
}

void old_restore_variables(struct strv *env, const json_t *cell)
{
	static struct pattern plain_name = { .source = "^[A-Za-z_][\\w.]*\\z" };
	struct strv all = { 0 };
	const char *name;
	json_t *value;

	json_object_foreach(json_object_get(cell, "env"), name, value)
		if (json_is_string(value) && pattern_matches(&plain_name, name))
			strv_add_owned(&all, xformat("%s=%s", name, json_string_value(value)));
	strv_add_all(&all, env);
	strv_clear(env);
	*env = all;
}
