#include "env/system_image.h"

#include <sys/auxv.h>
#include <time.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/pattern.h"
#include "env/shared_build.h"

#define REPOSITORY "localhost/repro-system"
/* Every trial of a command would otherwise wait for a mirror that is out of reach. */
#define FAILURE_STANDS_S 3600

struct manifest {
	char *reference; /* NULL if there is no manifest */
	bool is_finished;
	int64_t written, bytes;
	struct system_contents contents;
};

static void contents_clear(struct system_contents *contents)
{
	free(contents->image_id);
	free(contents->failure);
	map_clear(&contents->installed);
	*contents = (struct system_contents){ 0 };
}

static void manifest_clear(struct manifest *manifest)
{
	free(manifest->reference);
	contents_clear(&manifest->contents);
	*manifest = (struct manifest){ 0 };
}

/*
 * A tag is the request's key, and then a mark of the process that built the copy. So people who
 * share an engine never take each other's tag, and --reinstall builds once in a command.
 */
static char *new_reference(const struct system_request *request)
{
	/* The kernel gives each process 16 random bytes. NOLINTNEXTLINE(*-int-to-ptr) */
	const struct hash process = hash_bytes((const void *)getauxval(AT_RANDOM), 16);
	auto_strv struct strv lines = { 0 };

	strv_add_all(&lines, request->packages);
	strv_sort(&lines, strcmp);
	strv_add(&lines, request->base_id);

	auto_free char *identity = strv_join(&lines, "\n");
	return xformat(REPOSITORY ":%.24s-%.8s", hash_text(identity).hex, process.hex);
}

static bool is_our_reference(const char *text)
{
	static struct pattern ours = { .source = "^" REPOSITORY ":[0-9a-f]{24}-[0-9a-f]{8}\\z" };

	return pattern_matches(&ours, text);
}

static char *folder_for(const struct engine *engine)
{
	auto_free char *name = xformat("system/%.16s", hash_text(engine->address).hex);

	return user_path(FOLDER_DATA, name);
}

/* The manifest or the lock, which all references with the same key share. */
static char *file_for(const struct engine *engine, const char *reference, const char *ending)
{
	auto_free char *folder = folder_for(engine);

	return xformat("%s/%.24s.%s", folder, after_prefix(reference, REPOSITORY ":"), ending);
}

static void read_manifest(struct manifest *out, const char *path)
{
	auto_error struct error ignored = { 0 };
	auto_json json_t *json = NULL;

	json_read_file(&json, path, 4 * MIB, &ignored);
	if (!is_our_reference(json_get_text(json, "reference")))
		return;
	out->reference = xstrdup(json_get_text(json, "reference"));
	out->is_finished = json_is_true(json_object_get(json, "finished"));
	out->written = json_get_integer(json, "written");
	out->bytes = json_get_integer(json, "bytes");
	out->contents.image_id = copy_or_null(json_get_string(json, "image_id"));
	out->contents.failure = copy_or_null(json_get_string(json, "failure"));
	map_set_from_json(&out->contents.installed, json_object_get(json, "installed"));
}

static int write_manifest(const struct engine *engine, const struct manifest *manifest,
			  struct error *err)
{
	const struct system_contents *contents = &manifest->contents;
	auto_free char *path = file_for(engine, manifest->reference, "json");
	auto_json json_t *json = must(json_pack(
		"{ss sb sI sI so so so}", "reference", manifest->reference, "finished",
		manifest->is_finished, "written", (json_int_t)time(NULL), "bytes",
		(json_int_t)manifest->bytes, "image_id", json_text(contents->image_id), "failure",
		json_text(contents->failure), "installed", map_as_json(&contents->installed)));

	return json_write_file(path, json, 0, 0644, err);
}

/* Remove whichever copy the manifest of that key names, and the manifest. */
static int discard(struct engine *engine, const char *reference, struct error *err)
{
	auto_free char *path = file_for(engine, reference, "json");
	CLEANUP(manifest_clear) struct manifest old = { 0 };

	read_manifest(&old, path);
	if (old.reference && engine->ops->remove(engine, ITEM_IMAGE, old.reference, err) < 0)
		return -1;
	return remove_tree(path, err);
}

/* Returns 1 if the manifest answers the request. `ours` is the reference that we would build. */
static int is_usable(const struct manifest *manifest, struct engine *engine, const char *ours,
		     const struct system_request *request, struct error *err)
{
	auto_image struct image found = { 0 };
	bool is_ours = streq(manifest->reference, ours);

	if (!manifest->is_finished || (request->rebuild && !is_ours))
		return 0;
	if (manifest->contents.failure)
		return request->is_optional &&
		       (is_ours || time(NULL) - manifest->written < FAILURE_STANDS_S);
	if (!manifest->contents.image_id)
		return 1;
	/* `docker image prune --all` removes copies. */
	if (engine->ops->resolve(&found, engine, manifest->reference, RESOLVE_LOCAL, NULL, err) < 0)
		return -1;
	return streq(found.id, manifest->contents.image_id);
}

/* One call of system_image_obtain(). */
struct search {
	struct system_image *image;
	struct engine *engine;
	const struct system_request *request;
	const char *ours; /* the reference that this process would build */
	bool has_built;
};

/* Returns 1, and fills the image, if there is nothing to build. */
static int find(void *context, struct error *err)
{
	const struct search *search = context;
	struct system_image *image = search->image;
	auto_free char *path = file_for(search->engine, search->ours, "json");
	CLEANUP(manifest_clear) struct manifest manifest = { 0 };

	read_manifest(&manifest, path);

	int usable = is_usable(&manifest, search->engine, search->ours, search->request, err);
	if (usable <= 0)
		return usable;
	set_owned(&image->reference, TAKE(manifest.reference));
	contents_clear(&image->contents);
	image->contents = manifest.contents;
	manifest.contents = (struct system_contents){ 0 };
	return 1;
}

/* 0 if it is not known. */
static int64_t size_of(struct engine *engine, const char *image)
{
	auto_error struct error ignored = { 0 };
	auto_items struct items found = { 0 };

	engine->ops->list(&found, engine, ITEM_IMAGE, image, &ignored);
	return found.count ? found.items[0].bytes : 0;
}

static int build(void *context, struct error *err)
{
	struct search *search = context;
	const struct system_request *request = search->request;
	struct engine *engine = search->engine;
	const char *reference = search->ours;
	CLEANUP(manifest_clear) struct manifest manifest = { .reference = xstrdup(reference) };
	auto_error struct error ignored = { 0 };

	/* The manifest comes first, so that `gc` finds the copy even if we are killed. */
	if (discard(engine, reference, err) < 0 || write_manifest(engine, &manifest, err) < 0)
		return -1;
	if (request->build(&manifest.contents, reference, request->context, err) < 0) {
		/* The engine may yet finish the copy, so the manifest stays. */
		if (err->code == ERROR_CANCELLED)
			return -1;
		if (!request->is_optional || err->cause != CAUSE_INSTALL) {
			discard(engine, reference, &ignored);
			return -1;
		}
		contents_clear(&manifest.contents);
		manifest.contents.failure = xstrdup(err->message);
		error_clear(err);
	}
	if (manifest.contents.image_id)
		manifest.bytes = size_of(engine, reference) - size_of(engine, request->base_id);
	manifest.is_finished = true;
	search->has_built = true;
	return write_manifest(engine, &manifest, err);
}

int system_image_obtain(struct system_image *out, struct engine *engine,
			const struct system_request *request, struct progress *progress,
			struct error *err)
{
	auto_free char *ours = new_reference(request);
	auto_free char *lock_path = file_for(engine, ours, "lock");
	struct search search = { .image = out, .engine = engine, .request = request, .ours = ours };
	const struct shared_build thing = {
		.lock_path = lock_path,
		.waiting = _(
			"waiting for another install of these system packages, or a run that uses them"),
		.find = find,
		.build = build,
		.context = &search,
	};

	*out = (struct system_image){ .reference = xstrdup(ours), .lock = -1 };
	if (shared_build_obtain(&out->lock, &thing, engine, progress, err) < 0)
		return -1;
	out->is_new = search.has_built && out->contents.image_id;
	return 0;
}

void system_image_clear(struct system_image *image)
{
	if (image->reference)
		close_fd(&image->lock);
	free(image->reference);
	contents_clear(&image->contents);
	*image = (struct system_image){ 0 };
}

int system_image_list(struct items *out, struct engine *engine, struct error *err)
{
	auto_free char *folder = folder_for(engine);
	auto_strv struct strv names = { 0 };

	if (path_exists(folder) && list_folder(&names, folder, err) < 0)
		return -1;
	strv_foreach(name, &names) {
		auto_free char *path = path_join(folder, *name);
		CLEANUP(manifest_clear) struct manifest manifest = { 0 };

		if (ends_with(path, ".json"))
			read_manifest(&manifest, path);
		if (manifest.reference)
			items_add(out, manifest.reference,
				  manifest.is_finished ? manifest.bytes : -1);
	}
	return 0;
}

int system_image_remove(struct engine *engine, const char *reference, struct error *err)
{
	auto_free char *lock_path = file_for(engine, reference, "lock");
	auto_close int lock = -1;

	if (shared_build_lock_to_remove(&lock, lock_path, err) < 0)
		return -1;
	return discard(engine, reference, err);
}
