/*
 * The Docker engine, through its HTTP API.
 *
 *   docker.c     connecting, and agreeing on an API version
 *   http.c       requests
 *   attach.c     the two-way stream to a container
 *   image.c      finding and pulling images
 *   pull_log.c   what a pull's progress stream and errors mean
 *   spec.c       a sandbox_spec as a create request
 *   container.c  a container's life
 */
#pragma once

#include "engine/engine.h"

int docker_open(struct engine **out, int cancel, struct error *err);
