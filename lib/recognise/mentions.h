/* Where a value is to be found: in the issue, in its script, or in a run. */
#pragma once

#include "recognise/recognition.h"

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
/* The first value of the same form with that stance, which the subject did not give. */
const struct value *find_unmet(const struct value *form, enum stance stance,
			       const struct hearing *hearing);
/* Whether any event of a run has the value. */
bool is_in_account(const struct value *value, const struct account *account);
/* Whether the value is among a script's literals, so that a run may only echo it. */
bool is_literal(const struct value *value, const struct values *literals);
