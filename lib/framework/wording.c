/* Regular expressions with the projects' own wording in them. */
#include <pthread.h>

#include "framework/table.h"

/* An expression that has been asked for. None is ever freed, as its caller may be using it. */
struct made_pattern {
	char *source;
	unsigned generation; /* of the table that it was made from */
	struct pattern pattern;
	struct made_pattern *next;
};

static struct made_pattern *made_patterns;
static pthread_mutex_t made_patterns_lock = PTHREAD_MUTEX_INITIALIZER;

static void add_non_ascii_names(struct strv *out, const struct project *project)
{
	static struct pattern non_ascii = { .source = "^[^\\x00-\\x7f]+\\z" };

	strv_foreach(name, &project->names)
		if (pattern_matches(&non_ascii, *name))
			strv_add(out, *name);
}

/* Append the group that stands for "{{key}}". */
static void add_group(struct str *out, const struct table *table, const char *key)
{
	auto_free char *placeholder = xformat("{{%s}}", key);
	auto_strv struct strv alternatives = { 0 };

	for (size_t i = 0; i < table->count; i++) {
		const struct project *project = &table->projects[i];

		if (streq(placeholder, WORDS_NON_ASCII_NAME))
			add_non_ascii_names(&alternatives, project);
		else if (!streq(placeholder, WORDS_FRAMEWORK_MODULE))
			section_add_alternatives(&alternatives, &table->sections[i], key);
		else if (project->kind == PROJECT_FRAMEWORK)
			strv_add(&alternatives, project->module);
	}

	auto_free char *joined = strv_join(&alternatives, "|");

	/* In "(?|", each alternative numbers its groups from the same start. */
	str_add_format(out, "(?|%s)", alternatives.len ? joined : "(*FAIL)");
}

static char *expand(const struct table *table, const char *source)
{
	static struct pattern placeholder = { .source = "\\{\\{[a-z-]+\\}\\}" };
	auto_str struct str expanded = { 0 };
	struct span found;
	size_t done = 0;

	while (pattern_search(&found, &placeholder, source, strlen(source), done) == SEARCH_FOUND) {
		auto_free char *key =
			xstrndup(source + found.start + 2, found.end - found.start - 4);

		str_add(&expanded, source + done, found.start - done);
		add_group(&expanded, table, key);
		done = found.end;
	}
	str_add_text(&expanded, source + done);
	return str_take(&expanded);
}

struct pattern *frameworks_pattern(const char *source)
{
	const struct table *table = table_in_use();

	pthread_mutex_lock(&made_patterns_lock);

	struct made_pattern *made = made_patterns;

	while (made && (made->generation != table->generation || !streq(made->source, source)))
		made = made->next;
	if (!made) {
		made = xcalloc(1, sizeof(*made));
		made->source = xstrdup(source);
		made->generation = table->generation;
		made->pattern.source = expand(table, source);
		made->next = made_patterns;
		made_patterns = made;
	}
	pthread_mutex_unlock(&made_patterns_lock);
	return &made->pattern;
}
