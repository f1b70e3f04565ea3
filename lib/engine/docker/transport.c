/* Connections to an endpoint: a Unix socket, TCP with or without TLS, or ssh's pipes. */
#include "engine/docker/internal.h"

#include <sys/socket.h>
#include <sys/un.h>

#include "base/file.h"
#include "base/process.h"

/*
 * libcurl 7.88 cannot be handed a socket that is already connected. So it connects to
 * one of ours, with a name that the kernel picks, and ssh gets the other end.
 */
int docker_listen_for_ssh(struct docker *docker, struct error *err)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	socklen_t size = sizeof(address);

	if (docker->endpoint.transport != OVER_SSH)
		return 0;
	docker->ssh_errors = scratch_file();
	docker->ssh_socket = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	if (bind(docker->ssh_socket, (struct sockaddr *)&address, sizeof(sa_family_t)) < 0 ||
	    listen(docker->ssh_socket, 8) < 0 ||
	    getsockname(docker->ssh_socket, (struct sockaddr *)&address, &size) < 0)
		return error_errno(err, "cannot make a socket for ssh");
	docker->ssh_socket_name = xstrdup(address.sun_path + 1);
	return 0;
}

/* Anyone on this machine can connect to our socket. */
static bool comes_from_us(int connection)
{
	struct ucred peer;
	socklen_t size = sizeof(peer);

	return getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
	       peer.pid == getpid();
}

static void hand_to_ssh(struct docker *docker, int connection)
{
	/* Not detached: ssh may have to ask for a passphrase. */
	const struct spawn ssh = { .args = &docker->endpoint.ssh,
				   .in = connection,
				   .out = connection,
				   .errors = docker->ssh_errors };
	auto_error struct error err = { 0 };
	pid_t pid;

	if (process_start(&pid, &ssh, &err) < 0)
		dprintf(docker->ssh_errors, "%s\n", err.message);
	else
		*APPEND(docker->ssh_processes, docker->ssh_count) = pid;
}

void docker_start_ssh(struct docker *docker)
{
	while (docker->ssh_socket >= 0) {
		auto_close int connection = accept4(docker->ssh_socket, NULL, NULL, SOCK_CLOEXEC);

		if (connection < 0)
			return;
		if (comes_from_us(connection))
			hand_to_ssh(docker, connection);
	}
}

static void use_certificate(CURL *handle, CURLoption option, const char *folder, const char *name)
{
	auto_free char *path = path_join(folder, name);

	if (path_exists(path))
		curl_easy_setopt(handle, option, path);
}

static void use_tls(CURL *handle, const struct endpoint *endpoint)
{
	auto_free char *authority = path_join(endpoint->certificates, "ca.pem");

	/* The engine's own authority is trusted instead of the system's, not beside it. */
	if (path_exists(authority))
		curl_easy_setopt(handle, CURLOPT_CAPATH, NULL);
	use_certificate(handle, CURLOPT_CAINFO, endpoint->certificates, "ca.pem");
	use_certificate(handle, CURLOPT_SSLCERT, endpoint->certificates, "cert.pem");
	use_certificate(handle, CURLOPT_SSLKEY, endpoint->certificates, "key.pem");
	curl_easy_setopt(handle, CURLOPT_SSL_VERIFYPEER, (long)endpoint->verifies);
	curl_easy_setopt(handle, CURLOPT_SSL_VERIFYHOST, endpoint->verifies ? 2L : 0L);
}

CURL *docker_handle(struct docker *docker, const char *path)
{
	const struct endpoint *endpoint = &docker->endpoint;
	bool tcp = endpoint->transport == OVER_TCP;
	auto_free char *url = xformat("%s://%s%s%s", tcp && endpoint->tls ? "https" : "http",
				      tcp ? endpoint->address : "docker", docker->api, path);
	CURL *handle = must(curl_easy_init());

	curl_easy_setopt(handle, CURLOPT_URL, url);
	/* Attaching hijacks the connection, which HTTP/2 cannot do. */
	curl_easy_setopt(handle, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
	/* http_proxy is for the internet, not for the engine. */
	curl_easy_setopt(handle, CURLOPT_PROXY, "");
	curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
	curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT, 15L);
	curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, docker->curl_error);
	if (tcp && endpoint->tls)
		use_tls(handle, endpoint);
	if (endpoint->transport == OVER_SOCKET)
		curl_easy_setopt(handle, CURLOPT_UNIX_SOCKET_PATH, endpoint->address);
	if (endpoint->transport == OVER_SSH)
		curl_easy_setopt(handle, CURLOPT_ABSTRACT_UNIX_SOCKET, docker->ssh_socket_name);
	return handle;
}

static void explain_socket(const char *path, CURL *handle, struct error *err)
{
	long number = 0;

	curl_easy_getinfo(handle, CURLINFO_OS_ERRNO, &number);
	/* Not every libcurl keeps the errno of a Unix socket. */
	if (!number)
		number = access(path, W_OK) < 0 ? errno : ECONNREFUSED;
	error_fill(err, ERROR_NOT_FOUND, "cannot reach a Docker engine at '%s': %s", path,
		   strerror((int)number));
	if (number == EACCES)
		error_add_advice(
			err,
			"join the docker group ('sudo usermod -aG docker $USER'), then log in again");
	else
		error_add_advice(
			err,
			"start Docker ('sudo systemctl start docker'), or point DOCKER_HOST at an engine");
}

int docker_transport_error(struct docker *docker, CURL *handle, CURLcode code, struct error *err)
{
	const struct endpoint *endpoint = &docker->endpoint;
	auto_free char *ssh_said =
		docker->ssh_errors < 0 ? NULL : scratch_file_last_line(docker->ssh_errors);
	const char *curl_said = *docker->curl_error ? docker->curl_error : curl_easy_strerror(code);
	const char *reason = ssh_said ? ssh_said : curl_said;

	if (endpoint->transport == OVER_SOCKET && code == CURLE_COULDNT_CONNECT) {
		explain_socket(endpoint->address, handle, err);
	} else if (*docker->api || endpoint->transport == OVER_SOCKET) {
		error_fill(err, ERROR_OTHER, "lost the connection to the Docker engine (%s)",
			   reason);
		error_add_advice(err, "check that Docker is running, then run again");
	} else {
		error_fill(err, ERROR_OTHER, "cannot reach the Docker engine at '%s': %s",
			   endpoint->address, reason);
		if (endpoint->transport == OVER_SSH)
			error_add_advice(
				err,
				"check that you can log in there with ssh and run 'docker version'");
		else
			error_add_advice(
				err,
				"check the address, and DOCKER_TLS_VERIFY and the files in DOCKER_CERT_PATH");
	}
	return error_blame(err, CAUSE_ENGINE);
}

void docker_disconnect(struct docker *docker)
{
	curl_multi_cleanup(docker->connections);
	for (size_t i = 0; i < docker->ssh_count; i++)
		process_finish(docker->ssh_processes[i], SECONDS / 2);
	free(docker->ssh_processes);
	free(docker->ssh_socket_name);
	close_fd(&docker->ssh_socket);
	close_fd(&docker->ssh_errors);
}
