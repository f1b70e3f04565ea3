/* Shared by the files of the Docker engine. */
#pragma once

#include <curl/curl.h>

#include "base/json.h"
#include "engine/docker/docker.h"

#define DOCKER_LABEL "dev.repro.sandbox"
#define DOCKER_PATIENCE_MS (60 * SECONDS)

struct docker {
	struct engine engine;
	char *socket;
	char *api; /* "/v1.41"; empty until it is agreed */
	CURLM *connections;
};

static inline struct docker *docker_of(struct engine *engine)
{
	return (struct docker *)engine;
}

/* http.c */
struct request {
	const char *method, *path;
	const json_t *body;
	int64_t patience_ms; /* the longest silence; 0 for DOCKER_PATIENCE_MS */
	bool must_finish;    /* carry on through an interrupt */
	/* If set, takes the body of a successful response as it arrives. */
	void (*consume)(void *context, const char *bytes, size_t len);
	void *context;
};

struct response {
	long status;
	struct str body;
	json_t *json; /* NULL if the body is not JSON */
	char *api_version, *server;
};

void response_clear(struct response *response);
#define auto_response CLEANUP(response_clear)

/* Fails only if there is no complete answer. */
int docker_ask(struct response *out, struct docker *, const struct request *, struct error *err);
/* Also fails, with the engine's own words, on a status that is not success. */
int docker_call(struct response *out, struct docker *, const struct request *, struct error *err);
/* A handle aimed at `path` of the engine. */
CURL *docker_handle(struct docker *docker, const char *path);
int docker_transport_error(struct docker *docker, CURL *handle, CURLcode code, struct error *err);
char *url_escape(const char *text);

/* attach.c */
struct attachment {
	CURL *handle;
	int fd;
	struct str raw;	      /* received, and not yet taken apart */
	size_t frame_left;    /* of the frame whose header has been read */
	bool frame_is_stderr; /* the guest's protocol is on standard output alone */
	struct str stderr_text;
};

int attach_open(struct attachment *out, struct docker *, const char *container, struct error *err);
int attach_send(struct attachment *, struct blob bytes, struct patience, struct error *err);
int attach_receive(struct str *out, struct attachment *, struct patience, struct error *err);
/* Hanging up closes the container's standard input. */
void attach_close(struct attachment *);

/* image.c */
int docker_resolve(struct image *out, struct engine *, const char *reference, enum resolve_mode,
		   struct progress *, struct error *err);

/* pull_log.c */
struct pull_log {
	struct str partial_line;
	json_t *layers; /* id: {size, downloaded, extracted} */
	char *digest, *failure;
};

struct pull_totals {
	int64_t size, downloaded, extracted;
};

void pull_log_feed(struct pull_log *log, const char *bytes, size_t len);
struct pull_totals pull_log_totals(const struct pull_log *log);
void pull_log_clear(struct pull_log *log);
/* Turn the engine's words into an error with advice; ERROR_PASSING if a retry may help. */
int pull_explain(const char *reference, const char *words, struct error *err);

/* spec.c */
int docker_describe_container(json_t **out, const struct sandbox_spec *spec, struct error *err);

/* container.c */
int docker_start(struct sandbox **out, struct engine *, const struct sandbox_spec *,
		 struct error *);
int docker_send(struct sandbox *, struct blob, struct patience, struct error *);
int docker_receive(struct str *out, struct sandbox *, struct patience, struct error *);
void docker_stop(struct sandbox_end *out, struct sandbox *);
int docker_sweep(struct engine *, struct error *);
