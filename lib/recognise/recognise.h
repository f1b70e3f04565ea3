/*
 * The kinds of evidence for a reported bug. Each function that has an `out` fills that zeroed
 * recognition if it returns true.
 */
#pragma once

#include "recognise/recognition.h"

/* Work out what the rules share. Call it once, before any other function is given the hearing. */
void hearing_prepare(struct hearing *hearing);
/* Free what that made. */
void hearing_clear(struct hearing *hearing);

/* Look for the bug in one run. */
bool recognise(struct recognition *out, const struct hearing *hearing);
/* Whether a run in which nothing was recognised shows that a wrong result is absent. `eager` is the
 * same run without the compiler, and may be empty. */
bool shows_no_bug(const struct hearing *hearing, const struct account *eager);

/* changes.c: look for it in how a run differs from the same one without the compiler. */
bool recognise_beside_eager(struct recognition *out, const struct hearing *compiled,
			    const struct account *eager);
/* changes.c: whether those two runs have results, and agree in all of them. */
bool agrees_with_eager(const struct hearing *compiled, const struct account *eager);
/* changes.c: look for it in how `suspect` differs from the same script in another release. */
bool recognise_beside_release(struct recognition *out, const struct hearing *suspect,
			      const struct hearing *other, bool other_is_later);
