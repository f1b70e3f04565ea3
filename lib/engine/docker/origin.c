/*
 * Whether an image came from its registry. Podman and the containerd store give a digest also to an
 * image that was built or loaded here, and pinning that would lose the image on any other engine.
 */
#include "engine/docker/internal.h"

#include <time.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/reference.h"
#include "base/text.h"

/* A run waits for this, and the registry may be blocked. */
#define PROOF_PATIENCE_MS (10 * SECONDS)
/* A "no" may only mean that the registry was out of reach. */
#define ASK_AGAIN_AFTER_S 3600

char *docker_ask_registry(struct docker *docker, const char *reference, const char *login,
			  int64_t patience_ms)
{
	auto_free char *path = xformat("/distribution/%s/json", reference);
	const struct request request = {
		.method = "GET", .path = path, .header = login, .patience_ms = patience_ms
	};
	auto_response struct response found = { 0 };
	auto_error struct error ignored = { 0 };

	docker_call(&found, docker, &request, &ignored);

	const char *digest = answer_registry_digest(found.json);
	return digest ? xstrdup(digest) : NULL;
}

/* Podman can only pull. Pulling what it already has fetches no more than the manifest. */
static bool podman_can_pull(struct docker *docker, const char *pinned, const char *login)
{
	auto_free char *escaped = text_url_escaped(pinned);
	auto_free char *path = xformat("/images/create?fromImage=%s", escaped);
	const struct request request = {
		.method = "POST", .path = path, .header = login, .patience_ms = PROOF_PATIENCE_MS
	};
	CLEANUP(pull_log_clear) struct pull_log log = { 0 };
	auto_response struct response response = { 0 };
	auto_error struct error ignored = { 0 };

	if (docker_call(&response, docker, &request, &ignored) < 0)
		return false;
	pull_log_feed(&log, str_text(&response.body), response.body.len);
	return !log.failure;
}

static bool ask_for(struct docker *docker, const char *pinned)
{
	auto_error struct error ignored = { 0 };
	auto_free char *login = NULL;

	docker_credentials(&login, pinned, docker->engine.cancel, &ignored);
	if (docker->is_podman)
		return podman_can_pull(docker, pinned, login);

	auto_free char *digest = docker_ask_registry(docker, pinned, login, PROOF_PATIENCE_MS);
	return digest != NULL;
}

bool docker_registry_serves(struct engine *engine, const char *reference, const char *digest)
{
	struct docker *docker = docker_of(engine);
	auto_reference struct reference ref = { 0 };
	auto_error struct error ignored = { 0 };
	auto_str struct str cached = { 0 };
	struct stat asked;

	if (!docker->digests_all)
		return true;
	if (reference_parse(&ref, reference, &ignored) < 0 || streq(ref.registry, "localhost"))
		return false;
	set_owned(&ref.digest, xstrdup(digest));

	auto_free char *pinned = reference_text(&ref);
	auto_free char *name = xformat("probes/origin-%.32s", hash_text(pinned).hex);
	auto_free char *cache = user_path(FOLDER_CACHE, name);

	if (file_read(&cached, cache, KIB, &ignored) == 0 && streq(str_text(&cached), "yes"))
		return true;
	if (stat(cache, &asked) == 0 && time(NULL) - asked.st_mtime < ASK_AGAIN_AFTER_S)
		return false;

	const char *answer = ask_for(docker, pinned) ? "yes" : "no";
	if (pause_for(0, docker->engine.cancel, &ignored) == 0)
		file_replace(cache, answer, strlen(answer), 0644, &ignored);
	return streq(answer, "yes");
}
