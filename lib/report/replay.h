/* How a replay compares with its bundle, for a terminal. */
#pragma once

#include "record/record.h"

/* How many of several replays ended in each state. */
struct replay_totals {
	size_t states[REPLAY_STATE_COUNT];
};

/* Append the whole result of the only bundle. `saved_at` may be NULL. */
void replay_render(struct str *out, const struct record *record, const char *saved_at, bool colour);
/* Append the result of one of several bundles, as a row and perhaps its caveats. */
void replay_render_row(struct str *out, const struct record *record);
/* Append the last line about several bundles. */
void replay_render_counts(struct str *out, const struct replay_totals *totals);
