/* Samples a command's memory from outside, so that nothing in the command changes. */
#include "guest.h"

#include <sys/statvfs.h>

#include "base/memory_log.h"

static struct memory_log samples;

void memory_begin(bool is_wanted)
{
	samples.count = samples.halvings = 0;
	samples.due_ms = is_wanted ? 0 : INT64_MAX;
}

int64_t memory_sample_if_due(void)
{
	CLEANUP(process_list_clear) struct process_list all = { 0 };
	struct statvfs shared = { 0 };

	if (now_ms() < samples.due_ms)
		return samples.due_ms;
	processes_list(&all, 0);
	statvfs("/dev/shm", &shared);
	memory_log_sample(&samples, all.ids, all.count,
			  (int64_t)((shared.f_blocks - shared.f_bfree) * shared.f_frsize));
	return samples.due_ms;
}

void memory_describe(struct str *fields)
{
	auto_free char *text = memory_log_text(&samples);

	if (samples.count)
		wire_put(fields, "memory", text);
}
