#include "env/recipe.h"
#include "env/version.h"
#include "issue/claim.h"
#include "issue/table.h"
#include "issue/vocabulary.h"

#define MOST_PACKAGES 500
#define LONGEST_LINE 2000

#define VERSION \
	"(\\d{1,4}\\.\\d{1,3}(?:\\.\\d{1,4}){0,2}(?:[-.]?(?:alpha|beta|rc|a|b|dev|post)\\d*(?![a-z]))*(?:\\+[\\w.]*\\w)?)(?![\\d%]|\\.\\d|e-)"

/* The later of these wins. */
enum authority {
	BY_PATH = 1,
	BY_PROSE_ALONE,
	BY_TITLE,
	BY_NAME,
	BY_OWN_WORD, /* "I am on" */
	BY_TABLE,
	BY_DUMP
};

struct reading {
	struct claim *claim;
	struct ranked {
		char *name;
		enum authority authority;
	} * ranks; /* of each claimed version */
	size_t rank_count;
	struct strv asked; /* the projects whose __version__ the script prints, in order */
	size_t bare_lines;
	bool of_the_working; /* this section describes an environment that has no bug */
};

/* Where the authority of a package's claimed version is kept; it is 0 while there is none. */
static enum authority *authority_of(struct reading *reading, const char *name)
{
	for (size_t i = 0; i < reading->rank_count; i++)
		if (streq(reading->ranks[i].name, name))
			return &reading->ranks[i].authority;
	struct ranked *added = APPEND(reading->ranks, reading->rank_count);

	added->name = xstrdup(name);
	return &added->authority;
}

static char *tidy(const char *version)
{
	static struct pattern spelt = { .source = "[-.]?(?|(a)lpha|(b)eta|(rc))" };
	auto_free char *public =
		version_is_unreleased(version) ? xstrdup(version) : version_public(version);

	return pattern_replace(&spelt, public, "$1");
}

static void claim_version(struct reading *reading, const char *name, const char *written,
			  enum authority authority)
{
	auto_free char *version = tidy(written);
	struct map *all = &reading->claim->versions;
	const char *known = streq(name, "python") ? reading->claim->python : map_get(all, name);
	/* The title's "2.6" is the body's "2.6.1". */
	bool refines = known && starts_with(version, known) && version[strlen(known)] == '.';
	bool blurs = known && starts_with(known, version) && known[strlen(version)] == '.';

	if (known && !blurs && !refines && reading->claim->subject &&
	    streq(name, reading->claim->subject->package))
		reading->claim->has_rival_version |= authority > BY_PATH && !streq(known, version);
	if (blurs || map_size(all) > MOST_PACKAGES ||
	    (!refines && authority <= *authority_of(reading, name)))
		return;
	*authority_of(reading, name) = authority;
	if (!streq(name, "python"))
		map_set(all, name, version);
	else if (starts_with(version, "3."))
		set_owned(&reading->claim->python, TAKE(version));
}

/* Whether a version can be the project's, and not CUDA's 11.8 or Python's 3.9. */
static bool is_plausible(const struct project *project, const char *version)
{
	return version_compare(version, project->versions_below) < 0;
}

static void note_version(struct reading *reading, const char *name, const char *written,
			 enum authority authority, bool works)
{
	const struct project *project = project_of_package(name);
	auto_free char *version = tidy(written);

	/* A folder such as envs/NAME-3.11 is named for its Python. */
	if (project && authority == BY_NAME && !is_plausible(project, version))
		return;
	if (!works && !reading->of_the_working)
		claim_version(reading, name, written, authority);
	else if (!streq(name, "python") && !map_has(&reading->claim->good_versions, name))
		map_set(&reading->claim->good_versions, name, version);
}

static bool says_it_works(const char *clause)
{
	return pattern_matches(vocabulary(SAYS_VERSION_WORKS), clause) &&
	       !pattern_matches(vocabulary(SAYS_VERSION_FAILS), clause);
}

/* `before` is the text up to the version. Returns the package, "python", or NULL. */
static char *owner_of(const char *before, enum authority *authority)
{
	static struct pattern tabled = {
		.source = "^\\s*(?:\\[(?:pip3?|conda)\\] |- )?[\\w.-]+(?: +|==)\\z"
	};
	auto_strv struct strv groups = { 0 };

	if (!pattern_capture(&groups, vocabulary(SAYS_NAME_BEFORE_VERSION), before))
		return NULL;
	const char *name = groups.items[1];
	const struct project *project = project_called(name);

	if (pattern_matches(vocabulary(SAYS_VERSION_DUMPED), groups.items[2]))
		*authority = BY_DUMP;
	else
		*authority = pattern_matches(&tabled, before) ? BY_TABLE : BY_NAME;
	if (strcasecmp(name, "python") == 0 || strcasecmp(name, "python3") == 0 ||
	    strcasecmp(name, "py") == 0) {
		*authority = *groups.items[2] ? *authority : BY_PATH;
		return xstrdup("python");
	}
	if (project)
		return xstrdup(project->package);
	return streq(groups.items[2], "==") ? requirement_name(name) : NULL;
}

/* With no name, it is the subject's if the words before it could be followed by little else. */
static bool is_subjects(const char *before, const char *version, bool in_title, bool works)
{
	bool is_whole = strchr(strchr(version, '.') + 1, '.');

	return pattern_matches(vocabulary(SAYS_VERSION_ANNOUNCED), before) ||
	       ((in_title || works || is_whole) &&
		pattern_matches(vocabulary(SAYS_VERSION_INTRODUCED), before));
}

static void read_clause(struct reading *reading, const char *clause, bool is_prose, bool in_title,
			const char *next)
{
	static struct pattern version = { .source = "(?<![\\d.]|[\\d]-)" VERSION };
	const struct project *subject = reading->claim->subject;
	/* "On 2.5, it works": the verdict may be in the next clause, if that names no version. */
	bool works = is_prose &&
		     (says_it_works(clause) ||
		      (strlen(clause) < 40 && !strpbrk(next, "0123456789") && says_it_works(next)));
	auto_free char *last_owner = NULL;
	struct span found = { 0 };

	while (pattern_search(&found, &version, clause, strlen(clause), found.end) ==
	       SEARCH_FOUND) {
		size_t from = found.start > 120 ? found.start - 120 : 0;
		auto_free char *before = xstrndup(clause + from, found.start - from),
			       *text = xstrndup(clause + found.start, found.end - found.start);
		enum authority authority = BY_NAME;
		auto_free char *owner = owner_of(before, &authority);
		bool is_old = is_prose &&
			      pattern_matches(vocabulary(SAYS_CHANGED_TO), clause + found.end),
		     is_down = pattern_matches(vocabulary(SAYS_DOWNGRADE), clause);

		if (!owner && is_prose && last_owner && ends_with(before, " to ")) {
			owner = xstrdup(last_owner);
		} else if (!owner && is_prose && subject && is_plausible(subject, text) &&
			   is_subjects(before, text, in_title, works)) {
			owner = xstrdup(subject->package);
			authority = in_title ? BY_TITLE : BY_PROSE_ALONE;
		}
		if (is_prose && authority < BY_OWN_WORD &&
		    pattern_matches(vocabulary(SAYS_OWN_VERSION), before))
			authority = BY_OWN_WORD;
		if (owner)
			note_version(reading, owner, text, authority,
				     is_old ? !is_down : works && authority != BY_DUMP);
		set_owned(&last_owner, TAKE(owner));
	}
}

/* What `print(x.__version__)` and `print(sys.version)` leave. */
static bool read_bare_line(struct reading *reading, const char *line)
{
	static struct pattern bare = { .source = "^[\\s'`]*" VERSION "(?:['`\\s]*$|( [(|].*))" };
	auto_strv struct strv groups = { 0 };

	if (!pattern_capture(&groups, &bare, line) ||
	    !strchr(strchr(groups.items[1], '.') + 1, '.'))
		return false;
	const struct project *subject = reading->claim->subject;

	if (reading->bare_lines < reading->asked.len && !*groups.items[2])
		claim_version(reading, reading->asked.items[reading->bare_lines++], groups.items[1],
			      BY_DUMP);
	else if (subject && is_plausible(subject, groups.items[1]))
		claim_version(reading, subject->package, groups.items[1], BY_NAME);
	else
		claim_version(reading, "python", groups.items[1], BY_NAME);
	return true;
}

/* Only names count: an option, a URL or a path is never taken from an issue. */
static void read_pip_command(struct claim *claim, const char *line)
{
	static struct pattern plain = { .source = "^['\"]?([A-Za-z][\\w-]*)(?:[=<>~\\['\"].*)?$" };
	auto_strv struct strv groups = { 0 }, words = { 0 };

	if (pattern_capture(&groups, vocabulary(SAYS_PIP_INSTALL), line))
		strv_add_split(&words, groups.items[1], " \t");
	strv_foreach(word, &words)
		if (claim->named.len < MOST_PACKAGES &&
		    (word == words.items || *word[-1] != '-' || streq(word[-1], "-U") ||
		     streq(word[-1], "-q")) &&
		    pattern_capture(&groups, &plain, *word))
			strv_add_owned(&claim->named, requirement_name(groups.items[1]));
}

static void read_line(struct reading *reading, const char *line, bool is_prose, bool in_title)
{
	auto_free char *plain = pattern_replace(vocabulary(SAYS_VERSION_DECOY), line, ""),
		       *split = pattern_replace(vocabulary(SAYS_SENTENCE_END), plain, "\n");
	auto_strv struct strv sentences = { 0 };

	read_pip_command(reading->claim, line);
	if (!in_title && read_bare_line(reading, line))
		return;
	strv_add_split(&sentences, split, "\n");
	strv_foreach(sentence, &sentences) {
		auto_free char *parted =
			pattern_replace(vocabulary(SAYS_CLAUSE_END), *sentence, "\n");
		auto_strv struct strv clauses = { 0 };

		strv_add_split(&clauses, parted, "\n");
		strv_foreach(clause, &clauses)
			read_clause(reading, *clause, is_prose, in_title,
				    clause[1] ? clause[1] : "");
	}
}

/* The package that a table's heading or label names, "python", or NULL. The caller frees it. */
static char *owner_in_table(const char *label)
{
	auto_free char *before = xformat("%s: ", label);
	enum authority ignored;

	return owner_of(before, &ignored);
}

/* Whether a cell says that there is no bug. A tick does, unless its label asks about the bug. */
static bool cell_says_it_works(const char *cell, const char *label)
{
	bool asks_about_the_bug = pattern_matches(vocabulary(SAYS_ASKS_ABOUT_THE_BUG), label);

	if (pattern_matches(vocabulary(SAYS_YES), cell))
		return !asks_about_the_bug;
	if (pattern_matches(vocabulary(SAYS_NO), cell))
		return asks_about_the_bug;
	return says_it_works(cell) || pattern_matches(vocabulary(SAYS_PASSED), cell);
}

/*
 * Whether the version in a cell is said to work: by its heading, or else by every outcome in its
 * row. For a version among the headings, the outcomes are in its column.
 */
static bool works_by_table(const struct text_table *table, size_t row, size_t column)
{
	size_t count = row ? table->rows[row].len : table->count;
	bool works = false;

	if (row && cell_says_it_works(text_table_cell(table, 0, column), "") &&
	    !pattern_matches(vocabulary(SAYS_FAILED), text_table_cell(table, 0, column)))
		return true;
	for (size_t i = 0; i < count; i++) {
		const char *cell =
			row ? text_table_cell(table, row, i) : text_table_cell(table, i, column);
		const char *label =
			row ? text_table_cell(table, 0, i) : text_table_cell(table, i, 0);

		if (cell_says_it_works(cell, label))
			works = true;
		else if (pattern_matches(vocabulary(SAYS_FAILED), cell) ||
			 pattern_matches(vocabulary(SAYS_YES), cell) ||
			 pattern_matches(vocabulary(SAYS_NO), cell))
			return false;
	}
	return works;
}

/* Whether a table has outcomes or Python's version. Another may hold what was computed. */
static bool is_about_versions(const struct text_table *table)
{
	for (size_t row = 0; row < table->count; row++)
		strv_foreach(cell, &table->rows[row])
			if (strcasecmp(*cell, "python") == 0 ||
			    pattern_matches(vocabulary(SAYS_PASSED), *cell) ||
			    pattern_matches(vocabulary(SAYS_YES), *cell))
				return true;
	return false;
}

/* Read one cell. With `takes_short`, a bare "2.6" is a version too. */
static void read_cell(struct reading *reading, const struct text_table *table, size_t row,
		      size_t column, bool takes_short)
{
	static struct pattern version = { .source = "^(.*?)(?<![\\d.])v?" VERSION };
	const struct project *subject = reading->claim->subject;
	const char *heading = text_table_cell(table, 0, row ? column : 0);
	auto_strv struct strv groups = { 0 };
	enum authority ignored;

	if (!pattern_capture(&groups, &version, text_table_cell(table, row, column)))
		return;
	auto_free char *owner = owner_of(groups.items[1], &ignored);

	if (!owner && *groups.items[1])
		return;
	bool is_whole = strchr(strchr(groups.items[2], '.') + 1, '.');
	bool is_announced = pattern_matches(vocabulary(SAYS_VERSION_HEADING), heading);

	if (!owner && !is_whole && !is_announced && !takes_short)
		return;
	if (!owner)
		owner = owner_in_table(heading);
	if (!owner && row && column)
		owner = owner_in_table(text_table_cell(table, row, 0));
	if (!owner && subject && is_plausible(subject, groups.items[2]) &&
	    (row ? is_announced && !column : is_whole || is_announced))
		owner = xstrdup(subject->package);
	if (owner)
		note_version(reading, owner, groups.items[2], BY_NAME,
			     works_by_table(table, row, column));
}

/* Read the table that starts at `lines`. Returns how many lines it takes, which may be 0. */
static size_t read_table(struct reading *reading, char *const *lines)
{
	CLEANUP(text_table_clear) struct text_table table = { 0 };
	size_t taken = text_table_read(&table, lines);
	bool takes_short = is_about_versions(&table);

	for (size_t row = 0; row < table.count; row++)
		for (size_t column = 0; column < table.rows[row].len; column++)
			read_cell(reading, &table, row, column, takes_short);
	return taken;
}

static void read_piece(struct reading *reading, const struct piece *piece)
{
	static struct pattern asks = { .source = "(\\w+)\\.__version__" };
	static struct pattern remark = { .source = "#.*" };
	static struct pattern numbered = { .source = "\\d\\.\\d|pip3? install" };
	auto_strv struct strv lines = { 0 }, groups = { 0 };

	reading->of_the_working =
		pattern_matches(vocabulary(SAYS_WORKING_HEADING), piece->heading) ||
		pattern_matches(vocabulary(SAYS_WORKING_HEADING), piece->lead);
	strv_add_split(&lines, str_text(&piece->text), "\n");
	strv_foreach(line, &lines) {
		bool is_code = piece->kind == PIECE_CODE;
		size_t table_lines = is_code ? 0 : read_table(reading, line);

		if (table_lines) {
			line += table_lines - 1;
			continue;
		}
		if (is_code && pattern_capture(&groups, &asks, *line) &&
		    conventional_project(groups.items[1]))
			strv_add(&reading->asked, conventional_project(groups.items[1])->package);
		if (strlen(*line) > LONGEST_LINE || !pattern_matches(&numbered, *line))
			continue;
		if (!is_code)
			read_line(reading, *line, piece->kind == PIECE_PROSE, false);
		else if (pattern_capture(&groups, &remark, *line))
			read_line(reading, groups.items[0] + 1,
				  strstr(*line, "__version__") != NULL, false);
	}
}

void versions_read(struct claim *claim, const char *title, const struct pieces *texts,
		   size_t text_count)
{
	struct reading reading = { .claim = claim };

	for (const struct pieces *text = texts; text < texts + text_count; text++)
		for (size_t i = 0; i < text->count; i++)
			read_piece(&reading, &text->items[i]);
	reading.of_the_working = false;
	read_line(&reading, title, true, true);
	map_foreach(name, &claim->versions)
		if (streq(map_get(&claim->versions, name), map_get(&claim->good_versions, name)))
			map_remove(&claim->good_versions, name);
	claim->has_rival_version &=
		claim->subject && *authority_of(&reading, claim->subject->package) < BY_OWN_WORD;
	for (size_t i = 0; i < reading.rank_count; i++)
		free(reading.ranks[i].name);
	free(reading.ranks);
	strv_clear(&reading.asked);
}
