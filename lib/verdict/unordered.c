#include "verdict/unordered.h"

#include "base/pattern.h"

#define STRING "(?:'(?:[^'\\\\]++|\\\\.)*+'|\"(?:[^\"\\\\]++|\\\\.)*+\")"
/* One member, up to a comma that is outside its strings and brackets. Group 1 is a bracket. */
#define MEMBER "(?:" STRING "|([[({<](?:" STRING "|[^][(){}<>]|(?1))*+[])}>])|[^,{}])++"
/* Sets within sets are sorted down to this depth. */
#define DEEPEST 4

static char *sort_within(const char *text, int depth);

static void add_sorted(struct str *out, const char *list, int depth)
{
	static struct pattern member = { .source = MEMBER };
	auto_strv struct strv members = { 0 };
	struct span found = { 0 };
	size_t len = strlen(list);

	while (pattern_search(&found, &member, list, len, found.end) == SEARCH_FOUND) {
		auto_free char *padded = xstrndup(list + found.start, found.end - found.start);
		auto_free char *text = trimmed(padded);

		strv_add_owned(&members, sort_within(text, depth + 1));
	}
	strv_sort(&members, strcmp);

	auto_free char *sorted = strv_join(&members, ", ");

	str_add_text(out, sorted);
}

static char *sort_within(const char *text, int depth)
{
	/* clang-format off */
	static struct pattern unordered = {
		.source =
			/* A tuple's order has a meaning, and so has that of a shape in C++'s braces. */
			"(?:\\(" STRING "(?:, ?" STRING ")++\\)|\\{[-\\d, ]*+\\})(*SKIP)(*FAIL)"
			"|(?<=\\{)(?:" STRING "|(\\{(?:[^{}]++|(?1))*+\\})|[^{}])++(?=\\})"
			/* What list() or join() made of a set. */
			"|(?<!\\w)" STRING "(?:, ?" STRING ")++"
	};
	/* clang-format on */
	struct str sorted = { 0 };
	struct span found;
	size_t done = 0, len = strlen(text);

	while (depth < DEEPEST &&
	       pattern_search(&found, &unordered, text, len, done) == SEARCH_FOUND) {
		auto_free char *list = xstrndup(text + found.start, found.end - found.start);

		str_add(&sorted, text + done, found.start - done);
		add_sorted(&sorted, list, depth);
		done = found.end;
	}
	str_add_text(&sorted, text + done);
	return str_take(&sorted);
}

char *sort_unordered(const char *message)
{
	return sort_within(message, 0);
}
