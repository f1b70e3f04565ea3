/* One state of a project, as a part of a recipe: its files, and the packages that it needs. */
#pragma once

#include "env/recipe.h"
#include "project/repository.h"

/* What the operator says of a checkout. */
struct checkout_choice {
	const char *commit;	   /* a full hash */
	bool with_changes;	   /* those that the checkout has not committed */
	bool has_image;		   /* which is taken to have the project's framework */
	const struct strv *varied; /* the requirements of --across, which outrank the project's */
	const struct strv *allowed_files; /* credential files to let in */
};

/* Add the project to a recipe that has all of the operator's packages. */
int checkout_add(struct recipe *recipe, const struct repository *repository,
		 const struct checkout_choice *choice, struct error *err);
