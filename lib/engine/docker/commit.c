/* Keeping what a container has written, as a new image. */
#include "engine/docker/internal.h"

#include "base/text.h"

/* The containerd store compares every file of the image. */
#define COMMIT_PATIENCE_MS (1800 * SECONDS)

int docker_commit(struct image *out, struct sandbox *sandbox, const char *reference,
		  struct error *err)
{
	struct docker *docker = docker_of(sandbox->engine);
	const char *colon = strrchr(reference, ':');
	/* The image takes over the container's variables. A sandbox with no GPU sets this one
	 * again. */
	auto_free char *changes = text_url_escaped("ENV NVIDIA_VISIBLE_DEVICES=all");
	auto_free char *url = xformat("/commit?container=%s&repo=%.*s&tag=%s&changes=%s",
				      docker_container_id(sandbox), (int)(colon - reference),
				      reference, colon + 1, changes);
	/* Podman 4 refuses a request with no body. */
	auto_json json_t *no_settings = must(json_object());
	const struct request request = { .body = no_settings,
					 .method = "POST",
					 .path = url,
					 .patience_ms = COMMIT_PATIENCE_MS };
	auto_response struct response response = { 0 };

	if (docker_call(&response, docker, &request, err) < 0 ||
	    docker_find_image(out, docker, reference, err) < 0)
		return -1;
	return out->id ? 0
		       : error_set(err, "the engine has lost the environment that was just built");
}
