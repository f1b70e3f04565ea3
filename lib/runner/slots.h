/* How many sandboxes may run at once, and which GPUs each gets. */
#pragma once

#include "trial/trial.h"

#define MOST_JOBS 256

struct slots {
	int64_t jobs;
	int gpu_jobs;	   /* how many of the jobs may use a GPU */
	bool is_elastic;   /* each sandbox gets the same memory, however many there are */
	bool lacks_memory; /* for as many jobs as were asked for */
	int gpus_each;	   /* if not 0, GPU slot N gets that many devices, from N times as many */
};

/*
 * The slots of a machine. `asked` is the number of jobs, or 0 for the default. `gpus` is the
 * operator's request, and `machine_gpus` is 0 if that is not known.
 */
struct slots slots_count(int64_t asked, int64_t cpus, int64_t memory_budget,
			 const struct limits *limits, const struct gpu_request *gpus,
			 int machine_gpus);
/* The slots that the settings' engine has room for; one, if the engine cannot be reached. */
struct slots slots_on_engine(const struct trial_settings *settings, int64_t asked, int cancel);
/* The devices of a GPU slot; nothing if the request stands as it is. */
void slots_devices(struct strv *out, const struct slots *slots, int slot);
