/* The grid as one page, which needs no script or network. */
#pragma once

#include "record/public.h"

/* Append the whole page. A cell links to its log, which is shown while it is the link's target. */
void html_render(struct str *out, const struct public_record *public);
