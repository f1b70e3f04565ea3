/* The bug as an error or a crash. Each function fills the zeroed `out` if it returns true. */
#pragma once

#include "recognise/recognition.h"

/* An error or a warning of the run's is in the issue, in whatever layout. */
bool find_error_in_issue(struct recognition *out, const struct hearing *hearing);
/* The run failed in a way that needs no text: a crash, an assertion, or the title's own call. */
bool find_telling_failure(struct recognition *out, const struct hearing *hearing);

/* Whether an error may have come only from what was done to make the script run here. */
bool error_may_be_ours(const struct event *error, const struct hearing *hearing);
/* Whether the issue names no failure, or one of the error's type. */
bool error_fits_claim(const struct event *error, const struct claim *claim);
/* Whether the script checks a result, so that a clean end says that the result was right. */
bool script_checks_itself(const struct script *script);
