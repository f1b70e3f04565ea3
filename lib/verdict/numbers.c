#include "verdict/numbers.h"

#include <ctype.h>
#include <math.h>
#include <sys/param.h>

#include "base/pattern.h"

/* NumPy writes a whole float as "1.". A version such as 1.2.3 is one number. */
#define NUMBER "-?\\d++(?:(?:\\.\\d++)++|\\.(?=[],e]| [-\\d\\]]))?(?:e[-+]?\\d++)?"
/* Rounding noise is not the gross error that a log reports, though one check catches both. */
#define MOST_RATIO 1000
/* How much of the text on each side of a number tells what it is. */
#define CONTEXT 40

/* A place in a message. */
struct reader {
	const char *start, *at;
};

static bool is_at_number(const struct reader *reader)
{
	return isdigit((unsigned char)reader->at[*reader->at == '-']);
}

static char *take_number(struct reader *reader)
{
	static struct pattern number = { .source = "\\A" NUMBER };
	struct span found = { 0, 1 };

	pattern_search(&found, &number, reader->at, strnlen(reader->at, CONTEXT), 0);
	reader->at += found.end;
	return xstrndup(reader->at - found.end, found.end);
}

/* A number with the text around it. */
struct reading {
	char *before, *number, *after;
	bool speaks_of_versions; /* somewhere in the message */
};

static void reading_clear(struct reading *reading)
{
	free(reading->before);
	free(reading->number);
	free(reading->after);
}

static struct reading read_number(struct reader *reader, bool speaks_of_versions)
{
	size_t behind = MIN((size_t)(reader->at - reader->start), CONTEXT);
	struct reading reading = { .before = xstrndup(reader->at - behind, behind),
				   .speaks_of_versions = speaks_of_versions };

	reading.number = take_number(reader);
	reading.after = xstrndup(reader->at, strnlen(reader->at, CONTEXT));
	return reading;
}

/* A time, a share, or how far a loop got: even a whole number of these differs between runs. */
static bool is_tally(const struct reading *reading)
{
	static struct pattern counter = {
		.source = "(?i)\\b(?:steps?|iter(?:ation)?|epoch|attempt|mismatch(?:ed elements)?)"
			  "[ :=#]+\\z"
	};
	static struct pattern unit = {
		.source = "(?i)\\A ?(?:%|(?:[mnu]?s|(?:milli|micro)?sec(?:ond)?s?|min(?:ute)?s?|"
			  "iterations|steps)\\b)"
	};

	return pattern_matches(&counter, reading->before) || pattern_matches(&unit, reading->after);
}

/* A fraction is measured, unless it is a version, a tolerance, or a part of a name. */
static bool is_measured_fraction(const struct reading *reading)
{
	static struct pattern fraction = { .source = "^-?\\d+(?:\\.\\d*(?:e.*)?|e.*)$" };
	static struct pattern version = { .source = "^-?\\d+\\.\\d\\d?$" };
	static struct pattern fixed_before = {
		.source = "(?i)(?:[\\w.'\"]|(?:\\b[ar]?tol|tolerance|eps(?:ilon)?)[ :=]+)\\z"
	};
	static struct pattern fixed_after = { .source = "\\A\\.?[A-Za-z_]" };

	if (reading->speaks_of_versions && pattern_matches(&version, reading->number))
		return false;
	return pattern_matches(&fraction, reading->number) &&
	       !pattern_matches(&fixed_before, reading->before) &&
	       !pattern_matches(&fixed_after, reading->after);
}

static bool numbers_agree(const struct reading *a, const struct reading *b)
{
	if (streq(a->number, b->number) || (is_tally(a) && is_tally(b)))
		return true;
	if (!is_measured_fraction(a) || !is_measured_fraction(b))
		return false;

	double one = fabs(strtod(a->number, NULL)), other = fabs(strtod(b->number, NULL));

	return MAX(one, other) <= MOST_RATIO * MIN(one, other);
}

/* Compare up to the end of `b`, or to the first difference in words. `a` is left at that place. */
static enum agreement compare_start(struct reader *a, struct reader *b)
{
	static struct pattern of_versions = {
		.source =
			"(?i)version|release|capabilit|upgrade|install|deprecat|removed|python|"
			"cud(?:a|nn) \\d|compiled|built|or (?:later|newer|higher|above)|\\w[<>=~]=\\d"
	};
	bool speaks_of_versions = pattern_matches(&of_versions, b->start);
	enum agreement agreement = ALL_AGREE;

	while (*(b->at = skip_spaces(b->at))) {
		a->at = skip_spaces(a->at);
		if (is_at_number(a) && is_at_number(b)) {
			CLEANUP(reading_clear)
			struct reading one = read_number(a, speaks_of_versions);
			CLEANUP(reading_clear)
			struct reading other = read_number(b, speaks_of_versions);

			if (!numbers_agree(&one, &other))
				agreement = NUMBERS_DIFFER;
		} else if (*a->at == *b->at) {
			a->at++;
			b->at++;
		} else {
			return WORDS_DIFFER;
		}
	}
	return agreement;
}

enum agreement messages_agree(const char *a, const char *b)
{
	struct reader one = { a, a }, other = { b, b };
	enum agreement agreement = compare_start(&one, &other);

	return *skip_spaces(one.at) ? WORDS_DIFFER : agreement;
}

bool message_starts_like(const char *whole, const char *start)
{
	struct reader one = { whole, whole }, other = { start, start };

	return compare_start(&one, &other) == ALL_AGREE;
}

char *message_without_numbers(const char *message)
{
	/* The digits of "float32" belong to its name. */
	static struct pattern numbers = { .source = "\\b[A-Za-z_]\\w*+(*SKIP)(*FAIL)| *+(" NUMBER
						    ")(?:[, ]++(?1))*+ *+" };

	return pattern_replace(&numbers, message, "N");
}
