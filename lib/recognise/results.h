/* The bug as a wrong result. */
#pragma once

#include "recognise/recognition.h"

/* Look for a wrong result in one run. Fills the zeroed `out` if it returns true. */
bool find_wrong_result(struct recognition *out, const struct hearing *hearing);
/* Whether the run shows that its results are right, and not just that they are not the issue's. */
bool results_are_right(const struct hearing *hearing);

/* How the issue gives a value. */
struct mentions {
	bool as_right, as_seen, on_other_device;
	bool without_stance; /* in an output or a picture */
	bool in_passing;     /* in a sentence that takes no stance */
};

/* Look for a value in all of the issue. */
struct mentions mentions_of(const struct value *value, const struct claim *claim);
/* A list that the issue has as right, or as another device's, where the event has another; or NULL.
 */
const struct value *find_still_due(const struct event *event, const struct hearing *hearing);
