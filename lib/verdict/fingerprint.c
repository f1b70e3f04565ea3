#include "verdict/fingerprint.h"

#include "wire/wire.h"

/* The words of cmd/guest/python/_repro_values.py, a bit for each. */
static const char *const trait_names[] = { "nan",   "infinite", "negative", "zero",
					   "zeros", "empty",	"none",	    "own" };
#define LASTING_TRAITS 0x03u /* a candidate may not lose these */
#define DEGENERATE_TRAITS 0x78u

char *summary_without_sizes(const char *summary)
{
	static struct pattern size = {
		.source =
			"(?i)(?:\\b(?:version|code|errno|error|status|signal|output)[ :=]+\\d+|\\d+\\.\\d+(?:e[-+]?\\d+)?|\\de-\\d+)(*SKIP)(*FAIL)|"
			"(?:\\b|(?<=\\dx))[1-9]\\d*(?=x\\d|\\b)"
	};
	static struct pattern shape = { .source = "#(?:(?:, ?|x)#)*,?" };
	auto_free char *normal = message_normalise(summary);
	auto_free char *blanked = pattern_replace(&size, normal, "#");

	return pattern_replace(&shape, blanked, "#");
}

static const char *last_line(const char *text)
{
	const char *newline = strrchr(text, '\n');

	return newline ? newline + 1 : text;
}

static char *describe_error(const struct observation *seen, const struct failure *failure,
			    bool is_own)
{
	if (failure->kind == FAILURE_NONE || failure->kind == FAILURE_TIMEOUT)
		return xstrdup("");
	/* The script's own assertion reports values, which change with the data. */
	if (is_own && streq(failure->signature->type, "AssertionError"))
		return failure_family(failure->summary);
	if (failure->kind != FAILURE_EXIT ||
	    (failure->signature && failure->signature->kind == SIGNATURE_COMPILER))
		return summary_without_sizes(failure->summary);

	/* A status alone is too easily had. */
	const char *words = seen->last_words[1] && *seen->last_words[1] ? seen->last_words[1]
									: seen->last_words[0];
	auto_free char *both = xformat("%s %s", failure->summary, last_line(words ? words : ""));

	return summary_without_sizes(both);
}

static void read_mark(struct fingerprint *print, const char *line)
{
	auto_strv struct strv words = { 0 };
	unsigned traits = 0;

	strv_add_split(&words, line, " ");
	for (size_t i = 0; i < COUNT(trait_names); i++)
		traits |= (unsigned)strv_has(&words, trait_names[i]) << i;

	enum mark_state state = strv_has(&words, "in") ? MARK_INSIDE : MARK_PASSED;
	if (strv_has(&words, "spoils")) {
		print->spoiled = true;
		print->traits[1] |= traits;
	} else if (state >= print->state) {
		print->traits[0] = traits | (state == print->state ? print->traits[0] : 0);
		print->state = state;
	}
}

/* A hang's stack is one sample of a loop, and so says too little. */
static void read_crash(struct fingerprint *print, const struct observation *seen,
		       const struct failure *failure)
{
	const struct native_stack *stack =
		failure->kind == FAILURE_TIMEOUT ? NULL : failure_native(failure, seen);
	const struct native_frame *own = crash_own_frame(stack);

	print->site = crash_site_of(stack);
	if (own && (print->site.count || !*own->function))
		print->crashed_library = hash_text(own->library);
}

/* Candidates run in one environment, so a crash in a library with no names must stay in that. */
static bool has_same_crash(const struct fingerprint *target, const struct fingerprint *seen)
{
	if (target->site.count && seen->site.count)
		return !crash_sites_differ(&target->site, &seen->site);
	return !*target->crashed_library.hex ||
	       streq(target->crashed_library.hex, seen->crashed_library.hex);
}

struct fingerprint fingerprint_of(const struct observation *seen, const struct judgement *judgement)
{
	const struct failure *failure = &judgement->failure;
	const struct frame *frame =
		failure->signature ? signature_innermost(failure->signature) : NULL;
	bool is_own = frame && !in_library(frame) &&
		      (starts_with(frame->file, GUEST_WORKSPACE "/") || !strchr(frame->file, '/'));
	bool has_place = frame && !is_own && failure->kind == FAILURE_EXCEPTION &&
			 !streq(failure->signature->type, "RecursionError");
	auto_free char *error = describe_error(seen, failure, is_own);
	auto_strv struct strv lines = { 0 };
	struct fingerprint print = { .verdict = judgement->verdict,
				     .kind = failure->kind,
				     .error = hash_text(error),
				     .place = hash_text(has_place ? frame->function : ""),
				     .duration_ms = seen->duration_ms,
				     .arrival_ms = seen->duration_ms - seen->marks_age_ms };

	read_crash(&print, seen, failure);
	strv_add_split(&lines, seen->marks ? seen->marks : "", "\n");
	strv_foreach(line, &lines)
		read_mark(&print, *line);
	return print;
}

bool has_degenerate_operand(const struct fingerprint *print)
{
	return print->traits[0] & DEGENERATE_TRAITS;
}

bool has_same_error(const struct fingerprint *target, const struct fingerprint *seen)
{
	return seen->verdict == VERDICT_REPRODUCED && seen->kind == target->kind &&
	       streq(seen->error.hex, target->error.hex);
}

bool has_only_just_reached_mark(const struct fingerprint *print)
{
	return print->kind == FAILURE_TIMEOUT && print->arrival_ms > print->duration_ms / 2;
}

bool has_same_cause(const struct fingerprint *target, const struct fingerprint *seen)
{
	for (size_t i = 0; i < COUNT(seen->traits); i++)
		if ((seen->traits[i] & ~target->traits[i]) ||
		    (target->traits[i] & ~seen->traits[i] & LASTING_TRAITS))
			return false;
	if (has_only_just_reached_mark(seen) || !has_same_crash(target, seen))
		return false;
	return has_same_error(target, seen) && streq(seen->place.hex, target->place.hex) &&
	       seen->state == target->state && seen->spoiled == target->spoiled;
}
