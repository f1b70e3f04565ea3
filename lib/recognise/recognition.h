/*
 * Finding the reported bug in what a script did. Pure. Each file calls only those below it:
 *
 *   recognise.c    the kinds of evidence, in order
 *   changes.c      a run beside one of another release, or one without the compiler
 *   failures.c     errors and crashes
 *   results.c      wrong values
 *   checks.c       the comparisons that a script makes itself
 *   mentions.c     where the issue has a value
 *   agreement.c    a run's output beside the output that the reporter pasted
 *   recognition.c  from what was found to a plain script and an expectation
 *   standing.c     whether another release's plain run has the same bug
 *   edits.c, likeness.c and account.c know nothing of the evidence.
 */
#pragma once

#include "recognise/account.h"
#include "record/triage.h"

/* A witnessed run, and what decides how much it can prove. */
struct hearing {
	/* These are borrowed. */
	const struct claim *claim;
	const struct script *script; /* as it was witnessed */
	const struct account *account;
	bool was_moved;	 /* to the CPU */
	bool is_claimed; /* it had the very release that the reporter has */
	bool is_near;	 /* it had that release, or one next to it in time */

	/* hearing_prepare() works these out from the rest. */
	struct values literals; /* that the script spells out */
	struct agreement *agreement;
};

/* The bug as a case that plain runs can show. It owns its members, and a zeroed one has no bug. */
struct recognition {
	enum basis basis;
	struct script script;
	struct expectation expect;
	char *seen; /* the value or the error, in a line; may be NULL */

	/* If the bug is in what is printed. */
	bool is_printed;
	struct values wrong;
	struct values right; /* what is printed in their place once it is fixed, if that is known */
	bool is_random;

	bool raising_cures; /* a release that raises a clean error is free of the bug */
};

/* Free a recognition's members, and leave it zeroed. */
void recognition_clear(struct recognition *recognition);
#define auto_recognition CLEANUP(recognition_clear)
/* Whether one of the wrong values is or has a NaN. */
bool recognition_is_of_nan(const struct recognition *recognition);

/* Some of an account's events, which it borrows. A zeroed list is empty. */
struct picked_events {
	const struct event **items;
	size_t count;
};

/* Append an event, unless the list has it. */
void pick_event(struct picked_events *picked, const struct event *event);
/* Free the list, but not the events. */
void picked_events_clear(struct picked_events *picked);
#define auto_picked_events CLEANUP(picked_events_clear)

/* Each of these fills the zeroed `out` and returns true, so that a rule can end with it. */

/* The bug is that a statement raises that error. */
bool bug_is_error(struct recognition *out, enum basis, const struct hearing *,
		  const struct event *error);
/* The bug is that the script prints that error or warning, and goes on. */
bool bug_is_message(struct recognition *out, enum basis, const struct hearing *,
		    const struct event *error);
/* The bug is the run's crash. */
bool bug_is_crash(struct recognition *out, const struct hearing *);
/* The bug is what those events show. `right` is the value that is due, or NULL. */
bool bug_is_output(struct recognition *out, enum basis, const struct hearing *,
		   const struct picked_events *events, const struct value *right);
/* The same for one event. */
bool bug_is_value(struct recognition *out, enum basis, const struct hearing *,
		  const struct event *event, const struct value *right);
/* The bug is that the script ends cleanly. */
bool bug_is_clean_end(struct recognition *out, enum basis, const struct hearing *);

/* standing.c: what a plain run of the recognition's script says, beyond its own verdict. */
enum ruling {
	RULING_NONE,	     /* its verdict stands */
	RULING_SAME_VALUES,  /* it has the bug, in another spelling */
	RULING_RAISES,	     /* it is free of the bug, as it raises a clean error */
	RULING_OTHER_OUTPUT, /* it prints something else, which may be wrong too */
	/* A triage that has not seen the bug gives the rest. */
	RULING_OTHER_FAILURE,
	RULING_UNPROVEN,  /* it ends cleanly, which a wrong result does too */
	RULING_NO_DEVICE, /* only once the conclusion is that a device is needed */
};

/* `bad` is the plain run that first showed the bug, or NULL if `cell` is to be that one. */
enum ruling ruling_on(const struct cell *cell, const struct recognition *recognition,
		      const struct cell *bad);
/* Whether a run lacks the expected failure, and ends in an error that refuses its input. */
bool raises_cleanly(const struct cell *cell);
/* Whether an error of that type may only mean that this release lacks what the script uses. */
bool is_error_of_absence(const char *type, const char *message);
/* Whether an error may come from the None that stands for a name which the script never sets. */
bool is_error_of_placeholder(const struct script *script, const char *message);
