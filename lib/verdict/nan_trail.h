/* What a traced trial says of where a NaN came from. */
#pragma once

#include "verdict/facts.h"

enum nan_kind {
	NAN_COMPUTED, /* the operation made it, or made the infinity that became it */
	NAN_COMPILED, /* it was made somewhere inside this call of compiled code */
	NAN_DATA,     /* the operation read it, or the script spells it there */
	NAN_UNSEEN,   /* the operation was given it, and its origin is not known */
	NAN_KIND_COUNT
};

enum nan_phase {
	NAN_FORWARD,
	NAN_BACKWARD,
	NAN_PHASE_COUNT
};

/* One run of one operation of the user's code. */
struct nan_place {
	char *file;
	int64_t line;
	char *operation;
	int64_t occurrence; /* from 1 */
	enum nan_phase phase;
};

struct nan_trail {
	enum nan_kind kind;
	struct nan_place origin;
	struct nan_place
		became; /* has a file if the origin made an infinity, which became NaN here */
};

/* The ids that facts and records have for these. */
const char *nan_kind_name(enum nan_kind kind);
const char *nan_phase_name(enum nan_phase phase);
/* The last trail that the facts state, or NULL. The caller owns it. */
struct nan_trail *nan_trail_read(const struct facts *facts);
/* Free a trail, which may be NULL. */
void nan_trail_free(struct nan_trail *trail);
