#include "engine/docker/internal.h"

#include "base/text.h"
#include "base/units.h"

#define BODY_LIMIT (16 * MIB)

struct transfer {
	CURL *handle;
	const struct request *request;
	struct response *response;
	int64_t last_heard;
};

void response_clear(struct response *response)
{
	str_clear(&response->body);
	json_decref(response->json);
	free(response->api_version);
	free(response->server);
	free(response->podman_version);
	free(response->path_stat);
	*response = (struct response){ 0 };
}

static size_t on_header(char *bytes, size_t size, size_t count, void *context)
{
	struct response *response = ((struct transfer *)context)->response;
	auto_free char *line = xstrndup(bytes, size * count);
	char *colon = strchr(line, ':');

	if (colon) {
		*colon = '\0';
		if (strcasecmp(line, "Api-Version") == 0)
			set_owned(&response->api_version, trimmed(colon + 1));
		else if (strcasecmp(line, "Libpod-Api-Version") == 0)
			set_owned(&response->podman_version, trimmed(colon + 1));
		else if (strcasecmp(line, "Server") == 0)
			set_owned(&response->server, trimmed(colon + 1));
		else if (strcasecmp(line, "X-Docker-Container-Path-Stat") == 0)
			set_owned(&response->path_stat, trimmed(colon + 1));
	}
	return size * count;
}

static size_t on_body(char *bytes, size_t size, size_t count, void *context)
{
	struct transfer *transfer = context;
	struct response *response = transfer->response;
	size_t len = size * count;

	transfer->last_heard = now_ms();
	curl_easy_getinfo(transfer->handle, CURLINFO_RESPONSE_CODE, &response->status);
	if (transfer->request->consume && response->status < 300)
		transfer->request->consume(transfer->request->context, bytes, len);
	else if (response->body.len + len <= BODY_LIMIT)
		str_add(&response->body, bytes, len);
	else
		return 0;
	return len;
}

/* Let libcurl work until the transfer ends, the engine stays silent, or the operator interrupts. */
static int drive(struct docker *docker, struct transfer *transfer, struct error *err)
{
	const struct request *request = transfer->request;
	int64_t patience = request->patience_ms ? request->patience_ms : DOCKER_PATIENCE_MS;
	int cancel = request->must_finish ? -1 : docker->engine.cancel;
	struct curl_waitfd interrupt = { .fd = cancel, .events = CURL_WAIT_POLLIN };
	int running = 1;

	while (curl_multi_perform(docker->connections, &running) == CURLM_OK && running) {
		docker_start_ssh(docker);
		if (pause_for(0, cancel, err) < 0)
			return -1;
		if (now_ms() - transfer->last_heard > patience) {
			error_fill(err, ERROR_TIMEOUT, "the Docker engine did not answer within %s",
				   duration_text(patience).text);
			error_add_advice(err,
					 "check the engine with 'docker info', then run again");
			return error_blame(err, CAUSE_ENGINE);
		}
		curl_multi_poll(docker->connections, &interrupt, cancel >= 0, 200, NULL);
	}

	const CURLMsg *done = curl_multi_info_read(docker->connections, &(int){ 0 });
	CURLcode code = done ? done->data.result : CURLE_FAILED_INIT;
	return code == CURLE_OK ? 0 : docker_transport_error(docker, transfer->handle, code, err);
}

int docker_ask(struct response *out, struct docker *docker, const struct request *request,
	       struct error *err)
{
	CURL *handle = docker_handle(docker, request->path);
	struct transfer transfer = {
		.handle = handle, .request = request, .response = out, .last_heard = now_ms()
	};
	auto_free char *body = request->body ? must(json_dumps(request->body, JSON_COMPACT)) : NULL;
	/* Given a tar under another type, the engine answers 200 and extracts nothing. */
	struct curl_slist *headers =
		must(curl_slist_append(NULL, request->tar ? "Content-Type: application/x-tar"
							  : "Content-Type: application/json"));

	response_clear(out);
	headers = must(curl_slist_append(headers, "Expect:"));
	if (request->header)
		headers = must(curl_slist_append(headers, request->header));
	if (request->tar) {
		curl_easy_setopt(handle, CURLOPT_POSTFIELDSIZE, (long)request->tar->len);
		curl_easy_setopt(handle, CURLOPT_POSTFIELDS, request->tar->data);
	} else if (streq(request->method, "POST")) {
		curl_easy_setopt(handle, CURLOPT_POSTFIELDS, body ? body : "");
	}
	if (streq(request->method, "HEAD"))
		curl_easy_setopt(handle, CURLOPT_NOBODY, 1L);
	curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, request->method);
	curl_easy_setopt(handle, CURLOPT_HTTPHEADER, headers);
	curl_easy_setopt(handle, CURLOPT_HEADERFUNCTION, on_header);
	curl_easy_setopt(handle, CURLOPT_HEADERDATA, &transfer);
	curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, on_body);
	curl_easy_setopt(handle, CURLOPT_WRITEDATA, &transfer);

	curl_multi_add_handle(docker->connections, handle);
	int result = drive(docker, &transfer, err);
	curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &out->status);
	curl_multi_remove_handle(docker->connections, handle);
	curl_easy_cleanup(handle);
	curl_slist_free_all(headers);

	out->json = json_loadb(str_text(&out->body), out->body.len, 0, NULL);
	return result;
}

int docker_call(struct response *out, struct docker *docker, const struct request *request,
		struct error *err)
{
	if (docker_ask(out, docker, request, err) < 0)
		return -1;
	if (out->status < 300)
		return 0;

	const char *message = answer_error_message(out->json);
	auto_free char *words = text_one_line(message ? message : str_text(&out->body), 1000);

	if (*words)
		return error_set(err, "%s", words);
	return error_set(err, "the engine answered with status %ld", out->status);
}

int docker_get(struct response *out, struct docker *docker, const char *path, struct error *err)
{
	return docker_call(out, docker, &(struct request){ .method = "GET", .path = path }, err);
}
