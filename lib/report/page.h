/* The frame of every HTML page: page.html, with its style sheet, around a body. */
#pragma once

#include "base/str.h"

/* Append all that comes before the body, marked as being in the operator's language. */
void page_open(struct str *out);
/* Append all that comes after the body. */
void page_close(struct str *out);
