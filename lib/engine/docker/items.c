/* Listing and removing what repro has made on the engine. */
#include "base/file.h"
#include "base/hash.h"
#include "base/pattern.h"
#include "engine/docker/internal.h"

#include <signal.h>
#include <sys/stat.h>
#include <time.h>

/* Longer than any live client takes from create to start. */
#define ABANDONED_AFTER_S 600
#define CLIENT_START_LABEL DOCKER_CLIENT_LABEL "-start"

/* Process ids mean the same to all who have this in common. NULL if it cannot be known. */
static char *process_space(void)
{
	auto_error struct error ignored = { 0 };
	auto_str struct str boot = { 0 };
	struct stat space;

	if (file_read(&boot, "/proc/sys/kernel/random/boot_id", KIB, &ignored) < 0 ||
	    stat("/proc/self/ns/pid", &space) < 0)
		return NULL;
	str_add_format(&boot, "%llu", (unsigned long long)space.st_ino);
	return xformat("%.16s:", hash_text(boot.data).hex);
}

/* When a process began, in ticks since boot; -1 if it cannot be seen. See proc_pid_stat(5). */
static int64_t process_start(int64_t pid)
{
	static struct pattern field_22 = { .source = "(?s).*\\)(?: \\S+){19} (\\d+)" };
	auto_free char *path = xformat("/proc/%lld/stat", (long long)pid);
	auto_error struct error ignored = { 0 };
	auto_strv struct strv groups = { 0 };
	auto_str struct str text = { 0 };

	if (file_read(&text, path, 4 * KIB, &ignored) < 0 ||
	    !pattern_capture(&groups, &field_22, str_text(&text)))
		return -1;
	return strtoll(groups.items[1], NULL, 10);
}

json_t *docker_labels(const char *image_id)
{
	auto_free char *space = process_space();
	auto_free char *client = xformat("%s%d", space ? space : "", getpid());
	auto_free char *start = xformat("%lld", (long long)process_start(getpid()));

	return json_pack("{ss ss ss}", DOCKER_LABEL, image_id, DOCKER_CLIENT_LABEL, client,
			 CLIENT_START_LABEL, start);
}

/* A busy machine soon gives a dead client's id to another process, which began later. */
static bool client_is_gone(const json_t *labels)
{
	auto_free char *space = process_space();
	const char *client = json_get_text(labels, DOCKER_CLIENT_LABEL);
	int64_t pid, start;

	if (!space || !parse_integer(&pid, after_prefix(client, space), 1, INT32_MAX))
		return false;
	if (kill((pid_t)pid, 0) < 0 && errno == ESRCH)
		return true;
	return parse_integer(&start, json_get_text(labels, CLIENT_START_LABEL), 0, INT64_MAX) &&
	       process_start(pid) > start;
}

/* One that is dead was half removed, and is of no use even to a client that lives. */
static bool is_abandoned(const json_t *item)
{
	return streq(json_get_string(item, "State"), "dead") ||
	       client_is_gone(json_object_get(item, "Labels")) ||
	       json_get_integer(item, "Created") < time(NULL) - ABANDONED_AFTER_S;
}

static int get(struct response *out, struct docker *docker, const char *path, const char *filters,
	       struct error *err)
{
	auto_free char *escaped = url_escape(filters);
	auto_free char *url = xformat("%sfilters=%s", path, escaped);

	return docker_call(out, docker, &(struct request){ .method = "GET", .path = url }, err);
}

static bool is_ours(const json_t *item)
{
	return json_object_get(json_object_get(item, "Labels"), DOCKER_LABEL);
}

/* An image committed from a sandbox hands its label on, so the label names the image that we
 * started. */
static bool is_our_container(const json_t *item)
{
	const char *image = json_get_string(json_object_get(item, "Labels"), DOCKER_LABEL);

	return image && ends_with(json_get_text(item, "ImageID"),
				  strchr(image, ':') ? strchr(image, ':') + 1 : image);
}

/* A client killed between create and start leaves a container that never ran. */
static int list_containers(struct items *out, struct docker *docker, struct error *err)
{
	static const char *const idle[] = { "created", "exited", "dead", "configured" };
	auto_response struct response list = { 0 };
	const json_t *item;
	size_t i;

	if (get(&list, docker, "/containers/json?all=1&", "{\"label\":[\"" DOCKER_LABEL "\"]}",
		err) < 0)
		return -1;
	json_array_foreach(list.json, i, item)
		for (size_t j = 0; j < COUNT(idle); j++)
			if (is_our_container(item) &&
			    streq(json_get_string(item, "State"), idle[j]) && is_abandoned(item))
				items_add(out, json_get_text(item, "Id"), -1);
	return 0;
}

static int list_volumes(struct items *out, struct docker *docker, const char *prefix,
			struct error *err)
{
	auto_free char *filters = xformat("{\"name\":[\"%s\"]}", prefix);
	auto_response struct response list = { 0 };
	const json_t *item;
	size_t i;

	if (get(&list, docker, "/volumes?", filters, err) < 0)
		return -1;
	json_array_foreach(json_object_get(list.json, "Volumes"), i, item)
		if (is_ours(item) && starts_with(json_get_text(item, "Name"), prefix))
			items_add(out, json_get_text(item, "Name"), -1);
	return 0;
}

static int list_image(struct items *out, struct docker *docker, const char *reference,
		      struct error *err)
{
	auto_free char *path = xformat("/images/%s/json", reference);
	auto_response struct response found = { 0 };

	if (docker_call(&found, docker, &(struct request){ .method = "GET", .path = path }, err) <
	    0)
		return found.status == 404 ? 0 : -1;
	items_add(out, reference, json_get_integer(found.json, "Size"));
	return 0;
}

int docker_list(struct items *out, struct engine *engine, enum item_kind kind, const char *name,
		struct error *err)
{
	if (kind == ITEM_CONTAINER)
		return list_containers(out, docker_of(engine), err);
	return (kind == ITEM_STORE ? list_volumes : list_image)(out, docker_of(engine), name, err);
}

int docker_remove(struct engine *engine, enum item_kind kind, const char *name, struct error *err)
{
	auto_free char *escaped = url_escape(name);
	auto_free char *path = kind == ITEM_CONTAINER
				       ? xformat("/containers/%s?force=1&v=1", escaped)
			       : kind == ITEM_STORE ? xformat("/volumes/%s", escaped)
						    : xformat("/images/%s", name);
	/* A container is also removed on the way out, after an interrupt or with the engine unwell.
	 */
	const struct request request = { .method = "DELETE",
					 .path = path,
					 .must_finish = kind == ITEM_CONTAINER,
					 .patience_ms = kind == ITEM_CONTAINER ? STOP_PATIENCE_MS
									       : 600 * SECONDS };
	auto_response struct response response = { 0 };

	if (docker_call(&response, docker_of(engine), &request, err) == 0 || response.status == 404)
		return 0;
	if (response.status == 409)
		err->code = ERROR_PASSING; /* in use */
	return -1;
}

int docker_create_volume(struct docker *docker, const char *name, struct error *err)
{
	auto_json json_t *body = json_pack("{ss s{ss}}", "Name", name, "Labels", DOCKER_LABEL, "1");
	auto_response struct response response = { 0 };

	return docker_call(
		&response, docker,
		&(struct request){ .method = "POST", .path = "/volumes/create", .body = body },
		err);
}
