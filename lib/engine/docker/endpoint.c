#include "engine/docker/endpoint.h"

#include <sys/socket.h>
#include <sys/un.h>

#include "base/file.h"
#include "base/pattern.h"
#include "engine/docker/config.h"
#include "engine/docker/docker.h"

#define SYSTEM_SOCKET "/var/run/docker.sock"
#define HOST_NAME "(\\[[0-9a-fA-F:]+\\]|\\w[\\w.-]*)"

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

/* Returns whether `url` is the address of an engine. `out->tls` must be set first. */
static bool parse_url(struct endpoint *out, const char *url)
{
	static struct pattern tcp = { .source = "^(?:tcp://)?" HOST_NAME "(:\\d+)?/?\\z" };
	const char *socket = after_prefix(url, "unix://");
	const char *usual_port = out->tls ? ":2376" : ":2375";
	auto_strv struct strv parts = { 0 };

	if (socket) {
		out->address = xstrdup(*socket ? socket : SYSTEM_SOCKET);
		return true;
	}
	if (!pattern_capture(&parts, &tcp, url))
		return parse_ssh(out, url);
	out->transport = OVER_TCP;
	out->address =
		xformat("%s%s", parts.items[1], *parts.items[2] ? parts.items[2] : usual_port);
	return true;
}

/* The address itself is never shown, since it may hold a password. Returns -1. */
static int advise_on_address(struct error *err)
{
	return error_advise(
		err,
		"use unix:///PATH, tcp://HOST:PORT or ssh://USER@HOST, with no password in it");
}

static int from_environment(struct endpoint *out, struct error *err)
{
	const char *certificates = env_value("DOCKER_CERT_PATH");

	out->verifies = env_value("DOCKER_TLS_VERIFY");
	out->tls = out->verifies || env_value("DOCKER_TLS");
	out->certificates = certificates ? xstrdup(certificates) : docker_config_path("");
	if (parse_url(out, env_value("DOCKER_HOST")))
		return 0;
	error_fill(err, ERROR_OTHER, "DOCKER_HOST is not the address of an engine");
	return advise_on_address(err);
}

static int from_context(struct endpoint *out, const char *name, struct error *err)
{
	CLEANUP(docker_context_clear) struct docker_context context = { 0 };

	if (docker_context_read(&context, name, err) < 0)
		return -1;
	out->certificates = TAKE(context.certificates);
	out->verifies = !context.skips_verifying;
	out->tls = path_exists(out->certificates) || context.skips_verifying;
	if (parse_url(out, context.host))
		return 0;
	error_fill(err, ERROR_OTHER, "the Docker context's host is not the address of an engine");
	return advise_on_address(err);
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
	auto_strv struct strv sockets = { 0 };

	strv_add(&sockets, SYSTEM_SOCKET);
	if (runtime)
		strv_add_owned(&sockets, path_join(runtime, "docker.sock"));
	strv_add_owned(&sockets, path_join(home_folder(), ".docker/desktop/docker.sock"));
	if (runtime)
		strv_add_owned(&sockets, path_join(runtime, "podman/podman.sock"));
	strv_add(&sockets, "/run/podman/podman.sock");
	strv_foreach(path, &sockets)
		if (is_listening(*path))
			return xstrdup(*path);
	return xstrdup(SYSTEM_SOCKET);
}

int endpoint_find(struct endpoint *out, struct error *err)
{
	auto_free char *current = NULL;
	const char *context = env_value("DOCKER_CONTEXT");

	if (env_value("DOCKER_HOST"))
		return from_environment(out, err);
	if (!context && docker_config_current_context(&current, err) < 0)
		return -1;
	if (!context)
		context = current;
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
