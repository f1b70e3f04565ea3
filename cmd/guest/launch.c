#include "guest.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>

/* The engine and the probe use up a varying few. */
#define SEEDED_PID 24

/* A child sends this when it is confined, with its listener; and again if it cannot execute. */
struct launch_report {
	bool confined, fixed_addresses;
	int error;
};

union descriptor_room {
	struct cmsghdr header;
	char bytes[CMSG_SPACE(sizeof(int))];
};

static void send_report(int to, struct launch_report report, int fd)
{
	union descriptor_room room = { .header = { CMSG_LEN(sizeof(fd)), SOL_SOCKET, SCM_RIGHTS } };

	memcpy(CMSG_DATA(&room.header), &fd, sizeof(fd));
	sendmsg(to,
		&(struct msghdr){ .msg_iov = &(struct iovec){ &report, sizeof(report) },
				  .msg_iovlen = 1,
				  .msg_control = &room,
				  .msg_controllen = fd < 0 ? 0 : sizeof(room) },
		0);
}

/* Leaves both as they are if there is no more. */
static void receive_report(struct launch_report *report, int *fd, int from)
{
	union descriptor_room room = { 0 };
	struct msghdr message = { .msg_iov = &(struct iovec){ report, sizeof(*report) },
				  .msg_iovlen = 1,
				  .msg_control = &room,
				  .msg_controllen = sizeof(room) };

	if (recvmsg(from, &message, MSG_CMSG_CLOEXEC) > 0 && message.msg_controllen)
		memcpy(fd, CMSG_DATA(&room.header), sizeof(*fd));
}

static int enter_sandbox(const struct str *request, const int output[2])
{
	/* A limit of exactly one byte also stops the kernel piping cores to the host's handler. */
	const struct rlimit no_core = { 1, 1 };
	auto_close int badness = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);
	const char *input_file = wire_get(request, "input");
	bool on_terminal = wire_get(request, "rows");
	int input = on_terminal ? output[0]
				: open(input_file ? input_file : "/dev/null", O_RDONLY | O_CLOEXEC);
	sigset_t none;

	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	setrlimit(RLIMIT_CORE, &no_core);
	/* When memory runs out the command should die, and the guest live to say so. */
	write_all(badness, "1000", 4);

	watchdog_confine();
	if (setsid() < 0 || (on_terminal && ioctl(input, TIOCSCTTY, 0) < 0) ||
	    chdir(wire_get(request, "dir")) < 0)
		return -1;
	return dup2(input, STDIN_FILENO) < 0 || dup2(output[0], STDOUT_FILENO) < 0 ||
			       dup2(output[1], STDERR_FILENO) < 0
		       ? -1
		       : 0;
}

static _Noreturn void become_command(const struct str *request, const int output[2], int control,
				     int parent)
{
	bool seeded = wire_get(request, "seed");
	struct launch_report report = { 0 };
	struct strv args = { 0 };
	int listener = -1;

	/* Until it is dumpable, a process cannot write its own files in /proc. */
	prctl(PR_SET_DUMPABLE, 1);
	wire_get_each(&args, request, "arg");
	settle_variables(request);
	report.fixed_addresses = seeded && personality(ADDR_NO_RANDOMIZE) >= 0;
	report.confined = args.len && enter_sandbox(request, output) == 0 &&
			  (control < 0 || dup2(control, GUEST_SERVER_FD) >= 0) &&
			  filters_install(&listener, seeded) == 0;
	if (report.confined) {
		send_report(parent, report, listener);
		execvp(args.items[0], args.items);
	}
	report.error = errno;
	send_report(parent, report, -1);
	_exit(127);
}

struct child launch(const struct str *request)
{
	int out[2], err[2], reports[2], control[2] = { -1, -1 }, listener = -1;
	struct launch_report report = { 0 };
	bool on_terminal = wire_get(request, "rows");

	if (on_terminal)
		terminal_open(out, request);
	if ((!on_terminal && pipe2(out, O_CLOEXEC) < 0) || pipe2(err, O_CLOEXEC) < 0 ||
	    socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, reports) < 0 ||
	    (wire_get(request, "serves") &&
	     socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, control) < 0))
		give_up("cannot make a pipe");
	if (wire_get(request, "seed"))
		processes_skip_to(SEEDED_PID);
	traps_reset(wire_get_number(request, "seed", 0));

	pid_t pid = fork();
	if (pid < 0)
		give_up("cannot start the command");
	if (pid == 0)
		become_command(request, (int[]){ out[1], on_terminal ? out[1] : err[1] },
			       control[1], reports[1]);

	close(out[1]);
	close(err[1]);
	close(reports[1]);
	close_fd(&control[1]);
	receive_report(&report, &listener, reports[0]);
	receive_report(&report, &listener, reports[0]);
	close(reports[0]);
	if (!report.confined) {
		errno = report.error;
		give_up("cannot confine the command");
	}
	traps_listen(listener);
	return (struct child){ .pid = pid,
			       .output = { out[0], err[0] },
			       .on_terminal = on_terminal,
			       .exec_error = report.error,
			       .control = control[0],
			       .trapped = listener >= 0,
			       .fixed_addresses = report.fixed_addresses };
}
