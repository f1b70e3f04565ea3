#include "report/command_line.h"

#include "base/pattern.h"
#include "base/text.h"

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
