/*
 * The guest's end of a fork server (python/warm.py). Numbers go both ways on one socket:
 * 0 when it has imported; then for each trial its seed, and back its wait status.
 *
 * A trial can forge that status, which is one reason why warm results only steer.
 */
#include "guest.h"

#include <sys/socket.h>

static struct child server;

void server_keep(const struct child *child)
{
	server = *child;
}

const struct child *server_running(void)
{
	return server.pid ? &server : NULL;
}

void server_forget(void)
{
	if (server.pid)
		close_fd(&server.control);
	server.pid = 0;
}

void server_fork(int64_t seed)
{
	auto_free char *line = xformat("%lld", (long long)seed);

	send(server.control, line, strlen(line), MSG_NOSIGNAL | MSG_DONTWAIT);
}

bool server_answers(int64_t *number, int control)
{
	char text[32] = { 0 };

	return recv(control, text, sizeof(text) - 1, MSG_DONTWAIT) > 0 &&
	       parse_integer(number, text, 0, UINT16_MAX);
}
