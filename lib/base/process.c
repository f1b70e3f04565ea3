#include "base/process.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/wait.h>

#include "base/file.h"
#include "base/text.h"
#include "base/units.h"

#define OUTPUT_LIMIT (64 * MIB)

/* The variables as posix_spawn() wants them. */
static char *const *variables_of(const struct spawn *spawn)
{
	static char *const none[] = { NULL };

	if (!spawn->env)
		return environ;
	return spawn->env->len ? spawn->env->items : none;
}

int process_start(pid_t *out, const struct spawn *spawn, struct error *err)
{
	const int streams[] = { spawn->in, spawn->out, spawn->errors };
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	sigset_t all;

	posix_spawn_file_actions_init(&actions);
	for (int i = 0; i < 3; i++) {
		if (streams[i] < 0)
			posix_spawn_file_actions_addopen(&actions, i, "/dev/null", O_RDWR, 0);
		else
			posix_spawn_file_actions_adddup2(&actions, streams[i], i);
	}
	/* The current folder may be a stranger's, and shims such as pyenv's read files in it. */
	posix_spawn_file_actions_addchdir_np(&actions, spawn->dir ? spawn->dir : "/");
	posix_spawn_file_actions_addclosefrom_np(&actions, 3);
	sigfillset(&all);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigdefault(&attributes, &all);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF |
						      (spawn->detached ? POSIX_SPAWN_SETSID : 0));

	int number = posix_spawnp(out, spawn->args->items[0], &actions, &attributes,
				  spawn->args->items, variables_of(spawn));
	posix_spawn_file_actions_destroy(&actions);
	posix_spawnattr_destroy(&attributes);
	if (number)
		return error_set_code(err, number == ENOENT ? ERROR_NOT_FOUND : ERROR_OTHER,
				      "cannot run '%s': %s", spawn->args->items[0],
				      strerror(number));
	return 0;
}

bool process_finish(pid_t pid, int64_t ms)
{
	int64_t deadline = now_ms() + ms;
	int status = -1;

	for (useconds_t nap = 100; waitpid(pid, &status, WNOHANG) == 0;
	     nap = MIN(nap * 3 / 2, 20000)) {
		if (now_ms() >= deadline)
			kill(pid, SIGKILL);
		usleep(nap);
	}
	return status == 0;
}

int scratch_file(void)
{
	return memfd_create("repro", MFD_CLOEXEC);
}

static char *last_line(const char *text)
{
	auto_strv struct strv lines = { 0 };

	strv_add_split(&lines, text, "\r\n");
	return lines.len ? text_one_line(lines.items[lines.len - 1], 500) : NULL;
}

char *scratch_file_last_line(int fd)
{
	char tail[2 * KIB + 1] = { 0 };
	off_t size = lseek(fd, 0, SEEK_END);

	return pread(fd, tail, 2 * KIB, MAX(size - 2 * KIB, 0)) > 0 ? last_line(tail) : NULL;
}

static int read_to_end(struct str *out, int fd, struct patience patience, struct error *err)
{
	char block[4 * KIB];

	for (ssize_t got = 1; got > 0;) {
		if (out->len > OUTPUT_LIMIT)
			return error_set(err, "it printed more than %s",
					 size_text(OUTPUT_LIMIT).text);
		if (wait_for_fd(fd, POLLIN, patience, err) < 0)
			return -1;
		if ((got = read(fd, block, sizeof(block))) > 0)
			str_add(out, block, (size_t)got);
	}
	return 0;
}

int process_run(struct str *output, const struct strv *args, const char *input,
		struct patience patience, struct error *err)
{
	return process_run_with(output, args, NULL, input, patience, err);
}

int process_run_with(struct str *output, const struct strv *args, const struct strv *env,
		     const char *input, struct patience patience, struct error *err)
{
	auto_close int in = scratch_file(), errors = scratch_file();
	int ends[2];
	pid_t pid;

	if ((input && (write_all(in, input, strlen(input)) < 0 || lseek(in, 0, SEEK_SET) < 0)) ||
	    pipe2(ends, O_CLOEXEC) < 0)
		return error_errno(err, "cannot run '%s'", args->items[0]);

	auto_close int reading = ends[0];
	const struct spawn spawn = {
		.args = args, .env = env, .in = in, .out = ends[1], .errors = errors
	};
	int result = process_start(&pid, &spawn, err);

	close(ends[1]);
	if (result < 0)
		return -1;
	if (read_to_end(output, reading, patience, err) < 0) {
		process_finish(pid, 0);
		return error_wrap(err, "'%s'", args->items[0]);
	}
	if (process_finish(pid, MAX(patience.deadline - now_ms(), 0)))
		return 0;

	auto_free char *said = scratch_file_last_line(errors);
	if (!said)
		said = last_line(str_text(output));
	if (!said)
		return error_set(err, "it failed, and did not say why");
	return error_set(err, "%s", said);
}

#define TICK_MS 50

/* Pass on the output that is waiting. Returns whether there was any. */
static bool pass_on(struct pollfd streams[2], int wait_ms, output_handler *on_output, void *context)
{
	char block[16 * KIB];
	bool any = false;

	poll(streams, 2, wait_ms);
	for (int i = 0; i < 2; i++) {
		ssize_t got = streams[i].revents ? read(streams[i].fd, block, sizeof(block)) : -1;

		if (got > 0)
			on_output(context, i, block, (size_t)got);
		else if (!got)
			streams[i].fd = -1;
		any |= got > 0;
	}
	return any;
}

int process_follow(int *status, const struct spawn *spawn, output_handler *on_output, void *context,
		   struct patience patience, struct error *err)
{
	int out[2] = { -1, -1 }, errors[2] = { -1, -1 };
	int result = 0;

	if (pipe2(out, O_CLOEXEC) < 0 || pipe2(errors, O_CLOEXEC) < 0)
		result = error_errno(err, "cannot run '%s'", spawn->args->items[0]);

	auto_close int reading = out[0], reading_errors = errors[0];
	struct pollfd streams[] = { { .fd = reading, .events = POLLIN },
				    { .fd = reading_errors, .events = POLLIN } };
	siginfo_t end = { 0 };
	const struct spawn piped = { .args = spawn->args,
				     .env = spawn->env,
				     .in = -1,
				     .out = out[1],
				     .errors = errors[1],
				     .detached = true,
				     .dir = spawn->dir };
	pid_t pid = 0;

	if (result == 0)
		result = process_start(&pid, &piped, err);
	close_fd(&out[1]);
	close_fd(&errors[1]);
	if (result < 0)
		return -1;
	/* It is left unreaped, so that its group's number cannot go to another. */
	while (result == 0 && waitid(P_PID, (id_t)pid, &end, WEXITED | WNOHANG | WNOWAIT) == 0 &&
	       !end.si_pid) {
		bool both_closed = streams[0].fd < 0 && streams[1].fd < 0;

		pass_on(streams, both_closed ? 1 : TICK_MS, on_output, context);
		if (now_ms() < patience.deadline)
			result = pause_for(0, patience.cancel, err);
		else
			result = error_set_code(err, ERROR_TIMEOUT, "'%s' took too long",
						spawn->args->items[0]);
	}
	kill(-pid, SIGKILL);
	waitpid(pid, status, 0);
	/* No more than a pipe holds, should a daemon that left the group be writing on. */
	for (int i = 0; i < 100 && pass_on(streams, 0, on_output, context); i++)
		;
	return result;
}
