/* Starting a sandbox, up to where its guest can run a command. */
#pragma once

#include "trial/session.h"

/*
 * Start the guest, check that it is confined, and give it its files and `variables`, which every
 * command then inherits. If the image or the GPU is closed to the sandbox's user, this opens it and
 * starts again. A session that fails must still be closed.
 */
int boot_session(struct session *session, const struct context *, const struct session_spec *,
		 const struct strv *variables, struct error *err);

/*
 * Have the engine open those of `paths` that exist in the image to the sandbox's user. Returns 1 if
 * it did: the sandbox is then stopped, and the next boot_session() uses the opened image.
 */
int boot_open_paths(struct session *session, const struct session_spec *, const struct strv *paths,
		    struct error *err);
