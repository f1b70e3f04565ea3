/* Which packages a Debian or Ubuntu system has, by what dpkg-query prints. */
#pragma once

#include "base/map.h"

struct dpkg_listing {
	struct map versions; /* of each installed package */
	struct map provided; /* for a name that a package only provides, that package */
};

/* Append the command that prints a listing. */
void dpkg_add_command(struct strv *args);
/* Add what that command printed. A line that makes no sense is passed over. */
void dpkg_read_listing(struct dpkg_listing *out, const char *text);
/* List this machine's packages. Fails with ERROR_NOT_FOUND if dpkg does not manage them. */
int dpkg_list_host(struct dpkg_listing *out, int cancel, struct error *err);
/* Free the listing, and leave it empty. */
void dpkg_listing_clear(struct dpkg_listing *listing);
#define auto_dpkg_listing CLEANUP(dpkg_listing_clear)

/* Set in `found` the version of the package that answers to each name, or add the name to
 * `lacking`. */
void dpkg_look_up(struct map *found, struct strv *lacking, const struct dpkg_listing *listing,
		  const struct strv *names);
