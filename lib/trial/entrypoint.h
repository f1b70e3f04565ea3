/*
 * The variables that an image's ENTRYPOINT sets, as by activating a conda environment.
 *
 * The guest takes the entrypoint's place in every sandbox. So the entrypoint is run once for each
 * image, with no network and none of the user's files, and what it passes on is cached.
 */
#pragma once

#include "trial/session.h"

/*
 * Append the variables as NAME=VALUE. If the entrypoint starts no command, as one that is a server
 * does not, there are none, and `notes` says so.
 */
int entrypoint_variables(struct strv *out, struct strv *notes, const struct context *,
			 const struct session_spec *, struct error *err);
