/* What the operator asks of a triage, and what one issue adds to that. */
#pragma once

#include "issue/claim.h"
#include "runner/request.h"
#include "verdict/hints.h"

/* The operator's choices, which are the same for every issue. Everything is borrowed. */
struct triage_spec {
	const struct trial_settings *settings;
	const struct guest_kit *reducer; /* the guest that can minimize */
	struct catalog *catalog;
	const struct hint_rules *rules;
	const struct selection *images; /* if there are any, they replace the versions */
	const struct recipe *recipe;
	const struct strv *allowed; /* packages that an issue may ask for, beyond the known ones */
	struct seeds seeds;	    /* with a count of 0, the words decide */
	int64_t budget_ms;	    /* for minimizing */
	bool gpus_given, dry_run, bisect, minimize;
};

/* One issue's case. Everything is borrowed. */
struct triage_case {
	const struct triage_spec *spec;
	const struct claim *claim;
	const struct script *script; /* the claim's script that is run; NULL if it has none */
};
