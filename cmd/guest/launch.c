#include "guest.h"

#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>

static struct sock_fprog *filters;
static size_t filter_count;

void launch_add_filter(const struct str *program)
{
	struct sock_fprog *filter = APPEND(filters, filter_count);

	filter->len = (unsigned short)(program->len / sizeof(struct sock_filter));
	filter->filter = memcpy(xcalloc(program->len, 1), program->data, program->len);
}

/* Why a child did not become its command. */
struct launch_failure {
	bool in_exec;
	int number;
};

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
	for (size_t i = 0; i < filter_count; i++)
		if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filters[i]) < 0)
			return -1;
	return dup2(input, STDIN_FILENO) < 0 || dup2(output[0], STDOUT_FILENO) < 0 ||
			       dup2(output[1], STDERR_FILENO) < 0
		       ? -1
		       : 0;
}

/* NAME=VALUE sets a variable; NAME+=VALUE puts a folder first in a list of them. */
static void apply_environment(const struct str *request)
{
	struct strv settings = { 0 };

	wire_get_each(&settings, request, "env");
	strv_foreach(setting, &settings) {
		size_t len = strcspn(*setting, "=");
		bool extends = len && (*setting)[len - 1] == '+';
		char *name = xstrndup(*setting, len - extends);
		const char *value = *setting + len + 1, *old = env_value(name);

		setenv(name, extends && old ? xformat("%s:%s", value, old) : value, 1);
	}
}

static _Noreturn void become_command(const struct str *request, const int output[2], int report)
{
	struct launch_failure failure = { 0 };
	struct strv args = { 0 };

	/* Until it is dumpable, a process cannot write its own files in /proc. */
	prctl(PR_SET_DUMPABLE, 1);
	wire_get_each(&args, request, "arg");
	apply_environment(request);
	if (args.len && enter_sandbox(request, output) == 0) {
		failure.in_exec = true;
		execvp(args.items[0], args.items);
	}
	failure.number = errno;
	write_all(report, &failure, sizeof(failure));
	_exit(127);
}

struct child launch(const struct str *request)
{
	int out[2], err[2], report[2];
	struct launch_failure failure = { 0 };

	bool on_terminal = wire_get(request, "rows");

	if (on_terminal)
		terminal_open(out, request);
	if ((!on_terminal && pipe2(out, O_CLOEXEC) < 0) || pipe2(err, O_CLOEXEC) < 0 ||
	    pipe2(report, O_CLOEXEC) < 0)
		give_up("cannot make a pipe");

	pid_t pid = fork();
	if (pid < 0)
		give_up("cannot start the command");
	if (pid == 0)
		become_command(request, (int[]){ out[1], on_terminal ? out[1] : err[1] },
			       report[1]);

	close(out[1]);
	close(err[1]);
	close(report[1]);
	if (read(report[0], &failure, sizeof(failure)) > 0 && !failure.in_exec) {
		errno = failure.number;
		give_up("cannot confine the command");
	}
	close(report[0]);
	return (struct child){ .pid = pid,
			       .output = { out[0], err[0] },
			       .on_terminal = on_terminal,
			       .exec_error = failure.number };
}
