/*
 * The Docker engine, through its HTTP API.
 *
 *   docker.c       connecting, and agreeing on an API version
 *   endpoint.c     which engine: DOCKER_HOST, contexts, the usual sockets
 *   config.c       reading the docker command's files
 *   transport.c    a Unix socket, TLS or ssh
 *   http.c         requests
 *   answers.c      reading the engine's JSON into structs
 *   about.c        what kind of engine it is
 *   attach.c       the two-way stream to a container
 *   image.c        finding and pulling images
 *   origin.c       whether an image came from its registry
 *   credentials.c  registry logins
 *   pull_log.c     what a pull's progress stream and errors mean
 *   spec.c         a sandbox_spec as a create request
 *   upload.c       files for a container, such as the guest where it cannot be mounted
 *   opening.c      a copy of an image whose Python only root could reach
 *   container.c    a container's life
 *   items.c        what repro has made there
 */
#pragma once

#include "engine/engine.h"

/* Connect to the engine. Fails with ERROR_NOT_FOUND if nothing listens on a local socket. */
int docker_open(struct engine **out, int cancel, struct error *err);
/* Whether the engine to use is a local socket on which nothing listens for us. */
bool docker_is_absent(void);
