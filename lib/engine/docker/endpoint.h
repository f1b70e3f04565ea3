/* Which engine the docker command would talk to, and how. */
#pragma once

#include <sys/types.h>

#include "base/error.h"
#include "base/str.h"

enum transport {
	OVER_SOCKET,
	OVER_TCP,
	OVER_SSH,
};

struct endpoint {
	enum transport transport;
	char *address;	 /* a socket's path, HOST:PORT, or the URL for ssh */
	struct strv ssh; /* the command whose standard streams reach the engine */
	bool tls, verifies;
	char *certificates; /* the folder of ca.pem, cert.pem and key.pem */
};

/* Find the engine by DOCKER_HOST, DOCKER_CONTEXT, the current context, or else the usual sockets.
 */
int endpoint_find(struct endpoint *out, struct error *err);
/* The process that listens on a local socket; 0 for another endpoint, or one out of our sight. */
pid_t endpoint_listener(const struct endpoint *endpoint);
/* Free what the endpoint owns. */
void endpoint_clear(struct endpoint *endpoint);
