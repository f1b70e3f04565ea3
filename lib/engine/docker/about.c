/* What kind of engine this is, from /info. */
#include "engine/docker/internal.h"

#include <sys/stat.h>
#include <sys/utsname.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/pattern.h"

#define CACHE_VERSION "2"

const char *architecture_name(const char *spelling)
{
	return streq(spelling, "x86_64")    ? "amd64"
	       : streq(spelling, "aarch64") ? "arm64"
					    : spelling;
}

/* Asking takes a tenth of a trivial run. A local engine makes its socket anew whenever it restarts.
 */
static char *cache_path(const struct docker *docker)
{
	struct stat status;

	if (docker->endpoint.transport != OVER_SOCKET ||
	    stat(docker->endpoint.address, &status) < 0)
		return NULL;

	auto_free char *name = xformat("engines/%.32s", hash_text(docker->endpoint.address).hex);
	return user_path(FOLDER_CACHE, name);
}

static char *socket_stamp(const struct docker *docker)
{
	struct stat status = { 0 };

	stat(docker->endpoint.address, &status);
	return xformat(CACHE_VERSION " %lld.%ld %s", (long long)status.st_ctim.tv_sec,
		       status.st_ctim.tv_nsec,
		       docker->engine.version ? docker->engine.version : "");
}

/* The hard limit of the process behind a local socket; 0 if that cannot be seen. */
static int64_t engines_open_files(const struct docker *docker)
{
	static struct pattern row = { .source = "Max open files +\\d+ +(\\d+)" };
	auto_free char *path = xformat("/proc/%d/limits", endpoint_listener(&docker->endpoint));
	auto_error struct error ignored = { 0 };
	auto_strv struct strv groups = { 0 };
	auto_str struct str limits = { 0 };
	int64_t most = 0;

	if (file_read(&limits, path, MIB, &ignored) == 0 &&
	    pattern_capture(&groups, &row, str_text(&limits)))
		parse_integer(&most, groups.items[1], 1, INT64_MAX);
	return most;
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

static int load_info(json_t **out, struct docker *docker, struct error *err)
{
	static const char *const kept[] = { "Architecture",  "MemTotal", "SecurityOptions",
					    "DockerRootDir", "OSType",	 "DriverStatus" };
	auto_free char *cache = cache_path(docker), *stamp = socket_stamp(docker);
	auto_response struct response info = { 0 };
	auto_error struct error ignored = { 0 };

	if (cache && json_read_file(out, cache, MIB, &ignored) == 0 &&
	    streq(json_get_string(*out, "stamp"), stamp))
		return 0;
	if (docker_call(&info, docker, &(struct request){ .method = "GET", .path = "/info" }, err) <
	    0)
		return -1;
	json_decref(*out);
	*out = json_pack("{so sI}", "stamp", json_text(stamp), "open_files",
			 (json_int_t)engines_open_files(docker));
	for (size_t i = 0; i < COUNT(kept); i++)
		json_object_set(*out, kept[i], json_object_get(info.json, kept[i]));
	if (cache)
		json_write_file(cache, *out, 0, 0644, &ignored);
	return 0;
}

static bool has_option(const json_t *info, const char *name)
{
	const json_t *option;
	size_t i;

	json_array_foreach(json_object_get(info, "SecurityOptions"), i, option)
		if (json_is_string(option) && starts_with(json_string_value(option), name))
			return true;
	return false;
}

int docker_learn_about(struct docker *docker, struct error *err)
{
	struct engine *engine = &docker->engine;
	auto_json json_t *info = NULL;
	struct utsname ours;

	if (load_info(&info, docker, err) < 0)
		return -1;
	uname(&ours);

	const char *machine = json_get_string(info, "Architecture"),
		   *system = json_get_string(info, "OSType");
	docker->architecture = xstrdup(architecture_name(machine ? machine : ours.machine));
	if (!streq(docker->architecture, architecture_name(ours.machine)) ||
	    (system && !streq(system, "linux"))) {
		error_fill(
			err, ERROR_OTHER,
			"the engine runs %s on %s, and this repro carries a guest for Linux on %s",
			system ? system : "Linux", docker->architecture,
			architecture_name(ours.machine));
		return error_advise(err, "run repro on the engine's own machine, built for it");
	}
	docker->has_selinux = has_option(info, "name=selinux");
	docker->has_stock_seccomp = has_option(info, "name=seccomp,profile=default") ||
				    has_option(info, "name=seccomp,profile=builtin");
	docker->digests_all = docker->is_podman || uses_containerd_store(info);
	docker->most_open_files = json_get_integer(info, "open_files");
	docker->remaps_users = has_option(info, "name=userns");
	engine->maps_users = has_option(info, "name=rootless") || docker->remaps_users;
	engine->memory = json_get_integer(info, "MemTotal") > 0 ? json_get_integer(info, "MemTotal")
								: local_memory();
	if (!engine->is_remote && json_get_string(info, "DockerRootDir"))
		engine->data_folder = xstrdup(json_get_text(info, "DockerRootDir"));
	return 0;
}
