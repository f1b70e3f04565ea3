/* Reading and checking one frameworks.conf. */
#include "base/ini_file.h"
#include "base/suggest.h"
#include "framework/table.h"

#define MOST_PROJECTS 500

/* How a key's value is written, and what a later file does to it. */
enum shape {
	ONE_LINE,    /* replaced */
	WORDS,	     /* added to */
	LINES,	     /* added to */
	EXPRESSIONS, /* regular expressions, one on each line; added to */
	PYTHON,	     /* statements, one on each line; replaced */
	FORM,	     /* sections of an issue, one on each line; replaced */
	BY_RELEASE,  /* lines of "RELEASES: PACKAGE...", or of packages alone; added to */
};

enum key_flag {
	FOR_GUEST = 1,
	/* It brings no code and no package, and decides neither a verdict nor what is private. */
	HARMLESS = 2,
};

#define NAME "[A-Za-z_][A-Za-z_0-9]*"
#define DOTTED_NAME NAME "(?:\\." NAME ")*"
#define PACKAGE "[a-z0-9]+(?:-[a-z0-9]+)*"
#define IMPORT "(?:from " DOTTED_NAME " )?import " DOTTED_NAME "(?: as " NAME ")?"
#define CLAUSES "(?:(?:[<>]=?|[=!~]=)[\\w.*]+,?)"
#define RELEASES \
	"(?:\\*|(?:(?:[<>]=?[0-9]+(?:\\.[0-9]+)*|[=!]=[0-9]+(?:\\.[0-9]+)*(?:\\.\\*)?)(?:,(?!:)|(?=:)))+)"
#define REQUIREMENTS_BY_RELEASE RELEASES ":(?: " PACKAGE CLAUSES "*)+"
#define SYNTAX(expression, like) .syntax = { .source = "^(?:" expression ")\\z" }, .example = like

/* clang-format off */
static struct key {
	const char *name;
	enum shape shape;
	unsigned flags;
	struct pattern syntax; /* of each word or line; any will do if this has no source */
	const char *example;
} keys[] = {
	{ "kind", ONE_LINE, FOR_GUEST, SYNTAX("framework|toolkit|library|helper", "framework, toolkit, library, helper") },
	{ "title", .shape = ONE_LINE },
	{ "module", ONE_LINE, SYNTAX(NAME, "my_module") },
	{ "repository", ONE_LINE, SYNTAX("[\\w.-]+/[\\w.-]+", "owner/name") },
	{ "tag-prefix", ONE_LINE, SYNTAX("[\\w./-]+", "v") },
	{ "framework", ONE_LINE, SYNTAX(PACKAGE, "my-package") },
	{ "builds", WORDS, FOR_GUEST, SYNTAX(PACKAGE, "my-package-gpu") },
	{ "names", WORDS, .flags = HARMLESS },
	{ "needs", BY_RELEASE, FOR_GUEST, SYNTAX(REQUIREMENTS_BY_RELEASE, "<2.5: setuptools numpy<2") },
	{ "bounds", BY_RELEASE, FOR_GUEST, SYNTAX(REQUIREMENTS_BY_RELEASE, "<2.5: numpy<2") },
	{ "overrides", BY_RELEASE, FOR_GUEST, SYNTAX(REQUIREMENTS_BY_RELEASE, "<2.5: protobuf>=3.20") },
	{ "source-only", WORDS, FOR_GUEST, SYNTAX(PACKAGE, "my-package") },
	{ "system", BY_RELEASE, SYNTAX(RELEASES ":(?: [a-z0-9][a-z0-9+.-]{0,98}[a-z0-9+])+", "libgl1") },
	{ "cpu-index", ONE_LINE, FOR_GUEST, SYNTAX("https?://\\S+", "https://example.org/whl/cpu") },
	{ "cpu-index-has", WORDS, FOR_GUEST, SYNTAX(PACKAGE, "my-package") },
	{ "gpu-index", ONE_LINE, FOR_GUEST, SYNTAX("https?://\\S+", "https://example.org/whl/cu126") },
	{ "clone-folders", WORDS, SYNTAX(NAME, "my_module") },
	{ "versions-below", ONE_LINE, SYNTAX("[0-9]{1,6}(?:\\.[0-9]{1,6})*", "3.6") },
	{ "headline", ONE_LINE, HARMLESS, SYNTAX("yes|no", "yes, no") },
	{ "example-image", .shape = ONE_LINE },
	{ "example-for", WORDS, SYNTAX("large-wheels|compiler", "large-wheels, compiler") },
	{ "account", .shape = EXPRESSIONS },
	{ "variables", .shape = EXPRESSIONS },

	{ "seed", ONE_LINE, FOR_GUEST, SYNTAX(DOTTED_NAME, "random.set_seed") },
	{ "seed-module", ONE_LINE, FOR_GUEST, SYNTAX(DOTTED_NAME, "my_module.random") },
	{ "draws", EXPRESSIONS, .flags = FOR_GUEST },
	{ "deterministic", PYTHON, .flags = FOR_GUEST },
	{ "deterministic-variables", WORDS, FOR_GUEST, SYNTAX(NAME "=.*", "NAME=1") },
	{ "modes", WORDS, FOR_GUEST, SYNTAX(NAME, "graph") },
	{ "set-mode", PYTHON, .flags = FOR_GUEST },
	{ "compiler-modes", WORDS, FOR_GUEST, SYNTAX(NAME, "eager") },
	{ "set-compiler", PYTHON, .flags = FOR_GUEST },
	{ "stages", LINES, SYNTAX(NAME " \\S.*", "my_mode My Optimizer") },
	{ "stage-cures", LINES, SYNTAX(NAME " \\S.*", "unfused fusion") },
	{ "data-loader", ONE_LINE, FOR_GUEST, SYNTAX(DOTTED_NAME, "data.DataLoader") },
	{ "crash-handler", ONE_LINE, FOR_GUEST, SYNTAX("yes|no", "yes, no") },

	{ "cuda-files", WORDS, .flags = FOR_GUEST },
	{ "cuda-variable", ONE_LINE, FOR_GUEST, SYNTAX(NAME, "cuda_version") },
	{ "has-gpu", ONE_LINE, .flags = FOR_GUEST },
	{ "gpu-eight", ONE_LINE, .flags = FOR_GUEST },
	{ "missing-gpu", .shape = EXPRESSIONS },
	{ "cuda-version", .shape = EXPRESSIONS },
	{ "native-error", .shape = EXPRESSIONS },
	{ "native-message", .shape = EXPRESSIONS },
	{ "message-noise", .shape = EXPRESSIONS },
	{ "check-without-nan", .shape = EXPRESSIONS },

	{ "array-ones", ONE_LINE, .flags = FOR_GUEST },
	{ "array-random", ONE_LINE, .flags = FOR_GUEST },
	{ "array-data", ONE_LINE, .flags = FOR_GUEST },
	{ "array-dtype", ONE_LINE, .flags = FOR_GUEST },
	{ "array-default-dtype", ONE_LINE, FOR_GUEST, SYNTAX(NAME, "float64") },

	{ "mention", .shape = EXPRESSIONS },
	{ "weak-mention", .shape = EXPRESSIONS },
	{ "import", LINES, FOR_GUEST, SYNTAX(IMPORT, "import numpy as np") },
	{ "own-import", LINES, SYNTAX(IMPORT, "from my_module import nn") },
	{ "launcher", .shape = EXPRESSIONS },
	{ "gpu-code", .shape = EXPRESSIONS },
	{ "gpu-text", .shape = EXPRESSIONS },
	{ "cpu-code", .shape = EXPRESSIONS },
	{ "cpu-text", .shape = EXPRESSIONS },
	{ "gpu-build", .shape = EXPRESSIONS },
	{ "blank-form", .shape = EXPRESSIONS },
	{ "printed-value", .shape = EXPRESSIONS },
	{ "internal-error", .shape = EXPRESSIONS },
	{ "compiles", .shape = EXPRESSIONS },
	{ "compiler-system", WORDS, SYNTAX("[a-z0-9][a-z0-9+.-]{0,98}[a-z0-9+]", "g++") },
	{ "offline", WORDS, SYNTAX("[A-Z_]+=\\w+", "MY_HUB_OFFLINE=1") },
	{ "to-cpu", LINES, SYNTAX(".+ => .+", "to_gpu => to_cpu") },

	{ "title-prefix", ONE_LINE, .flags = HARMLESS },
	{ "form", FORM, .flags = HARMLESS },
};
/* clang-format on */

struct reading {
	struct table *table;
	const char *origin;
	enum author author;
	size_t section;		 /* the index of the open one */
	bool given[COUNT(keys)]; /* which keys it has had since it was opened */
};

static struct key *find_key(const char *name)
{
	for (size_t i = 0; i < COUNT(keys); i++)
		if (streq(keys[i].name, name))
			return &keys[i];
	return NULL;
}

bool key_is_for_guest(const char *name)
{
	const struct key *key = find_key(name);

	return key && (key->flags & FOR_GUEST);
}

/* The index of a package's section; the table's count if it has none. */
static size_t find_section(const struct table *table, const char *package)
{
	size_t index = 0;

	while (index < table->count && !streq(table->sections[index].package, package))
		index++;
	return index;
}

static int open_section(struct reading *reading, const struct ini_entry *entry, struct error *err)
{
	static struct pattern package = { .source = "^(?=.{1,64}\\z)" PACKAGE "\\z" };
	struct table *table = reading->table;

	if (reading->author != AUTHOR_REPRO && !pattern_matches(&package, entry->section))
		return error_set(
			err,
			"'%s' cannot name a project: use its name on the package index, in lower case and with '-' between words",
			entry->section);
	reading->section = find_section(table, entry->section);
	if (reading->section == table->count) {
		if (reading->author == AUTHOR_PROJECT)
			return error_set(err, "only your own frameworks.conf may add [%s]",
					 entry->section);
		if (table->count == MOST_PROJECTS)
			return error_set(err, "there may be at most %d projects", MOST_PROJECTS);
		APPEND(table->sections, table->count)->package = xstrdup(entry->section);
	}
	set_owned(&table->sections[reading->section].origin,
		  xformat("%s:%d", reading->origin, entry->line));
	memset(reading->given, 0, sizeof(reading->given));
	return 0;
}

static int check_expression(const char *source, struct error *err)
{
	CLEANUP(pattern_clear) struct pattern pattern = { 0 };

	return pattern_compile(&pattern, source, err);
}

/* One that matches an empty text matches every text, and would make each failure a missing GPU. */
static int check_wording(const char *source, struct error *err)
{
	CLEANUP(pattern_clear) struct pattern pattern = { 0 };

	if (pattern_compile(&pattern, source, err) < 0)
		return -1;
	/* frameworks_pattern() would take it for the start of a WORDS_*. */
	if (strstr(source, "{{"))
		return error_set(err, "write '\\{\\{' for '{{' in '%s'", source);
	if (pattern_matches(&pattern, ""))
		return error_set(err, "'%s' matches an empty text", source);
	return 0;
}

/* A line of requirements in the one form that the guest reads. With no releases, it is for all. */
static char *normalise_by_release(const char *line)
{
	auto_strv struct strv words = { 0 };
	const char *colon = strchr(line, ':');
	auto_free char *releases = colon ? xstrndup(line, (size_t)(colon - line)) : xstrdup("*");

	strv_add_split(&words, releases, " \t");
	set_owned(&releases, strv_join(&words, ""));
	strv_clear(&words);
	strv_add_split(&words, colon ? colon + 1 : line, " \t");

	auto_free char *requirements = strv_join(&words, " ");

	return xformat("%s: %s", releases, requirements);
}

/* Check one word or line of a value. */
static int check_item(struct key *key, const char *item, struct error *err)
{
	if (key->shape == EXPRESSIONS)
		return check_wording(item, err);
	if (key->shape == FORM) {
		struct form_section section = { 0 };
		int result = form_section_parse(&section, item, err);

		free(section.heading);
		return result;
	}

	auto_free char *normal =
		key->shape == BY_RELEASE ? normalise_by_release(item) : xstrdup(item);

	if (key->syntax.source && !pattern_matches(&key->syntax, normal))
		return error_set(err, "'%s' cannot be a value of '%s'; for example: %s", item,
				 key->name, key->example);
	return 0;
}

static int refuse_unknown_key(const struct ini_entry *entry, struct error *err)
{
	struct suggestion nearest = { .typed = entry->key };

	for (size_t i = 0; i < COUNT(keys); i++)
		suggestion_offer(&nearest, keys[i].name);

	auto_free char *hint = suggestion_text(&nearest, "");

	return error_set(err, "unknown key '%s' in [%s]%s", entry->key, entry->section, hint);
}

static int set_key(struct reading *reading, const struct ini_entry *entry, struct error *err)
{
	struct map *values = &reading->table->sections[reading->section].values;
	struct key *key = find_key(entry->key);
	auto_strv struct strv items = { 0 }, kept = { 0 };

	if (!key)
		return refuse_unknown_key(entry, err);
	if (reading->author == AUTHOR_PROJECT && !(key->flags & HARMLESS))
		return error_set(err, "only your own frameworks.conf may set '%s'", key->name);

	bool *given = &reading->given[key - keys];
	bool extends = *given || key->shape == WORDS || key->shape == LINES ||
		       key->shape == EXPRESSIONS || key->shape == BY_RELEASE;

	if (*given && key->shape == ONE_LINE)
		return error_set(err, "'%s' takes one line, and [%s] has two", key->name,
				 entry->section);
	*given = true;

	strv_add_split(&items, entry->value, key->shape == WORDS ? " \t" : "\n");
	/* Every command reads the built-in file, so only the tests check that one. */
	strv_foreach(item, &items)
		if (reading->author != AUTHOR_REPRO && check_item(key, *item, err) < 0)
			return -1;
	for (size_t i = 0; key->shape == BY_RELEASE && i < items.len; i++)
		set_owned(&items.items[i], normalise_by_release(items.items[i]));

	/* An empty value clears what came before. */
	if (extends && items.len && map_get(values, key->name))
		strv_add_split(&kept, map_get(values, key->name), "\n");
	strv_foreach(item, &items)
		if (key->shape == PYTHON || key->shape == FORM || !strv_has(&kept, *item))
			strv_add(&kept, *item);

	auto_free char *value = strv_join(&kept, "\n");

	map_set(values, key->name, value);
	return 0;
}

static int visit(void *context, const struct ini_entry *entry, struct error *err)
{
	return entry->key ? set_key(context, entry, err) : open_section(context, entry, err);
}

static int check_pair(const struct section *section, const char *key, const char *needed,
		      struct error *err)
{
	if (section_value(section, key) && !section_value(section, needed))
		return error_set(err, "'%s' needs '%s' too", key, needed);
	return 0;
}

static int check_kind(const struct table *table, const struct section *section, struct error *err)
{
	enum project_kind kind = section_kind(section);
	const char *framework = section_value(section, "framework");
	size_t index = find_section(table, framework);

	if (kind != PROJECT_HELPER && !section_value(section, "repository"))
		return error_set(err, "it needs a 'repository', such as owner/name");
	if (kind == PROJECT_HELPER && section_value(section, "repository"))
		return error_set(
			err,
			"with a 'repository', its 'kind' must be framework, toolkit or library");
	if (kind != PROJECT_TOOLKIT && framework)
		return error_set(err, "only a toolkit has a 'framework'");
	if (kind == PROJECT_TOOLKIT &&
	    (index == table->count || section_kind(&table->sections[index]) != PROJECT_FRAMEWORK))
		return error_set(err, "a toolkit's 'framework' must be the package of a framework");
	return 0;
}

/* Check what no single line shows. */
static int check_section(const struct table *table, const struct section *section,
			 struct error *err)
{
	const char *module = section_value(section, "module");
	const char *seed_module = section_value(section, "seed-module");

	if (check_kind(table, section, err) < 0 ||
	    check_pair(section, "modes", "set-mode", err) < 0 ||
	    check_pair(section, "compiler-modes", "set-compiler", err) < 0 ||
	    check_pair(section, "stages", "compiler-modes", err) < 0 ||
	    check_pair(section, "stage-cures", "stages", err) < 0 ||
	    check_pair(section, "seed-module", "seed", err) < 0 ||
	    check_pair(section, "has-gpu", "gpu-eight", err) < 0 ||
	    check_pair(section, "gpu-eight", "has-gpu", err) < 0 ||
	    check_pair(section, "cuda-files", "cuda-variable", err) < 0)
		return -1;
	/* A run tells that a framework was imported by listing it as seeded. */
	if (check_pair(section, "stages", "seed", err) < 0 ||
	    check_pair(section, "has-gpu", "seed", err) < 0)
		return -1;
	if (!module && !pattern_matches(&find_key("module")->syntax, section->package))
		return error_set(err, "it needs a 'module', the name that scripts import");
	if (!seed_module)
		return 0;

	auto_free char *function = xformat("%s.%s", module ? module : section->package,
					   section_value(section, "seed"));
	const char *rest = after_prefix(function, seed_module);

	if (!rest || *rest != '.')
		return error_set(err, "'%s' is not in the module '%s'", function, seed_module);
	return 0;
}

/* Expressions that are sound alone can clash when joined, as by naming a group twice. */
static int check_joined(const struct table *table, const struct key *key, struct error *err)
{
	auto_strv struct strv alternatives = { 0 };

	for (size_t i = 0; i < table->count; i++)
		section_add_alternatives(&alternatives, &table->sections[i], key->name);

	auto_free char *joined = strv_join(&alternatives, "|");
	/* Twice over, to be sure of room for the expression that these go into. */
	auto_free char *source = xformat("(?:(?|%s)){2}|(?:%s)", joined, joined);

	return check_expression(source, err);
}

int table_read(struct table *table, const char *text, const char *origin, enum author author,
	       struct error *err)
{
	struct reading reading = { .table = table, .origin = origin, .author = author };

	if (ini_file_parse(text, origin, INI_PYTHON, visit, &reading, err) < 0)
		return -1;
	if (author == AUTHOR_REPRO)
		return 0;
	for (const struct section *section = table->sections;
	     section < table->sections + table->count; section++)
		if (check_section(table, section, err) < 0)
			return error_wrap(err, "%s: [%s]", section->origin, section->package);
	for (const struct key *key = keys; key < keys + COUNT(keys); key++)
		if (key->shape == EXPRESSIONS && check_joined(table, key, err) < 0)
			return error_wrap(err, "%s: the lines of '%s' do not go together", origin,
					  key->name);
	return 0;
}
