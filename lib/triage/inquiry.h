/* What the runs of one issue have found so far, which seek.c and settle.c share. */
#pragma once

#include "recognise/recognise.h"
#include "triage/candidates.h"
#include "triage/evidence.h"
#include "triage/sites.h"

/* A candidate's witnessed run at a site. */
struct testimony {
	struct site *site;
	const struct candidate_script *candidate;
	const struct cell *cell;
	struct account account;
	struct account eager; /* without the compiler; empty unless the script compiles */
	struct hearing hearing;
	bool clears; /* it shows that its release is free of the bug */
};

/* A case to give plain runs: the bug as it was recognised, or else the script as it could run. */
struct proposal {
	struct recognition recognition;
	struct triage_case reported; /* with the recognition's script */
	const struct bug_case *bug;  /* `own_bug`, or a candidate's */
	struct bug_case own_bug;
};

/* It must not be moved. The members of its lists stay where they are. */
struct inquiry {
	struct sites sites;
	struct candidate_scripts candidates;
	struct strv walk; /* the versions of further sites */
	struct testimony **testimonies;
	size_t testimony_count;
	struct proposal **proposals;
	size_t proposal_count;

	const struct proposal *outcome; /* that the evidence is of */
	struct evidence evidence;
};

/* Witness a candidate at some sites, side by side, and add the testimonies. */
void inquiry_hear(struct inquiry *inquiry, const struct candidate_script *candidate,
		  struct site *const *sites, size_t count, int64_t seed);
/* Add a proposal of a candidate's. It takes the recognition, and leaves that zeroed. */
const struct proposal *inquiry_propose(struct inquiry *inquiry,
				       const struct candidate_script *candidate,
				       struct recognition *recognition);
/* Add a proposal to run a candidate as it is. `basis` is BASIS_LOG or BASIS_NONE. */
const struct proposal *inquiry_propose_as_is(struct inquiry *inquiry,
					     const struct candidate_script *candidate,
					     enum basis basis);
/* Free all that an inquiry holds. */
void inquiry_clear(struct inquiry *inquiry);
