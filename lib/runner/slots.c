#include "runner/slots.h"

#include <sys/param.h>

/* With no --memory: the least that a sandbox gets by default, and however many jobs are asked for.
 */
#define USUAL_SHARE (4 * GIB)
#define LEAST_SHARE (512 * MIB)
#define MOST_USUAL_JOBS 8

struct slots slots_count(int64_t asked, int64_t cpus, int64_t memory_budget,
			 const struct limits *limits, const struct gpu_request *gpus,
			 int machine_gpus)
{
	int64_t share = limits->memory ? limits->memory : asked ? LEAST_SHARE : USUAL_SHARE;
	int64_t wanted = asked ? asked : MIN(cpus, MOST_USUAL_JOBS);
	struct slots slots = { .jobs = MAX(MIN(wanted, memory_budget / share), 1), .gpu_jobs = 1 };

	if (gpus->count > 0 && machine_gpus / gpus->count > 1) {
		slots.gpu_jobs = MIN(machine_gpus / gpus->count, MOST_JOBS);
		slots.gpus_each = gpus->count;
	}
	return slots;
}

void slots_devices(struct strv *out, const struct slots *slots, int slot)
{
	for (int i = 0; i < slots->gpus_each; i++)
		strv_add_owned(out, xformat("%d", slot * slots->gpus_each + i));
}
