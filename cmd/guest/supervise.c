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
/* Shorter waits are the ordinary cost of moving output; longer ones are a reader that paused. */
#define STALL_MS 200
/* However slow the reader, the deadline comes. */
#define MOST_CREDIT_MS (600 * SECONDS)
/* After the deadline, for a sign of progress. */
#define SHORTEST_GRACE_MS 300
#define LINGER_MS 20

struct watch {
	struct child child;
	int64_t began;	/* moved forward by the time that a slow reader cost the command */
	int64_t credit; /* that time, in all */
	int64_t held;	/* the waits for the reader that were not credited */
	int64_t last_output;
	bool ended;
	bool serves; /* the child is a fork server that lives: what ended is its import, or a trial
		      */
	int status;
};

static void send_and_credit(struct watch *watch, enum wire_type type, const void *payload,
			    size_t len)
{
	int64_t stalled = channel_send(type, payload, len);
	int64_t credit = stalled < STALL_MS ? 0 : MIN(stalled, MOST_CREDIT_MS - watch->credit);

	watch->held += stalled - credit;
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
			watch->serves = false;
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
		{ .fd = traps_fd(), .events = POLLIN },
		{ .fd = child->control, .events = POLLIN },
	};
	int64_t left = until - now_ms(), status;

	poll(fds, COUNT(fds), (int)MAX(left, 0));
	if (fds[2].revents & ~POLLIN)
		_exit(0);
	for (int stream = 0; stream < 2; stream++)
		if (fds[stream].revents)
			relay(watch, stream);
	if (fds[3].revents)
		reap(watch);
	if (fds[4].revents)
		traps_serve();
	if (fds[5].revents && server_answers(&status, child->control)) {
		watch->ended = true;
		watch->status = (int)status;
	}
}

/* What the watchdog finds goes into `result`, ahead of the kernel's counts. */
static void watch_until_end(struct watch *watch, int64_t timeout, struct str *result)
{
	int64_t next_pulse = now_ms() + WIRE_PULSE_MS;
	int64_t next_check = watchdog_is_set() ? now_ms() + WATCHDOG_MS : INT64_MAX;
	auto_str struct str overflow = { 0 };

	for (reap(watch); !watch->ended && now_ms() < watch->began + timeout;) {
		if (now_ms() >= next_pulse) {
			send_and_credit(watch, WIRE_PULSE, NULL, 0);
			cpu_sample();
			next_pulse = now_ms() + WIRE_PULSE_MS;
		}
		if (now_ms() >= next_check) {
			/* A command that keeps passing a limit must not make the report grow
			 * without end. */
			watchdog_check(result->len < KIB ? result : &overflow);
			str_truncate(&overflow, 0);
			next_check = now_ms() + WATCHDOG_MS;
		}

		int64_t next_sample = memory_sample_if_due();

		exchange(watch, MIN(MIN(watch->began + timeout, next_pulse),
				    MIN(next_check, next_sample)));
	}
}

static bool has_survivors(struct watch *watch)
{
	int64_t deadline = now_ms() + STRAGGLER_PATIENCE_MS;

	while (reap(watch)) {
		if (now_ms() >= deadline)
			return true;
		exchange(watch, now_ms() + 20);
	}
	return false;
}

static void pause_for_children(int ms)
{
	poll(&(struct pollfd){ .fd = signals_fd(), .events = POLLIN }, 1, ms);
}

/* Leave a fork server alone, with nothing more to say; or else give it up. */
static void end_trial(struct watch *watch)
{
	int64_t deadline = now_ms() + KILL_PATIENCE_MS, status;
	bool answered = watch->ended;

	while (reap(watch),
	       watch->serves && (processes_signal(SIGKILL, watch->child.pid) || !answered)) {
		answered |= server_answers(&status, watch->child.control);
		watch->serves = now_ms() < deadline;
		pause_for_children(1);
	}
}

static void end_everything(struct watch *watch)
{
	int64_t deadline = now_ms() + KILL_PATIENCE_MS;

	while (!watch->serves && (kill(-1, SIGKILL), reap(watch)) && now_ms() < deadline)
		pause_for_children(20);
	for (int stream = 0; stream < 2; stream++) {
		while (relay(watch, stream))
			;
		if (!watch->serves)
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
	wire_put_number(fields, "ended_at", now);
	wire_put_number(fields, "duration", now - watch->began);
	wire_put_number(fields, "held", watch->held);
	wire_put_number(fields, "silence", now - MAX(watch->last_output, watch->began));
}

/* After the deadline: pass on output for a moment, and keep the client from giving up. */
static void linger(struct watch *watch)
{
	send_and_credit(watch, WIRE_PULSE, NULL, 0);
	exchange(watch, now_ms() + LINGER_MS);
}

/*
 * Let a command that is past its deadline show that it is only slow, by ending or by printing. This
 * comes before any signal of ours, which could wake it.
 */
static void await_late_output(struct str *result, struct watch *watch, int64_t grace)
{
	int64_t deadline = now_ms();
	bool was_printing = deadline - watch->last_output < grace;

	while (!watch->ended && now_ms() < deadline + SHORTEST_GRACE_MS)
		linger(watch);
	while (!watch->ended && was_printing && watch->last_output <= deadline &&
	       now_ms() < deadline + grace)
		linger(watch);
	wire_put_number(result, "ended_late", watch->ended);
	wire_put_number(result, "printed_late", watch->last_output > deadline);
}

/* Or by a loop that advances, which its Python then states as a fact. */
static void await_loops(struct watch *watch, int64_t grace)
{
	int64_t asked = now_ms();

	if (!notes_ask_about_progress())
		return;
	while (!watch->ended && notes_looping() == LOOPING_UNKNOWN && now_ms() < asked + grace)
		linger(watch);

	int64_t answered = now_ms();

	while (!watch->ended && notes_looping() != LOOPING_ADVANCED &&
	       (now_ms() < answered + SHORTEST_GRACE_MS ||
		(notes_looping() == LOOPING_WATCHED && now_ms() < answered + grace)))
		linger(watch);
}

/* Wait for the end, and put all that is known of it in `result`. */
static void observe(struct str *result, struct watch *watch, const struct str *request,
		    struct limit_counts before)
{
	int64_t grace = wire_get_number(request, "grace", 0);
	auto_str struct str hang = { 0 };

	cpu_begin();
	memory_begin(wire_get(request, "samples_memory"));
	watch_until_end(watch, wire_get_number(request, "timeout", 0), result);
	/* These come before the killing, which would change the answers. */
	cpu_describe(result);
	memory_describe(result);
	describe_end(result, watch);
	notes_describe_age(result);
	facts_describe_limits(result, before);
	if (!watch->ended && grace)
		await_late_output(result, watch, grace);
	if (!watch->ended) {
		hang_copy_stack(&hang, watch->serves ? watch->child.pid : 0);
		notes_dump_stacks(watch->serves ? watch->child.pid : 0);
	} else if (!watch->serves) {
		wire_put_number(result, "survivors", has_survivors(watch));
	}
	if (!watch->ended && grace)
		await_loops(watch, grace);
	native_describe(result, &hang);
	wire_put_number(result, "trapped", watch->child.trapped);
	wire_put_number(result, "fixed_addresses", watch->child.fixed_addresses);
	traps_describe(result);
}

static void conclude(struct str *result, struct watch *watch)
{
	end_everything(watch);
	notes_describe(result);
	wire_put_number(result, "serving", watch->serves);
	channel_send(WIRE_RESULT, result->data, result->len);
}

void supervise(const struct str *request)
{
	struct limit_counts before = facts_count_limits();
	auto_str struct str result = { 0 };

	notes_reset();

	struct watch watch = { .began = now_ms(),
			       .child = launch(request),
			       .serves = wire_get(request, "serves") };
	for (int stream = 0; stream < 2; stream++)
		fcntl(watch.child.output[stream], F_SETFL, O_NONBLOCK);
	observe(&result, &watch, request, before);
	/* A process that its imports started would have to be shared by every trial. */
	watch.serves = watch.serves && watch.ended && !processes_signal(0, watch.child.pid);
	if (watch.serves) {
		server_keep(&watch.child);
		snapshot_take();
	}
	conclude(&result, &watch);
}

void supervise_fork(const struct str *request)
{
	struct limit_counts before = facts_count_limits();
	int64_t seed = wire_get_number(request, "seed", 0);
	auto_str struct str result = { 0 };

	errno = ESRCH;
	if (!server_running())
		give_up("there is no fork server");
	if (wire_get_number(request, "new_files", 0))
		snapshot_take();
	notes_reset();
	traps_reset(seed);
	server_fork(seed);

	struct watch watch = { .began = now_ms(), .child = *server_running(), .serves = true };
	observe(&result, &watch, request, before);
	end_trial(&watch);
	if (watch.serves)
		wire_put_number(&result, "lost_files", !snapshot_restore());
	else
		server_forget();
	conclude(&result, &watch);
}
