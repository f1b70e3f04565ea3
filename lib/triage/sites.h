/* Running scripts at a triage's targets, with whatever stands in for one that cannot be had. */
#pragma once

#include "triage/asked.h"
#include "triage/memory.h"
#include "triage/targets.h"

/* The ways to get a target's environment, in the order in which they are tried. */
enum rung {
	RUNG_IMAGE,
	RUNG_WHEEL,
	RUNG_LOOSE, /* without the reporter's other versions, or the day */
	RUNG_NONE,  /* the index has no such release */
};

/* A target, and how far down it has had to go. Another release may have taken its place. */
struct site {
	struct target target;
	enum rung rung;
};

/* One run to make. Everything is borrowed, and the case must outlive the sites. */
struct errand {
	struct site *site;
	const struct triage_case *reported;
	const struct bug_case *bug;
	struct seeds seeds;
	bool until_reproduced;
	bool is_witnessed;
	const char *mode; /* may be NULL */

	const struct asked_cell *result; /* stays NULL if the site has no environment */
};

/* Set the first three members, and zero the rest. */
struct sites {
	struct runner *runner;
	struct triage_memory *memory;
	struct triage_case reported;

	struct site *
		*items; /* each stays where it is; the first is the nearest to the reporter's */
	size_t count;
	const struct releases *releases; /* of the subject; NULL if they are not known */
	char *nightly; /* the build that was taken for a claimed one; may be NULL */
	struct asked_cells asked;
	struct strv notes;
	struct errand
		stopped; /* by the operator, or by the loss of the engine; else it has no result */
};

/* Add a site for each target that has a release of its own. The targets must outlive the sites. */
void sites_open(struct sites *sites, const struct targets *targets);
/* Add a site for a release that the index has. */
void sites_add_release(struct sites *sites, enum cell_role role, const char *version);
/* Whether a site is of that release. */
bool sites_have_release(const struct sites *sites, const char *version);
/* Run errands side by side, and set their results. No run is made twice. */
void sites_run(struct sites *sites, struct errand *errands, size_t count);
/* Free the sites and their cells. */
void sites_clear(struct sites *sites);
