/* Shared by the files of the Docker engine. */
#pragma once

#include <curl/curl.h>
#include <sys/stat.h>

#include "engine/docker/answers.h"
#include "engine/docker/docker.h"
#include "engine/docker/endpoint.h"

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
	int ssh_errors, ssh_socket; /* a scratch file and a listening socket, or -1 */
	char *ssh_socket_name;

	char *architecture;
	int64_t most_open_files; /* the engine's own hard limit; 0 if it is not known */
	bool refuses_limits;	 /* a container that asked for more open files did not start */
	bool is_podman, has_selinux;
	bool remaps_users;	   /* it runs as root, with userns-remap */
	bool digests_all;	   /* even an image that was built or loaded here has a digest */
	bool has_stock_seccomp;	   /* Docker's own profile, and not one that the operator chose */
	bool cannot_see_our_files; /* local by its address, yet in another container or VM */
};

/*
 * Whether the guest is mounted, and not uploaded. SELinux denies a container unlabelled files of
 * the host, and we relabel nothing.
 */
static inline bool docker_binds_guest(const struct docker *docker)
{
	return !docker->engine.is_remote && !docker->has_selinux && !docker->cannot_see_our_files;
}

/*
 * Whether a container must do without remapped users: with them it cannot have the host's network,
 * which the installer needs.
 */
static inline bool docker_leaves_user_namespace(const struct docker *docker,
						const struct sandbox_spec *spec)
{
	return docker->remaps_users && spec->network == NETWORK_HOST;
}

/* The connection behind an engine that docker_open() made. */
static inline struct docker *docker_of(struct engine *engine)
{
	return (struct docker *)engine;
}

/* ---- http.c */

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
	json_t *json; /* for answers.h; NULL if the body is not JSON */
	char *api_version, *server, *podman_version;
	char *path_stat; /* of a file in a container, as JSON in base64 */
};

/* Free what the response owns, and zero it. */
void response_clear(struct response *response);
#define auto_response CLEANUP(response_clear)

/* Make a request. Fails only if there is no complete answer. */
int docker_ask(struct response *out, struct docker *docker, const struct request *request,
	       struct error *err);
/* The same, but a status that is not success fails too, with the engine's own words for a message.
 */
int docker_call(struct response *out, struct docker *docker, const struct request *request,
		struct error *err);
/* docker_call() for a plain GET. */
int docker_get(struct response *out, struct docker *docker, const char *path, struct error *err);

/* ---- transport.c */

/* A new libcurl handle, aimed at `path` of the engine. */
CURL *docker_handle(struct docker *docker, const char *path);
/* Fill `err` with why a transfer failed with `code`, and what to do. Returns -1. */
int docker_transport_error(struct docker *docker, CURL *handle, CURLcode code, struct error *err);
/* For an engine behind ssh, make the socket to which libcurl connects. */
int docker_listen_for_ssh(struct docker *docker, struct error *err);
/* Start an ssh for each new connection to that socket. Call it after libcurl may have connected. */
void docker_start_ssh(struct docker *docker);
/* Close every connection, and end each ssh. */
void docker_disconnect(struct docker *docker);

/* ---- about.c */

/* Fill in what kind of engine this is. One whose machine cannot run the guest is an error. */
int docker_learn_about(struct docker *docker, struct error *err);
/* An architecture as images name it: "amd64" for "x86_64". */
const char *architecture_name(const char *spelling);

/* ---- credentials.c */

/* Set *header to the login for the registry of `reference`. It stays NULL if there is none. */
int docker_credentials(char **header, const char *reference, int cancel, struct error *err);

/* ---- upload.c */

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

/* Add a file or a folder to the archive. docker_upload() reports a failure. */
void tar_add(struct tar *tar, const struct tar_entry *file);
/* Free what the archive owns. */
void tar_clear(struct tar *tar);
/* Finish the archive, and unpack it in a folder of the container. */
int docker_upload(struct docker *docker, const char *container, const char *folder, struct tar *tar,
		  struct error *err);
/* Give a new container the folder of its store, and the guest unless that is mounted. */
int docker_fill_volumes(struct docker *docker, const char *container,
			const struct sandbox_spec *spec, struct error *err);

/* ---- opening.c */

/* `open_paths` of struct engine_ops. */
int docker_open_paths(struct image *opened, struct sandbox *sandbox, const struct image *original,
		      const struct strv *paths, struct error *err);

/* ---- commit.c */

/* `commit` of struct engine_ops. */
int docker_commit(struct image *out, struct sandbox *sandbox, const char *reference,
		  struct error *err);

/* ---- items.c */

/* `list` of struct engine_ops. */
int docker_list(struct items *out, struct engine *engine, enum item_kind kind, const char *name,
		struct error *err);
/* `remove` of struct engine_ops. */
int docker_remove(struct engine *engine, enum item_kind kind, const char *name, struct error *err);
/* A container's labels, by which a later run can tell that it is ours and that we have gone. */
json_t *docker_labels(const char *image_id);
/* Make the volume of a store, with our label. */
int docker_create_volume(struct docker *docker, const char *name, struct error *err);

/* ---- attach.c */

/* The two-way stream to a container. */
struct attachment {
	CURL *handle;
	int fd;
	struct str raw;	      /* received, and not yet taken apart */
	size_t frame_left;    /* of the frame whose header has been read */
	bool frame_is_stderr; /* the guest's protocol is on standard output alone */
	struct str stderr_text;
};

/* Attach to a container's standard streams. attach_close() must follow even if this fails. */
int attach_open(struct attachment *out, struct docker *docker, const char *container,
		struct error *err);
/* Send all of the bytes to the container's standard input. */
int attach_send(struct attachment *stream, struct blob bytes, struct patience patience,
		struct error *err);
/* Append at least one byte of its standard output. The end of the stream is an error. */
int attach_receive(struct str *out, struct attachment *stream, struct patience patience,
		   struct error *err);
/* Move the guest's bytes from `raw` to `out`. */
void attach_take_frames(struct str *out, struct attachment *stream);
/* Hang up, which closes the container's standard input. */
void attach_close(struct attachment *stream);

/* ---- image.c */

/* `resolve` of struct engine_ops. */
int docker_resolve(struct image *out, struct engine *engine, const char *reference,
		   enum resolve_mode mode, struct progress *progress, struct error *err);
/* Describe the image of that reference; out->id stays NULL if the engine has none. */
int docker_find_image(struct image *out, struct docker *docker, const char *reference,
		      struct error *err);

/* ---- origin.c */

/* The digest that the registry has for a reference, or NULL. Podman cannot ask this. */
char *docker_ask_registry(struct docker *docker, const char *reference, const char *login,
			  int64_t patience_ms);
/* Whether the registry of `reference` serves `digest`. The answer is cached; none counts as no. */
bool docker_registry_serves(struct engine *engine, const char *reference, const char *digest);

/* ---- pull_log.c */

/* Bytes of one layer, or of all. */
struct pull_totals {
	int64_t size, downloaded, extracted;
};

struct pulled_layer {
	char *id;
	struct pull_totals bytes;
};

/* What a pull's stream has said so far. A zeroed one is ready. */
struct pull_log {
	struct str partial_line;
	struct pulled_layer *layers;
	size_t layer_count;
	char *digest, *failure; /* NULL until the engine gives them */
};

/* Take in more of the stream, which may be split anywhere. */
void pull_log_feed(struct pull_log *log, const char *bytes, size_t len);
/* The sums over all layers. */
struct pull_totals pull_log_totals(const struct pull_log *log);
/* Free what the log owns, and zero it. */
void pull_log_clear(struct pull_log *log);
/* Turn the engine's words into an error with advice; ERROR_PASSING if a retry may help. */
int pull_explain(const char *reference, const char *words, struct error *err);

/* ---- spec.c */

/* Write the request that creates a sandbox's container. The caller owns *out. */
int docker_describe_container(json_t **out, struct docker *docker, const struct sandbox_spec *spec,
			      struct error *err);

/* ---- container.c */

/* Create a container from such a request. *id is ready to be put in a URL. */
int docker_create_container(char **id, struct docker *docker, const json_t *config,
			    struct error *err);
/* The id of a sandbox's container. */
const char *docker_container_id(struct sandbox *sandbox);
/* The id of the image that a sandbox was started from. */
const char *docker_container_image(struct sandbox *sandbox);
/* `start` of struct engine_ops. */
int docker_start(struct sandbox **out, struct engine *engine, const struct sandbox_spec *spec,
		 struct error *err);
/* `send` of struct engine_ops. */
int docker_send(struct sandbox *sandbox, struct blob bytes, struct patience patience,
		struct error *err);
/* `receive` of struct engine_ops. */
int docker_receive(struct str *out, struct sandbox *sandbox, struct patience patience,
		   struct error *err);
/* `stop` of struct engine_ops. */
void docker_stop(struct sandbox_end *out, struct sandbox *sandbox);
