/*
 * The engine hijacks the connection of an attach request, so libcurl only makes
 * the connection and the request is written by hand. What comes back is frames:
 * a stream byte, three zeros, a 32-bit big-endian length, and the payload.
 */
#include "engine/docker/internal.h"

#include <poll.h>
#include <sys/param.h>

#include "base/text.h"

#define FRAME_HEADER 8
#define HEAD_LIMIT (64 * KIB)
#define STDERR_LIMIT (4 * KIB)

static int stream_ended(struct error *err)
{
	return error_set(err, "the sandbox ended without a report");
}

int attach_send(struct attachment *stream, struct blob bytes, struct patience patience,
		struct error *err)
{
	for (size_t done = 0; done < bytes.len;) {
		size_t sent = 0;

		if (wait_for_fd(stream->fd, POLLOUT, patience, err) < 0)
			return -1;

		CURLcode code =
			curl_easy_send(stream->handle, bytes.bytes + done, bytes.len - done, &sent);
		if (code != CURLE_OK && code != CURLE_AGAIN)
			return stream_ended(err);
		done += sent;
	}
	return 0;
}

static int read_more(struct attachment *stream, struct patience patience, struct error *err)
{
	char block[64 * KIB];
	size_t got = 0;
	CURLcode code;

	if (pause_for(0, patience.cancel, err) < 0)
		return -1;
	while ((code = curl_easy_recv(stream->handle, block, sizeof(block), &got)) == CURLE_AGAIN)
		if (wait_for_fd(stream->fd, POLLIN, patience, err) < 0)
			return -1;
	if (code != CURLE_OK || !got)
		return stream_ended(err);
	str_add(&stream->raw, block, got);
	return 0;
}

void attach_take_frames(struct str *out, struct attachment *stream)
{
	size_t used = 0;

	for (;;) {
		size_t left = stream->raw.len - used;

		if (left < (stream->frame_left ? 1 : FRAME_HEADER))
			break;

		const uint8_t *next = (const uint8_t *)stream->raw.data + used;

		if (!stream->frame_left) {
			stream->frame_is_stderr = next[0] != 1;
			stream->frame_left = (size_t)next[4] << 24 | (size_t)next[5] << 16 |
					     (size_t)next[6] << 8 | next[7];
			used += FRAME_HEADER;
			continue;
		}

		size_t len = MIN(left, stream->frame_left);
		if (!stream->frame_is_stderr)
			str_add(out, next, len);
		else if (stream->stderr_text.len < STDERR_LIMIT)
			str_add(&stream->stderr_text, next, len);
		stream->frame_left -= len;
		used += len;
	}
	str_drop_front(&stream->raw, used);
}

int attach_receive(struct str *out, struct attachment *stream, struct patience patience,
		   struct error *err)
{
	size_t had = out->len;

	for (attach_take_frames(out, stream); out->len == had; attach_take_frames(out, stream))
		if (read_more(stream, patience, err) < 0)
			return -1;
	return 0;
}

/* Podman sets the container up when it is attached to, so a failure to start it comes here. */
static int explain_refusal(struct attachment *stream, struct patience patience, struct error *err)
{
	auto_json json_t *body = NULL;

	do {
		const char *start = strchr(str_text(&stream->raw), '{');

		body = start ? json_loads(start, JSON_DISABLE_EOF_CHECK, NULL) : NULL;
	} while (!body && stream->raw.len < HEAD_LIMIT && read_more(stream, patience, err) == 0);

	const char *head = str_text(&stream->raw);
	const char *message = answer_error_message(body);
	auto_free char *words = text_one_line(message ? message : "", 1000);

	if (*words)
		return error_set(err, "%s", words);
	return error_set(err, "the engine answered '%.*s'", (int)strcspn(head, "\r"), head);
}

static int read_response_head(struct attachment *stream, struct patience patience,
			      struct error *err)
{
	const char *end;

	while (!(end = strstr(str_text(&stream->raw), "\r\n\r\n"))) {
		if (stream->raw.len > HEAD_LIMIT)
			return error_set(err, "the engine's answer is not HTTP");
		if (read_more(stream, patience, err) < 0)
			return -1;
	}

	const char *head = str_text(&stream->raw), *status = head + strcspn(head, " \r");
	if (!starts_with(status, " 101") && !starts_with(status, " 200"))
		return explain_refusal(stream, patience_for(STOP_PATIENCE_MS, patience.cancel),
				       err);
	str_drop_front(&stream->raw, (size_t)(end - head) + 4);
	return 0;
}

int attach_open(struct attachment *out, struct docker *docker, const char *container,
		struct error *err)
{
	struct patience patience = patience_for(DOCKER_PATIENCE_MS, docker->engine.cancel);
	auto_free char *request = xformat(
		"POST %s/containers/%s/attach?stream=1&stdin=1&stdout=1&stderr=1 HTTP/1.1\r\n"
		"Host: docker\r\nConnection: Upgrade\r\nUpgrade: tcp\r\nContent-Length: 0\r\n\r\n",
		docker->api, container);

	out->handle = docker_handle(docker, "/");
	curl_easy_setopt(out->handle, CURLOPT_CONNECT_ONLY, 1L);

	CURLcode code = curl_easy_perform(out->handle);
	if (code != CURLE_OK)
		return docker_transport_error(docker, out->handle, code, err);
	docker_start_ssh(docker);
	curl_easy_getinfo(out->handle, CURLINFO_ACTIVESOCKET, &out->fd);
	if (attach_send(out, (struct blob){ request, strlen(request) }, patience, err) < 0)
		return -1;
	return read_response_head(out, patience, err);
}

void attach_close(struct attachment *stream)
{
	curl_easy_cleanup(stream->handle);
	str_clear(&stream->raw);
	str_clear(&stream->stderr_text);
	*stream = (struct attachment){ .fd = -1 };
}
