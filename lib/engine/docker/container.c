#include "engine/docker/internal.h"

#include <time.h>

#include "base/file.h"
#include "base/pattern.h"
#include "base/text.h"
#include "engine/delivery.h"

/* GPU hooks and cold disks make starting slow. */
#define START_PATIENCE_MS (180 * SECONDS)

struct container {
	struct sandbox sandbox;
	char *id, *image_id;
	time_t created;
	bool started;
	struct attachment stream;
};

static struct container *container_of(struct sandbox *sandbox)
{
	return (struct container *)sandbox;
}

const char *docker_container_id(struct sandbox *sandbox)
{
	return container_of(sandbox)->id;
}

const char *docker_container_image(struct sandbox *sandbox)
{
	return container_of(sandbox)->image_id;
}

/* A request made while stopping: brief, and not stopped by the interrupt that caused it. */
static int ask_while_stopping(struct response *out, struct docker *docker, const char *method,
			      const char *path)
{
	const struct request request = {
		.method = method, .path = path, .patience_ms = STOP_PATIENCE_MS, .must_finish = true
	};
	auto_error struct error ignored = { 0 };

	return docker_ask(out, docker, &request, &ignored);
}

int docker_create_container(char **id, struct docker *docker, const json_t *config,
			    struct error *err)
{
	/* Interrupting this would leave a container whose id we never learn. */
	const struct request request = {
		.method = "POST", .path = "/containers/create", .body = config, .must_finish = true
	};
	auto_response struct response created = { 0 };

	if (docker_call(&created, docker, &request, err) < 0)
		return -1;

	const char *given = answer_container_id(created.json);

	if (!given)
		return error_set(err, "the engine gave no container id");
	*id = text_url_escaped(given);
	return 0;
}

static int create(struct container *container, struct docker *docker,
		  const struct sandbox_spec *spec, struct error *err)
{
	auto_json json_t *config = NULL;

	container->created = time(NULL);
	if ((spec->fills_store && docker_create_volume(docker, spec->store, err) < 0) ||
	    (fills_package_store(spec) &&
	     docker_create_volume(docker, spec->package_store, err) < 0) ||
	    docker_describe_container(&config, docker, spec, err) < 0 ||
	    docker_create_container(&container->id, docker, config, err) < 0)
		return -1;
	return docker_fill_volumes(docker, container->id, spec, err);
}

static int start(struct container *container, struct docker *docker, struct error *err)
{
	auto_free char *path = xformat("/containers/%s/start", container->id);
	const struct request request = { .method = "POST",
					 .path = path,
					 .patience_ms = START_PATIENCE_MS };
	auto_response struct response response = { 0 };

	/* Attach first: output from before it is lost. */
	if (attach_open(&container->stream, docker, container->id, err) < 0 ||
	    docker_call(&response, docker, &request, err) < 0)
		return -1;
	container->started = true;
	return 0;
}

/* An error that has no cause yet is in the engine's own words. Returns -1. */
static int explain_start_failure(const struct sandbox_spec *spec, struct error *err)
{
	static struct pattern old_driver = { .source = "unsatisfied condition: cuda" };
	static struct pattern no_gpu = { .source = "(?i)device driver|nvidia|\\bgpu|\\bCDI\\b" };

	if (err->cause)
		return -1;
	if (gpus_wanted(spec->gpus) && pattern_matches(&old_driver, err->message)) {
		error_add_context(err, "the NVIDIA driver is too old for this image's CUDA");
		error_add_advice(err, "upgrade the driver, or choose an image with an older CUDA");
		return error_blame(err, CAUSE_GPU);
	}
	if (gpus_wanted(spec->gpus) && pattern_matches(&no_gpu, err->message)) {
		error_add_context(err, "Docker has no GPU to give");
		error_add_advice(
			err,
			"use a machine with an NVIDIA GPU, its driver and the NVIDIA Container Toolkit");
		return error_blame(err, CAUSE_GPU);
	}
	error_add_context(err, "cannot start the container");
	return error_blame(err, CAUSE_ENGINE);
}

/* Note what a failed start says about the engine. Returns whether another start would differ. */
static bool learn_from_refusal(struct docker *docker, const struct error *refusal)
{
	/* The engine is outside our container or VM, or is a snap, which may not read ~/.cache. */
	static struct pattern unseen = {
		.source = "source path does not exist|/repro/guest/.*permission denied"
	};
	static struct pattern limit = { .source = "(?i)rlimit" };

	if (docker_binds_guest(docker) && pattern_matches(&unseen, refusal->message)) {
		docker->cannot_see_our_files = true;
		return true;
	}
	if (!docker->refuses_limits && pattern_matches(&limit, refusal->message)) {
		docker->refuses_limits = true;
		return true;
	}
	return false;
}

int docker_start(struct sandbox **out, struct engine *engine, const struct sandbox_spec *spec,
		 struct error *err)
{
	struct docker *docker = docker_of(engine);
	__attribute__((unused)) auto_close int lock = delivery_hold();

	do {
		struct container *container = xcalloc(1, sizeof(*container));

		container->sandbox.engine = engine;
		container->image_id = xstrdup(spec->image->id);
		if (create(container, docker, spec, err) == 0 &&
		    start(container, docker, err) == 0) {
			*out = &container->sandbox;
			return 0;
		}
		docker_stop(NULL, &container->sandbox);
	} while (learn_from_refusal(docker, err));
	return explain_start_failure(spec, err);
}

int docker_send(struct sandbox *sandbox, struct blob bytes, struct patience patience,
		struct error *err)
{
	return attach_send(&container_of(sandbox)->stream, bytes, patience, err);
}

int docker_receive(struct str *out, struct sandbox *sandbox, struct patience patience,
		   struct error *err)
{
	return attach_receive(out, &container_of(sandbox)->stream, patience, err);
}

/* AutoRemove races with inspecting the container, but its events outlast it. */
static void investigate(struct sandbox_end *out, struct container *container, struct docker *docker)
{
	auto_free char *filter =
		xformat("{\"container\":[\"%s\"],\"event\":[\"oom\"]}", container->id);
	auto_free char *escaped = text_url_escaped(filter);
	auto_response struct response events = { 0 };
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);

	auto_free char *path = xformat("/events?since=%lld&until=%lld.%09ld&filters=%s",
				       (long long)container->created - 1, (long long)now.tv_sec,
				       now.tv_nsec, escaped);
	out->engine_lost = ask_while_stopping(&events, docker, "GET", path) < 0;
	out->out_of_memory = events.status == 200 && strstr(str_text(&events.body), "\"oom\"");
	if (container->stream.stderr_text.len)
		out->last_words = text_one_line(container->stream.stderr_text.data, 300);
}

void docker_stop(struct sandbox_end *out, struct sandbox *sandbox)
{
	struct container *container = container_of(sandbox);
	struct docker *docker = docker_of(sandbox->engine);
	auto_response struct response response = { 0 };
	auto_error struct error ignored = { 0 };

	if (out)
		investigate(out, container, docker);
	attach_close(&container->stream);
	if (container->id && !(out && out->engine_lost)) {
		auto_free char *path =
			xformat("/containers/%s/wait?condition=removed", container->id);

		if (!container->started || ask_while_stopping(&response, docker, "POST", path) < 0)
			docker_remove(sandbox->engine, ITEM_CONTAINER, container->id, &ignored);
	}
	free(container->id);
	free(container->image_id);
	free(container);
}
