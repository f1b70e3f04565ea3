/* The further releases to try, if the issue does not pin one that could be run. Pure. */
#pragma once

#include "triage/sites.h"

/* Append the versions that no site has yet, the likeliest first. */
void walk_list(struct strv *out, const struct sites *sites);
