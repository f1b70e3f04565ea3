#include "verdict/raised.h"

bool is_exception_name(const char *text)
{
	static struct pattern name = {
		.source =
			"^(?:\\w+\\.)*(?:[A-Z]\\w*(?:Error|Exception)|StopIteration|KeyboardInterrupt):?$"
	};

	return pattern_matches(&name, text);
}

/* Whether a message quotes an exception, as one from a worker or a compiler does. */
static bool quotes_exception(const char *message, const char *name)
{
	for (const char *at = message; (at = strstr(at, name)); at++)
		if (ends_with(name, ":") || strspn(at + strlen(name), ":(") > 0)
			return true;
	return false;
}

/* An assertion's message says what was hoped for: "OverflowError not raised". */
static bool is_or_wraps(const struct signature *error, const char *name)
{
	auto_free char *type = xformat("%s:", error->type ? error->type : "");

	return strstr(type, name) ||
	       (!streq(error->type, "AssertionError") && quotes_exception(error->message, name));
}

bool failed_of_exception(const char *name, const char *line, const struct observation *seen,
			 const struct failure *failure)
{
	const struct signature *last = failure->signature;

	for (size_t i = 0; i < seen->uncaught.count; i++)
		if (is_or_wraps(&seen->uncaught.items[i], name))
			return true;
	for (size_t i = 0; i < seen->printed.count; i++) {
		const struct signature *error = &seen->printed.items[i];

		if ((error->role == ROLE_TASK || error == last) && is_or_wraps(error, name))
			return true;
	}
	/* Native code's errors, and wrapped ones, are named further down in the message. */
	if (failure->kind == FAILURE_SIGNAL)
		return quotes_exception(line, name);
	return failure->kind == FAILURE_EXCEPTION && !streq(last->type, "AssertionError") &&
	       starts_with(line, name) && quotes_exception(line, name);
}

bool survived_exception(const char *name, const struct observation *seen)
{
	facts_foreach(fact, &seen->facts)
		if (fact->kind == FACT_RAISED && streq(fact->subject, name))
			return true;
	for (size_t i = 0; !seen->quotes_traceback && i < seen->printed.count; i++) {
		const struct signature *error = &seen->printed.items[i];

		if (error->frame_count && is_or_wraps(error, name))
			return true;
	}
	return false;
}

const struct fact *find_shown_exception(const char *name, const struct observation *seen)
{
	const char *last_dot = strrchr(name, '.');

	facts_foreach(fact, &seen->facts)
		if (fact->kind == FACT_SHOWN &&
		    starts_with(fact->subject, last_dot ? last_dot + 1 : name))
			return fact;
	return NULL;
}

/* `summary` is "Type: message". */
static bool is_logged(const char *summary, const struct signatures *log)
{
	auto_free char *type = xstrndup(summary, strcspn(summary, ":"));
	auto_free char *message = trimmed(summary + strlen(type) + (summary[strlen(type)] == ':'));
	const struct signature error = { .kind = SIGNATURE_EXCEPTION,
					 .type = type,
					 .message = message };

	for (size_t i = 0; i < log->count; i++)
		if (signature_compare(&log->items[i], &error) == SAME)
			return true;
	return false;
}

static bool is_expected(const char *summary, const struct expectation *want)
{
	strv_foreach(text, &want->texts)
		if (strstr(summary, *text))
			return true;
	for (size_t i = 0; i < want->regexes.len; i++)
		if (pattern_matches(&want->compiled[i], summary))
			return true;
	for (size_t i = 0; i < want->log_count; i++)
		if (is_logged(summary, &want->logs[i]))
			return true;
	return false;
}

const struct fact *find_caught_error(const struct expectation *want, const struct observation *seen)
{
	facts_foreach(fact, &seen->facts)
		if ((fact->kind == FACT_CAUGHT || fact->kind == FACT_SHOWN) &&
		    is_expected(fact->subject, want))
			return fact;
	return NULL;
}
