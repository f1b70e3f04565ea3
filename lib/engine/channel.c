#include "engine/channel.h"

#include <poll.h>
#include <sys/socket.h>

int channel_open(struct channel *out, const struct strv *args, const struct strv *env,
		 struct error *err)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		return error_errno(err, "cannot make a socket pair");
	auto_close int ours = ends[0], theirs = ends[1], errors = scratch_file();
	const struct spawn spawn = { .args = args,
				     .env = env,
				     .in = theirs,
				     .out = theirs,
				     .errors = errors,
				     .detached = true };
	pid_t pid;

	if (process_start(&pid, &spawn, err) < 0)
		return -1;
	*out = (struct channel){ .pid = pid, .stream = ours, .errors = errors };
	ours = errors = -1;
	return 0;
}

int channel_send(struct channel *channel, struct blob bytes, struct patience patience,
		 struct error *err)
{
	for (size_t done = 0; done < bytes.len;) {
		if (wait_for_fd(channel->stream, POLLOUT, patience, err) < 0)
			return -1;

		ssize_t put = send(channel->stream, bytes.bytes + done, bytes.len - done,
				   MSG_NOSIGNAL | MSG_DONTWAIT);
		if (put < 0 && errno != EAGAIN)
			return error_set(err, "the sandbox ended without a report");
		if (put > 0)
			done += (size_t)put;
	}
	return 0;
}

int channel_receive(struct str *out, struct channel *channel, struct patience patience,
		    struct error *err)
{
	char block[64 * KIB];

	if (wait_for_fd(channel->stream, POLLIN, patience, err) < 0)
		return -1;

	ssize_t got = recv(channel->stream, block, sizeof(block), 0);
	if (got <= 0)
		return error_set(err, "the sandbox ended without a report");
	str_add(out, block, (size_t)got);
	return 0;
}

bool channel_close(char **last_words, struct channel *channel, int64_t patience_ms)
{
	if (!channel->pid)
		return true;
	close_fd(&channel->stream);
	bool fine = process_finish(channel->pid, patience_ms);

	if (last_words)
		set_owned(last_words, scratch_file_last_line(channel->errors));
	close_fd(&channel->errors);
	channel->pid = 0;
	return fine;
}
