#include "doctor/internal.h"

#include <sys/statvfs.h>

#include "base/file.h"
#include "base/units.h"
#include "engine/bwrap/bwrap.h"
#include "framework/framework.h"

#define LOW_DISK (20 * GIB)
#define FULL_DISK GIB

static void check_pythons(struct checks *out, struct engine *bwrap)
{
	auto_strv struct strv versions = { 0 };

	for (int minor = 7; minor < 20; minor++) {
		auto_free char *reference = xformat(HOST_PYTHON "3.%d", minor);
		auto_error struct error ignored = { 0 };
		auto_image struct image python = { 0 };

		if (bwrap->ops->resolve(&python, bwrap, reference, RESOLVE_LOCAL, NULL, &ignored) ==
			    0 &&
		    python.id)
			strv_add(&versions, reference + strlen(HOST_PYTHON));
	}

	auto_free char *list = strv_join(&versions, ", ");

	if (versions.len)
		checks_add(out, "python", CHECK_OK, NULL, _("bwrap can use %s"), list);
	else
		checks_add(
			out, "python", CHECK_WARNING,
			_("install one: 'sudo apt install python3', or 'uv python install 3.11'"),
			_("bwrap finds no Python 3.7 or later"));
}

/* Only the failure of the engine that runs would use is a problem. */
static void check_bwrap(struct checks *out, bool is_used, int cancel)
{
	auto_engine struct engine *bwrap = NULL;
	auto_error struct error err = { 0 };

	if (engine_open(&bwrap, "bwrap", cancel, &err) < 0 || bwrap_try(bwrap, &err) < 0) {
		checks_add_error(out, "bwrap", is_used ? CHECK_PROBLEM : CHECK_WARNING, &err);
		return;
	}
	if (is_used)
		checks_add(out, "bwrap", CHECK_OK, NULL, _("bubblewrap %s, which runs will use"),
			   bwrap->version);
	else
		checks_add(out, "bwrap", CHECK_OK, NULL, "bubblewrap %s", bwrap->version);
	check_pythons(out, bwrap);
}

/* If Docker answers, sets *docker, which the caller closes. */
static void check_engines(struct checks *out, struct engine **docker, const char *chosen,
			  int cancel)
{
	auto_error struct error err = { 0 };
	bool has_docker = engine_open(docker, "docker", cancel, &err) == 0;
	bool uses_bwrap =
		chosen ? streq(chosen, "bwrap") : !has_docker && err.code == ERROR_NOT_FOUND;

	if (has_docker)
		checks_add(out, "docker", CHECK_OK, NULL, _("%s %s at %s"), (*docker)->product,
			   (*docker)->version ? (*docker)->version : "", (*docker)->address);
	else
		checks_add_error(out, "docker", uses_bwrap ? CHECK_WARNING : CHECK_PROBLEM, &err);
	check_bwrap(out, uses_bwrap, cancel);
}

/* `folder` need not exist yet. `fix` is given only if space is short. */
static void check_disk(struct checks *out, const char *folder, const char *fix)
{
	auto_free char *existing = xstrdup(folder);
	enum check_status status = CHECK_OK;
	struct statvfs space = { 0 };

	while (statvfs(existing, &space) < 0 && strlen(existing) > 1)
		set_owned(&existing, path_parent(existing));

	int64_t free_bytes = (int64_t)(space.f_bavail * space.f_frsize);

	if (free_bytes < FULL_DISK)
		status = CHECK_PROBLEM;
	else if (free_bytes < LOW_DISK)
		status = CHECK_WARNING;
	checks_add(out, "disk", status, status == CHECK_OK ? NULL : fix, _("%s free for %s"),
		   size_text(free_bytes).text, folder);
}

static int make_writable_folder(const char *path, struct error *err)
{
	if (make_folders(path, 0700, err) < 0)
		return -1;
	if (access(path, W_OK) < 0)
		return error_errno(err, "cannot write to '%s'", path);
	return 0;
}

static void check_cache(struct checks *out)
{
	auto_free char *cache = user_path(FOLDER_CACHE, "");
	auto_free char *fix = xformat(
		_("run 'repro gc', or set XDG_CACHE_HOME to a larger disk; %s's wheels take 6 GB"),
		frameworks_example(EXAMPLE_LARGE_WHEELS));
	auto_error struct error err = { 0 };

	if (make_writable_folder(cache, &err) < 0)
		checks_add(out, "disk", CHECK_PROBLEM, _("make it writable, or set XDG_CACHE_HOME"),
			   "%s", err.message);
	else
		check_disk(out, cache, fix);
}

void doctor_examine(struct checks *out, const char *engine, const struct map *mirrors, int cancel)
{
	auto_engine struct engine *containers = NULL;
	bool on_cluster = streq(engine, "kubernetes");

	if (on_cluster)
		doctor_check_cluster(out, &containers, mirrors, cancel);
	else
		check_engines(out, &containers, engine, cancel);
	if (containers || !on_cluster)
		doctor_check_gpu(out, containers, cancel);
	check_cache(out);
	if (containers && containers->data_folder)
		check_disk(out, containers->data_folder,
			   _("run 'repro gc --images'; a GPU image takes 10 to 30 GB"));
	doctor_check_index(out, cancel);
}
