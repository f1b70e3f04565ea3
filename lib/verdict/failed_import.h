/* Whether a run failed because a framework or library cannot be imported in its environment. */
#pragma once

#include "framework/framework.h"
#include "verdict/observation.h"

/* A failure that happened while a project was being imported. */
struct failed_import {
	const struct project *project; /* NULL if there was none */
	const struct signature *error; /* borrowed from the observation */
};

/* The import in which the run failed, if the verdict turns on whose fault that was. */
struct failed_import find_failed_import(const struct observation *seen,
					const struct expectation *want);
/*
 * Whether a Python that did nothing but that import failed in the same way. `signal` ended it, or
 * is 0; `errors` is its standard error.
 */
bool import_fails_alone(const struct failed_import *failed, int signal, const char *errors);
/* Fill `why` and return true if the observation has a project that cannot be imported. */
bool has_broken_import(struct error *why, const struct observation *seen);
