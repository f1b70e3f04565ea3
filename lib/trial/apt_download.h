/*
 * The first half of installing system packages. The image's own apt downloads them, in an ordinary
 * sandbox that has the host's network and apt settings, and is not root. No package's code runs.
 */
#pragma once

#include "env/dpkg.h"
#include "trial/session.h"

/*
 * List the image's packages in `had`. Then save in `folder`, which must be empty, a .deb file for
 * each of `names` that the image lacks, and for all that those need.
 */
int apt_download(struct dpkg_listing *had, const char *folder, const struct context *,
		 const struct image *, const struct strv *names, struct error *err);
