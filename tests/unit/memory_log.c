/* The memory of real processes that share pages. */
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory_log.h"
#include "unit.h"

#define WORKERS 3
#define HELD (64 * MIB)
#define NOISE (16 * MIB)

/* From a second sample, to which no process is new. */
static int64_t resident_of(const pid_t *ids, size_t count)
{
	auto_free struct memory_log *log = xcalloc(1, sizeof *log);

	memory_log_sample(log, ids, count, 0);
	memory_log_sample(log, ids, count, 0);
	assert_int_equal(log->count, 2);
	return log->samples[1].resident;
}

static char *written_memory(void)
{
	volatile char *memory = xcalloc(1, HELD);

	for (int64_t i = 0; i < HELD; i += KIB)
		memory[i] = 1;
	return (char *)memory;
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
	auto_free char *held = written_memory();
	pid_t ids[1 + WORKERS] = { getpid() };
	int64_t alone = resident_of(ids, 1);
	int pipe_ends[2];

	assert_int_equal(pipe(pipe_ends), 0);
	for (int i = 1; i <= WORKERS; i++)
		ids[i] = fork_worker(pipe_ends);

	int64_t with_all = resident_of(ids, 1 + WORKERS), with_one = resident_of(ids, 2);

	close(pipe_ends[0]);
	close(pipe_ends[1]);
	for (int i = 1; i <= WORKERS; i++)
		waitpid(ids[i], NULL, 0);
	assert_true(held[0] && alone >= HELD);
	assert_in_range(with_all, alone - NOISE, alone + NOISE);
	assert_in_range(with_one, alone - NOISE, alone + NOISE);
}

TEST(what_a_fork_adds_counts_from_its_second_sample)
{
	auto_free struct memory_log *log = xcalloc(1, sizeof *log);
	const struct memory_sample *samples = log->samples;
	pid_t ids[] = { getpid(), 0 };

	memory_log_sample(log, ids, 1, 0);
	/* The fork must start in a later tick than this process did. */
	usleep(2 * 1000000 / (useconds_t)sysconf(_SC_CLK_TCK));
	ids[1] = fork();
	if (ids[1] == 0) {
		auto_free char *held = written_memory();

		raise(SIGSTOP);
		_exit(held[0]);
	}
	assert_true(ids[1] > 0);
	waitpid(ids[1], NULL, WUNTRACED);
	memory_log_sample(log, ids, 2, 0);
	memory_log_sample(log, ids, 2, 0);
	kill(ids[1], SIGKILL);
	waitpid(ids[1], NULL, 0);
	assert_true(samples[1].resident < samples[0].resident + NOISE);
	assert_true(samples[1].reserved < samples[0].reserved + NOISE);
	assert_true(samples[2].resident > samples[0].resident + HELD - NOISE);
	assert_true(samples[2].reserved > samples[0].reserved + HELD - NOISE);
}
