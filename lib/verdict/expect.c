#include "verdict/expect.h"

#include "base/text.h"
#include "base/units.h"
#include "verdict/log.h"

#define LONGEST_TEXT (16 * KIB)

bool expectation_is_empty(const struct expectation *want)
{
	return !want->texts.len && !want->regexes.len && !want->log_count && !want->signal &&
	       !want->has_exit && !want->hang && !want->nan && !want->different &&
	       !expectation_is_measured(want);
}

bool expectation_is_measured(const struct expectation *want)
{
	return want->leak || want->slower > 0;
}

bool expectation_names_no_error(const struct expectation *want)
{
	struct expectation rest = *want;

	rest.has_exit = rest.hang = false;
	return expectation_is_empty(&rest);
}

int expectation_add_text(struct expectation *want, const char *text, struct error *err)
{
	auto_str struct str clean = { 0 };

	str_add_text(&clean, text);
	text_decode(&clean);
	text_unix_newlines(&clean);
	if (!*skip_spaces(str_text(&clean)))
		return error_usage(err, "an empty text would match any run");
	if (clean.len > LONGEST_TEXT)
		return error_usage(err, "the text is longer than %s; use --expect-log for a log",
				   size_text(LONGEST_TEXT).text);
	strv_add(&want->texts, str_text(&clean));
	return 0;
}

int expectation_add_regex(struct expectation *want, const char *regex, struct error *err)
{
	auto_free char *source = xstrdup(regex);
	CLEANUP(pattern_clear) struct pattern compiled = { 0 };
	size_t count = want->regexes.len;

	if (strlen(regex) > LONGEST_TEXT)
		return error_usage(err, "the expression is longer than %s",
				   size_text(LONGEST_TEXT).text);
	if (pattern_compile(&compiled, source, err) < 0)
		return -1;
	if (pattern_matches(&compiled, "") && pattern_matches(&compiled, "\x01"))
		return error_usage(err, "'%s' would match any run", regex);
	*APPEND(want->compiled, count) = compiled;
	compiled.code = NULL;
	strv_add_owned(&want->regexes, TAKE(source));
	return 0;
}

int expectation_add_log(struct expectation *want, const struct str *log, struct error *err)
{
	auto_signatures struct signatures failures = { 0 };

	if (log_read_failures(&failures, log, err) < 0)
		return -1;
	signatures_move(APPEND(want->logs, want->log_count), &failures);
	return 0;
}

int expectation_check(const struct expectation *want, struct error *err)
{
	struct expectation rest = *want;

	rest.different = false;
	if (want->different && !expectation_is_empty(&rest))
		return error_usage(err, "--expect-different goes with no other --expect");
	rest.slower = 0;
	if (want->slower > 0 && !expectation_is_empty(&rest))
		return error_usage(
			err,
			"only a clean run is timed, so --expect-slower goes with no other --expect");
	if (want->hang && want->has_exit)
		return error_usage(
			err,
			"a script cannot both hang and exit; drop --expect-hang or --expect-exit");
	return 0;
}

bool expectation_mentions(const struct expectation *want, struct pattern *words)
{
	auto_strv struct strv said = { 0 };

	strv_add_all(&said, &want->texts);
	strv_add_all(&said, &want->regexes);
	for (const struct signatures *log = want->logs; log < want->logs + want->log_count; log++)
		for (size_t i = 0; i < log->count; i++)
			strv_add_owned(&said, xformat("%s\n%s", log->items[i].message,
						      str_text(&log->items[i].rest)));
	strv_foreach(text, &said)
		if (pattern_matches(words, *text))
			return true;
	return false;
}

void expectation_describe(struct strv *out, const struct expectation *want)
{
	strv_foreach(text, &want->texts)
		strv_add_owned(out, xformat(_("the text '%s'"), *text));
	strv_foreach(regex, &want->regexes)
		strv_add_owned(out, xformat(_("a match for /%s/"), *regex));
	for (size_t i = 0; i < want->log_count; i++) {
		auto_free char *last = signature_summary(signatures_final(&want->logs[i]));
		size_t others = want->logs[i].count - 1;

		strv_add_owned(
			out, others ? xformat(_("%s (or one of %zu more in the log)"), last, others)
				    : TAKE(last));
	}
	if (want->signal)
		strv_add(out, signal_text(want->signal).text);
	if (want->has_exit)
		strv_add_owned(out, xformat(_("exit status %d"), want->exit));
	if (want->hang)
		strv_add(out, _("a hang"));
	if (want->nan)
		strv_add(out, _("NaN in the output"));
	if (want->leak)
		strv_add(out, _("memory that keeps growing"));
	if (want->different)
		strv_add(out, _("values that diverge"));
	if (want->slower > 0)
		strv_add_format(out, _("taking %g times as long"), want->slower);
}

void expectation_clear(struct expectation *want)
{
	for (size_t i = 0; i < want->regexes.len; i++)
		pattern_clear(&want->compiled[i]);
	for (size_t i = 0; i < want->log_count; i++)
		signatures_clear(&want->logs[i]);
	free(want->compiled);
	free(want->logs);
	strv_clear(&want->texts);
	strv_clear(&want->regexes);
	*want = (struct expectation){ 0 };
}
