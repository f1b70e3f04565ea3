/* The environment to replay a bundle in. A bundle may not choose what is pulled. */
#pragma once

#include "bundle/bundle.h"
#include "bundle/replay_spec.h"

/*
 * Fill in `out`, which has only its catalog, from the bundle and from what the operator gave. Fails
 * if the bundle's image may not be pulled, or is not to be had. `notes` gets how the environment
 * differs from the recorded one.
 */
int replay_choose_environment(struct env_spec *out, struct strv *notes, const struct bundle *bundle,
			      const struct replay_spec *spec, struct error *err);
/*
 * After a cell that lacked a module or could not install, add the packages that may mend that.
 * Returns whether a second try is worth making.
 */
bool replay_mend_environment(struct env_spec *environment, const struct cell *cell,
			     const struct bundle *bundle, const struct replay_spec *spec);
