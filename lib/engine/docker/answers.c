#include "engine/docker/answers.h"

#include "base/pattern.h"
#include "base/reference.h"
#include "engine/docker/base64.h"

/* The engine gives a file's mode as Go's fs.FileMode. */
#define GO_MODE_FOLDER ((int64_t)1 << 31)

const char *answer_error_message(const json_t *answer)
{
	return json_get_string(answer, "message");
}

const char *answer_oldest_api(const json_t *answer)
{
	return json_get_string(answer, "MinAPIVersion");
}

const char *answer_container_id(const json_t *answer)
{
	return json_get_string(answer, "Id");
}

const char *answer_registry_digest(const json_t *answer)
{
	const char *digest = json_get_string(json_object_get(answer, "Descriptor"), "digest");

	return is_digest(digest) ? digest : NULL;
}

static bool uses_containerd_store(const json_t *info)
{
	const json_t *pair;
	size_t i;

	json_array_foreach(json_object_get(info, "DriverStatus"), i, pair)
		if (json_has_text(pair, "io.containerd.snapshotter.v1"))
			return true;
	return false;
}

static bool has_security_option(const json_t *info, const char *prefix)
{
	const json_t *option;
	size_t i;

	json_array_foreach(json_object_get(info, "SecurityOptions"), i, option)
		if (json_is_string(option) && starts_with(json_string_value(option), prefix))
			return true;
	return false;
}

struct engine_info answer_engine_info(const json_t *answer)
{
	return (struct engine_info){
		.architecture = json_get_string(answer, "Architecture"),
		.system = json_get_string(answer, "OSType"),
		.data_folder = json_get_string(answer, "DockerRootDir"),
		.memory = json_get_integer(answer, "MemTotal"),
		.has_selinux = has_security_option(answer, "name=selinux"),
		.has_stock_seccomp = has_security_option(answer, "name=seccomp,profile=default") ||
				     has_security_option(answer, "name=seccomp,profile=builtin"),
		.remaps_users = has_security_option(answer, "name=userns"),
		.is_rootless = has_security_option(answer, "name=rootless"),
		.uses_containerd_store = uses_containerd_store(answer),
	};
}

json_t *answer_summarise_info(const json_t *answer)
{
	static const char *const kept[] = { "Architecture",  "MemTotal", "SecurityOptions",
					    "DockerRootDir", "OSType",	 "DriverStatus" };
	json_t *summary = must(json_object());

	for (size_t i = 0; i < COUNT(kept); i++)
		json_object_set(summary, kept[i], json_object_get(answer, kept[i]));
	return summary;
}

void answer_image_details(struct image_details *out, const json_t *answer)
{
	static struct pattern root = { .source = "^(?:root|0|)(?::|$)" };
	const json_t *config = json_object_get(answer, "Config");
	const char *id = json_get_string(answer, "Id");
	const char *folder = json_get_text(config, "WorkingDir");

	out->id = id ? xstrdup(id) : NULL;
	out->architecture = xstrdup(json_get_text(answer, "Architecture"));
	out->bytes = json_get_integer(answer, "Size");
	json_get_texts(&out->digests, answer, "RepoDigests");
	json_get_texts(&out->start.entrypoint, config, "Entrypoint");
	out->start.folder = xstrdup(*folder ? folder : "/");
	out->start.as_root = pattern_matches(&root, json_get_text(config, "User"));
}

void image_details_clear(struct image_details *details)
{
	free(details->id);
	free(details->architecture);
	strv_clear(&details->digests);
	strv_clear(&details->start.entrypoint);
	free(details->start.folder);
	*details = (struct image_details){ 0 };
}

static enum container_state container_state_named(const char *name)
{
	if (streq(name, "dead"))
		return CONTAINER_DEAD;
	/* "configured" is Podman's. */
	if (streq(name, "created") || streq(name, "exited") || streq(name, "configured"))
		return CONTAINER_IDLE;
	return CONTAINER_BUSY;
}

bool answer_listed_container(struct listed_container *out, const json_t *answer, size_t index)
{
	const json_t *entry = json_array_get(answer, index);
	const json_t *labels = json_object_get(entry, "Labels");

	*out = (struct listed_container){
		.id = json_get_text(entry, "Id"),
		.image_id = json_get_text(entry, "ImageID"),
		.image_label = json_get_string(labels, DOCKER_LABEL),
		.client_label = json_get_string(labels, DOCKER_CLIENT_LABEL),
		.client_start_label = json_get_string(labels, DOCKER_CLIENT_START_LABEL),
		.state = container_state_named(json_get_string(entry, "State")),
		.created = json_get_integer(entry, "Created"),
	};
	return entry;
}

void answer_our_volumes(struct strv *out, const json_t *answer)
{
	const json_t *volume;
	size_t i;

	json_array_foreach(json_object_get(answer, "Volumes"), i, volume)
		if (json_object_get(json_object_get(volume, "Labels"), DOCKER_LABEL))
			strv_add(out, json_get_text(volume, "Name"));
}

void answer_file_status(struct file_status *out, const char *header)
{
	auto_free char *text = base64_decode(header);
	auto_json json_t *status = json_loads(text, 0, NULL);
	int64_t mode = json_get_integer(status, "mode");
	const char *target = json_get_text(status, "linkTarget");

	out->exists = status;
	out->is_folder = mode & GO_MODE_FOLDER;
	out->permissions = (mode_t)(mode & 0777);
	out->link_target = *target == '/' ? xstrdup(target) : NULL;
}

void file_status_clear(struct file_status *status)
{
	free(status->link_target);
}

static enum layer_phase layer_phase_named(const char *status)
{
	static const char *const names[] = { [LAYER_DOWNLOADING] = "Downloading",
					     [LAYER_DOWNLOADED] = "Download complete",
					     [LAYER_EXTRACTING] = "Extracting",
					     [LAYER_COMPLETE] = "Pull complete" };

	for (enum layer_phase phase = 0; phase < COUNT(names); phase++)
		if (streq(status, names[phase]))
			return phase;
	return LAYER_WAITING;
}

struct pull_event answer_pull_event(const json_t *line)
{
	const json_t *progress = json_object_get(line, "progressDetail");
	const char *status = json_get_text(line, "status");
	const char *digest = after_prefix(status, "Digest: ");
	struct pull_event event = {
		.failure = json_get_string(json_object_get(line, "errorDetail"), "message"),
		.digest = is_digest(digest) ? digest : NULL,
		.layer = json_get_string(line, "id"),
		.phase = layer_phase_named(status),
	};

	if (!event.failure)
		event.failure = json_get_string(line, "error");
	/* The containerd store counts the seconds of unpacking, and says so with `units`. */
	if (!*json_get_text(progress, "units")) {
		event.done = json_get_integer(progress, "current");
		event.total = json_get_integer(progress, "total");
	}
	return event;
}
