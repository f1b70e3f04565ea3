#include "compare/transcript.h"

#include <math.h>

#include "base/pattern.h"
#include "base/text.h"

#define LONGEST_SHOWN 200
#define ROUNDING 1e-4

/* The words and numbers of an output. */
struct transcript {
	struct strv lines, words;
	size_t *line_of; /* for each word */
	size_t count;
};

static void transcript_clear(struct transcript *transcript)
{
	strv_clear(&transcript->lines);
	strv_clear(&transcript->words);
	free(transcript->line_of);
}

static void add_words(struct transcript *out, const char *line)
{
	static struct pattern incidental = {
		.source =
			"(?<![\\w.])v?\\d+\\.\\d+\\.\\d[\\w.+-]*|\\b0x[0-9a-f]{6,}|"
			"\\bnp\\.(?:\\w+(?=\\()|(?=True_|False_))|(?<=True|False)_|\\bgrad_fn=<\\w+>|"
			"\\bdtype=[\\w.]*float\\d+|\\bfloat(?:32|64)\\b|"
			"\\b\\d[\\d.]* ?(?:[mu]?s|sec(?:onds)?|it/s|s/it)\\b|"
			"\\b\\d\\d?:\\d\\d:\\d\\d(?:[.,]\\d+)?|(?i:time|elapsed|took|duration)\\W*\\d[\\d.e-]*"
	};
	static struct pattern word = {
		.source = "-?(?:\\d+\\.?\\d*|\\.\\d+)(?:[eE][-+]?\\d+)?|-?[\\pL_][\\pL\\w]*"
	};
	auto_free char *plain = pattern_replace(&incidental, line, " ");
	size_t len = strlen(plain);

	for (struct span at = { 0 };
	     pattern_search(&at, &word, plain, len, at.end) == SEARCH_FOUND;) {
		strv_add_owned(&out->words, xstrndup(plain + at.start, at.end - at.start));
		*APPEND(out->line_of, out->count) = out->lines.len - 1;
	}
}

static void transcript_init(struct transcript *out, const struct str *output)
{
	auto_str struct str text = { 0 };
	auto_strv struct strv lines = { 0 };

	add_without_escapes(&text, str_text(output), output->len);
	strv_add_split(&lines, str_text(&text), "\r\n");
	strv_foreach(line, &lines) {
		strv_add(&out->lines, *line);
		add_words(out, *line);
	}
}

static bool read_number(double *out, const char *word)
{
	char *end;

	*out = strtod(word, &end);
	return !*end && isfinite(*out);
}

/* What the last printed digit of a number is worth; 0 for an integer, which was not rounded. */
static double last_digit(const char *word)
{
	const char *point = strchr(word, '.'), *exponent = strpbrk(word, "eE");

	if (!point)
		return 0;
	return pow(10, (exponent ? strtod(exponent + 1, NULL) : 0) -
			       (double)strspn(point + 1, "0123456789"));
}

static bool words_agree(const char *one, const char *other, enum leeway leeway)
{
	double a, b;

	if (!read_number(&a, one) || !read_number(&b, other))
		return streq(one, other);
	if (leeway == LEEWAY_ROUNDING)
		return fabs(a - b) <=
		       ROUNDING * fabs(a) + 1.01 * fmin(last_digit(one), last_digit(other));
	return leeway == LEEWAY_ANY || fabs(a - b) <= 0;
}

static char *line_with_word(const struct transcript *transcript, size_t index)
{
	if (index >= transcript->count)
		return xstrdup("");
	return text_one_line(transcript->lines.items[transcript->line_of[index]], LONGEST_SHOWN);
}

bool transcripts_differ(struct parting *where, const struct str *one, const struct str *other,
			enum leeway leeway)
{
	CLEANUP(transcript_clear) struct transcript a = { 0 }, b = { 0 };
	size_t at = 0;

	transcript_init(&a, one);
	transcript_init(&b, other);
	while (at < a.count && at < b.count &&
	       words_agree(a.words.items[at], b.words.items[at], leeway))
		at++;
	if (at == a.count && at == b.count)
		return false;
	if (where) {
		set_owned(&where->one, line_with_word(&a, at));
		set_owned(&where->other, line_with_word(&b, at));
	}
	return true;
}

void parting_clear(struct parting *parting)
{
	set_owned(&parting->one, NULL);
	set_owned(&parting->other, NULL);
}
