#include "console.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>

#include "base/clock.h"
#include "base/text.h"
#include "base/units.h"

#define BAR_WIDTH 24
#define BAR_INTERVAL_MS 100
#define LINE_INTERVAL_MS (5 * SECONDS)

static int interrupt_pipe[2] = { -1, -1 };
static volatile sig_atomic_t interrupted_by;

static void on_interrupt(int number)
{
	int saved = errno;

	interrupted_by = number;
	if (write(interrupt_pipe[1], "", 1) < 0)
		_exit(128 + number);
	errno = saved;
}

void interrupts_catch(void)
{
	const struct sigaction action = { .sa_handler = on_interrupt, .sa_flags = SA_RESETHAND };
	struct sigaction hangup;

	signal(SIGPIPE, SIG_IGN);
	if (pipe2(interrupt_pipe, O_CLOEXEC) < 0)
		return;
	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
	/* nohup's choice stands. */
	if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
		sigaction(SIGHUP, &action, NULL);
}

int interrupts_fd(void)
{
	return interrupt_pipe[0];
}

void interrupts_obey(void)
{
	if (interrupted_by)
		raise(interrupted_by);
}

/* Unlike write_all(), this gives up on a reader that is stuck once we are interrupted. */
static bool emit(int fd, const char *bytes, size_t len)
{
	while (len) {
		if (interrupted_by &&
		    poll(&(struct pollfd){ .fd = fd, .events = POLLOUT }, 1, 200) <= 0)
			return false;

		ssize_t put = write(fd, bytes, interrupted_by && len > PIPE_BUF ? PIPE_BUF : len);
		if (put >= 0) {
			bytes += put;
			len -= (size_t)put;
		} else if (errno == EAGAIN) {
			poll(&(struct pollfd){ .fd = fd, .events = POLLOUT }, 1, -1);
		} else if (errno != EINTR) {
			return false;
		}
	}
	return true;
}

static bool emit_text(int fd, const char *text)
{
	return emit(fd, text, strlen(text));
}

static bool is_terminal(int fd)
{
	return isatty(fd) && !streq(getenv("TERM"), "dumb");
}

bool console_has_colour(int fd)
{
	return is_terminal(fd) && !env_value("NO_COLOR");
}

int console_print(const char *text, struct error *err)
{
	return emit_text(STDOUT_FILENO, text) ? 0
					      : error_errno(err, "cannot write to standard output");
}

static int print_json(const json_t *value, size_t terminal_layout, struct error *err)
{
	/* JSON lets through control characters beyond ASCII, which a terminal would obey. */
	size_t flags = isatty(STDOUT_FILENO) ? terminal_layout | JSON_ENSURE_ASCII : JSON_COMPACT;
	auto_free char *text = must(json_dumps(value, flags));

	return console_print(text, err) < 0 ? -1 : console_print("\n", err);
}

int console_print_json(const json_t *value, struct error *err)
{
	return print_json(value, JSON_INDENT(2), err);
}

int console_print_json_line(const json_t *value, struct error *err)
{
	return print_json(value, JSON_COMPACT, err);
}

static struct {
	struct progress progress;
	bool bar_is_up;
	int block_rows;
	int64_t last_shown;
} display;

static void erase_bar(void)
{
	if (display.bar_is_up)
		emit_text(STDERR_FILENO, "\r\033[K");
	display.bar_is_up = false;
}

struct console_size console_size(void)
{
	struct winsize size = { 0 };

	if (!is_terminal(STDERR_FILENO) || ioctl(STDERR_FILENO, TIOCGWINSZ, &size) < 0 ||
	    size.ws_row < 6 || size.ws_col < 40)
		return (struct console_size){ 0 };
	return (struct console_size){ size.ws_row, size.ws_col };
}

void console_show_block(const char *lines)
{
	auto_free char *text = display.block_rows
				       ? xformat("\033[%dA\r\033[J%s", display.block_rows, lines)
				       : xstrdup(lines);

	emit_text(STDERR_FILENO, text);
	display.block_rows = 0;
	for (const char *c = lines; *c; c++)
		display.block_rows += *c == '\n';
}

void console_warn(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	auto_free char *text = xvformat(_(format), args);
	va_end(args);

	auto_free char *safe = text_one_line(text, 2000);
	auto_free char *line = xformat("%s\n", safe);
	erase_bar();
	console_show_block("");
	emit_text(STDERR_FILENO, line);
}

void console_report(const struct error *err)
{
	console_warn("repro: %s", err->message);
	if (err->advice)
		console_warn("  %s", err->advice);
}

static void show_notice(struct progress *unused, const char *text)
{
	(void)unused;
	console_warn("%s", text);
}

static void show_step(const char *task, bool in_place)
{
	/* Short enough not to wrap, which would leave a line behind. */
	auto_free char *safe = text_one_line(task, in_place ? 72 : 300);
	auto_free char *line = xformat(in_place ? "\r\033[K  %s" : "  %s\n", safe);

	emit_text(STDERR_FILENO, line);
	display.bar_is_up = in_place;
}

static void show_progress(struct progress *unused, const char *task, int64_t done, int64_t total)
{
	static const char filled[BAR_WIDTH + 1] = "========================";
	bool as_bar = is_terminal(STDERR_FILENO);

	(void)unused;
	if (!task) {
		erase_bar();
		display.last_shown = 0;
		return;
	}
	if (!total) {
		show_step(task, as_bar);
		return;
	}
	if (display.last_shown &&
	    now_ms() - display.last_shown < (as_bar ? BAR_INTERVAL_MS : LINE_INTERVAL_MS))
		return;
	display.last_shown = now_ms();

	int width = done < total ? (int)(done * BAR_WIDTH / total) : BAR_WIDTH;
	auto_free char *bar = xformat("\r\033[K  %-11s [%-*.*s]", task, BAR_WIDTH, width, filled);
	auto_free char *line =
		xformat("%s%s %s of %s%s", as_bar ? "" : "  ", as_bar ? bar : task,
			size_text(done).text, size_text(total).text, as_bar ? "" : "\n");
	emit_text(STDERR_FILENO, line);
	display.bar_is_up = as_bar;
}

struct progress *console_progress(void)
{
	display.progress = (struct progress){ show_progress, show_notice };
	return &display.progress;
}

static struct stream {
	int fd;
	struct text_filter filter;
	struct str safe;
	bool used, mid_line;
} streams[2];

void console_begin_output(bool all_to_stderr)
{
	for (int i = 0; i < 2; i++) {
		int fd = i || all_to_stderr ? STDERR_FILENO : STDOUT_FILENO;

		streams[i] =
			(struct stream){ .fd = fd, .filter.keep_colours = console_has_colour(fd) };
	}
}

/* A reader that has gone away does not stop the run: the record is still worth having. */
static void flush_stream(struct stream *stream)
{
	if (!stream->safe.len)
		return;
	emit(stream->fd, stream->safe.data, stream->safe.len);
	stream->used = true;
	stream->mid_line = stream->safe.data[stream->safe.len - 1] != '\n';
	str_truncate(&stream->safe, 0);
}

void console_show_output(void *unused, bool is_stderr, const char *bytes, size_t len)
{
	struct stream *stream = &streams[is_stderr];

	(void)unused;
	text_filter_feed(&stream->filter, &stream->safe, bytes, len);
	flush_stream(stream);
}

void console_end_output(void)
{
	for (struct stream *stream = streams; stream < streams + COUNT(streams); stream++) {
		text_filter_finish(&stream->filter, &stream->safe);
		flush_stream(stream);
		if (stream->used && stream->filter.keep_colours)
			emit_text(stream->fd, "\033[0m");
		if (stream->mid_line)
			emit_text(stream->fd, "\n");
		str_clear(&stream->safe);
	}
	if ((streams[0].used || streams[1].used) && isatty(STDERR_FILENO))
		emit_text(STDERR_FILENO, "\n");
}
