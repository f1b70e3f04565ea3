/* The memory of real processes that share pages. */
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory_log.h"
#include "unit.h"

#define WORKERS 3
#define HELD (64 * MIB)
#define NOISE (16 * MIB)

static int64_t resident_of(const pid_t *ids, size_t count)
{
	auto_free struct memory_log *log = xcalloc(1, sizeof *log);

	memory_log_sample(log, ids, count, 0);
	assert_int_equal(log->count, 1);
	return log->samples[0].resident;
}

/* The worker ends when its parent closes the pipe. */
static pid_t fork_worker(const int *pipe_ends)
{
	pid_t id = fork();
	char nothing;

	if (id == 0) {
		close(pipe_ends[1]);
		_exit((int)read(pipe_ends[0], &nothing, 1));
	}
	assert_true(id > 0);
	return id;
}

TEST(shared_pages_count_once_even_if_a_worker_is_missed)
{
	auto_free char *held = xcalloc(1, HELD);
	pid_t ids[1 + WORKERS] = { getpid() };
	int pipe_ends[2];

	for (int64_t i = 0; i < HELD; i += KIB)
		((volatile char *)held)[i] = 1;

	int64_t alone = resident_of(ids, 1);

	assert_int_equal(pipe(pipe_ends), 0);
	for (int i = 1; i <= WORKERS; i++)
		ids[i] = fork_worker(pipe_ends);

	int64_t with_all = resident_of(ids, 1 + WORKERS), with_one = resident_of(ids, 2);

	close(pipe_ends[0]);
	close(pipe_ends[1]);
	for (int i = 1; i <= WORKERS; i++)
		waitpid(ids[i], NULL, 0);
	assert_true(alone >= HELD);
	assert_in_range(with_all, alone - NOISE, alone + NOISE);
	assert_in_range(with_one, alone - NOISE, alone + NOISE);
}
