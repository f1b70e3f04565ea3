/*
 * The variables that an image's ENTRYPOINT sets, as by activating a conda environment.
 *
 * The guest takes the entrypoint's place in every sandbox. So the entrypoint is run once for each
 * image, with no network and none of the user's files, and what it passes on is cached. A run with
 * variables of the operator's asks it afresh.
 */
#pragma once

#include "trial/session.h"

/*
 * Append the variables as NAME=VALUE. An entrypoint that starts no command, as a server does not,
 * gives none. `session` then gets a note; or its `doubt`, if that entrypoint would have set some.
 */
int entrypoint_variables(struct strv *out, struct session *session, const struct context *,
			 const struct session_spec *, struct error *err);
