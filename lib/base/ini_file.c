#include "base/ini_file.h"

#include <ini.h>

#include "base/pattern.h"
#include "base/text.h"

#define LONGEST_LINE 8000

struct parse {
	const char *rest;
	int line;
	enum ini_dialect dialect;
	char *section, *key;
	size_t indent, key_indent;
	char *value; /* of the current line */
	ini_visitor *visit;
	void *context;
	struct error *err;
	bool failed;
};

static char *next_line(struct parse *parse)
{
	static struct pattern comment = { .source = "(?:^|\\s)[#;].*" };
	static struct pattern whole_comment = { .source = "^\\s*[#;].*" };
	size_t len = strcspn(parse->rest, "\n");
	auto_free char *line = xstrndup(parse->rest, len);
	auto_free char *spaced = text_plain_spaces(line);
	auto_free char *bare = pattern_replace(
		parse->dialect == INI_PYTHON ? &whole_comment : &comment, spaced, "");

	parse->rest += len + (parse->rest[len] != '\0');
	parse->line++;
	parse->indent = strspn(bare, " \t");
	return trimmed(bare);
}

static int open_section(struct parse *parse, const char *line)
{
	auto_free char *inside = xstrndup(line + 1, strlen(line) - 2);

	set_owned(&parse->section, trimmed(inside));
	set_owned(&parse->key, NULL);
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
	bool continues = parse->dialect == INI_PYTHON && *line && parse->section && parse->key &&
			 parse->indent > parse->key_indent;
	const struct ini_entry continuation = { .section = parse->section,
						.key = parse->key,
						.value = line,
						.line = parse->line,
						.continues = true };

	if (strlen(line) > LONGEST_LINE)
		parse->failed =
			error_set(parse->err, "a line may have at most %d bytes", LONGEST_LINE);
	else if (continues)
		parse->failed = parse->visit(parse->context, &continuation, parse->err) < 0;
	else if (*line == '[' && ends_with(line, "]"))
		parse->failed = open_section(parse, line) < 0;
	set_owned(&parse->value, trimmed(separator ? separator + 1 : ""));
	snprintf(buffer, (size_t)size - 2, "%s", continues ? "" : line);
	return parse->failed ? NULL : buffer;
}

static int on_value(void *context, const char *section, const char *key, const char *value)
{
	struct parse *parse = context;
	const struct ini_entry entry = {
		.section = parse->section, .key = key, .value = parse->value, .line = parse->line
	};

	(void)section;
	(void)value;
	set_owned(&parse->key, xstrdup(key));
	parse->key_indent = parse->indent;
	if (!parse->section && streq(key, "format"))
		parse->failed =
			!streq(parse->value, "1") &&
			error_set(parse->err, "it is in format %s, which needs a newer repro",
				  parse->value);
	else if (!parse->section)
		parse->failed = error_set(parse->err, "'%s' comes before any [section]", key);
	else
		parse->failed = parse->visit(parse->context, &entry, parse->err) < 0;
	return true;
}

int ini_file_parse(const char *text, const char *origin, enum ini_dialect dialect,
		   ini_visitor *visit, void *context, struct error *err)
{
	struct parse parse = {
		.rest = text, .dialect = dialect, .visit = visit, .context = context, .err = err
	};
	int bad_line = ini_parse_stream(feed_inih, &parse, on_value, &parse);

	free(parse.section);
	free(parse.key);
	free(parse.value);
	if (bad_line)
		return error_set(err, "%s:%d: expected '[section]' or 'key = value'", origin,
				 bad_line);
	return parse.failed ? error_wrap(err, "%s:%d", origin, parse.line) : 0;
}
