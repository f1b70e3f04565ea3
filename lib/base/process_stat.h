/* What /proc/PID/stat says about a process. See proc_pid_stat(5). */
#pragma once

#include <sys/types.h>

#include "base/base.h"

struct process_stat {
	int64_t start;	      /* in ticks since boot; -1 if the process cannot be seen */
	bool began_with_exec; /* so it has no page of its parent's */
};

struct process_stat process_stat_of(pid_t id);
