#include "report/command_line.h"

#include "base/pattern.h"
#include "base/text.h"
#include "base/units.h"

#define WIDTH 90

void line_add_word(struct str *line, const char *word)
{
	auto_free char *quoted = text_shell_word(word);

	str_add_format(line, "%s%s", line->len ? " " : "", quoted);
}

void line_add_option(struct str *line, const char *name, const char *value)
{
	const char *start = strrchr(str_text(line), '\n');

	if (strlen(start ? start : str_text(line)) + strlen(name) + (value ? strlen(value) : 0) >
	    WIDTH)
		str_add_text(line, " \\\n ");
	str_add_format(line, " %s", name);
	if (value && starts_with(value, "--")) {
		auto_free char *quoted = text_shell_word(value);

		str_add_format(line, "=%s", quoted);
	} else if (value) {
		line_add_word(line, value);
	}
}

void line_add_number(struct str *line, const char *name, int64_t number)
{
	auto_free char *text = xformat("%lld", (long long)number);

	line_add_option(line, name, text);
}

void line_add_each(struct str *line, const char *name, const struct strv *values)
{
	strv_foreach(value, values)
		line_add_option(line, name, *value);
}

void line_add_variables(struct str *line, const struct map *variables)
{
	map_foreach(name, variables) {
		const char *value = map_get(variables, name);
		auto_free char *assignment = value ? xformat("%s=%s", name, value) : NULL;

		if (assignment)
			line_add_option(line, "-e", assignment);
	}
}

/* The type alone would let any other error of that type pass for this one. */
static void add_failure(struct str *line, const struct recorded_failure *failure)
{
	/* A summary's end, from the first number, path or suggestion that may vary between runs. */
	static struct pattern varying = {
		.source =
			"(?s)(?:[.?] Did you mean|\\s*['\"(]?(?:\\b0x|\\b\\d{3}|\\b\\d+\\.\\d|[/\\\\]|\\(at )|\\n).*|(?<=^.{100}).*"
	};
	auto_free char *words = pattern_replace(&varying, failure->summary, "");

	if (failure->type)
		line_add_option(line, "--expect", words);
	else if (failure->signal)
		line_add_option(line, "--expect-signal", signal_text(failure->signal).text);
}

bool expects_any_failure(const struct recorded_expectation *expect)
{
	return !expect->texts.len && !expect->regexes.len && !expect->log_count &&
	       !expect->signal && expect->exit < 0 && !expect->hang && !expect->nan &&
	       !expect->leak && !expect->different && !(expect->slower > 0);
}

/* The reader has no log to give --expect-log, so a failure is put into words. */
static void add_expected_failure(struct str *line, const struct recorded_expectation *expect,
				 const struct cell *cell)
{
	const struct signature *logged =
		expect->log_count && expect->logs[0].count ? &expect->logs[0].items[0] : NULL;

	if (expect->signal) {
		line_add_option(line, "--expect-signal", signal_text(expect->signal).text);
	} else if ((logged || expects_any_failure(expect)) && cell->verdict == VERDICT_REPRODUCED) {
		if (cell->failure)
			add_failure(line, cell->failure);
	} else if (logged && logged->type) {
		line_add_option(line, "--expect", logged->type);
	}
}

void line_add_expectation(struct str *line, const struct recorded_expectation *expect,
			  const struct cell *cell)
{
	int64_t timeout_ms = cell->sandbox ? cell->sandbox->timeout_ms : 0;

	line_add_each(line, "--expect", &expect->texts);
	line_add_each(line, "--expect-regex", &expect->regexes);
	add_expected_failure(line, expect, cell);
	if (expect->exit >= 0)
		line_add_number(line, "--expect-exit", expect->exit);
	if (expect->nan)
		line_add_option(line, "--expect-nan", NULL);
	if (expect->leak)
		line_add_option(line, "--expect-leak", NULL);
	if (expect->hang)
		line_add_option(line, "--expect-hang", NULL);
	/* A script may leak until it is stopped. */
	if (expect->hang ||
	    (expect->leak && cell->failure && cell->failure->kind == FAILURE_TIMEOUT))
		line_add_number(line, "--timeout", (timeout_ms + 999) / 1000);
}

void line_add_arguments(struct str *line, const struct recorded_case *bug)
{
	const struct strv *command = &bug->command;
	size_t first = 0;

	if (bug->path) {
		while (first < command->len && !ends_with(command->items[first], bug->path))
			first++;
		first++;
	}
	if (first < command->len)
		str_add_text(line, " --");
	for (size_t i = first; i < command->len; i++)
		line_add_word(line, command->items[i]);
}

char *line_unfolded(const struct str *line)
{
	static struct pattern fold = { .source = " \\\\\\n  (?=-)" };

	return pattern_replace(&fold, str_text(line), " ");
}
