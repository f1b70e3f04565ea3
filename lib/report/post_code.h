/* A script as a post shows it, so that it behaves without repro as it did with it. */
#pragma once

#include "record/cell.h"

/* A Python script with a line added for each library that the cell's seed reached. */
char *script_with_seeding(const char *script, const struct cell *cell);
