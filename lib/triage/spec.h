/* What the operator asks of a triage, and what one issue adds to that. */
#pragma once

#include "base/clock.h"
#include "issue/claim.h"
#include "runner/request.h"
#include "verdict/hints.h"

#define DEFAULT_TRIAGE_BUDGET_MS (120 * SECONDS)
#define EAGER_MODE "eager"
#define COMPILED_MODE "compiled"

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
	int64_t budget_ms;	    /* 0 for the default */
	bool gpus_given, dry_run;
	bool bisect, minimize; /* to the end, and not just while the default budget lasts */
	bool is_quick;	       /* nothing but those two is done once the bug is seen */
};

/* One issue's case. Everything is borrowed. */
struct triage_case {
	const struct triage_spec *spec;
	const struct claim *claim;
	const struct script *script; /* the claim's script that is run; NULL if it has none */
	bool with_references;	     /* the other frameworks that it imports are installed too */
};

/* The time for trying further releases, and again for what is done once the bug is seen. */
static inline int64_t triage_budget_ms(const struct triage_spec *spec)
{
	return spec->budget_ms ? spec->budget_ms : DEFAULT_TRIAGE_BUDGET_MS;
}
