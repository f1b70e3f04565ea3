#include "engine/docker/internal.h"

#include "base/pattern.h"
#include "base/reference.h"
#include "base/text.h"
#include "base/units.h"

#define PULL_ATTEMPTS 3
#define PULL_SILENCE_MS (300 * SECONDS)

/* The digest under which this repository served the image. `Id` is no pin: it varies by store. */
static char *digest_from(const struct strv *digests, const struct reference *wanted)
{
	strv_foreach(pinned, digests) {
		auto_reference struct reference known = { 0 };
		auto_error struct error ignored = { 0 };

		if (reference_parse(&known, *pinned, &ignored) == 0 &&
		    streq(known.registry, wanted->registry) &&
		    streq(known.repository, wanted->repository))
			return TAKE(known.digest);
	}
	return NULL;
}

static int check_architecture(const struct docker *docker, const struct image_details *image,
			      const char *reference, struct error *err)
{
	const char *built_for = architecture_name(image->architecture);

	if (!*built_for || streq(built_for, docker->architecture))
		return 0;
	/* Under emulation, crashes and numbers would be the emulator's. */
	error_fill(err, ERROR_OTHER, "'%s' is built for %s CPUs, and the engine's machine is %s",
		   reference, built_for, docker->architecture);
	error_add_advice(err,
			 "choose an image for %s, or install the framework's wheel with --with",
			 docker->architecture);
	return error_blame(err, CAUSE_ENGINE);
}

static int describe(struct response *out, struct docker *docker, const char *name,
		    struct error *err)
{
	auto_free char *path = xformat("/images/%s/json", name);

	return docker_get(out, docker, path, err);
}

int docker_find_image(struct image *out, struct docker *docker, const char *reference,
		      struct error *err)
{
	static struct pattern hub = { .source = "^docker\\.io/(?:library/)?" };
	auto_image_details struct image_details details = { 0 };
	auto_response struct response found = { 0 };
	auto_reference struct reference ref = { 0 };

	image_clear(out);
	if (reference_parse(&ref, reference, err) < 0)
		return -1;

	int result = describe(&found, docker, reference, err);
	/* Podman files what is built or loaded under localhost/. */
	if (found.status == 404 && docker->is_podman && !ref.digest) {
		auto_free char *local = pattern_replace(&hub, reference, "localhost/");

		result = describe(&found, docker, local, err);
	}
	if (result < 0 && found.status == 404)
		return 0;
	if (result < 0)
		return error_wrap(err, "cannot look for '%s'", reference);
	answer_image_details(&details, found.json);
	if (!details.id)
		return error_set(err, "the engine's description of '%s' has no id", reference);
	if (check_architecture(docker, &details, reference, err) < 0)
		return -1;
	out->id = TAKE(details.id);
	out->digest = ref.digest ? TAKE(ref.digest) : digest_from(&details.digests, &ref);
	out->start = details.start;
	details.start = (struct image_start){ 0 };
	return 0;
}

struct pull {
	struct pull_log log;
	struct progress *progress;
};

static void on_pull_output(void *context, const char *bytes, size_t len)
{
	struct pull *pull = context;

	pull_log_feed(&pull->log, bytes, len);

	struct pull_totals totals = pull_log_totals(&pull->log);

	if (totals.downloaded < totals.size)
		pull->progress->update(pull->progress, _("downloading"), totals.downloaded,
				       totals.size);
	else if (totals.size)
		pull->progress->update(pull->progress, _("unpacking"), totals.extracted,
				       totals.size);
}

static int pull_once(struct image *out, struct docker *docker, const char *reference,
		     const char *login, struct progress *progress, struct error *err)
{
	auto_free char *escaped = text_url_escaped(reference);
	auto_free char *path = xformat("/images/create?fromImage=%s", escaped);
	auto_response struct response response = { 0 };
	struct pull pull = { .progress = progress };
	const struct request request = { .method = "POST",
					 .path = path,
					 .header = login,
					 .patience_ms = PULL_SILENCE_MS,
					 .consume = on_pull_output,
					 .context = &pull };

	int result = docker_call(&response, docker, &request, err);
	auto_free char *digest = TAKE(pull.log.digest);
	/* A failure can come as the status, or as the last line of a 200. */
	auto_free char *words =
		response.status >= 300 ? xstrdup(err->message) : TAKE(pull.log.failure);

	pull_log_clear(&pull.log);
	progress->update(progress, NULL, 0, 0);
	if (words)
		return pull_explain(reference, words, err);
	if (result < 0)
		return error_wrap(err, "cannot pull '%s'", reference);
	if (docker_find_image(out, docker, reference, err) < 0)
		return -1;
	if (!out->id)
		return error_set_code(err, ERROR_PASSING, "the pull of '%s' ended early",
				      reference);
	if (digest)
		set_owned(&out->digest, TAKE(digest));
	return 0;
}

static int pull(struct image *out, struct docker *docker, const char *reference, const char *login,
		struct progress *progress, struct error *err)
{
	progress_notice(progress, _("pulling %s"), reference);
	for (int attempt = 1; pull_once(out, docker, reference, login, progress, err) < 0;
	     attempt++) {
		if (err->code != ERROR_PASSING || attempt == PULL_ATTEMPTS)
			return error_blame(err, CAUSE_PULL);

		int64_t delay = attempt * SECONDS;

		progress_notice(progress, _("%s; trying again in %s"), err->message,
				duration_text(delay).text);
		if (pause_for(delay, docker->engine.cancel, err) < 0)
			return -1;
	}
	return 0;
}

int docker_resolve(struct image *out, struct engine *engine, const char *reference,
		   enum resolve_mode mode, struct progress *progress, struct error *err)
{
	struct docker *docker = docker_of(engine);

	if (mode == RESOLVE_LOCAL) {
		if (docker_find_image(out, docker, reference, err) < 0)
			return error_blame(err, CAUSE_ENGINE);
		return 0;
	}

	auto_free char *login = NULL;
	/* A broken helper must not stop the pull of a public image. */
	if (docker_credentials(&login, reference, engine->cancel, err) < 0) {
		progress_notice(progress, _("pulling without a login: %s"), err->message);
		error_clear(err);
	}
	image_clear(out);
	if (mode == RESOLVE_DIGEST)
		out->digest = docker_ask_registry(docker, reference, login, DOCKER_PATIENCE_MS);
	/* Podman and some mirrors cannot answer that. A pull then finds the digest, or the reason.
	 */
	if (out->digest)
		return 0;
	return pull(out, docker, reference, login, progress, err);
}
