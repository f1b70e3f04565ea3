/* Shared by the files of the Docker engine. */
#pragma once

#include <curl/curl.h>
#include <sys/stat.h>

#include "base/json.h"
#include "engine/docker/docker.h"
#include "engine/docker/endpoint.h"

#define DOCKER_LABEL "dev.repro.sandbox"
#define DOCKER_CLIENT_LABEL "dev.repro.client"
#define DOCKER_PATIENCE_MS (60 * SECONDS)
#define STOP_PATIENCE_MS (5 * SECONDS)
#define UPLOADED_GUEST GUEST_VOLUME "/guest"

struct docker {
	struct engine engine;
	struct endpoint endpoint;
	char *api; /* "/v1.41"; empty until it is agreed */
	CURLM *connections;
	char curl_error[CURL_ERROR_SIZE];
	pid_t *ssh_processes;
	size_t ssh_count;
	int ssh_errors, ssh_door; /* a scratch file and a listening socket, or -1 */
	char *ssh_door_name;

	char *architecture;
	int64_t most_open_files; /* the engine's own hard limit; 0 if it is not known */
	bool refuses_limits;	 /* a container that asked for more open files did not start */
	bool is_podman, has_selinux;
	bool remaps_users;	   /* it runs as root, with userns-remap */
	bool digests_all;	   /* even an image that was built or loaded here has a digest */
	bool has_stock_seccomp;	   /* Docker's own profile, and not one that the operator chose */
	bool cannot_see_our_files; /* local by its address, yet in another container or VM */
};

/* SELinux denies a container unlabelled files of the host, and we relabel nothing. */
static inline bool docker_binds_guest(const struct docker *docker)
{
	return !docker->engine.is_remote && !docker->has_selinux && !docker->cannot_see_our_files;
}

/* A container with remapped users cannot have the host's network, which the installer needs. */
static inline bool docker_leaves_user_namespace(const struct docker *docker,
						const struct sandbox_spec *spec)
{
	return docker->remaps_users && spec->network == NETWORK_HOST;
}

static inline struct docker *docker_of(struct engine *engine)
{
	return (struct docker *)engine;
}

/* http.c */
struct request {
	const char *method, *path;
	const json_t *body;
	const struct str *tar; /* instead of a body */
	const char *header;    /* one more; may be NULL */
	int64_t patience_ms;   /* the longest silence; 0 for DOCKER_PATIENCE_MS */
	bool must_finish;      /* carry on through an interrupt */
	/* If set, takes the body of a successful response as it arrives. */
	void (*consume)(void *context, const char *bytes, size_t len);
	void *context;
};

struct response {
	long status;
	struct str body;
	json_t *json; /* NULL if the body is not JSON */
	char *api_version, *server, *podman_version;
	char *path_stat; /* of a file in a container, as JSON in base64 */
};

void response_clear(struct response *response);
#define auto_response CLEANUP(response_clear)

/* Fails only if there is no complete answer. */
int docker_ask(struct response *out, struct docker *, const struct request *, struct error *err);
/* Also fails, with the engine's own words, on a status that is not success. */
int docker_call(struct response *out, struct docker *, const struct request *, struct error *err);
char *url_escape(const char *text);

/* transport.c: a handle aimed at `path` of the engine */
CURL *docker_handle(struct docker *docker, const char *path);
int docker_transport_error(struct docker *docker, CURL *handle, CURLcode code, struct error *err);
int docker_listen_for_ssh(struct docker *docker, struct error *err);
/* Call after libcurl may have connected. */
void docker_start_ssh(struct docker *docker);
void docker_disconnect(struct docker *docker);

/* about.c */
int docker_learn_about(struct docker *docker, struct error *err);
/* "amd64" for "x86_64", as images name it. */
const char *architecture_name(const char *spelling);

/* credentials.c: *header stays NULL if there is no login for that registry */
int docker_credentials(char **header, const char *reference, int cancel, struct error *err);

char *docker_decode_base64(const char *encoded);

/* upload.c */
struct tar_entry {
	const char *path;
	mode_t mode; /* with the file's type */
	uid_t uid;
	gid_t gid;
	struct blob content;
};

/* An archive in memory. Zeroed, it is empty; after the first entry it must stay where it is. */
struct tar {
	struct archive *writer;
	struct str bytes;
	bool failed;
};

void tar_add(struct tar *, const struct tar_entry *);
void tar_clear(struct tar *);
/* Finish the archive, and unpack it in a folder of the container. */
int docker_upload(struct docker *, const char *container, const char *folder, struct tar *,
		  struct error *);
/* Give a new container the folder of its store, and the guest unless that is mounted. */
int docker_fill_volumes(struct docker *, const char *container, const struct sandbox_spec *,
			struct error *);

/* opening.c: see `open_paths` in struct engine_ops */
int docker_open_paths(struct image *opened, struct sandbox *, const struct image *original,
		      const struct strv *paths, struct error *);

/* items.c */
int docker_list(struct items *out, struct engine *, enum item_kind, const char *name,
		struct error *);
int docker_remove(struct engine *, enum item_kind, const char *name, struct error *);
/* A container's labels, by which a later run can tell that it is ours and that we have gone. */
json_t *docker_labels(const char *image_id);
int docker_create_volume(struct docker *docker, const char *name, struct error *err);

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
/* Move the guest's bytes from `raw` to `out`. */
void attach_take_frames(struct str *out, struct attachment *);
/* Hanging up closes the container's standard input. */
void attach_close(struct attachment *);

/* image.c */
int docker_resolve(struct image *out, struct engine *, const char *reference, enum resolve_mode,
		   struct progress *, struct error *err);

/* Describe the image of that reference; out->id stays NULL if the engine has none. */
int docker_find_image(struct image *out, struct docker *, const char *reference, struct error *err);

/* origin.c */
/* The digest that the registry has for a reference, or NULL. Podman cannot ask this. */
char *docker_ask_registry(struct docker *, const char *reference, const char *login,
			  int64_t patience_ms);
/* Whether the registry of `reference` serves `digest`. The answer is cached; none counts as no. */
bool docker_registry_serves(struct engine *, const char *reference, const char *digest);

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
int docker_describe_container(json_t **out, struct docker *docker, const struct sandbox_spec *spec,
			      struct error *err);

/* container.c */
/* *id is ready to be put in a URL. */
int docker_create_container(char **id, struct docker *, const json_t *config, struct error *);
const char *docker_container_id(struct sandbox *);
/* The id of the image that it was started from. */
const char *docker_container_image(struct sandbox *);
int docker_start(struct sandbox **out, struct engine *, const struct sandbox_spec *,
		 struct error *);
int docker_send(struct sandbox *, struct blob, struct patience, struct error *);
int docker_receive(struct str *out, struct sandbox *, struct patience, struct error *);
void docker_stop(struct sandbox_end *out, struct sandbox *);
