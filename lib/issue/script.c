/* Which pieces of code belong together, and which of the scripts that they make is the reporter's.
 */
#include "issue/script.h"

#include <sys/param.h>

#include "base/pattern.h"

#define MOST_PIECES_JOINED 200
#define MOST_UNDEFINED 10
/* The only repair that has a detail in it. */
#define ADDED_LINE N_("added the missing '%s'")

char *repair_text(enum language language, const char *repair)
{
	size_t start = strcspn(ADDED_LINE, "%"), len = strlen(repair);

	if (len <= start || strncmp(repair, ADDED_LINE, start) != 0)
		return xstrdup(translate_to(language, repair));
	auto_free char *line = xstrndup(repair + start, len - start - strlen("'"));

	return xformat(translate_to(language, ADDED_LINE), line);
}

void script_clear(struct script *script)
{
	str_clear(&script->text);
	map_clear(&script->files);
	strv_clear(&script->repairs);
	strv_clear(&script->undefined);
	*script = (struct script){ 0 };
}

void script_note_repair(struct script *script, const char *repair)
{
	if (!strv_has(&script->repairs, repair))
		strv_add(&script->repairs, repair);
}

void script_start_from(struct script *out, const struct script *other)
{
	*out = (struct script){ .last_piece = other->last_piece };
	str_add_text(&out->text, str_text(&other->text));
	if (!ends_with(str_text(&out->text), "\n"))
		str_add_char(&out->text, '\n');
	strv_add_all(&out->repairs, &other->repairs);
}

/* What the script itself names comes before what the report is about. */
static const struct project *framework_of(const char *source, const struct strv *free_names,
					  const struct project *otherwise)
{
	auto_strv struct strv modules = { 0 };

	python_imports(&modules, source);
	const struct project *found = project_leading(&modules);

	strv_foreach(name, free_names) {
		const struct project *project = conventional_project(*name);

		if (project && (!found || project < found))
			found = project;
	}
	return found && found->kind == PROJECT_FRAMEWORK ? found : otherwise;
}

static void add_imports(struct script *script, const struct names *names,
			const struct project *framework)
{
	auto_strv struct strv free_names = { 0 };
	struct str text = { 0 };

	names_list_free(&free_names, names);
	framework = framework_of(str_text(&script->text), &free_names, framework);
	strv_foreach(name, &free_names) {
		const char *line = conventional_import(*name, framework);

		if (line && (!names->has_star || conventional_project(*name))) {
			str_add_format(&text, "%s\n", line);
			strv_add_owned(&script->repairs, xformat(ADDED_LINE, line));
		} else if (!names->has_star && map_has(&names->used_at_top, *name) &&
			   script->undefined.len < MOST_UNDEFINED) {
			strv_add(&script->undefined, *name);
		}
	}
	/* Nothing may come before that. */
	const char *future = strstr(str_text(&script->text), "from __future__ "),
		   *rest = future ? strchr(future, '\n') : NULL;
	auto_free char *whole = xformat("%.*s%s%s", rest ? (int)(rest + 1 - script->text.data) : 0,
					str_text(&script->text), str_text(&text),
					rest ? rest + 1 : str_text(&script->text));

	str_clear(&text);
	str_truncate(&script->text, 0);
	str_add_text(&script->text, whole);
}

static void expand_mixed_tabs(struct script *script)
{
	static struct pattern spaced = { .source = "(?m)^ +\\S" },
			      tab = { .source = "(?m)(?:^|\\G(?<=\\t))( *)\\t" };
	auto_free char *text = pattern_replace(&tab, script->text.data, "$1    ");

	if (!pattern_matches(&spaced, script->text.data) || streq(text, script->text.data))
		return;
	str_truncate(&script->text, 0);
	str_add_text(&script->text, text);
	script_note_repair(script, N_("replaced tabs by spaces, as the indentation had both"));
}

/* Elsewhere such a header has its packages installed, and an issue may not choose those. */
static void disarm_header(struct script *script)
{
	static struct pattern opening = { .source = "(?m)^# /// script" };
	auto_free char *text = pattern_replace(&opening, script->text.data, "# script");

	if (streq(text, script->text.data))
		return;
	str_truncate(&script->text, 0);
	str_add_text(&script->text, text);
	script_note_repair(script, N_("ignored the script's own list of packages"));
}

/* A line that a traceback quotes from the reporter's own file. */
static bool is_quoted_by_a_log(const char *source, const struct pieces *pieces)
{
	static struct pattern frame = {
		.source = "File \"(?:(?!-packages)[^\"\\n])*\", line \\d+.*\\n\\s*\\K\\S.{8,}"
	};

	for (size_t i = 0; i < pieces->count && i < MOST_PIECES_JOINED; i++) {
		const struct str *text = &pieces->items[i].text;
		struct span found = { 0 };

		for (int frames = 0;
		     frames < 5 && pattern_search(&found, &frame, str_text(text), text->len,
						  found.end) == SEARCH_FOUND;
		     frames++)
			if (memmem(source, strlen(source), text->data + found.start,
				   found.end - found.start))
				return true;
	}
	return false;
}

/* Whether one of the modules is the framework's, or that of a toolkit for it. */
static bool uses_framework(const struct strv *modules, const struct project *framework)
{
	strv_foreach(module, modules) {
		const struct project *project = project_of_module(*module);

		if (project &&
		    (project == framework || streq(project->framework, framework->package)))
			return true;
	}
	return false;
}

/* Reports show what another project does with the same input. That script is not the bug's. */
static void rank_by_subject(struct script *script, const struct strv *modules,
			    const struct project *framework)
{
	const struct project *leading = project_leading(modules);

	if (script->worth <= 0 || !leading || !framework || framework->kind != PROJECT_FRAMEWORK ||
	    uses_framework(modules, framework))
		return;
	script->is_reference = leading->kind == PROJECT_FRAMEWORK;
	script->worth = MAX(script->worth - 5, 1);
}

void script_finish(struct script *script, const struct script_source *source)
{
	static struct pattern only_asks = {
		.source =
			"\\A(?:\\s*+(?:#.*+|(?:import|from) .*+|.*__version__.*+|.*\\b(?:sys\\.version|collect_env|show_runtime).*+))++\\s*+\\z"
	};
	const struct pieces *pieces = source->pieces;
	auto_strv struct strv modules = { 0 };
	auto_names struct names names = { 0 };

	names_add(&names, str_text(&script->text));
	add_imports(script, &names, source->framework);
	expand_mixed_tabs(script);
	disarm_header(script);
	script_add_files(script, pieces);
	script_modules(&modules, script);
	if (names.defines && !names.acts)
		script->defect = DEFECT_NO_CALL;
	else if (names.elides || (pieces->is_cut && script->last_piece + 1 == pieces->count))
		script->defect = DEFECT_INCOMPLETE;
	script->worth += 8 * !script->undefined.len + 4 * (project_leading(&modules) != NULL) +
			 2 * !script->defect + 3 * is_quoted_by_a_log(script->text.data, pieces) -
			 5 * pattern_matches(&only_asks, script->text.data);
	if (!modules.len && !names.acts)
		script->worth = 0;
	rank_by_subject(script, &modules, source->framework);
}

static bool is_offered(const struct claim *claim, const struct script *script)
{
	for (size_t i = 0; i < claim->script_count; i++)
		if (streq(claim->scripts[i].text.data, script->text.data))
			return true;
	return false;
}

/* Whether `script` goes ahead of one that was offered before it. */
static bool is_likelier(const struct script *script, const struct script *earlier)
{
	if (script->is_reference != earlier->is_reference)
		return earlier->is_reference;
	return script->worth > earlier->worth;
}

void script_offer(struct claim *claim, size_t fixed, struct script *script)
{
	size_t place = claim->script_count;

	while (place > fixed && is_likelier(script, &claim->scripts[place - 1]))
		place--;
	if (place == MOST_SCRIPTS || script->worth <= 0 || is_offered(claim, script)) {
		script_clear(script);
		return;
	}
	if (claim->script_count == MOST_SCRIPTS)
		script_clear(&claim->scripts[--claim->script_count]);
	memmove(&claim->scripts[place + 1], &claim->scripts[place],
		(claim->script_count++ - place) * sizeof(*script));
	claim->scripts[place] = *script;
	*script = (struct script){ 0 };
}

enum relation {
	UNRELATED,
	BORROWS_IMPORTS,
	CONTINUES
};

static enum relation relation_to(const struct names *earlier, const struct piece *piece,
				 const struct project *framework)
{
	auto_strv struct strv free_names = { 0 };
	auto_names struct names own = { 0 };
	enum relation relation = UNRELATED;

	names_add(&own, str_text(&piece->text));
	names_list_free(&free_names, &own);
	strv_foreach(name, &free_names) {
		/* Quoted source of the library, most likely. */
		if (!map_has(&earlier->bound, *name) && !conventional_import(*name, framework) &&
		    !earlier->has_star && map_has(&own.used_at_top, *name) && earlier->acts)
			return UNRELATED;
		if (map_has(&earlier->bound, *name) && relation != CONTINUES)
			relation = map_has(&earlier->imported, *name) && earlier->acts
					   ? BORROWS_IMPORTS
					   : CONTINUES;
	}
	return relation;
}

static void borrow_imports(struct script *script, const char *source)
{
	auto_statement struct statement s = { 0 };

	for (; *source; source += s.length) {
		statement_read(&s, source);
		if (!s.indent && (token_is(&s, 0, "import") || token_is(&s, 0, "from")) &&
		    !strchr(s.text.data, ';'))
			str_add_text(&script->text, s.text.data);
	}
	script_note_repair(script, N_("took the imports from an earlier block"));
}

static void append(struct script *script, struct names *names, const struct pieces *pieces,
		   size_t i)
{
	const struct piece *piece = &pieces->items[i];

	str_add_text(&script->text, str_text(&piece->text));
	names_add(names, str_text(&piece->text));
	strv_foreach(repair, &piece->repairs)
		script_note_repair(script, *repair);
	if (starts_with(piece->heading, ATTACHMENT_HEADING))
		script_note_repair(script, N_("took the code from an attachment"));
	script->last_piece = i;
}

/* Returns the piece with which the next script starts. */
static size_t gather(struct script *script, enum relation *next, const struct pieces *pieces,
		     size_t first, const struct project *framework)
{
	auto_names struct names names = { 0 };
	size_t i;

	names_add(&names, str_text(&script->text));
	append(script, &names, pieces, first);
	script->worth = speaks_of_the_good(pieces->items[first].lead) ? -3 : 0;
	for (i = first + 1; i < pieces->count; i++) {
		const struct piece *piece = &pieces->items[i];

		if (piece->kind != PIECE_CODE || piece->is_used_file)
			continue;
		*next = piece->continues ? CONTINUES : relation_to(&names, piece, framework);
		if (*next != CONTINUES)
			break;
		/* A workaround goes on from the script, and is no part of it. */
		if (!piece->continues && names.acts && speaks_of_the_good(piece->lead) &&
		    script->last_piece + 2 < i)
			continue;
		if (!piece->continues)
			script_note_repair(script, N_("joined several blocks of code"));
		append(script, &names, pieces, i);
	}
	return i;
}

/* Make a finished copy of a script, with `calls` at its end. */
static void copy_with_calls(struct script *out, const struct script *script,
			    const struct strv *calls, const struct script_source *source)
{
	auto_strv struct strv free_names = { 0 };
	auto_names struct names names = { 0 };

	script_start_from(out, script);
	out->worth = script->worth;
	strv_foreach(call, calls) {
		str_add_format(&out->text, "%s\n", *call);
		strv_add_owned(&out->repairs, xformat(ADDED_LINE, *call));
	}
	script_finish(out, source);
	/* The functions were not shown running, so the names in them may be from elsewhere. */
	names_add(&names, out->text.data);
	names_list_free(&free_names, &names);
	strv_foreach(name, &free_names)
		if (!names.has_star && !strv_has(&out->undefined, *name) &&
		    out->undefined.len < MOST_UNDEFINED)
			strv_add(&out->undefined, *name);
}

/*
 * Finish a script, and offer it as it is, or with the calls that it leaves out, or both.
 * `text` becomes the finished text, whose imports the next script may borrow.
 */
static void offer_blocks(struct claim *claim, size_t fixed, struct script *script, struct str *text,
			 const struct script_source *source)
{
	auto_strv struct strv calls = { 0 };
	struct script called = { 0 };

	list_missing_calls(&calls, str_text(&script->text));
	if (calls.len)
		copy_with_calls(&called, script, &calls, source);
	script_finish(script, source);
	str_truncate(text, 0);
	str_add_text(text, script->text.data);
	if (calls.len && script->defect == DEFECT_NO_CALL)
		script_clear(script);
	else
		script_offer(claim, fixed, script);
	if (calls.len)
		script_offer(claim, fixed, &called);
}

void scripts_add(struct claim *claim, const struct pieces *pieces, const struct project *framework)
{
	const struct script_source source = { .pieces = pieces, .framework = framework };
	size_t fixed = claim->script_count, made = 0;
	enum relation relation = UNRELATED;
	auto_str struct str earlier = { 0 };

	for (size_t i = 0; i < pieces->count && made < MOST_PIECES_JOINED;) {
		struct script script = { 0 };

		if (pieces->items[i].kind != PIECE_CODE || pieces->items[i].is_used_file) {
			i++;
			continue;
		}
		if (relation == BORROWS_IMPORTS)
			borrow_imports(&script, earlier.data);
		i = gather(&script, &relation, pieces, i, framework);
		offer_blocks(claim, fixed, &script, &earlier, &source);
		made++;
	}
	sentences_offer(claim, fixed, &source);
}

void scripts_add_last_resort(struct claim *claim, const char *title, const struct pieces *texts,
			     size_t text_count, const struct project *framework)
{
	CLEANUP(pieces_clear) struct pieces heading = { 0 };

	if (claim->script_count)
		return;
	pieces_add_prose(&heading, title);
	scripts_add(claim, &heading, framework);
	for (size_t i = text_count - 1; i && !claim->script_count; i--)
		scripts_add(claim, &texts[i], framework);
	/* That counts the pieces of the body. */
	for (size_t i = 0; i < claim->script_count; i++)
		claim->scripts[i].last_piece = 0;
}
