/*
 * From an issue to a conclusion.
 *
 *   triage.c    the course of it, and the record
 *   stages.c    the environments to try, and what is installed in each
 *   runs.c      running them, and what stands in for a release that is not to be had
 *   conclude.c  what the cells mean
 *   further.c   bisecting and minimising
 *   backlog.c   across issues: which have not changed, and which are alike
 */
#pragma once

#include "runner/sweep.h"
#include "verdict/hints.h"

struct triage_spec {
	const struct trial_plan *plan; /* but for its case and environment */
	const struct guest_kit *reducer;
	struct catalog *catalog;
	const struct hint_rules *rules;
	const struct selection
		*images; /* the operator's; if any, they replace the issue's versions */
	const struct recipe *recipe;
	const struct strv *allowed; /* packages that an issue may ask for, beyond the known ones */
	struct seeds seeds;	    /* with a count of 0 to choose */
	int64_t budget_ms;	    /* for minimising */
	bool gpus_given, dry_run, bisect, minimize, drop;
	/* What one issue learns for the next: lists of releases, and images that cannot be pulled.
	 */
	json_t *memory;
	/* After each run; may be NULL. */
	void (*on_cell)(const json_t *cell);
};

/* `issue` is as issue/source.h describes. */
json_t *triage(const json_t *issue, const struct triage_spec *spec);
/* The record of an issue that could not be read. */
json_t *triage_refusal(const char *name, const struct error *why);
/* False if something on the operator's side was in the way. */
bool triage_is_answer(const json_t *record);

/* The saved record of this very text under these options, or NULL. */
json_t *backlog_recall(const json_t *issue, const struct triage_spec *spec);
void backlog_remember(const json_t *record, const json_t *issue, const struct triage_spec *spec);
/* Set `duplicate_of` if an earlier record had its signature. `seen` starts as an empty object. */
void backlog_mark_duplicate(json_t *record, json_t *seen);
