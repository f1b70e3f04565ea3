#include "env/ini_file.h"

#include <ini.h>

#include "base/pattern.h"

#define LONGEST_LINE 4000

struct parse {
	const char *rest;
	int line;
	char *section;
	char *value; /* of the current line */
	ini_visitor *visit;
	void *context;
	struct error *err;
	bool failed;
};

static char *next_line(struct parse *parse)
{
	static struct pattern comment = { .source = "(?:^|\\s)[#;].*" };
	static struct pattern odd_space = { .source = "[\\x{a0}\\x{3000}]" };
	size_t len = strcspn(parse->rest, "\n");
	auto_free char *line = xstrndup(parse->rest, len);
	auto_free char *spaced = pattern_replace(&odd_space, line, " ");
	auto_free char *bare = pattern_replace(&comment, spaced, "");

	parse->rest += len + (parse->rest[len] != '\0');
	parse->line++;
	return trimmed(bare);
}

static int open_section(struct parse *parse, const char *line)
{
	auto_free char *inside = xstrndup(line + 1, strlen(line) - 2);

	set_owned(&parse->section, trimmed(inside));
	return parse->visit(parse->context,
			    &(struct ini_entry){ .section = parse->section, .line = parse->line },
			    parse->err);
}

/*
 * inih is built with a 200-byte line and a 50-byte section name, reads indentation
 * as a continuation, and skips empty sections. So it gets trimmed lines as far as
 * they fit, while sections and whole values are kept here.
 */
static char *feed_inih(char *buffer, int size, void *context)
{
	struct parse *parse = context;

	if (parse->failed || !*parse->rest)
		return NULL;

	auto_free char *line = next_line(parse);
	const char *separator = strpbrk(line, "=:");

	if (strlen(line) > LONGEST_LINE)
		parse->failed =
			error_set(parse->err, "a line may have at most %d bytes", LONGEST_LINE);
	else if (*line == '[' && ends_with(line, "]"))
		parse->failed = open_section(parse, line) < 0;
	set_owned(&parse->value, trimmed(separator ? separator + 1 : ""));
	snprintf(buffer, (size_t)size - 2, "%s", line);
	return parse->failed ? NULL : buffer;
}

static int on_value(void *context, const char *section, const char *key, const char *value)
{
	struct parse *parse = context;
	const struct ini_entry entry = { parse->section, key, parse->value, parse->line };

	(void)section;
	(void)value;
	if (!parse->section)
		parse->failed = error_set(parse->err, "'%s' comes before any [section]", key);
	else
		parse->failed = parse->visit(parse->context, &entry, parse->err) < 0;
	return true;
}

int ini_file_parse(const char *text, const char *origin, ini_visitor *visit, void *context,
		   struct error *err)
{
	struct parse parse = { .rest = text, .visit = visit, .context = context, .err = err };
	int bad_line = ini_parse_stream(feed_inih, &parse, on_value, &parse);

	free(parse.section);
	free(parse.value);
	if (bad_line)
		return error_set(err, "%s:%d: expected '[section]' or 'key = value'", origin,
				 bad_line);
	return parse.failed ? error_wrap(err, "%s:%d", origin, parse.line) : 0;
}
