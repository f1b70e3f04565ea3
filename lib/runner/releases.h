/* Asking the package index which releases there are, to plan cells by. */
#pragma once

#include "env/releases.h"
#include "runner/runner.h"

/*
 * List the releases that match each requirement of the question's recipe. The index is asked from
 * the question's image, or from any Python if it names none. `notes` gets what was left out. Of
 * `settings`, only the engine counts.
 */
int runner_find_releases(struct release_lists *out, struct strv *notes, struct runner *runner,
			 const struct env_spec *question, struct release_extras extras,
			 const struct trial_settings *settings, struct error *err);
/*
 * List every release of `package`, with its day. Fails if there is none. Of `where`, only the
 * catalog, the entry and the recipe's `allow_source` count.
 */
int runner_list_releases(struct releases *out, struct runner *runner, const char *package,
			 const struct env_spec *where, const struct trial_settings *settings,
			 struct error *err);
