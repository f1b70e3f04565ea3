#include "env/version.h"

#include <ctype.h>
#include <limits.h>

#include "base/pattern.h"

/* The next release number; 0 once they have run out. */
static unsigned long next_number(const char **cursor)
{
	char *end;

	if (!isdigit((unsigned char)**cursor))
		return 0;

	unsigned long number = strtoul(*cursor, &end, 10);

	*cursor = *end == '.' ? end + 1 : "";
	return number;
}

/* With `as_prefix`, only as far as `b` goes. */
static int compare(const char *a, const char *b, bool as_prefix)
{
	while (isdigit((unsigned char)*b) || (!as_prefix && isdigit((unsigned char)*a))) {
		unsigned long one = next_number(&a), other = next_number(&b);

		if (one != other)
			return one < other ? -1 : 1;
	}
	return 0;
}

bool version_has_same_numbers(const char *a, const char *b)
{
	return compare(a, b, false) == 0;
}

/* What follows the release numbers, as numbers that sort in PEP 440's order. */
enum {
	PHASE,
	PHASE_NUMBER,
	POST,
	DEV,
	SUFFIX_PARTS
};
enum phase {
	ONLY_DEV,
	ALPHA,
	BETA,
	CANDIDATE,
	FINAL
};

static enum phase phase_named(const char *word)
{
	if (!*word)
		return FINAL;
	if (tolower((unsigned char)*word) == 'a')
		return ALPHA;
	return tolower((unsigned char)*word) == 'b' ? BETA : CANDIDATE;
}

static void read_suffix(long parts[SUFFIX_PARTS], const char *version)
{
	static struct pattern syntax = {
		.source = "(?i)^(?:\\d+(?:\\.\\d+)*)?"
			  "(?:[-_.]?(alpha|a|beta|b|preview|pre|rc|c)(?![a-z])[-_.]?(\\d*))?"
			  "(?:([-_.]?(?:post|rev|r)(?![a-z])[-_.]?|-(?=\\d))(\\d*))?"
			  "(?:[-_.]?(dev)[-_.]?(\\d*))?"
	};
	auto_free char *public = version_public(version);
	auto_strv struct strv groups = { 0 };

	pattern_capture(&groups, &syntax, public);

	bool is_post = *groups.items[3], is_dev = *groups.items[5];

	parts[PHASE] = phase_named(groups.items[1]);
	if (parts[PHASE] == FINAL && is_dev && !is_post)
		parts[PHASE] = ONLY_DEV;
	parts[PHASE_NUMBER] = strtol(groups.items[2], NULL, 10);
	parts[POST] = is_post ? strtol(groups.items[4], NULL, 10) : -1;
	parts[DEV] = is_dev ? strtol(groups.items[6], NULL, 10) : LONG_MAX;
}

int version_compare(const char *a, const char *b)
{
	int order = compare(a, b, false);
	long one[SUFFIX_PARTS], other[SUFFIX_PARTS];

	if (order)
		return order;
	read_suffix(one, a);
	read_suffix(other, b);
	for (size_t i = 0; i < SUFFIX_PARTS; i++)
		if (one[i] != other[i])
			return one[i] < other[i] ? -1 : 1;
	return 0;
}

static bool meets(const char *version, const char *clause)
{
	static struct pattern parts = { .source = "^(~=|==|!=|<=|>=|<|>)(\\d+(?:\\.\\d+)*)" };
	static struct pattern last_number = { .source = "\\.\\d+$" };
	auto_strv struct strv groups = { 0 };

	if (!pattern_capture(&groups, &parts, clause))
		return true;

	const char *relation = groups.items[1];
	/* To people, "<=3.11" takes in 3.11.7. */
	int order = compare(version, groups.items[2], true);

	if (*relation == '~') {
		auto_free char *series = pattern_replace(&last_number, groups.items[2], "");

		return order >= 0 && compare(version, series, true) == 0;
	}
	if (*relation == '!')
		return order != 0;
	if (order == 0)
		return !streq(relation, "<");
	return *relation == (order < 0 ? '<' : '>');
}

bool version_is_allowed(const char *version, const char *clauses)
{
	static struct pattern spaces = { .source = " +" };
	auto_free char *tight = pattern_replace(&spaces, clauses, "");
	auto_strv struct strv list = { 0 };

	strv_add_split(&list, tight, ",");
	strv_foreach(clause, &list)
		if (!meets(version, *clause))
			return false;
	return true;
}

char *version_public(const char *version)
{
	static struct pattern build = { .source = "\\+.*|\\.post1\\d\\d$" };

	return pattern_replace(&build, version, "");
}

char *version_minor(const char *version)
{
	static struct pattern rest = { .source = "^(\\d+\\.\\d+).*" };

	return pattern_replace(&rest, version, "$1");
}

bool version_is_unreleased(const char *version)
{
	static struct pattern marks = { .source = "dev|a0\\+|\\+git|^0\\.0\\.0|nightly" };

	return pattern_matches(&marks, version);
}

bool version_is_preview(const char *version)
{
	static struct pattern marks = { .source = "^[\\d.]+-?(?:a|b|rc)" };

	return pattern_matches(&marks, version);
}
