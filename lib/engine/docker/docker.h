/*
 * The Docker engine, through its HTTP API.
 *
 *   docker.c       connecting, and agreeing on an API version
 *   endpoint.c     which engine: DOCKER_HOST, contexts, the usual sockets
 *   transport.c    a Unix socket, TLS or ssh
 *   http.c         requests
 *   about.c        what kind of engine it is
 *   attach.c       the two-way stream to a container
 *   image.c        finding and pulling images
 *   credentials.c  registry logins
 *   pull_log.c     what a pull's progress stream and errors mean
 *   spec.c         a sandbox_spec as a create request
 *   upload.c       the guest, for an engine that cannot mount it
 *   container.c    a container's life
 *   items.c        what repro has made there
 */
#pragma once

#include "engine/engine.h"

/* Fails with ERROR_NOT_FOUND if nothing listens on a local socket. */
int docker_open(struct engine **out, int cancel, struct error *err);
