/* The commands by which someone else runs what a cell ran. In each, `bug` is the cell's case. */
#pragma once

#include "env/catalog.h"
#include "record/case.h"
#include "record/cell.h"

/* A `repro run` command. An image is given by its name only if `catalog` has that name. */
char *command_with_repro(const struct cell *cell, const struct recorded_case *bug,
			 const struct catalog *catalog);
/* A `docker run` command, for someone who lacks repro. */
char *command_with_docker(const struct cell *cell, const struct recorded_case *bug);
