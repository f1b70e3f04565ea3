/*
 * The second half of installing system packages. Root installs the downloaded files, in a sandbox
 * that has no network, no credential and none of the user's files. That sandbox becomes an image.
 */
#pragma once

#include "env/dpkg.h"
#include "trial/session.h"

/*
 * Install the .deb files of `folder` on `base`, and keep the result as the image `reference`.
 * `copy` describes that image, and `has` lists its packages.
 */
int apt_install(struct image *copy, struct dpkg_listing *has, const char *reference,
		const char *folder, const struct context *, const struct image *base,
		struct error *err);
