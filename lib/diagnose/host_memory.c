#include "diagnose/host_memory.h"

#include <glob.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/memory_log.h"
#include "base/thread.h"
#include "wire/wire.h"

#define MOST_PROCESSES 4096
#define NAP_US 5000

struct host_memory {
	struct thread thread;
	pthread_t starter;
	_Atomic bool is_finished;
	struct memory_log log;
	pid_t family[MOST_PROCESSES]; /* this process, and then those below it */
	size_t family_size;
};

static void add_children(struct host_memory *memory, pid_t parent)
{
	auto_free char *pattern = xformat("/proc/%d/task/*/children", parent);
	CLEANUP(globfree) glob_t lists = { 0 };
	auto_strv struct strv children = { 0 };
	int64_t id;

	glob(pattern, GLOB_NOSORT, NULL, &lists);
	for (size_t i = 0; i < lists.gl_pathc; i++) {
		auto_error struct error ignored = { 0 }; /* the thread has ended */
		auto_str struct str text = { 0 };

		file_read(&text, lists.gl_pathv[i], 64 * KIB, &ignored);
		strv_add_split(&children, str_text(&text), " \n");
	}
	strv_foreach(child, &children)
		if (memory->family_size < MOST_PROCESSES &&
		    parse_integer(&id, *child, 2, INT32_MAX))
			memory->family[memory->family_size++] = (pid_t)id;
}

static void take_sample(struct host_memory *memory)
{
	memory->family[0] = getpid();
	memory->family_size = 1;
	for (size_t i = 0; i < memory->family_size; i++)
		add_children(memory, memory->family[i]);
	memory_log_sample(&memory->log, memory->family + 1, memory->family_size - 1, 0);
}

static void *keep_sampling(void *context)
{
	struct host_memory *memory = context;

	/* If no thread could be had, nothing is measured. */
	while (!memory->is_finished && !pthread_equal(pthread_self(), memory->starter)) {
		if (now_ms() >= memory->log.due_ms)
			take_sample(memory);
		usleep(NAP_US);
	}
	return NULL;
}

struct host_memory *host_memory_start(void)
{
	struct host_memory *memory = xcalloc(1, sizeof(*memory));

	memory->starter = pthread_self();
	thread_start(&memory->thread, keep_sampling, memory);
	return memory;
}

void host_memory_finish(struct str *report, struct host_memory *memory, const char *kit_folder)
{
	auto_free char *path = path_join(kit_folder, "run/clock");
	auto_error struct error ignored = { 0 };
	auto_str struct str clock = { 0 };

	memory->is_finished = true;
	thread_join(&memory->thread);

	auto_free char *samples = memory_log_text(&memory->log);

	file_read(&clock, path, MIB, &ignored);
	wire_put(report, "memory", samples);
	wire_put(report, "clock", str_text(&clock));
	free(memory);
}
