/*
 * A stream of bytes for each thread and process, which differs between siblings and repeats
 * between runs: its key comes from its parent's key and its place in the order of birth.
 *
 * Trapping clone() would count births, and make them fail with EINTR. Instead, ids are given
 * out in order, so on meeting a new one we look up, in order, the unknown ones before it. None
 * has ended unseen, since glibc starts each with set_robust_list(), which is trapped: nothing
 * looks at that call's result.
 */
#include "guest.h"

#include <sys/param.h>

#define TASK_SLOTS 65536
#define LOOK_BACK 256
#define DEEPEST_STREAM 256

enum purpose {
	FOR_BYTES,
	FOR_PROCESS,
	FOR_THREAD,
	FOR_NAME,
	PURPOSES
};

struct stream {
	uint64_t key;
	uint64_t used[PURPOSES];
	struct stream *outer; /* to go back to */
	int depth;
};

struct task {
	pid_t id;
	unsigned run; /* the slot is free if this is not the current one */
	uint64_t key;
	struct stream stream;
	bool of_import; /* a library started it, or its ancestor, as it loaded */
};

static struct task tasks[TASK_SLOTS], guest;
static unsigned run;
static uint64_t seed_key;
static pid_t first_id;
static bool begun;

/* SplitMix64's finaliser. These bytes only have to look random. */
static uint64_t mix(uint64_t value)
{
	value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
	value = (value ^ value >> 27) * 0x94d049bb133111eb;
	return value ^ value >> 31;
}

static uint64_t derive(uint64_t key, enum purpose purpose, uint64_t number)
{
	return mix(mix(key + (purpose + 1) * 0x9e3779b97f4a7c15) + mix(number + 1));
}

static uint64_t next(struct stream *stream, enum purpose purpose)
{
	return derive(stream->key, purpose, stream->used[purpose]++);
}

static void pop(struct task *task)
{
	struct stream *outer = task->stream.outer;

	if (outer)
		task->stream = *outer;
	free(outer);
}

static void restart(struct task *task, pid_t id, uint64_t key)
{
	while (task->stream.outer)
		pop(task);
	*task = (struct task){ .id = id, .run = run, .key = key, .stream.key = key };
}

static struct task *known(pid_t id)
{
	struct task *task = &tasks[id % TASK_SLOTS];

	return task->id == id && task->run == run ? task : NULL;
}

static int64_t status_number(const struct str *status, const char *key)
{
	const char *line = strstr(str_text(status), key);

	return line ? strtoll(line + strlen(key), NULL, 10) : 0;
}

static bool is_importing(const struct task *task)
{
	return task->of_import || task->stream.depth > 0;
}

/* NULL if it is gone. */
static struct task *enrol(pid_t id)
{
	auto_free char *path = xformat("/proc/%d/status", id);
	auto_error struct error err = { 0 };
	auto_str struct str status = { 0 };

	if (file_read(&status, path, 64 * KIB, &err) < 0)
		return NULL;

	pid_t process = (pid_t)status_number(&status, "\nTgid:");
	struct task *parent =
		known(process == id ? (pid_t)status_number(&status, "\nPPid:") : process);
	struct task *task = &tasks[id % TASK_SLOTS];

	restart(task, id,
		next(&(parent ? parent : &guest)->stream,
		     process == id ? FOR_PROCESS : FOR_THREAD));
	task->of_import = parent && is_importing(parent);
	return task;
}

static void enrol_up_to(pid_t last)
{
	for (pid_t id = MAX(first_id, last - LOOK_BACK); id <= last; id++)
		if (!known(id))
			enrol(id);
}

static struct task *task_of(pid_t id)
{
	if (!known(id))
		enrol_up_to(id);

	struct task *task = known(id) ? known(id) : enrol(id);
	return task ? task : &guest;
}

/* Those born before a change of stream belong to the old one, however late they speak. */
static void enrol_everyone(void)
{
	enrol_up_to(processes_last_id());
}

void streams_start(uint64_t seed)
{
	run++;
	begun = false;
	first_id = processes_last_id() + 1;
	seed_key = derive(seed, FOR_NAME, 0);
	restart(&guest, 1, derive(seed, FOR_NAME, 1));
}

void streams_meet(pid_t id)
{
	task_of(id);
}

void streams_draw(pid_t id, uint64_t *words, size_t count)
{
	struct stream *stream = &task_of(id)->stream;

	for (size_t i = 0; i < count; i++)
		words[i] = next(stream, FOR_BYTES);
}

void streams_begin(pid_t id)
{
	/* A script that executes Python again must not see its numbers again. */
	if (!begun)
		restart(task_of(id), id, seed_key);
	begun = true;
}

bool streams_enter(pid_t id, uint64_t name)
{
	struct task *task = task_of(id);
	struct stream *stream = &task->stream;

	if (stream->depth == DEEPEST_STREAM)
		return false;
	enrol_everyone();
	*stream = (struct stream){ .key = derive(task->key, FOR_NAME, name),
				   .outer = memcpy(xcalloc(1, sizeof(*stream)), stream,
						   sizeof(*stream)),
				   .depth = stream->depth + 1 };
	return true;
}

void streams_leave(pid_t id)
{
	enrol_everyone();
	pop(task_of(id));
}

bool streams_is_importing(pid_t id)
{
	return is_importing(task_of(id));
}
