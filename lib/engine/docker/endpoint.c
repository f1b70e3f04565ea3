#include "engine/docker/endpoint.h"

#include <sys/socket.h>
#include <sys/un.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/pattern.h"
#include "engine/docker/docker.h"

#define SYSTEM_SOCKET "/var/run/docker.sock"
#define HOST_NAME "(\\[[0-9a-fA-F:]+\\]|\\w[\\w.-]*)"

static char *config_path(const char *name)
{
	auto_free char *usual = path_join(home_folder(), ".docker");

	return path_join(env_value("DOCKER_CONFIG") ? env_value("DOCKER_CONFIG") : usual, name);
}

int docker_config_load(json_t **out, struct error *err)
{
	auto_free char *path = config_path("config.json");
	auto_error struct error ignored = { 0 };
	auto_str struct str text = { 0 };

	/* The docker command accepts an empty file, and passes over one that it cannot read. */
	if (file_read(&text, path, 16 * MIB, &ignored) < 0 || !*skip_spaces(str_text(&text))) {
		*out = must(json_object());
		return 0;
	}
	return json_read_file(out, path, 16 * MIB, err);
}

static bool parse_ssh(struct endpoint *out, const char *url)
{
	/* Nothing here can start with a dash, and become an option of ssh's. */
	static struct pattern syntax = { .source = "^ssh://(?:(\\w[\\w.@-]*)@)?" HOST_NAME
						   "(?::(\\d+))?(/[\\w./-]*)?\\z" };
	auto_strv struct strv parts = { 0 };

	if (!pattern_capture(&parts, &syntax, url))
		return false;

	const char *user = parts.items[1], *host = parts.items[2], *port = parts.items[3],
		   *socket = parts.items[4];
	out->transport = OVER_SSH;
	out->address = xstrdup(url);
	strv_add_each(&out->ssh, "ssh", "-T", "-o", "ConnectTimeout=30", NULL);
	if (*user)
		strv_add_each(&out->ssh, "-l", user, NULL);
	if (*port)
		strv_add_each(&out->ssh, "-p", port, NULL);
	strv_add(&out->ssh, "--");
	strv_add_owned(&out->ssh,
		       *host == '[' ? xstrndup(host + 1, strlen(host) - 2) : xstrdup(host));
	strv_add(&out->ssh, "docker");
	if (strlen(socket) > 1)
		strv_add_owned(&out->ssh, xformat("--host=unix://%s", socket));
	strv_add_each(&out->ssh, "system", "dial-stdio", NULL);
	return true;
}

static int parse_url(struct endpoint *out, const char *url, const char *source, struct error *err)
{
	static struct pattern tcp = { .source = "^(?:tcp://)?" HOST_NAME "(:\\d+)?/?\\z" };
	auto_strv struct strv parts = { 0 };

	if (starts_with(url, "unix://")) {
		out->address =
			xstrdup(url[strlen("unix://")] ? url + strlen("unix://") : SYSTEM_SOCKET);
	} else if (pattern_capture(&parts, &tcp, url)) {
		out->transport = OVER_TCP;
		out->address = xformat("%s%s", parts.items[1],
				       *parts.items[2] ? parts.items[2]
				       : out->tls      ? ":2376"
						       : ":2375");
	} else if (!parse_ssh(out, url)) {
		error_fill(err, ERROR_OTHER, "%s is not the address of an engine", source);
		return error_advise(
			err,
			"use unix:///PATH, tcp://HOST:PORT or ssh://USER@HOST, with no password in it");
	}
	return 0;
}

static int from_environment(struct endpoint *out, struct error *err)
{
	out->verifies = env_value("DOCKER_TLS_VERIFY");
	out->tls = out->verifies || env_value("DOCKER_TLS");
	out->certificates = env_value("DOCKER_CERT_PATH") ? xstrdup(env_value("DOCKER_CERT_PATH"))
							  : config_path("");
	return parse_url(out, env_value("DOCKER_HOST"), "DOCKER_HOST", err);
}

static int from_context(struct endpoint *out, const char *name, struct error *err)
{
	auto_free char *meta_name = xformat("contexts/meta/%s/meta.json", hash_text(name).hex);
	auto_free char *tls_name = xformat("contexts/tls/%s/docker", hash_text(name).hex);
	auto_free char *path = config_path(meta_name);
	auto_json json_t *meta = NULL;

	if (!path_exists(path)) {
		error_fill(err, ERROR_OTHER, "there is no Docker context '%s'", name);
		return error_advise(err, "'docker context ls' lists them");
	}
	if (json_read_file(&meta, path, MIB, err) < 0)
		return -1;

	const json_t *docker = json_object_get(json_object_get(meta, "Endpoints"), "docker");
	out->certificates = config_path(tls_name);
	out->verifies = !json_is_true(json_object_get(docker, "SkipTLSVerify"));
	out->tls = path_exists(out->certificates) || !out->verifies;
	return parse_url(out, json_get_text(docker, "Host"), "the Docker context's host", err);
}

/* Returns a descriptor, or -1 if nothing listens there. */
static int connect_to(const char *path)
{
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	struct sockaddr_un address = { .sun_family = AF_UNIX };

	snprintf(address.sun_path, sizeof(address.sun_path), "%s", path);
	if (connect(fd, (struct sockaddr *)&address, sizeof(address)) < 0 && errno != EAGAIN)
		close_fd(&fd);
	return fd;
}

static bool is_listening(const char *path)
{
	auto_close int fd = connect_to(path);

	return fd >= 0;
}

pid_t endpoint_listener(const struct endpoint *endpoint)
{
	auto_close int fd = endpoint->transport == OVER_SOCKET ? connect_to(endpoint->address) : -1;
	struct ucred peer = { 0 };

	getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){ sizeof(peer) });
	return peer.pid;
}

bool docker_is_absent(void)
{
	CLEANUP(endpoint_clear) struct endpoint endpoint = { 0 };
	auto_error struct error ignored = { 0 }; /* opening the engine will report it */

	return endpoint_find(&endpoint, &ignored) == 0 && endpoint.transport == OVER_SOCKET &&
	       !is_listening(endpoint.address);
}

/* Docker as root, rootless and Desktop; then Podman, rootless and as root. */
static char *usual_socket(void)
{
	const char *runtime = env_value("XDG_RUNTIME_DIR");
	auto_strv struct strv places = { 0 };

	strv_add(&places, SYSTEM_SOCKET);
	if (runtime)
		strv_add_owned(&places, path_join(runtime, "docker.sock"));
	strv_add_owned(&places, path_join(home_folder(), ".docker/desktop/docker.sock"));
	if (runtime)
		strv_add_owned(&places, path_join(runtime, "podman/podman.sock"));
	strv_add(&places, "/run/podman/podman.sock");
	strv_foreach(place, &places)
		if (is_listening(*place))
			return xstrdup(*place);
	return xstrdup(SYSTEM_SOCKET);
}

int endpoint_find(struct endpoint *out, struct error *err)
{
	auto_json json_t *config = NULL;
	const char *context = env_value("DOCKER_CONTEXT");

	if (env_value("DOCKER_HOST"))
		return from_environment(out, err);
	if (!context && docker_config_load(&config, err) < 0)
		return -1;
	if (!context)
		context = json_get_text(config, "currentContext");
	if (*context && !streq(context, "default"))
		return from_context(out, context, err);
	out->address = usual_socket();
	return 0;
}

void endpoint_clear(struct endpoint *endpoint)
{
	free(endpoint->address);
	free(endpoint->certificates);
	strv_clear(&endpoint->ssh);
	*endpoint = (struct endpoint){ 0 };
}
