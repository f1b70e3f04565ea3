/* From the registers of a frame to those of its caller. `stack` reads the copy of the stack. */
#pragma once

#include "unwind/rules.h"

/* By a function's entry, for the code at `address`. Returns false in the outermost frame too. */
bool step_by_entry(struct registers *, struct reader stack, const struct unwind_entry *entry,
		   uint64_t address);
/* As if the function had just been called, and had saved nothing yet. */
bool step_from_leaf(struct registers *, struct reader stack);
/* As if the function kept a frame pointer. */
bool step_by_frame_pointer(struct registers *, struct reader stack);
