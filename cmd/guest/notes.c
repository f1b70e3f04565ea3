/*
 * The script can write to these files too, so they are details of a result and
 * never the result itself. Opening one must not block, whatever was put there.
 */
#include "guest.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>

#define NOTE_LIMIT (256 * KIB)
#define MOST_STACKS 8
#define STACK_PATIENCE_MS 500

static const char *const note_names[] = { "stacks", "exception",  "child_exceptions",
					  "seeded", "unforkable", "marks" };

static int open_note(const char *name, int flags)
{
	auto_free char *path = path_join(GUEST_NOTES, name);

	return open(path, flags | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC, 0600);
}

void notes_reset(void)
{
	mkdir(GUEST_NOTES, 0700);
	for (size_t i = 0; i < COUNT(note_names); i++) {
		auto_close int fd = open_note(note_names[i], O_WRONLY | O_CREAT | O_TRUNC);

		if (fd < 0)
			give_up("cannot prepare " GUEST_NOTES);
	}
}

static bool answers_stack_signal(const char *pid)
{
	auto_free char *path = xformat("/proc/%s/status", pid);
	auto_free char *caught = facts_lookup(path, "SigCgt:");

	/* Go programs catch every signal; our Python catches this one and not its neighbour. */
	uint64_t mask = caught ? strtoull(caught, NULL, 16) : 0;
	return (mask >> (GUEST_STACK_SIGNAL - 2) & 3) == 2;
}

static void dump_stack(int stacks, pid_t pid)
{
	int64_t deadline = now_ms() + STACK_PATIENCE_MS;

	dprintf(stacks, "Process %d at the deadline:\n", pid);

	off_t start = lseek(stacks, 0, SEEK_END), size = start, before;
	kill(pid, GUEST_STACK_SIGNAL);
	do {
		before = size;
		usleep(20000);
		size = lseek(stacks, 0, SEEK_END);
	} while ((size == start || size != before) && now_ms() < deadline);
}

void notes_dump_stacks(pid_t spared)
{
	auto_close int stacks = open_note("stacks", O_WRONLY | O_APPEND);
	auto_error struct error err = { 0 };
	auto_strv struct strv names = { 0 };
	int dumped = 0;

	if (stacks < 0 || list_folder(&names, "/proc", &err) < 0)
		return;
	strv_sort(&names, strverscmp);
	strv_foreach(name, &names) {
		int64_t pid;

		if (dumped < MOST_STACKS && parse_integer(&pid, *name, 2, INT32_MAX) &&
		    pid != spared && answers_stack_signal(*name)) {
			dump_stack(stacks, (pid_t)pid);
			dumped++;
		}
	}
}

void notes_describe_age(struct str *fields)
{
	struct timespec now;
	struct stat status;

	if (stat(GUEST_NOTES "/marks", &status) == 0 && status.st_size &&
	    clock_gettime(CLOCK_REALTIME, &now) == 0)
		wire_put_number(fields, "marks_age",
				(now.tv_sec - status.st_mtim.tv_sec) * SECONDS +
					(now.tv_nsec - status.st_mtim.tv_nsec) / 1000000);
}

void notes_describe(struct str *fields)
{
	static char text[NOTE_LIMIT + 1];

	for (size_t i = 0; i < COUNT(note_names); i++) {
		auto_close int fd = open_note(note_names[i], O_RDONLY);
		ssize_t got = fd < 0 ? 0 : read(fd, text, NOTE_LIMIT);

		if (got > 0) {
			text[got] = '\0';
			wire_put(fields, note_names[i], text);
		}
	}
}
