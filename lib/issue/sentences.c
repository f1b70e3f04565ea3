/*
 * Scripts from the code within prose: "`import parl`, and then `class Net(parl.Model)` fails".
 * A sentence leaves things out, so a clean run of such a script proves nothing.
 */
#include "issue/script.h"
#include "issue/vocabulary.h"

#define MOST_SNIPPETS 40

/* One statement each, in the order of the text. */
struct snippets {
	struct snippet {
		struct statement statement;
		size_t piece;
		bool is_good; /* its line speaks of what works */
	} * items;
	size_t count;
};

static void snippets_clear(struct snippets *snippets)
{
	for (size_t i = 0; i < snippets->count; i++)
		statement_clear(&snippets->items[i].statement);
	free(snippets->items);
}

/* Add `typed` if it is a statement that can stand alone. A class is given an empty body. */
static bool add_snippet(struct snippets *out, const char *typed, size_t piece, bool is_good)
{
	static struct pattern prompt = { .source = "\\A\\s*(?:>>> *)?|\\s+\\z" };
	static struct pattern bare_class = { .source = "\\A(class \\w+\\([\\w., ]+\\)):?\\z" };
	auto_free char *plain = pattern_replace(&prompt, typed, "");
	auto_free char *whole = pattern_replace(&bare_class, plain, "$1: pass");
	auto_free char *ended = xformat("%s\n", whole);
	auto_statement struct statement s = { 0 };

	statement_read(&s, ended);
	if (s.class < PYTHON_CALL || token_is(&s, s.count - 1, ":") || token_is(&s, 0, "@") ||
	    out->count == MOST_SNIPPETS)
		return false;
	if (s.tokens[0].kind == TOKEN_KEYWORD && !token_is(&s, 0, "import") &&
	    !token_is(&s, 0, "from") && !token_is(&s, 0, "class"))
		return false;
	for (size_t i = 0; i < out->count; i++)
		if (streq(out->items[i].statement.text.data, s.text.data))
			return true;
	*APPEND(out->items, out->count) = (struct snippet){ s, piece, is_good };
	s = (struct statement){ 0 };
	return true;
}

/* Add what a line has between backticks, and the calls and imports that it has without. */
static void add_spans(struct snippets *out, const char *line, size_t piece)
{
	static struct pattern span = {
		.source =
			"`[^`\\n]++`|(?<![\\w./])(?:(?:from [\\w.]+ )?import [A-Za-z_][\\w.]*(?<!\\.)(?: as \\w+)?|"
			"[A-Za-z_][\\w.]*+(\\((?:[^()\\n]++|(?1))*+\\))(?:\\.\\w+(?1))*+)"
	};
	auto_free char *words = pattern_replace(&span, line, "");
	bool is_good = speaks_of_the_good(words);
	struct span found = { 0 };
	size_t len = strlen(line);

	while (out->count < MOST_SNIPPETS &&
	       pattern_search(&found, &span, line, len, found.end) == SEARCH_FOUND) {
		size_t quote = line[found.start] == '`';
		auto_free char *code =
			xstrndup(line + found.start + quote, found.end - found.start - 2 * quote);

		add_snippet(out, code, piece, is_good);
	}
}

static void read_prose(struct snippets *out, const char *prose, size_t piece)
{
	auto_statement struct statement s = { 0 };
	bool in_log = false;

	for (; *prose && out->count < MOST_SNIPPETS; prose += s.length) {
		statement_read(&s, prose);
		const char *line = str_text(&s.text);

		/* What a traceback quotes is not the script. */
		if (in_log && s.indent)
			continue;
		in_log =
			starts_with(line, "Traceback") || starts_with(skip_spaces(line), "File \"");
		if (s.class < PYTHON_CALL || !add_snippet(out, line, piece, false))
			add_spans(out, line, piece);
	}
}

static bool is_import(const struct statement *s)
{
	return token_is(s, 0, "import") || token_is(s, 0, "from");
}

static bool is_assignment(const struct statement *s)
{
	return s->class == PYTHON_STATEMENT && s->tokens[0].kind == TOKEN_NAME;
}

/* What the snippets are read against. */
struct scope {
	struct names names; /* of the script that they go on from, and of the snippets */
	const struct project *framework;
};

static bool is_variable(const struct scope *scope, const char *name)
{
	return map_has(&scope->names.bound, name) && !map_has(&scope->names.imported, name);
}

/* What a snippet has in it. */
struct makeup {
	bool has_variable;  /* one that the report sets */
	bool has_library;   /* a name that is imported, or conventional */
	bool has_undefined; /* any other name */
	bool has_value;	    /* a literal, which the mere name of a function lacks */
	bool has_access;    /* a call or an index */
	bool has_gap;	    /* "...", or `input` for a parameter and not the built-in function */
};

static struct makeup makeup_of(const struct statement *s, const struct scope *scope)
{
	auto_names struct names own = { 0 };
	auto_strv struct strv free_names = { 0 };
	struct makeup makeup = { 0 };

	names_add(&own, s->text.data);
	names_list_free(&free_names, &own);
	strv_foreach(name, &free_names) {
		if (is_variable(scope, *name))
			makeup.has_variable = true;
		else if (map_has(&scope->names.imported, *name) ||
			 conventional_import(*name, scope->framework))
			makeup.has_library = true;
		else
			makeup.has_undefined = true;
	}
	makeup.has_gap = map_has(&own.used, "input") && !is_variable(scope, "input");
	for (size_t i = 0; i < s->count; i++) {
		makeup.has_gap |= token_is(s, i, "...") && !token_is(s, i - 1, "[");
		makeup.has_value |= s->tokens[i].kind == TOKEN_LITERAL || token_is(s, i, "True") ||
				    token_is(s, i, "False") || token_is(s, i, "[");
		makeup.has_access |= (token_is(s, i, "(") || token_is(s, i, "[")) && i &&
				     s->tokens[i - 1].kind == TOKEN_NAME;
	}
	return makeup;
}

/* Whether a snippet does something that could fail, and does not merely name it. */
static bool acts(const struct statement *s, const struct makeup *makeup)
{
	return !is_import(s) && makeup->has_access && !makeup->has_gap &&
	       (makeup->has_variable ||
		(makeup->has_library && (makeup->has_value || token_is(s, 0, "class"))));
}

/* The snippets, sorted by the part that each plays in a script. They are borrowed. */
struct parts {
	const struct snippet *setup[MOST_SNIPPETS], *actions[MOST_SNIPPETS];
	size_t setup_count, action_count;
};

/* Whether an import is of a project that repro knows. "import data" may be plain English. */
static bool imports_a_project(const struct statement *s)
{
	auto_strv struct strv modules = { 0 };

	python_imports(&modules, s->text.data);
	return modules.len && project_of_module(modules.items[0]);
}

static bool sets_what_is_used(const struct statement *s, const struct scope *scope)
{
	auto_free char *target = token_text(s, 0);

	return is_assignment(s) && token_is(s, 1, "=") && map_has(&scope->names.used, target);
}

static void find_setup(struct parts *out, const struct snippets *snippets,
		       const struct scope *scope)
{
	for (size_t i = 0; i < snippets->count; i++)
		if (is_import(&snippets->items[i].statement) &&
		    imports_a_project(&snippets->items[i].statement))
			out->setup[out->setup_count++] = &snippets->items[i];
	for (size_t i = 0; i < snippets->count; i++)
		if (sets_what_is_used(&snippets->items[i].statement, scope) &&
		    !makeup_of(&snippets->items[i].statement, scope).has_gap)
			out->setup[out->setup_count++] = &snippets->items[i];
}

static void find_actions(struct parts *out, const struct snippets *snippets,
			 const struct scope *scope, bool may_lack_names)
{
	for (size_t i = 0; i < snippets->count; i++) {
		const struct statement *s = &snippets->items[i].statement;
		struct makeup makeup = makeup_of(s, scope);

		if (acts(s, &makeup) && !sets_what_is_used(s, scope) &&
		    (may_lack_names || !makeup.has_undefined))
			out->actions[out->action_count++] = &snippets->items[i];
	}
}

static void add_statement(struct script *script, const struct snippet *snippet, bool shown)
{
	struct piece piece = { 0 };

	piece_add_statement(&piece, &snippet->statement, shown);
	str_add_text(&script->text, str_text(&piece.text));
	strv_foreach(repair, &piece.repairs)
		script_note_repair(script, *repair);
	script_note_repair(script, N_("took the code from within a sentence"));
	if (token_is(&snippet->statement, 0, "class"))
		script_note_repair(script, N_("gave a class an empty body"));
	str_clear(&piece.text);
	strv_clear(&piece.repairs);
}

/* Finish a script, which is worth no more than `most`, and offer it. */
static void offer_incomplete(struct claim *claim, size_t fixed, struct script *script,
			     const struct script_source *source, int most)
{
	script_finish(script, source);
	script->defect = DEFECT_INCOMPLETE;
	if (script->worth > most)
		script->worth = most;
	script_offer(claim, fixed, script);
}

/* Offer the setup with `count` of the actions, from `first`. */
static void offer_actions(struct claim *claim, size_t fixed, const struct script_source *source,
			  const struct parts *parts, size_t first, size_t count)
{
	struct script script = { 0 };

	for (size_t i = 0; i < parts->setup_count; i++)
		add_statement(&script, parts->setup[i], false);
	for (size_t i = first; i < first + count; i++)
		add_statement(&script, parts->actions[i], true);
	script.last_piece = count ? parts->actions[first]->piece : parts->setup[0]->piece;
	offer_incomplete(claim, fixed, &script, source, WORTH_OF_SENTENCES);
}

static void offer_alone(struct claim *claim, size_t fixed, const struct script_source *source,
			const struct snippets *snippets)
{
	struct scope scope = { .framework = source->framework };
	struct parts parts = { 0 };

	for (size_t i = 0; i < snippets->count; i++) {
		const struct statement *s = &snippets->items[i].statement;

		if (!is_import(s) || imports_a_project(s))
			names_add(&scope.names, s->text.data);
	}
	find_setup(&parts, snippets, &scope);
	find_actions(&parts, snippets, &scope, false);
	if (!parts.action_count && claim->script_count == fixed)
		find_actions(&parts, snippets, &scope, true);
	names_clear(&scope.names);
	/* An import can be the whole of a report, but adds nothing to a block of code. */
	if (!parts.action_count && (claim->script_count > fixed || !parts.setup_count ||
				    !is_import(&parts.setup[0]->statement)))
		return;
	offer_actions(claim, fixed, source, &parts, 0, parts.action_count);
	/* One that fails would hide those after it. */
	for (size_t i = 1; i < parts.action_count; i++)
		offer_actions(claim, fixed, source, &parts, i, 1);
}

/* "And then `x.view(3)` fails": offer the best script with such statements after it. */
static void offer_continued(struct claim *claim, size_t fixed, const struct script_source *source,
			    const struct snippets *snippets)
{
	const struct script *best = &claim->scripts[fixed];
	struct scope scope = { .framework = source->framework };
	struct script script;
	/* A script that only defines things is the worse without its call. */
	int most = best->defect == DEFECT_NO_CALL ? best->worth + 1 : best->worth;

	script_start_from(&script, best);
	names_add(&scope.names, str_text(&best->text));
	for (size_t i = 0; i < snippets->count; i++) {
		const struct snippet *snippet = &snippets->items[i];
		const struct statement *s = &snippet->statement;
		auto_free char *code = xstrndup(s->text.data, s->code_end);
		struct makeup makeup = makeup_of(s, &scope);

		if (acts(s, &makeup) && makeup.has_variable && !makeup.has_undefined &&
		    !snippet->is_good && !strstr(str_text(&best->text), code)) {
			add_statement(&script, snippet, false);
			names_add(&scope.names, s->text.data);
		}
	}
	names_clear(&scope.names);
	/* With nothing added, it is turned away as a copy. */
	offer_incomplete(claim, fixed, &script, source, most);
}

void sentences_offer(struct claim *claim, size_t fixed, const struct script_source *source)
{
	CLEANUP(snippets_clear) struct snippets snippets = { 0 };
	const struct pieces *pieces = source->pieces;
	bool has_whole_script = false;

	for (size_t i = 0; i < pieces->count; i++)
		if (pieces->items[i].kind == PIECE_PROSE)
			read_prose(&snippets, str_text(&pieces->items[i].text), i);
	if (!snippets.count)
		return;
	for (size_t i = 0; i < claim->script_count; i++)
		has_whole_script |=
			claim->scripts[i].worth > WORTH_OF_SENTENCES && !claim->scripts[i].defect;
	if (claim->script_count > fixed)
		offer_continued(claim, fixed, source, &snippets);
	/* Beside a whole script, a call in a sentence is mostly what it is compared with. */
	if (!has_whole_script)
		offer_alone(claim, fixed, source, &snippets);
}
