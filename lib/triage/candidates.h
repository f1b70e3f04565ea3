/* The claim's scripts, made ready to run here. Pure. */
#pragma once

#include "triage/targets.h"

#define SCRIPT_NAME "repro.py"

/* It points into itself, so it must not be moved. */
struct candidate_script {
	struct script script;
	bool was_moved;		     /* to the CPU */
	struct triage_case reported; /* with that script */
	struct bug_case plain;	     /* which expects the failure that the issue names */
	struct bug_case witnessed;
};

/*
 * The likeliest first. A script that compares with another framework is there twice: without that
 * framework, which is large and seldom needed, and with it.
 */
struct candidate_scripts {
	struct candidate_script items[2 * MOST_SCRIPTS];
	size_t count;

	/* The likeliest again, with what it points to. It has no text until it is prepared. */
	struct candidate_script on_other_heap;
	struct triage_spec other_heap_spec;
	struct trial_settings other_heap_settings;
};

/* Fill the zeroed `out`. */
void candidate_scripts_prepare(struct candidate_scripts *out, const struct triage_case *reported);
/*
 * Prepare `on_other_heap`. Whether a stray read or write crashes depends on what lies next to an
 * object, and so on the allocator. A program without such a fault cannot tell the difference.
 */
void candidate_scripts_change_heap(struct candidate_scripts *all,
				   const struct triage_case *reported);
/* Free the candidates. */
void candidate_scripts_clear(struct candidate_scripts *candidates);

/* Fill the zeroed `out` with a plain run of a script. It borrows the files and the expectation. */
void case_of_script(struct bug_case *out, const struct script *script,
		    const struct expectation *expect);
