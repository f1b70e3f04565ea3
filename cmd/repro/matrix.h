/* What `matrix` shares with `run --seeds`, which is a matrix of one cell. */
#pragma once

#include "survey.h"
#include "survey/vary.h"

/* Run every cell that the options ask for, and conclude. Returns the exit status, or -1. */
int answer_with_matrix(enum record_command command, struct cell_options *options,
		       const struct axes *axes, struct error *err);
