/* A project's commits as the environments of a bisection. */
#pragma once

#include "project/checkout.h"
#include "search/bisect.h"
#include "survey/environments.h"

/* Set the first two members, and zero the rest. */
struct commit_range {
	const struct repository *repository;
	struct checkout_choice choice; /* for every commit */

	/*
	 * Parents first: the good commit is the first, and the bad one the last. Each is labelled
	 * with its hash, and lacks the project until commit_range_complete().
	 */
	struct env_list environments;
	struct parents *parents;
};

/* List the commits between two revisions, each with the image and the packages of `base`. */
int commit_range_list(struct commit_range *range, const struct env_spec *base, const char *good,
		      const char *bad, struct error *err);
/* Add the project, as it is in the commit that labels the environment. */
int commit_range_complete(struct env_spec *environment, const struct commit_range *range,
			  struct error *err);
/* The first line of a commit's message, safe to show. */
char *commit_subject(const struct commit_range *range, const char *commit);
/* Free the lists. */
void commit_range_clear(struct commit_range *range);
