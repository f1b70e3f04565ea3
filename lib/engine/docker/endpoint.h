/* Which engine the docker command would talk to, and how. */
#pragma once

#include "base/json.h"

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

/* DOCKER_HOST, then DOCKER_CONTEXT, then the current context, then the usual sockets. */
int endpoint_find(struct endpoint *out, struct error *err);
/* The process that listens on a local socket; 0 for another endpoint, or one out of our sight. */
pid_t endpoint_listener(const struct endpoint *endpoint);
void endpoint_clear(struct endpoint *endpoint);

/* The docker command's config.json; an empty object if there is none. */
int docker_config_load(json_t **out, struct error *err);
