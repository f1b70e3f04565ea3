/* How many sandboxes may run at once, and which GPUs each gets. */
#pragma once

#include "policy/limits.h"

#define MOST_JOBS 256

struct slots {
	int64_t jobs;
	int gpu_jobs;	 /* of those */
	bool is_elastic; /* each sandbox gets the same memory, however many there are */
	int gpus_each;	 /* if not 0, GPU slot N gets that many devices, from N times as many */
};

/* `asked` is 0 for the default. `gpus` is the operator's request, and `machine_gpus` 0 if not
 * known. */
struct slots slots_count(int64_t asked, int64_t cpus, int64_t memory_budget, const struct limits *,
			 const struct gpu_request *gpus, int machine_gpus);
/* The devices of a GPU slot; nothing if the request stands as it is. */
void slots_devices(struct strv *out, const struct slots *slots, int slot);
