/*
 * Checks of this machine: can it run things, and if not, what would mend it?
 *
 *   doctor.c   the order of the checks; the engines and the disks
 *   gpu.c      the GPU, its driver, and NVIDIA's toolkit for containers
 *   cluster.c  a Kubernetes cluster
 *   index.c    the package index
 */
#pragma once

#include "base/map.h"
#include "doctor/checks.h"

/* Append every check. `engine` is what --engine says, or NULL. `mirrors` is the catalog's. */
void doctor_examine(struct checks *out, const char *engine, const struct map *mirrors, int cancel);
