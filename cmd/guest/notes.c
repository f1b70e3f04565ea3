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

static const char *const note_names[] = { "stacks",  "exception",    "child_exceptions",
					  "seeded",  "unforkable",   "marks",
					  "facts",   "failed_tasks", "looping",
					  "refused", "clock" };

static int open_note(const char *name, int flags)
{
	auto_free char *path = path_join(GUEST_NOTES, name);

	return open(path, flags | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC, 0600);
}

void notes_reset(void)
{
	mkdir(GUEST_NOTES, 0700);
	native_reset();
	for (size_t i = 0; i < COUNT(note_names); i++) {
		auto_close int fd = open_note(note_names[i], O_WRONLY | O_CREAT | O_TRUNC);

		if (fd < 0)
			give_up("cannot prepare " GUEST_NOTES);
	}
}

static bool answers_stack_signal(pid_t pid)
{
	auto_free char *caught = process_lookup(pid, "status", "SigCgt:");

	/* Go programs catch every signal; our Python catches this one and not its neighbour. */
	uint64_t mask = caught ? strtoull(caught, NULL, 16) : 0;
	return (mask >> (GUEST_STACK_SIGNAL - 2) & 3) == 2;
}

/* kill() may choose a library's thread, which has no Python stack. Returns whether it was sent. */
static bool signal_main_thread(pid_t pid, int number)
{
	return tgkill(pid, pid, number) == 0;
}

static void dump_stack(int stacks, pid_t pid)
{
	int64_t deadline = now_ms() + STACK_PATIENCE_MS;

	dprintf(stacks, "Process %d at the deadline:\n", pid);

	off_t start = lseek(stacks, 0, SEEK_END), size = start, before;
	signal_main_thread(pid, GUEST_STACK_SIGNAL);
	do {
		before = size;
		usleep(20000);
		size = lseek(stacks, 0, SEEK_END);
	} while ((size == start || size != before) && now_ms() < deadline);
}

void notes_dump_stacks(pid_t spared)
{
	auto_close int stacks = open_note("stacks", O_WRONLY | O_APPEND);
	CLEANUP(process_list_clear) struct process_list all = { 0 };
	int dumped = 0;

	processes_list(&all, spared);
	for (size_t i = 0; stacks >= 0 && i < all.count && dumped < MOST_STACKS; i++) {
		if (answers_stack_signal(all.ids[i])) {
			dump_stack(stacks, all.ids[i]);
			dumped++;
		}
	}
}

bool notes_ask_about_progress(void)
{
	CLEANUP(process_list_clear) struct process_list all = { 0 };
	bool asked = false;

	processes_list(&all, 0);
	for (size_t i = 0; i < all.count; i++)
		if (answers_stack_signal(all.ids[i]))
			asked |= signal_main_thread(all.ids[i], GUEST_PROGRESS_SIGNAL);
	return asked;
}

enum looping notes_looping(void)
{
	auto_close int fd = open_note("looping", O_RDONLY);
	char text[KIB] = { 0 };

	if (read(fd, text, sizeof(text) - 1) <= 0)
		return LOOPING_UNKNOWN;
	if (strstr(text, "advanced"))
		return LOOPING_ADVANCED;
	return strstr(text, "watching") ? LOOPING_WATCHED : LOOPING_NOT;
}

static void describe_age(struct str *fields, const char *field, const char *path)
{
	struct timespec now;
	struct stat status;

	if (stat(path, &status) == 0 && status.st_size && clock_gettime(CLOCK_REALTIME, &now) == 0)
		wire_put_number(fields, field,
				(now.tv_sec - status.st_mtim.tv_sec) * SECONDS +
					(now.tv_nsec - status.st_mtim.tv_nsec) / 1000000);
}

void notes_describe_age(struct str *fields)
{
	describe_age(fields, "marks_age", GUEST_NOTES "/marks");
	describe_age(fields, "refused_age", GUEST_NOTES "/refused");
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
