/* A failure's native stack, as every renderer shows it: innermost first, and up to Python. */
#pragma once

#include "record/failure.h"
#include "report/sheet.h"

/* Append a line for each of at most `most` frames. `failure` may be NULL. */
void native_lines(struct strv *out, const struct recorded_failure *failure, size_t most,
		  bool with_types);
/* Whether the stack is that of a child process which crashed, and not of the failure itself. */
bool native_is_of_child(const struct recorded_failure *failure);
/* Add a sentence and a block of at most `room` bytes, if `failure` has a native stack. */
void sheet_add_native(struct sheet *sheet, const struct recorded_failure *failure, size_t room);
