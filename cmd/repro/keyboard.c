#include "keyboard.h"

#include <poll.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <termios.h>

#include "console.h"

static struct terminal terminal = { .wake = -1 };
static struct termios saved;
static bool is_raw;
static int resizes = -1;

static void measure(void)
{
	struct winsize size = { 0 };

	ioctl(STDIN_FILENO, TIOCGWINSZ, &size);
	terminal.rows = size.ws_row ? size.ws_row : 24;
	terminal.columns = size.ws_col ? size.ws_col : 80;
}

static void on_start(struct terminal *unused)
{
	(void)unused;
	measure();
	is_raw = tcgetattr(STDIN_FILENO, &saved) == 0;

	struct termios raw = saved;
	cfmakeraw(&raw);
	tcsetattr(STDIN_FILENO, TCSADRAIN, &raw);
}

static int on_wake(struct terminal *unused, struct link *link, struct error *err)
{
	auto_str struct str size = { 0 };
	struct signalfd_siginfo info;
	char keys[4 * KIB];

	(void)unused;
	if (read(resizes, &info, sizeof(info)) > 0) {
		measure();
		wire_put_number(&size, "rows", terminal.rows);
		wire_put_number(&size, "columns", terminal.columns);
		return link_send(link, WIRE_RESIZE, size.data, size.len, err);
	}
	if (poll(&(struct pollfd){ .fd = STDIN_FILENO, .events = POLLIN }, 1, 0) <= 0)
		return 0;

	ssize_t got = read(STDIN_FILENO, keys, sizeof(keys));
	if (got > 0)
		return link_send(link, WIRE_KEYS, keys, (size_t)got, err);
	error_fill(err, ERROR_CANCELLED, "the terminal was closed");
	return error_blame(err, CAUSE_INTERRUPTED);
}

struct terminal *keyboard_open(void)
{
	sigset_t resize;

	sigemptyset(&resize);
	sigaddset(&resize, SIGWINCH);
	sigprocmask(SIG_BLOCK, &resize, NULL);
	resizes = signalfd(-1, &resize, SFD_CLOEXEC | SFD_NONBLOCK);
	terminal = (struct terminal){ .wake = epoll_create1(EPOLL_CLOEXEC),
				      .on_start = on_start,
				      .on_wake = on_wake };

	const int watched[] = { STDIN_FILENO, resizes, interrupts_fd() };
	for (size_t i = 0; i < COUNT(watched); i++)
		epoll_ctl(terminal.wake, EPOLL_CTL_ADD, watched[i],
			  &(struct epoll_event){ .events = EPOLLIN });
	return &terminal;
}

void keyboard_close(void)
{
	if (is_raw)
		tcsetattr(STDIN_FILENO, TCSADRAIN, &saved);
	is_raw = false;
	close_fd(&resizes);
	close_fd(&terminal.wake);
}
