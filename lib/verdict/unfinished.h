/* Whether the facts say that a script did not get to its work. Each fills `why` if they do. */
#pragma once

#include "verdict/observation.h"

/* It lacked something, has a mistake of its own, or passed its work by. */
bool stopped_short(struct error *why, const struct observation *seen);
/* No test ran, or the one with the bug may be among those skipped. A few skipped get a note. */
bool skipped_tests(struct error *why, struct strv *notes, const struct observation *seen);
/* The status was 0, but a test, a thread, a worker or a program of a shell script failed. */
bool lost_a_part(struct error *why, struct strv *notes, const struct observation *seen);
