/* Telling a slip in an image's name from a reference, and finding the name that was meant. */
#pragma once

#include "env/catalog.h"

/*
 * Fail with ERROR_USAGE if `name`, which the catalog lacks, is nearly one of its names. Such a slip
 * is also a valid reference, and would be sought on Docker Hub.
 */
int refuse_near_miss(const struct catalog *catalog, const char *name, struct error *err);
