/*
 * The engine for a cluster: each sandbox is a Job, and kubectl does the talking.
 *
 *   kube.c      the engine: images, stores and leftovers
 *   settings.c  the operator's variables
 *   connect.c   finding the cluster and the namespace
 *   rules.c     the requests and limits that the namespace allows; rules_read.c reads its rules
 *   kubectl.c   running it, and what its failures mean
 *   manifest.c  a sandbox_spec as a Job
 *   job.c       making a Job, and following its pod
 *   pod.c       reading the cluster's description of a pod
 *   status.c    what a pod's status means
 *   sandbox.c   the guest's way in, and the stream to it
 *   notes.c     what this user has had the cluster pull or build
 *   check.c     what `repro doctor` asks
 */
#pragma once

#include "engine/engine.h"

/* Connect to the cluster of the current context. The caller closes *out with engine_close(). */
int kube_open(struct engine **out, int cancel, struct error *err);
/* Append what the role must allow, and does not. */
int kube_list_denied(struct strv *out, struct engine *engine, struct error *err);
/* Whether the role may not list the namespace's LimitRanges or ResourceQuotas. */
bool kube_rules_are_hidden(struct engine *engine);
/*
 * Have the cluster admit a sandbox's pod for `image`, and delete the pod before any node runs it.
 * Sets *resources to words for what the pod was given. A quota that is full for now is
 * ERROR_PASSING.
 */
int kube_try_pod(char **resources, struct engine *engine, const char *image, struct error *err);
