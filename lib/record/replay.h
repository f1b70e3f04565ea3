/* What packing and replaying a bundle add to a record. */
#pragma once

#include "record/cell.h"

/* How a replay compares with the recorded run, in the order in which totals are given. */
enum replay_state {
	REPLAY_FIXED,
	REPLAY_STILL_THERE,
	REPLAY_CHANGED,
	REPLAY_SAME,
	REPLAY_UNKNOWN,
	REPLAY_REFUSED, /* the file could not be opened */
	REPLAY_STATE_COUNT
};

/* The state's id in a record. */
const char *replay_state_name(enum replay_state state);

struct replay_result {
	char *bundle; /* its path, as it was given */
	enum replay_state state;
	enum verdict *recorded;		 /* NULL unless the file has a recorded run */
	char *recorded_failure;		 /* its summary; may be NULL */
	enum maybe matches, same_output; /* unknown unless both runs took place */
	char *error;			 /* why the file was refused, or NULL */
};

extern const struct type replay_result_type;

/* What `repro pack` wrote. It is printed with the record, and not stored. It borrows all. */
struct packed_bundle {
	const char *path;
	const struct map *files;    /* the SHA-256 of each */
	const struct map *left_out; /* the reason for each */
	const struct strv *notes, *changes;
	bool checked;
};

/* Add the member `bundle` to a record's JSON. */
void packed_bundle_add_to(json_t *record, const struct packed_bundle *bundle);
