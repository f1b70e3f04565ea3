/* OLD: boundaries.h. */
#pragma once

#include "runner/station.h"
#include "runner/sweep.h"
#include "search/bisect.h"

struct history_spec {
	const struct trial_plan *plan; /* but for its environment */
	const struct catalog *catalog;
	const struct recipe *recipe;
	const struct sites *sites;
	size_t bad, good;   /* NO_CANDIDATE if not given */
	struct seeds seeds; /* all that may be used */
	bool seeds_given;   /* then all of them are, until the bug is first seen */
	double confidence;
	bool gpus_given, cold, drop;
	/* After each test; may be NULL. */
	void (*on_cell)(const json_t *cell);
};

/* The record names no boundary if none could be found, and `finding` says why. */
int history_search(json_t **record, const struct history_spec *spec, struct error *err);

/* changes_link.c: the project's page of what changed between two cells' environments, or NULL. */
char *compare_link(const json_t *before, const json_t *after);
