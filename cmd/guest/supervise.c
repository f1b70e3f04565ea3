#include "guest.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/param.h>
#include <sys/wait.h>

/* A process stuck in a driver cannot be killed; the report does not wait for it. */
#define KILL_PATIENCE_MS (5 * SECONDS)
/* Helpers such as multiprocessing's tracker, or a `tee`, end just after their parent. */
#define STRAGGLER_PATIENCE_MS 500
/* However slow the reader, the deadline comes. */
#define MOST_CREDIT_MS (600 * SECONDS)

struct watch {
	struct child child;
	int64_t began;	/* moved forward by the time that a slow reader cost the command */
	int64_t credit; /* that time, in all */
	int64_t last_output;
	bool ended;
	int status;
};

static void send_and_credit(struct watch *watch, enum wire_type type, const void *payload,
			    size_t len)
{
	int64_t stalled = channel_send(type, payload, len);
	int64_t credit = MIN(stalled, MOST_CREDIT_MS - watch->credit);

	watch->credit += credit;
	watch->began += credit;
}

/* Forward one block. Returns whether there may be more at once. */
static bool relay(struct watch *watch, int stream)
{
	static char block[WIRE_BLOCK];
	int *fd = &watch->child.output[stream];
	ssize_t got = read(*fd, block, sizeof(block));

	if (got > 0) {
		send_and_credit(watch, stream ? WIRE_STDERR : WIRE_STDOUT, block, (size_t)got);
		watch->last_output = now_ms();
	} else if (got == 0 || errno == EIO) { /* which is how a terminal ends */
		close_fd(fd);
	}
	return got > 0;
}

/* Collect every child that has ended. Returns whether any is left. */
static bool reap(struct watch *watch)
{
	int status;
	pid_t pid;

	signals_drain();
	while ((pid = waitpid(-1, &status, WNOHANG | __WALL)) > 0) {
		if (pid == watch->child.pid && !WIFSTOPPED(status)) {
			watch->ended = true;
			watch->status = status;
		}
	}
	return pid == 0;
}

/* Wait, at most until `until`, and pass on what there is. */
static void exchange(struct watch *watch, int64_t until)
{
	const struct child *child = &watch->child;
	bool keys_waiting = child->on_terminal && terminal_serve(child->output[0]);
	struct pollfd fds[] = {
		{ .fd = child->output[0], .events = POLLIN | (keys_waiting ? POLLOUT : 0) },
		{ .fd = child->output[1], .events = POLLIN },
		{ .fd = STDIN_FILENO, .events = POLLRDHUP | (child->on_terminal ? POLLIN : 0) },
		{ .fd = signals_fd(), .events = POLLIN },
	};
	int64_t left = until - now_ms();

	poll(fds, COUNT(fds), (int)MAX(left, 0));
	if (fds[2].revents & ~POLLIN)
		_exit(0);
	for (int stream = 0; stream < 2; stream++)
		if (fds[stream].revents)
			relay(watch, stream);
}

/* What the watchdog finds goes into `result`, ahead of the kernel's counts. */
static void watch_until_end(struct watch *watch, int64_t timeout, struct str *result)
{
	int64_t next_pulse = now_ms() + WIRE_PULSE_MS;
	int64_t next_check = watchdog_is_set() ? now_ms() + WATCHDOG_MS : INT64_MAX;
	auto_str struct str overflow = { 0 };

	for (reap(watch); !watch->ended && now_ms() < watch->began + timeout; reap(watch)) {
		if (now_ms() >= next_pulse) {
			send_and_credit(watch, WIRE_PULSE, NULL, 0);
			next_pulse = now_ms() + WIRE_PULSE_MS;
		}
		if (now_ms() >= next_check) {
			/* A command that keeps passing a limit must not make the report grow
			 * without end. */
			watchdog_check(result->len < KIB ? result : &overflow);
			str_truncate(&overflow, 0);
			next_check = now_ms() + WATCHDOG_MS;
		}
		exchange(watch, MIN(MIN(watch->began + timeout, next_pulse), next_check));
	}
}

static bool has_survivors(struct watch *watch)
{
	int64_t deadline = now_ms() + STRAGGLER_PATIENCE_MS;

	while (reap(watch)) {
		if (now_ms() >= deadline)
			return true;
		poll(&(struct pollfd){ .fd = signals_fd(), .events = POLLIN }, 1, 20);
	}
	return false;
}

static void end_everything(struct watch *watch)
{
	int64_t deadline = now_ms() + KILL_PATIENCE_MS;

	while (kill(-1, SIGKILL), reap(watch) && now_ms() < deadline)
		poll(&(struct pollfd){ .fd = signals_fd(), .events = POLLIN }, 1, 20);
	for (int stream = 0; stream < 2; stream++) {
		while (relay(watch, stream))
			;
		close_fd(&watch->child.output[stream]);
	}
}

static void describe_end(struct str *fields, const struct watch *watch)
{
	int64_t now = now_ms();

	if (watch->child.exec_error)
		wire_put_number(fields, "exec_error", watch->child.exec_error);
	else if (!watch->ended)
		wire_put_number(fields, "timeout", 1);
	else if (WIFSIGNALED(watch->status))
		wire_put_number(fields, "signal", WTERMSIG(watch->status));
	else
		wire_put_number(fields, "exit", WEXITSTATUS(watch->status));
	wire_put_number(fields, "duration", now - watch->began);
	wire_put_number(fields, "silence", now - MAX(watch->last_output, watch->began));
}

void supervise(const struct str *request)
{
	struct limit_counts before = facts_count_limits();
	auto_str struct str result = { 0 };

	notes_reset();

	struct watch watch = { .began = now_ms(), .child = launch(request) };
	for (int stream = 0; stream < 2; stream++)
		fcntl(watch.child.output[stream], F_SETFL, O_NONBLOCK);
	watch_until_end(&watch, wire_get_number(request, "timeout", 0), &result);

	/* Both come before the killing, which would change the answers. */
	describe_end(&result, &watch);
	facts_describe_limits(&result, before);
	if (watch.ended)
		wire_put_number(&result, "survivors", has_survivors(&watch));
	else
		notes_dump_stacks();
	end_everything(&watch);
	notes_describe(&result);
	channel_send(WIRE_RESULT, result.data, result.len);
}
