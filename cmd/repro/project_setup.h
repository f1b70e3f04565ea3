/* From --project and --downloads to a command's recipe, cases and settings. */
#pragma once

#include "cell_options.h"
#include "project/checkout.h"

/* Open the repository of --project, if there is one. */
int project_open(struct repository *out, const struct trial_options *options, bool with_history,
		 struct error *err);
/* What the options say of any of its commits. It borrows from them. */
struct checkout_choice project_choice(const struct trial_options *options);
/* Add the project of --project, if there is one, to the options' recipe. */
int project_add(struct trial_options *options, const struct repository *repository,
		struct error *err);
/* Load a script, a notebook or a command. One that is within the project runs among its files. */
int project_load_case(struct bug_case *out, const char *script, const struct strv *args,
		      const struct trial_options *options, const struct repository *repository,
		      struct error *err);
/* With --downloads, get those of a case in an environment, and put them in the settings. */
int project_obtain_downloads(struct cell_options *options, struct runner *runner,
			     const struct bug_case *bug, const struct env_spec *environment,
			     struct error *err);
