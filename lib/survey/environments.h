/*
 * The environments of a matrix or a bisection, in order: images, and releases of packages on each.
 */
#pragma once

#include "runner/runner.h"

/* What the operator asked to vary. */
struct env_choice {
	struct strv images;
	struct strv across; /* requirements */
	bool with_previews, with_yanked;
};

struct env_list {
	/* Each one's `label` is its name, which is NULL only with no image and no --across. */
	struct env_spec *items;
	size_t count;
	size_t axes;	  /* how many of the images and the projects have more than one value */
	int64_t download; /* bytes of the pinned wheels; 0 if that is not known */
	struct strv notes;
};

/* List the environments of a choice, each with the packages of `recipe`. Clear `out` either way. */
int env_list_choose(struct env_list *out, const struct env_choice *choice, struct catalog *catalog,
		    const struct recipe *recipe, struct runner *runner,
		    const struct trial_settings *settings, struct error *err);
/* Find an environment by its name, an alias of its image, or a bare version. Fails with
 * ERROR_USAGE. */
int env_list_find(size_t *out, const struct env_list *list, const char *name, struct error *err);
/* For a nightly that the list lacks, find the next build or else the last, and add a note. */
bool env_list_find_nearest_build(size_t *out, struct env_list *list, const char *name);
/* Free the environments, and leave the list empty. */
void env_list_clear(struct env_list *list);
#define auto_env_list CLEANUP(env_list_clear)

/*
 * Copy an environment, and add the packages that the script's header asks for. Fails if the result
 * asks for nothing, or for what is not allowed. Clear `out` either way.
 */
int env_spec_for_case(struct env_spec *out, const struct env_spec *environment,
		      const struct bug_case *bug, struct error *err);
