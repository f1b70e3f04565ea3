/* What a pod's status means for a run. Pure. Each `message` is in the cluster's own words. */
#pragma once

#include "engine/kube/pod.h"

enum outlook {
	ON_ITS_WAY,
	QUEUED,	    /* it waits for room that others may free */
	STRUGGLING, /* it has failed, and the cluster tries again */
	HOPELESS
};

/* Whether the cluster took the pod away. If so, fills `why`. */
bool pod_was_evicted(struct error *why, const struct pod *pod);
/*
 * Whether the cluster added a sidecar, which would give the script a way out through loopback and
 * keep the Job from ending. If so, fills `why`.
 */
bool pod_has_sidecar(struct error *why, const struct pod *pod);
/* Whether `step` can be expected to start. Fills `why` with the reason that it has not yet. */
enum outlook pod_outlook(struct error *why, const struct pod *pod, enum step step);
/* The same for a Job that could not make its pod. */
enum outlook refusal_outlook(struct error *why, const char *message);
/* Whether a Job could not make its pod because of a quota or a LimitRange. */
bool refusal_is_about_size(const char *message);
