/* Reading the engine's JSON answers into structs. Every reader takes NULL for an empty answer. */
#pragma once

#include "base/json.h"
#include "engine/engine.h"

/* On a container, the id of the image that we started. On a volume, any value. */
#define DOCKER_LABEL "dev.repro.sandbox"
/* On a container: the process that made it, and when that process began. */
#define DOCKER_CLIENT_LABEL "dev.repro.client"
#define DOCKER_CLIENT_START_LABEL DOCKER_CLIENT_LABEL "-start"

/* These four borrow from the answer, and are NULL if it lacks what they look for. */
/* The engine's words in an answer that is an error. */
const char *answer_error_message(const json_t *answer);
/* The oldest API version that the engine speaks, from /version. */
const char *answer_oldest_api(const json_t *answer);
/* The id of a new container, from /containers/create. */
const char *answer_container_id(const json_t *answer);
/* The digest that the registry has, from /distribution. */
const char *answer_registry_digest(const json_t *answer);

/* What /info says. The texts borrow from the answer, and may be NULL. */
struct engine_info {
	const char *architecture, *system, *data_folder;
	int64_t memory; /* 0 if it is not given */
	bool has_selinux, has_stock_seccomp, remaps_users, is_rootless, uses_containerd_store;
};

/* Read the answer to /info, or its summary. */
struct engine_info answer_engine_info(const json_t *answer);
/* A new object with only those members of /info that answer_engine_info() reads. */
json_t *answer_summarise_info(const json_t *answer);

/* What /images/NAME/json says. */
struct image_details {
	char *id;	     /* NULL if it is not given */
	char *architecture;  /* empty if it is not given */
	struct strv digests; /* REPOSITORY@DIGEST */
	struct image_start start;
	int64_t bytes;
};

/* Read the description of an image into a zeroed `out`. */
void answer_image_details(struct image_details *out, const json_t *answer);
/* Free what the details own. */
void image_details_clear(struct image_details *details);
#define auto_image_details CLEANUP(image_details_clear)

enum container_state {
	CONTAINER_BUSY, /* running, or on its way in or out */
	CONTAINER_IDLE, /* it has not started, or has ended */
	CONTAINER_DEAD, /* half removed */
};

/* One entry of /containers/json. The texts borrow from the answer, and only a label may be NULL. */
struct listed_container {
	const char *id, *image_id;
	const char *image_label, *client_label, *client_start_label;
	enum container_state state;
	int64_t created; /* in seconds since 1970 */
};

/* Read the entry at `index` of a list of containers. Returns false past the list's end. */
bool answer_listed_container(struct listed_container *out, const json_t *answer, size_t index);
/* Append the names of the volumes that have our label, from /volumes. */
void answer_our_volumes(struct strv *out, const json_t *answer);

/* A file in a container, as root sees it. Zeroed, it does not exist. */
struct file_status {
	bool exists, is_folder;
	mode_t permissions;
	char *link_target; /* NULL unless it is a link to an absolute path */
};

/* Read the header X-Docker-Container-Path-Stat into a zeroed `out`. */
void answer_file_status(struct file_status *out, const char *header);
/* Free what the status owns. */
void file_status_clear(struct file_status *status);
#define auto_file_status CLEANUP(file_status_clear)

enum layer_phase {
	LAYER_WAITING, /* or anything else that moves no bytes */
	LAYER_DOWNLOADING,
	LAYER_DOWNLOADED,
	LAYER_EXTRACTING,
	LAYER_COMPLETE,
};

/* One line of a pull's stream. The texts borrow from the line, and may be NULL. */
struct pull_event {
	const char *failure; /* the engine's words */
	const char *digest;  /* of the image */
	const char *layer;   /* the id of the layer that the rest is about */
	enum layer_phase phase;
	int64_t done, total; /* bytes; 0 where they are not given */
};

/* Read one line of a pull's stream. */
struct pull_event answer_pull_event(const json_t *line);
