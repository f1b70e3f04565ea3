/* Whether an expected error was raised, as against only being named in the output. */
#pragma once

#include "verdict/observation.h"

/* Whether an expected text is just the name of an exception, such as "OverflowError". */
bool is_exception_name(const char *text);
/*
 * Whether an exception of that name ended the run or a part of it, or is within one that did.
 * `line` is where the output has the name.
 */
bool failed_of_exception(const char *name, const char *line, const struct observation *seen,
			 const struct failure *failure);
/* Whether a traced trial saw the user's code raise it, or its traceback was printed. */
bool survived_exception(const char *name, const struct observation *seen);
/* An error that the script's work raised and the script printed, of that class; or NULL. */
const struct fact *find_shown_exception(const char *name, const struct observation *seen);
/* An error that the script caught, and that is what a text or a log expects; or NULL. */
const struct fact *find_caught_error(const struct expectation *want,
				     const struct observation *seen);
