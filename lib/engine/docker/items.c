/* Listing and removing what repro has made on the engine. */
#include "base/file.h"
#include "base/hash.h"
#include "base/process_stat.h"
#include "base/text.h"
#include "engine/docker/internal.h"

#include <signal.h>
#include <sys/stat.h>
#include <time.h>

/* Longer than any live client takes from create to start. */
#define ABANDONED_AFTER_S 600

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

json_t *docker_labels(const char *image_id)
{
	auto_free char *space = process_space();
	auto_free char *client = xformat("%s%d", space ? space : "", getpid());
	auto_free char *start = xformat("%lld", (long long)process_stat_of(getpid()).start);

	return json_pack("{ss ss ss}", DOCKER_LABEL, image_id, DOCKER_CLIENT_LABEL, client,
			 DOCKER_CLIENT_START_LABEL, start);
}

/* A busy machine soon gives a dead client's id to another process, which began later. */
static bool client_is_gone(const struct listed_container *container)
{
	auto_free char *space = process_space();
	int64_t pid, start;

	if (!space || !container->client_label ||
	    !parse_integer(&pid, after_prefix(container->client_label, space), 1, INT32_MAX))
		return false;
	if (kill((pid_t)pid, 0) < 0 && errno == ESRCH)
		return true;
	return parse_integer(&start, container->client_start_label, 0, INT64_MAX) &&
	       process_stat_of((pid_t)pid).start > start;
}

/* A client that is killed between create and start leaves a container that never ran. */
static bool is_abandoned(const struct listed_container *container)
{
	if (container->state == CONTAINER_BUSY)
		return false;
	/* A dead container is of no use even to a client that lives. */
	return container->state == CONTAINER_DEAD || client_is_gone(container) ||
	       container->created < time(NULL) - ABANDONED_AFTER_S;
}

/* An image committed from a sandbox hands the label on, so the label must name the very image. */
static bool is_ours(const struct listed_container *container)
{
	if (!container->image_label)
		return false;

	const char *colon = strchr(container->image_label, ':');

	return ends_with(container->image_id, colon ? colon + 1 : container->image_label);
}

/* `path` ends where a parameter can follow. */
static int get_filtered(struct response *out, struct docker *docker, const char *path,
			const char *filters, struct error *err)
{
	auto_free char *escaped = text_url_escaped(filters);
	auto_free char *url = xformat("%sfilters=%s", path, escaped);

	return docker_get(out, docker, url, err);
}

static int list_containers(struct items *out, struct docker *docker, struct error *err)
{
	auto_response struct response list = { 0 };
	struct listed_container container;

	if (get_filtered(&list, docker, "/containers/json?all=1&",
			 "{\"label\":[\"" DOCKER_LABEL "\"]}", err) < 0)
		return -1;
	for (size_t i = 0; answer_listed_container(&container, list.json, i); i++)
		if (is_ours(&container) && is_abandoned(&container))
			items_add(out, container.id, -1);
	return 0;
}

static int list_volumes(struct items *out, struct docker *docker, const char *prefix,
			struct error *err)
{
	auto_free char *filters = xformat("{\"name\":[\"%s\"]}", prefix);
	auto_response struct response list = { 0 };
	auto_strv struct strv names = { 0 };

	if (get_filtered(&list, docker, "/volumes?", filters, err) < 0)
		return -1;
	answer_our_volumes(&names, list.json);
	strv_foreach(name, &names)
		if (starts_with(*name, prefix))
			items_add(out, *name, -1);
	return 0;
}

static int list_image(struct items *out, struct docker *docker, const char *reference,
		      struct error *err)
{
	auto_free char *path = xformat("/images/%s/json", reference);
	auto_image_details struct image_details details = { 0 };
	auto_response struct response found = { 0 };

	if (docker_get(&found, docker, path, err) < 0)
		return found.status == 404 ? 0 : -1;
	answer_image_details(&details, found.json);
	items_add(out, reference, details.bytes);
	return 0;
}

int docker_list(struct items *out, struct engine *engine, enum item_kind kind, const char *name,
		struct error *err)
{
	if (kind == ITEM_CONTAINER)
		return list_containers(out, docker_of(engine), err);
	if (kind == ITEM_STORE)
		return list_volumes(out, docker_of(engine), name, err);
	return list_image(out, docker_of(engine), name, err);
}

static char *removal_path(enum item_kind kind, const char *name)
{
	auto_free char *escaped = text_url_escaped(name);

	if (kind == ITEM_CONTAINER)
		return xformat("/containers/%s?force=1&v=1", escaped);
	if (kind == ITEM_STORE)
		return xformat("/volumes/%s", escaped);
	return xformat("/images/%s", name);
}

int docker_remove(struct engine *engine, enum item_kind kind, const char *name, struct error *err)
{
	auto_free char *path = removal_path(kind, name);
	struct request request = { .method = "DELETE", .path = path, .patience_ms = 600 * SECONDS };
	auto_response struct response response = { 0 };

	/* A container is also removed on the way out: after an interrupt, or with the engine
	 * unwell. */
	if (kind == ITEM_CONTAINER) {
		request.must_finish = true;
		request.patience_ms = STOP_PATIENCE_MS;
	}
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
