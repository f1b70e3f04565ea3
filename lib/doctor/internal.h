/* Shared by the files of lib/doctor. Each function appends its checks to `out`. */
#pragma once

#include "doctor/doctor.h"
#include "engine/engine.h"

/* Check the GPU and its driver. `containers` is Docker or a cluster, or NULL if neither answers. */
void doctor_check_gpu(struct checks *out, const struct engine *containers, int cancel);
/*
 * Check the connection to a cluster, the role, and the admission of a real pod. If the cluster
 * answers, sets *cluster, which the caller closes.
 */
void doctor_check_cluster(struct checks *out, struct engine **cluster, const struct map *mirrors,
			  int cancel);
/* Check that the package index answers, by pip's settings. */
void doctor_check_index(struct checks *out, int cancel);
