/* A pod, as the cluster describes it. pod.c reads that description, and status.h judges it. */
#pragma once

#include "base/json.h"

/* A pod's containers, in the order in which they run. Only some pods have the second. */
enum step {
	STEP_DELIVER,
	STEP_INSTALL,
	STEP_GUEST,
	STEP_COUNT
};

enum step_state {
	STATE_UNKNOWN,
	STATE_WAITING,
	STATE_RUNNING,
	STATE_ENDED,
};

struct step_status {
	enum step_state state;
	int64_t exit_code;	/* 0 until it has ended */
	char *reason, *message; /* the kubelet's words for why it waits, or has ended */
	char *image_id;
};

/* What the script's container was given. A negative amount is one that is not set. */
struct pod_resources {
	double cpu_request, cpu_limit;	 /* in CPUs */
	double memory_limit, disk_limit; /* in bytes */
};

/* A zeroed one stands for a pod that has not been made yet. Once read, no text is NULL. */
struct pod {
	bool exists;
	bool is_deleted;       /* it is gone, or marked to go */
	bool failed_by_node;   /* its node evicted it, or turned it away */
	bool is_disrupted;     /* the cluster is about to take it away */
	bool names_disruption; /* it has that condition, even if the condition is false by now */
	bool is_unschedulable;
	bool has_sidecar;
	char *name;
	char *eviction_message, *scheduler_message;
	struct step_status steps[STEP_COUNT];
	struct pod_resources resources;
};

/* The name of a step's container. */
const char *step_name(enum step step);
/* Replace `pod` with what the cluster's JSON object says. */
void pod_read(struct pod *pod, const json_t *object);
/* Take one line of `kubectl get --watch` into `pod`. A line about anything else changes nothing. */
void pod_follow_watch(struct pod *pod, const char *line, size_t len);
/* Free a pod's texts, and zero it. */
void pod_clear(struct pod *pod);
#define auto_pod CLEANUP(pod_clear)

/* What the cluster has logged about a Job or a pod. Both texts are NULL if there is nothing. */
struct cluster_event {
	char *reason, *message;
};

/* Read the last event of the list that `kubectl get events` prints. `list` may be NULL. */
void cluster_event_read_last(struct cluster_event *out, const json_t *list);
/* Free an event's texts. */
void cluster_event_clear(struct cluster_event *event);
#define auto_cluster_event CLEANUP(cluster_event_clear)
