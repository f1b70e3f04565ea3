#include "record/restore.h"

#include <sys/param.h>

#include "verdict/crash_site.h"
#include "verdict/log.h"

#define MOST_PARTS 100

static int restore_signature(struct signatures *out, const struct signature *recorded,
			     struct error *err)
{
	CLEANUP(signature_clear)
	struct signature signature = { .kind = recorded->kind, .signal = MAX(recorded->signal, 0) };

	if (recorded->kind > SIGNATURE_LAUNCH ||
	    (recorded->kind == SIGNATURE_EXCEPTION && !recorded->type) ||
	    (recorded->kind == SIGNATURE_SIGNAL && !signature.signal))
		return error_set(err,
				 "an expected failure is not an exception, a signal or an error");
	signature.type = copy_or_null(recorded->type);
	signature.message = xstrdup(recorded->message);
	str_add_text(&signature.rest, str_text(&recorded->rest));
	strv_add_all(&signature.native, &recorded->native);
	/* One at a time, since that bounds their number and length. */
	for (size_t i = 0; i < recorded->frame_count; i++) {
		const struct frame *frame = &recorded->frames[i];

		signature_add_frame(&signature, frame->file, frame->function, "");
		signature_innermost(&signature)->line = frame->line;
		if (frame->source)
			signature_innermost(&signature)->source = frame_text(frame->source);
	}
	signatures_add(out, &signature);
	return 0;
}

static int restore_log(struct expectation *out, const struct signatures *log, struct error *err)
{
	if (!log->count)
		return error_set(err, "an expected log has no failure");

	struct signatures *failures = APPEND(out->logs, out->log_count);

	for (size_t i = 0; i < log->count; i++)
		if (restore_signature(failures, &log->items[i], err) < 0)
			return -1;
	return 0;
}

int restore_expectation(struct expectation *out, const struct recorded_expectation *recorded,
			struct error *err)
{
	if (recorded->texts.len + recorded->regexes.len + recorded->log_count > MOST_PARTS)
		return error_set(err, "the expectation has more than %d parts", MOST_PARTS);
	if (recorded->slower > 0)
		return error_set(
			err,
			"a slowdown shows only beside another environment, so one run cannot show it");
	if (recorded->different)
		return error_set(
			err,
			"a divergence shows only beside another cell, so one run cannot show it");
	if (recorded->signal < 0)
		return error_set(err, "the expected signal is not a signal");
	strv_foreach(text, &recorded->texts)
		if (expectation_add_text(out, *text, err) < 0)
			return -1;
	strv_foreach(regex, &recorded->regexes)
		if (expectation_add_regex(out, *regex, err) < 0)
			return -1;
	for (size_t i = 0; i < recorded->log_count; i++)
		if (restore_log(out, &recorded->logs[i], err) < 0)
			return -1;
	out->signal = recorded->signal;
	out->has_exit = recorded->exit >= 0;
	out->exit = out->has_exit ? (int)recorded->exit : 0;
	out->exit_is_plain = recorded->plain_exit;
	out->hang = recorded->hang;
	out->nan = recorded->nan;
	out->leak = recorded->leak;
	return expectation_check(out, err);
}

/* What was printed tells more than the record's failure, such as a crash's native frames. */
static bool expect_printed(struct expectation *out, const char *errors, const char *summary)
{
	auto_signatures struct signatures failures = { 0 };
	auto_error struct error ignored = { 0 };
	auto_str struct str log = { 0 };

	str_add_text(&log, errors);
	if (log_read_failures(&failures, &log, &ignored) < 0)
		return false;

	auto_free char *printed = signature_summary(signatures_final(&failures));

	if (!ends_with(summary, printed))
		return false;
	signatures_move(APPEND(out->logs, out->log_count), &failures);
	return true;
}

/* Anything can exit 1, so its last words count too, up to their first number or path. */
static int expect_exit(struct expectation *out, int64_t status, const char *printed,
		       struct error *err)
{
	static struct pattern last_words = { .source = "(?m)^[ \\t]*([^\\n\\d/]{8,200}).*\\s*\\z" };
	auto_strv struct strv groups = { 0 };

	out->has_exit = out->exit_is_plain = true;
	out->exit = (int)MAX(status, 0);
	if (!pattern_capture(&groups, &last_words, printed))
		return 0;

	auto_free char *words = trimmed(groups.items[1]);

	return *words ? expectation_add_text(out, words, err) : 0;
}

int expect_failure(struct expectation *out, const struct recorded_failure *failure,
		   const struct str *output, const struct str *errors, struct error *err)
{
	if (!failure || failure->kind == FAILURE_NONE || failure->kind == FAILURE_TIMEOUT ||
	    failure->kind == FAILURE_OOM)
		return error_set(err, "the run did not end in a failure that another could show");
	if (expect_printed(out, str_text(errors), failure->summary))
		return 0;
	if (failure->kind == FAILURE_SIGNAL) {
		if (failure->signal <= 0)
			return error_set(err, "the failure names no signal");
		out->signal = failure->signal;
		return 0;
	}
	if (failure->kind == FAILURE_EXCEPTION && failure->type) {
		const struct signature exception = recorded_failure_signature(failure);

		return restore_signature(APPEND(out->logs, out->log_count), &exception, err);
	}
	return expect_exit(out, failure->exit,
			   str_text(*skip_spaces(str_text(errors)) ? errors : output), err);
}

void expect_same_crash(struct expectation *out, const struct recorded_failure *failure)
{
	struct signature crash = { .kind = SIGNATURE_SIGNAL,
				   .signal = failure->signal,
				   .is_of_same_script = true };

	crash_functions(&crash.native, &failure->native);
	if (crash.native.len)
		signatures_add(APPEND(out->logs, out->log_count), &crash);
	else
		out->signal = failure->signal;
}

/* The recorded ones go first, so that those already in `env` win. */
static void restore_variables(struct strv *env, const struct map *recorded)
{
	static struct pattern plain_name = { .source = "^[A-Za-z_][\\w.]*\\z" };
	struct strv all = { 0 };

	map_foreach(name, recorded)
		if (map_get(recorded, name) && pattern_matches(&plain_name, name))
			strv_add_owned(&all, xformat("%s=%s", name, map_get(recorded, name)));
	strv_add_all(&all, env);
	strv_clear(env);
	*env = all;
}

void restore_settings_of(struct trial_settings *settings, const struct cell *cell, bool seed_given,
			 int64_t most_open_files)
{
	int64_t open_files = cell->sandbox ? cell->sandbox->chosen_open_files : -1;

	if (!seed_given)
		settings->seed = cell->seed < 0 ? NO_SEED : cell->seed & UINT32_MAX;
	if (!settings->limits.open_files && open_files >= FEWEST_OPEN_FILES)
		settings->limits.open_files = MIN(open_files, most_open_files);
	settings->deterministic |= cell->seeding.deterministic;
	restore_variables(&settings->env, &cell->env);
}
