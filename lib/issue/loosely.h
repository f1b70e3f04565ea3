/* A regular expression for a text, whatever its layout, which differs between terminals. */
#pragma once

#include "base/str.h"

/* Append an expression that matches `text` with any white space between its words and marks. */
void regex_add_loosely(struct str *regex, const char *text);
