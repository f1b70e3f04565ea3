/* How slow work tells cmd/ what it is doing. */
#pragma once

#include "base/base.h"

struct progress {
	/*
	 * Show that `done` of `total` bytes of a task are done. With a total of 0, `task` is all
	 * there is to show. A NULL `task` ends the display.
	 */
	void (*update)(struct progress *, const char *task, int64_t done, int64_t total);
	/* Something that should stay on the screen. */
	void (*notice)(struct progress *, const char *text);
};

/* Give a notice, formatted as by printf(). The caller translates the format. */
void progress_notice(struct progress *progress, const char *format, ...) PRINTF(2, 3);
