#include "engine/docker/internal.h"

#include "base/pattern.h"

/* Minor versions of the API. 1.40 brought GPU requests; Docker 29.0 refuses less than 1.44. */
#define OLDEST_API 40
#define NEWEST_API 52

static void docker_close(struct engine *engine)
{
	struct docker *docker = docker_of(engine);

	docker_disconnect(docker);
	endpoint_clear(&docker->endpoint);
	free(docker->architecture);
	free(docker->api);
	free(docker);
}

static const struct engine_ops docker_ops = {
	.resolve = docker_resolve,
	.registry_serves = docker_registry_serves,
	.start = docker_start,
	.send = docker_send,
	.receive = docker_receive,
	.stop = docker_stop,
	.open_paths = docker_open_paths,
	.commit = docker_commit,
	.list = docker_list,
	.remove = docker_remove,
	.close = docker_close,
};

static int64_t minor_version(const char *version)
{
	int64_t minor = -1;

	parse_integer(&minor, version ? after_prefix(version, "1.") : NULL, 0, INT32_MAX);
	return minor;
}

/* An engine that is newer than we are may have dropped our newest version: take its oldest. */
static int64_t version_for_newer_engine(struct docker *docker)
{
	auto_response struct response about = { 0 };
	auto_error struct error ignored = { 0 };

	docker_get(&about, docker, "/version", &ignored);

	int64_t oldest = minor_version(answer_oldest_api(about.json));
	return oldest > NEWEST_API ? oldest : NEWEST_API;
}

static int agree_on_version(struct docker *docker, struct error *err)
{
	static struct pattern product = { .source = "^\\w+/(\\S+)" };
	/* ssh may be asking for a passphrase. */
	const struct request ping = {
		.method = "GET",
		.path = "/_ping",
		.patience_ms = (docker->endpoint.transport == OVER_SSH ? 120 : 15) * SECONDS
	};
	auto_response struct response pong = { 0 };
	auto_strv struct strv server = { 0 };

	if (docker_call(&pong, docker, &ping, err) < 0)
		return -1;

	int64_t minor = minor_version(pong.api_version);
	if (minor < 0)
		return error_set(err, "what answers at '%s' is not a Docker engine",
				 docker->endpoint.address);
	if (minor < OLDEST_API) {
		error_fill(err, ERROR_OTHER, "this Docker engine is too old (API %s)",
			   pong.api_version);
		return error_advise(err, "upgrade to Docker 20.10 or later");
	}
	if (minor > NEWEST_API)
		minor = version_for_newer_engine(docker);
	set_owned(&docker->api, xformat("/v1.%d", (int)minor));
	docker->is_podman = pong.podman_version;
	docker->engine.product = docker->is_podman ? "Podman" : "Docker";
	if (docker->is_podman)
		docker->engine.version = TAKE(pong.podman_version);
	else if (pong.server && pattern_capture(&server, &product, pong.server))
		docker->engine.version = xstrdup(server.items[1]);
	return 0;
}

int docker_open(struct engine **out, int cancel, struct error *err)
{
	struct docker *docker = xcalloc(1, sizeof(*docker));
	auto_engine struct engine *engine = &docker->engine;

	*engine = (struct engine){
		.ops = &docker_ops, .name = "docker", .cancel = cancel, .has_images = true
	};
	docker->ssh_errors = docker->ssh_socket = -1;
	docker->connections = must(curl_multi_init());
	docker->api = xstrdup("");
	if (endpoint_find(&docker->endpoint, err) < 0 || docker_listen_for_ssh(docker, err) < 0)
		return -1;
	engine->address = xstrdup(docker->endpoint.address);
	engine->is_remote = docker->endpoint.transport != OVER_SOCKET;
	if (agree_on_version(docker, err) < 0 || docker_learn_about(docker, err) < 0)
		return -1;
	*out = TAKE(engine);
	return 0;
}
