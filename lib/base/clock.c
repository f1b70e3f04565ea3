#include "base/clock.h"

#include <poll.h>
#include <time.h>

int64_t now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * SECONDS + now.tv_nsec / 1000000;
}

char *timestamp_now(void)
{
	time_t now = time(NULL);
	struct tm parts;
	char text[32];

	strftime(text, sizeof(text), "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &parts));
	return xstrdup(text);
}

int wait_for_fd(int fd, short events, struct patience patience, struct error *err)
{
	for (;;) {
		struct pollfd fds[] = { { .fd = fd, .events = events },
					{ .fd = patience.cancel, .events = POLLIN } };
		int64_t left = patience.deadline - now_ms();
		int64_t wait = left > 60 * SECONDS ? 60 * SECONDS : left;

		if (poll(fds, COUNT(fds), wait < 0 ? 0 : (int)wait) < 0) {
			if (errno == EINTR)
				continue;
			return error_errno(err, "cannot wait");
		}
		if (fds[1].revents) {
			error_fill(err, ERROR_CANCELLED, "interrupted");
			return error_blame(err, CAUSE_INTERRUPTED);
		}
		if (fds[0].revents)
			return 0;
		if (left <= 0)
			return error_set_code(err, ERROR_TIMEOUT, "no answer in time");
	}
}

int pause_for(int64_t ms, int cancel, struct error *err)
{
	if (wait_for_fd(-1, 0, patience_for(ms, cancel), err) < 0 && err->code != ERROR_TIMEOUT)
		return -1;
	error_clear(err);
	return 0;
}
