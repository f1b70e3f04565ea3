#include "record/replay.h"

const char *replay_state_name(enum replay_state value)
{
	static const char *const names[REPLAY_COUNT] = {
		[REPLAY_UNKNOWN] = "unknown", [REPLAY_REFUSED] = "refused",
		[REPLAY_CHANGED] = "changed", [REPLAY_FIXED] = "fixed",
		[REPLAY_SAME] = "same",	      [REPLAY_STILL_THERE] = "still-there",
	};

	return names[value];
}

static const char *name_replay_state(int value)
{
	return replay_state_name(value);
}

static const struct type replay_state_type =
	ENUM_TYPE(name_replay_state, REPLAY_COUNT, REPLAY_NONE);

/* clang-format off */
const struct type replay_result_type = STRUCT_TYPE(struct replay_result,
	FIELD(struct replay_result, bundle, 0),
	FIELD_OF("state", struct replay_result, state, &replay_state_type, 0),
	FIELD(struct replay_result, recorded, NULLABLE),
	FIELD(struct replay_result, recorded_failure, NULLABLE),
	FIELD_OF("matches", struct replay_result, matches, &maybe_type, 0),
	FIELD_OF("same_output", struct replay_result, same_output, &maybe_type, 0),
	FIELD(struct replay_result, error, NULLABLE | OPTIONAL));
/* clang-format on */
