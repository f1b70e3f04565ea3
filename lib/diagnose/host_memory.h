/* Samples the memory of a script that runs on this machine, as the guest does in a sandbox. */
#pragma once

#include "base/str.h"

struct host_memory;

/* Start a thread that samples all the processes below this one. */
struct host_memory *host_memory_start(void);
/* Stop and free it. Add to `report` its samples, and the clock's note from the kit's folder. */
void host_memory_finish(struct str *report, struct host_memory *memory, const char *kit_folder);
