/*
 * Lists the calls on a copy of a stack. The unwinders of libgcc and of the C library work only on
 * the running thread, where a corrupt stack or a held lock would change how a crash ends.
 */
#pragma once

#include "base/str.h"
#include "unwind/reader.h"
#include "unwind/stack_copy.h"

struct walk {
	struct registers registers;
	struct reader stack;
	const char *maps; /* the text of /proc/PID/maps */
	/* Gives all of a file that `maps` names, which must last as long as the walk. */
	struct reader (*open_file)(void *context, const char *path);
	/* Gets each frame, innermost first. `path` and `symbol` are "" if they are unknown. */
	void (*on_frame)(void *context, const char *path, const char *symbol);
	void *context;
};

/* Go through at most `most` frames, and stop early at one whose caller cannot be found. */
void walk_stack(const struct walk *, size_t most);
