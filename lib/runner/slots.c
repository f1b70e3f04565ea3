#include "runner/slots.h"

#include <sched.h>
#include <sys/param.h>

#include "policy/gpu.h"

/* With no --memory, the least that a sandbox gets: by default, and when --jobs is given. */
#define USUAL_SHARE (4 * GIB)
#define LEAST_SHARE (512 * MIB)
#define MOST_USUAL_JOBS 8
/* The cluster queues those that it has no room for. */
#define CLUSTER_JOBS 16

struct slots slots_count(int64_t asked, int64_t cpus, int64_t memory_budget,
			 const struct limits *limits, const struct gpu_request *gpus,
			 int machine_gpus)
{
	int64_t least_share = asked ? LEAST_SHARE : USUAL_SHARE;
	int64_t share = limits->memory ? limits->memory : least_share;
	int64_t wanted = asked ? asked : MIN(cpus, MOST_USUAL_JOBS);
	struct slots slots = { .jobs = MAX(MIN(wanted, memory_budget / share), 1), .gpu_jobs = 1 };

	slots.lacks_memory = slots.jobs < asked;
	if (gpus->count > 0 && machine_gpus / gpus->count > 1) {
		slots.gpu_jobs = MIN(machine_gpus / gpus->count, MOST_JOBS);
		slots.gpus_each = gpus->count;
	}
	return slots;
}

struct slots slots_on_engine(const struct trial_settings *settings, int64_t asked, int cancel)
{
	auto_engine struct engine *engine = NULL;
	auto_error struct error ignored = { 0 }; /* each cell will report it */
	cpu_set_t cpus = { 0 };

	if (engine_open(&engine, settings->engine, cancel, &ignored) < 0)
		return (struct slots){ .jobs = 1, .gpu_jobs = 1 };
	if (engine->is_cluster)
		return (struct slots){ .jobs = asked ? asked : CLUSTER_JOBS,
				       .gpu_jobs = MOST_JOBS,
				       .is_elastic = true };
	sched_getaffinity(0, sizeof(cpus), &cpus);
	return slots_count(asked, CPU_COUNT(&cpus), limits_memory_budget(engine), &settings->limits,
			   &settings->gpus, engine->is_remote ? 0 : host_gpu_count());
}

void slots_devices(struct strv *out, const struct slots *slots, int slot)
{
	for (int i = 0; i < slots->gpus_each; i++)
		strv_add_owned(out, xformat("%d", slot * slots->gpus_each + i));
}
