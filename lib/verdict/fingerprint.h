/* How a run failed, in the terms in which a smaller script must fail too. Pure. */
#pragma once

#include "base/hash.h"
#include "verdict/crash_site.h"
#include "verdict/verdict.h"

enum mark_state {
	MARK_UNREACHED,
	MARK_PASSED,
	MARK_INSIDE /* the run ended there */
};

struct fingerprint {
	enum verdict verdict;
	enum failure_kind kind;
	struct hash error; /* without its sizes */
	struct hash place; /* the library's function, if it failed in one */
	struct crash_site site;
	struct hash crashed_library;
	enum mark_state state;
	bool spoiled;			 /* a NaN arose where it is marked to */
	unsigned traits[2];		 /* of the operands: at the failure, and at that NaN */
	int64_t duration_ms, arrival_ms; /* the second is when it last came to the mark */
};

/* The fingerprint of a judged run. */
struct fingerprint fingerprint_of(const struct observation *seen, const struct judgement *);
/* A summary in which sizes, and only they, are blanked. */
char *summary_without_sizes(const char *summary);
/* Whether an operand at the failure was zero, empty or None. */
bool has_degenerate_operand(const struct fingerprint *print);
/* Whether a run timed out soon after it came to the mark: it may be slow, or looping elsewhere. */
bool has_only_just_reached_mark(const struct fingerprint *print);
/* Whether `seen` reproduced the bug, with the error of `target`. */
bool has_same_error(const struct fingerprint *target, const struct fingerprint *seen);
/* Whether it also did so at the same mark, and on values that are degenerate in no new way. */
bool has_same_cause(const struct fingerprint *target, const struct fingerprint *seen);
