#include "recognise/edits.h"

#define SHORTEST_PHRASE 6 /* with its two spaces */
#define MOST_PHRASES 500

/* What every framework spells alike. frameworks.conf has the rest. */
static struct {
	struct pattern asks;
	const char *replacement;
} moves[] = {
	{ { .source = "(?:\\bf)?(['\"])(?:cuda|gpu|mps|[nx]pu)(?::[^'\"\\n]*)?\\1" }, "$1cpu$1" },
	{ { .source = "(['\"])(?:GPU|Ascend)\\1" }, "$1CPU$1" },
	{ { .source = "\\.(?:cuda|[nx]pu)\\([^()]*\\)|\\.to\\(0\\)" }, ".cpu()" },
	{ { .source = "\\bdevice *= *0\\b" }, "device=\"cpu\"" },
	{ { .source = "(['\"])nccl\\1" }, "$1gloo$1" },
};

void script_copy(struct script *out, const struct script *script)
{
	str_add_text(&out->text, str_text(&script->text));
	map_set_all(&out->files, &script->files);
	strv_add_all(&out->repairs, &script->repairs);
	strv_add_all(&out->undefined, &script->undefined);
	out->defect = script->defect;
}

static void note_repair(struct script *script, const char *repair)
{
	if (!strv_has(&script->repairs, repair))
		strv_add(&script->repairs, repair);
}

static void set_text(struct script *script, const char *text)
{
	str_truncate(&script->text, 0);
	str_add_text(&script->text, text);
}

/* `rule` is "EXPRESSION => REPLACEMENT". */
static void apply_rule(char **text, const char *rule)
{
	const char *arrow = strstr(rule, " => ");
	auto_free char *source = xstrndup(rule, (size_t)(arrow - rule));
	CLEANUP(pattern_clear) struct pattern pattern = { 0 };
	auto_error struct error ignored = { 0 }; /* the script then still asks for its device */

	if (pattern_compile(&pattern, source, &ignored) == 0)
		set_owned(text, pattern_replace(&pattern, *text, arrow + strlen(" => ")));
}

bool script_move_to_cpu(struct script *script)
{
	auto_free char *text = xstrdup(str_text(&script->text));

	for (size_t i = 0; i < COUNT(moves); i++)
		set_owned(&text, pattern_replace(&moves[i].asks, text, moves[i].replacement));
	project_foreach(project)
		strv_foreach(rule, &project->to_cpu)
			apply_rule(&text, *rule);
	if (streq(text, str_text(&script->text)))
		return false;
	set_text(script, text);
	note_repair(script, N_("moved the script to the CPU"));
	return true;
}

void script_add_placeholders(struct script *script)
{
	auto_free char *names = strv_join(&script->undefined, " = ");
	auto_free char *text = xformat("%s = None\n%s", names, str_text(&script->text));

	if (!script->undefined.len)
		return;
	set_text(script, text);
	note_repair(script, N_("set the names that are never defined to None"));
}

/* Goes through a script's logical lines. */
struct cursor {
	const char *rest;
	struct statement statement;
	int64_t line; /* at which that starts */
	int64_t next_line;
};

static void cursor_clear(struct cursor *cursor)
{
	statement_clear(&cursor->statement);
}

static struct cursor cursor_at_start(const struct script *script)
{
	return (struct cursor){ .rest = str_text(&script->text), .next_line = 1 };
}

/* Returns false at the end. */
static bool advance(struct cursor *cursor)
{
	if (!*cursor->rest)
		return false;
	statement_read(&cursor->statement, cursor->rest);
	cursor->line = cursor->next_line;
	for (size_t i = 0; i < cursor->statement.length; i++)
		cursor->next_line += *cursor->rest++ == '\n';
	return true;
}

char *script_statement_at(const struct script *script, int64_t line)
{
	CLEANUP(cursor_clear) struct cursor cursor = cursor_at_start(script);

	while (advance(&cursor) && cursor.line <= line) {
		if (cursor.line < line)
			continue;

		auto_free char *code =
			xstrndup(str_text(&cursor.statement.text), cursor.statement.code_end);

		return trimmed(code);
	}
	return xstrdup("");
}

/* `literal` is a string as Python spells it. */
static void add_phrases(struct strv *out, const char *literal)
{
	static struct pattern varying = {
		.source = "^\\w*['\"]+|\\{[^{}]*\\}|%[-\\d.]*[a-z]|\\\\[a-z]"
	};
	auto_free char *parted = pattern_replace(&varying, literal, "\n");
	auto_strv struct strv parts = { 0 };

	strv_add_split(&parts, parted, "\n");
	strv_foreach(part, &parts) {
		auto_free char *words = plain_words(*part);

		if (strlen(words) >= SHORTEST_PHRASE && out->len < MOST_PHRASES &&
		    !strv_has(out, words))
			strv_add(out, words);
	}
}

void script_list_phrases(struct strv *out, const struct script *script)
{
	CLEANUP(cursor_clear) struct cursor cursor = cursor_at_start(script);

	while (advance(&cursor)) {
		const struct statement *statement = &cursor.statement;

		for (size_t i = 0; token_is(statement, 0, "print") && i < statement->count; i++) {
			const struct token *token = &statement->tokens[i];
			auto_free char *text =
				xstrndup(statement->text.data + token->start, token->len);

			/* A deeper string is an argument of something that is printed. */
			if (token->kind == TOKEN_LITERAL && token->depth == 1 &&
			    strpbrk(text, "'\""))
				add_phrases(out, text);
		}
	}
}

static bool is_dropped(const struct script_edits *edits, int64_t line)
{
	events_foreach(event, edits->account)
		if (event->statement == line && line < edits->drops_before &&
		    event_is_failure(event) && (event->is_needless || !edits->drops_only_imports))
			return true;
	return false;
}

/* Whether a logical line still belongs to a statement that started at that indentation. */
static bool goes_on(const struct statement *next, size_t indent, bool after_decorator)
{
	if (!next->count || next->indent != indent)
		return !next->count || next->indent > indent;
	return after_decorator || token_is(next, 0, "else") || token_is(next, 0, "elif") ||
	       token_is(next, 0, "except") || token_is(next, 0, "finally");
}

static void add_as_comment(struct str *out, const struct statement *statement)
{
	static struct pattern line_start = { .source = "(?m)^(?=.)" };
	auto_free char *comment = pattern_replace(&line_start, str_text(&statement->text), "# ");
	bool has_code = statement->class != PYTHON_BLANK && statement->class != PYTHON_COMMENT;

	str_add_text(out, has_code ? comment : str_text(&statement->text));
}

/* Make a comment of the statement at the cursor, with all that is within it. */
static void drop_statement(struct script *out, struct cursor *cursor)
{
	size_t indent = cursor->statement.indent;
	auto_statement struct statement next = { 0 };

	if (indent)
		str_add_format(&out->text, "%.*spass\n", (int)indent, cursor->statement.text.data);
	do {
		add_as_comment(&out->text, &cursor->statement);
		statement_read(&next, cursor->rest);
	} while (goes_on(&next, indent, token_is(&cursor->statement, 0, "@")) && advance(cursor));
	note_repair(out, N_("made a comment of each statement that fails for another reason"));
}

/* Copy the statement at the cursor, and have it print what is to be shown. */
static void copy_statement(struct script *out, const struct cursor *cursor,
			   const struct script_edits *edits)
{
	const struct statement *statement = &cursor->statement;
	const char *text = str_text(&statement->text);
	int indent = (int)statement->indent;
	auto_strv struct strv variables = { 0 };
	bool shows_value = false;

	for (size_t i = 0; i < edits->shown_count; i++) {
		const struct event *event = edits->shown[i];

		if (event->line != cursor->line || !statement->count)
			continue;
		shows_value |= event->kind == EVENT_EXPRESSION;
		if (event->kind == EVENT_ASSIGNED && !strv_has(&variables, event->code))
			strv_add(&variables, event->code);
	}
	if (shows_value)
		str_add_format(&out->text, "%.*sprint(repr((%.*s)))%s", indent, text,
			       (int)statement->code_end - indent, text + indent,
			       text + statement->code_end);
	else
		str_add_text(&out->text, text);
	if (variables.len && !ends_with(text, "\n"))
		str_add_char(&out->text, '\n');
	strv_foreach(variable, &variables)
		str_add_format(&out->text, "%.*sprint(repr(%s))\n", indent, text, *variable);
	if (shows_value || variables.len)
		note_repair(out, N_("printed the value that shows the problem"));
}

void script_edit(struct script *out, const struct script *script, const struct script_edits *edits)
{
	CLEANUP(cursor_clear) struct cursor cursor = cursor_at_start(script);

	script_copy(out, script);
	str_truncate(&out->text, 0);
	while (advance(&cursor)) {
		if (is_dropped(edits, cursor.line))
			drop_statement(out, &cursor);
		else
			copy_statement(out, &cursor, edits);
	}
}
