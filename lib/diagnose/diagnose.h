/*
 * Is it the framework, or the operator's machine?
 *
 *   host.c         the run on the host
 *   host_facts.c   what the host's Python has
 *   created.c      what that run left behind
 *   diagnose.c     the course of it, and the finding
 *   clean.c        the clean environment for the host's framework, and the newest
 *   differences.c  how the host differs from that
 *   blame.c        moving those differences in, to find the culprits
 *   culprits.c     those, in words
 *   variations.c   what maintainers always ask to have tried
 */
#pragma once

#include "diagnose/host.h"
#include "runner/sweep.h"

struct diagnose_spec {
	const struct trial_plan *plan; /* but for its environment */
	const struct catalog *catalog;
	const struct catalog_entry *entry; /* the operator's image, or NULL */
	const struct recipe *recipe;	   /* the operator's packages */
	struct seeds seeds;		   /* with a count of 0 to choose */
	bool gpus_given;
	/* After each run in a sandbox; may be NULL. */
	void (*on_run)(const char *doing, const json_t *cell);
};

/* The record's `finding` says what was found, or why nothing was. */
json_t *diagnose(const struct host *host, const struct diagnose_spec *spec);
/* Whether a finding answers the question. */
bool diagnosis_is_answer(const json_t *record);
