/*
 * How the candidate scripts of a claim are made.
 *
 *   script.c       which blocks of code belong together, and which script is the likeliest
 *   sentences.c    scripts from the code within prose
 *   named_files.c  the files that a script imports or opens
 *   calls.c        the calls that a script leaves out
 */
#pragma once

#include "issue/claim.h"

/* The most that a script from sentences is worth: less than a whole block, more than a fragment. */
#define WORTH_OF_SENTENCES 9

/* Where a script is read from. */
struct script_source {
	const struct pieces *pieces;
	const struct project *framework; /* that the report is about; may be NULL */
};

/* List a change that was made to a script, once. */
void script_note_repair(struct script *script, const char *repair);
/* Make a script that has the text and the repairs of another, and is yet to be finished. */
void script_start_from(struct script *out, const struct script *other);
/* Add the imports and files that a script needs, and work out its defect and its worth. */
void script_finish(struct script *script, const struct script_source *source);
/*
 * Move a finished script into the claim, if it is new and among the best; else clear it.
 * The claim's first `fixed` scripts stay ahead of it.
 */
void script_offer(struct claim *claim, size_t fixed, struct script *script);

/* Offer the scripts that the code within prose makes, alone or after the script at `fixed`. */
void sentences_offer(struct claim *claim, size_t fixed, const struct script_source *source);

/* Give a script each named file that it imports or opens, directly or through another. */
void script_add_files(struct script *script, const struct pieces *pieces);

/* Append a statement for each function or set of tests that `source` defines and never runs. */
void list_missing_calls(struct strv *out, const char *source);
