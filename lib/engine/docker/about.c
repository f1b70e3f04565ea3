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
	if (streq(spelling, "x86_64"))
		return "amd64";
	if (streq(spelling, "aarch64"))
		return "arm64";
	return spelling;
}

/* Where a local engine's /info is kept, since asking takes a tenth of a trivial run; or NULL. */
static char *cache_path(const struct docker *docker)
{
	struct stat status;

	if (docker->endpoint.transport != OVER_SOCKET ||
	    stat(docker->endpoint.address, &status) < 0)
		return NULL;

	auto_free char *name = xformat("engines/%.32s", hash_text(docker->endpoint.address).hex);
	return user_path(FOLDER_CACHE, name);
}

/* What tells a stale cache: a local engine makes its socket anew whenever it restarts. */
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

/* Get the summary of /info, from the cache if it is there, and learn the limit on open files. */
static int load_info(json_t **out, struct docker *docker, struct error *err)
{
	auto_free char *cache = cache_path(docker), *stamp = socket_stamp(docker);
	auto_response struct response info = { 0 };
	auto_error struct error ignored = { 0 };
	auto_json json_t *cached = NULL;

	if (cache && json_read_file(&cached, cache, MIB, &ignored) == 0 &&
	    streq(json_get_string(cached, "stamp"), stamp)) {
		docker->most_open_files = json_get_integer(cached, "open_files");
		*out = TAKE(cached);
		return 0;
	}
	if (docker_get(&info, docker, "/info", err) < 0)
		return -1;
	docker->most_open_files = engines_open_files(docker);
	*out = answer_summarise_info(info.json);
	json_object_set_new(*out, "stamp", json_text(stamp));
	json_object_set_new(*out, "open_files", json_integer(docker->most_open_files));
	if (cache)
		json_write_file(cache, *out, 0, 0644, &ignored);
	return 0;
}

/* Note the engine's architecture, and refuse a machine on which the guest cannot run. */
static int check_machine(struct docker *docker, const struct engine_info *info, struct error *err)
{
	struct utsname machine;

	uname(&machine);

	const char *ours = architecture_name(machine.machine);

	docker->architecture =
		xstrdup(info->architecture ? architecture_name(info->architecture) : ours);
	if (streq(docker->architecture, ours) && (!info->system || streq(info->system, "linux")))
		return 0;
	error_fill(err, ERROR_OTHER,
		   "the engine runs %s on %s, and this repro carries a guest for Linux on %s",
		   info->system ? info->system : "Linux", docker->architecture, ours);
	return error_advise(err, "run repro on the engine's own machine, built for it");
}

int docker_learn_about(struct docker *docker, struct error *err)
{
	struct engine *engine = &docker->engine;
	auto_json json_t *summary = NULL;

	if (load_info(&summary, docker, err) < 0)
		return -1;

	const struct engine_info info = answer_engine_info(summary);

	if (check_machine(docker, &info, err) < 0)
		return -1;
	docker->has_selinux = info.has_selinux;
	docker->has_stock_seccomp = info.has_stock_seccomp;
	docker->digests_all = docker->is_podman || info.uses_containerd_store;
	docker->remaps_users = info.remaps_users;
	engine->maps_users = info.is_rootless || info.remaps_users;
	engine->memory = info.memory > 0 ? info.memory : local_memory();
	if (!engine->is_remote && info.data_folder)
		engine->data_folder = xstrdup(info.data_folder);
	return 0;
}
