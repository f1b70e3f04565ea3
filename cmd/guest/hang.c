/* ptrace() leaves a thread in the call where it waits, which a signal would bring it out of. */
#include "guest.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>

#include "unwind/stack_copy.h"

#define STOP_PATIENCE_MS 500

static bool is_in_state(pid_t thread, char state)
{
	auto_free char *text = process_lookup(thread, "status", "State:");

	return text && *skip_spaces(text) == state;
}

/* The first of a process's threads that is running; 0 if all wait. */
static pid_t busy_thread(pid_t process)
{
	auto_free char *folder = xformat("/proc/%d/task", process);
	auto_error struct error err = { 0 };
	auto_strv struct strv names = { 0 };
	int64_t id;

	list_folder(&names, folder, &err);
	strv_sort(&names, strverscmp);
	strv_foreach(name, &names)
		if (parse_integer(&id, *name, 2, INT32_MAX) && is_in_state((pid_t)id, 'R'))
			return (pid_t)id;
	return 0;
}

/* A thread that is running, or else the newest process, for which the others are likely to wait. */
static pid_t choose_thread(pid_t spared)
{
	CLEANUP(process_list_clear) struct process_list all = { 0 };
	pid_t newest = 0;

	processes_list(&all, spared);
	for (size_t i = 0; i < all.count; i++) {
		pid_t busy = busy_thread(all.ids[i]);

		if (busy)
			return busy;
		if (!is_in_state(all.ids[i], 'Z'))
			newest = all.ids[i];
	}
	return newest;
}

/* `*pending` is a signal that the thread was about to get, or 0. */
static bool stop(long *pending, pid_t thread)
{
	int64_t deadline = now_ms() + STOP_PATIENCE_MS;
	int status = 0;

	if (ptrace(PTRACE_SEIZE, thread, NULL, NULL) < 0 ||
	    ptrace(PTRACE_INTERRUPT, thread, NULL, NULL) < 0)
		return false;
	while (waitpid(thread, &status, WNOHANG | __WALL) == 0 && now_ms() < deadline)
		usleep(1000);
	*pending = status >> 16 == PTRACE_EVENT_STOP ? 0 : WSTOPSIG(status);
	return WIFSTOPPED(status);
}

static void copy_stopped(struct str *out, pid_t thread)
{
	static char stack[STACK_COPY_LIMIT];
	auto_free char *memory_path = xformat("/proc/%d/mem", thread);
	auto_free char *maps_path = xformat("/proc/%d/maps", thread);
	auto_close int memory = open(memory_path, O_RDONLY | O_CLOEXEC);
	auto_error struct error err = { 0 };
	struct stack_copy copy = { 0 };
	struct user_regs_struct saved;

	if (ptrace(PTRACE_GETREGSET, thread, NT_PRSTATUS,
		   &(struct iovec){ &saved, sizeof(saved) }) < 0)
		return;
	registers_of_tracee(&copy.registers, &saved);
	copy.start = copy.registers.value[REGISTER_STACK] - STACK_RED_ZONE;

	ssize_t got = pread(memory, stack, sizeof(stack), (off_t)copy.start);

	copy.len = got > 0 ? (uint64_t)got : 0;
	str_add(out, &copy, sizeof(copy));
	str_add(out, stack, copy.len);
	file_read(out, maps_path, STACK_FILE_LIMIT, &err);
}

void hang_copy_stack(struct str *out, pid_t spared)
{
	pid_t thread = choose_thread(spared);
	long pending;

	if (!thread || !stop(&pending, thread))
		return;
	copy_stopped(out, thread);
	ptrace(PTRACE_DETACH, thread, NULL, pending);
}
