/* The checks of a Kubernetes cluster, for doctor.c. */
#pragma once

#include "base/json.h"
#include "engine/engine.h"

/*
 * Append findings on the connection, the role, and the admission of a real pod. If the cluster
 * answers, sets *cluster, which the caller closes. `mirrors` is the catalog's, and may be NULL.
 */
void doctor_check_cluster(json_t *findings, struct engine **cluster, const json_t *mirrors,
			  int cancel);
