/* What packing and replaying a bundle add to a record. */
#pragma once

#include "record/cell.h"

/* How a replay compares with the recorded run. */
enum replay_state {
	REPLAY_NONE,
	REPLAY_UNKNOWN,
	REPLAY_REFUSED,
	REPLAY_CHANGED,
	REPLAY_FIXED,
	REPLAY_SAME,
	REPLAY_STILL_THERE,
	REPLAY_COUNT
};

/* The id that a record has for it; NULL for REPLAY_NONE. */
const char *replay_state_name(enum replay_state value);

struct replay_result {
	char *bundle;
	enum replay_state state;
	char *recorded;
	char *recorded_failure;
	enum maybe matches;
	enum maybe same_output;
	char *error;
};

extern const struct type replay_result_type;
