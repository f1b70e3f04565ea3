/* Saying that the index lacks the release that an image's name stands for. */
#pragma once

#include "env/spec.h"
#include "trial/session.h"

/*
 * Fail, naming the nearest releases, if `recipe` has the wheel of the spec's entry and the index
 * has no such release. The index is asked from a sandbox on `image`.
 */
int refuse_absent_release(const struct context *, const struct image *image,
			  const struct env_spec *, const struct recipe *recipe, struct error *err);
