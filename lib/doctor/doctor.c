#include "doctor/doctor.h"

#include <sys/statvfs.h>

#include "base/file.h"
#include "base/process.h"
#include "base/units.h"
#include "doctor/cluster.h"
#include "engine/bwrap/bwrap.h"
#include "policy/gpu.h"

#define LOW_DISK (20 * GIB)
#define FULL_DISK GIB

static PRINTF(5, 6) void find(json_t *findings, const char *name, const char *status,
			      const char *fix, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	auto_free char *text = xvformat(format, args);
	va_end(args);
	json_array_append_new(findings, json_pack("{ss ss so so}", "name", name, "status", status,
						  "text", json_text(text), "fix", json_text(fix)));
}

static void check_pythons(json_t *findings, struct engine *engine)
{
	auto_strv struct strv versions = { 0 };

	for (int minor = 7; minor < 20; minor++) {
		auto_free char *reference = xformat(HOST_PYTHON "3.%d", minor);
		auto_error struct error ignored = { 0 };
		auto_image struct image python = { 0 };

		if (engine->ops->resolve(&python, engine, reference, RESOLVE_LOCAL, NULL,
					 &ignored) == 0 &&
		    python.id)
			strv_add(&versions, reference + strlen(HOST_PYTHON));
	}

	auto_free char *list = strv_join(&versions, ", ");
	if (versions.len)
		find(findings, "python", "ok", NULL, "bwrap can use %s", list);
	else
		find(findings, "python", "warning",
		     "install one: 'sudo apt install python3', or 'uv python install 3.11'",
		     "bwrap finds no Python 3.7 or later");
}

static int try_engine(struct engine **out, const char *name, int cancel, struct error *err)
{
	if (engine_open(out, name, cancel, err) < 0)
		return -1;
	return (*out)->has_images ? 0 : bwrap_try(*out, err);
}

/* Only the failure of the engine that a run would use is a problem. */
static void check_engines(json_t *findings, struct engine **docker, const char *chosen, int cancel)
{
	auto_error struct error no_docker = { 0 }, no_bwrap = { 0 };
	auto_engine struct engine *bwrap = NULL;
	bool has_docker = try_engine(docker, "docker", cancel, &no_docker) == 0;
	bool has_bwrap = try_engine(&bwrap, "bwrap", cancel, &no_bwrap) == 0;
	bool uses_bwrap =
		chosen ? streq(chosen, "bwrap") : !has_docker && no_docker.code == ERROR_NOT_FOUND;

	if (has_docker)
		find(findings, "docker", "ok", NULL, "%s %s at %s", (*docker)->product,
		     (*docker)->version ? (*docker)->version : "", (*docker)->address);
	else
		find(findings, "docker", uses_bwrap ? "warning" : "problem", no_docker.advice, "%s",
		     no_docker.message);
	if (!has_bwrap) {
		find(findings, "bwrap", uses_bwrap ? "problem" : "warning", no_bwrap.advice, "%s",
		     no_bwrap.message);
		return;
	}
	find(findings, "bwrap", "ok", NULL, "bubblewrap %s%s", bwrap->version,
	     uses_bwrap ? ", which runs will use" : "");
	check_pythons(findings, bwrap);
}

static bool has_nvidia_card(void)
{
	auto_error struct error ignored = { 0 };
	auto_strv struct strv devices = { 0 };

	list_folder(&devices, "/sys/bus/pci/devices", &ignored);
	strv_foreach(device, &devices) {
		auto_free char *path = xformat("/sys/bus/pci/devices/%s/vendor", *device);
		auto_str struct str vendor = { 0 };

		if (file_read(&vendor, path, KIB, &ignored) == 0 &&
		    starts_with(str_text(&vendor), "0x10de"))
			return true;
	}
	return false;
}

static void check_toolkit(json_t *findings, const struct engine *docker, int cancel)
{
	bool is_podman = streq(docker->product, "Podman");
	auto_error struct error err = { 0 };
	auto_strv struct strv args = { 0 };
	auto_str struct str answer = { 0 };

	strv_add_each(&args, "nvidia-ctk", is_podman ? "cdi" : "--version",
		      is_podman ? "list" : NULL, NULL);
	if (process_run(&answer, &args, NULL, patience_for(15 * SECONDS, cancel), &err) < 0)
		find(findings, "toolkit", "warning",
		     "install the NVIDIA Container Toolkit and restart the engine, or use --engine bwrap",
		     "containers cannot get the GPU: %s", err.message);
	else if (is_podman && !strstr(str_text(&answer), "nvidia.com/gpu"))
		find(findings, "toolkit", "warning",
		     "run 'sudo nvidia-ctk cdi generate --output=/etc/cdi/nvidia.yaml'",
		     "Podman has no CDI description of the GPU");
	else
		find(findings, "toolkit", "ok", NULL, "the NVIDIA Container Toolkit is installed");
}

static void check_gpu(json_t *findings, const struct engine *docker, int cancel)
{
	auto_strv struct strv args = { 0 }, gpus = { 0 }, fields = { 0 };
	auto_error struct error err = { 0 };
	auto_str struct str answer = { 0 };

	if (docker && docker->is_remote) {
		find(findings, "gpu", "ok", NULL,
		     "those of the engine's machine, which are checked when a run asks for them");
		return;
	}
	strv_add_each(&args, "nvidia-smi", "--query-gpu=driver_version,name",
		      "--format=csv,noheader", NULL);
	process_run(&answer, &args, NULL, patience_for(30 * SECONDS, cancel), &err);
	strv_add_split(&gpus, str_text(&answer), "\n");
	strv_add_split(&fields, gpus.len ? gpus.items[0] : "", ",");
	if (!err.message && fields.len == 2) {
		find(findings, "gpu", "ok", NULL, "%zu x%s", gpus.len, fields.items[1]);
		find(findings, "driver", "ok", NULL, "%s", fields.items[0]);
		if (docker)
			check_toolkit(findings, docker, cancel);
	} else if (err.code != ERROR_NOT_FOUND || host_has_gpu() || has_nvidia_card()) {
		find(findings, "driver", "warning",
		     "install or reinstall NVIDIA's driver, and reboot",
		     "the GPU's driver does not answer: %s",
		     err.message ? err.message : "nvidia-smi lists no GPU");
	} else {
		find(findings, "gpu", "warning",
		     "use the -cpu images, or reach a machine that has one with DOCKER_HOST=ssh://HOST",
		     "this machine has no NVIDIA GPU");
	}
}

static void check_disk(json_t *findings, const char *folder, const char *fix)
{
	auto_free char *existing = xstrdup(folder);
	struct statvfs space = { 0 };

	while (statvfs(existing, &space) < 0 && strlen(existing) > 1)
		set_owned(&existing, path_parent(existing));

	int64_t free_bytes = (int64_t)(space.f_bavail * space.f_frsize);
	find(findings, "disk",
	     free_bytes < FULL_DISK  ? "problem"
	     : free_bytes < LOW_DISK ? "warning"
				     : "ok",
	     free_bytes < LOW_DISK ? fix : NULL, "%s free for %s", size_text(free_bytes).text,
	     folder);
}

static void check_index(json_t *findings, int cancel)
{
	auto_error struct error err = { 0 };
	auto_free char *where = NULL;

	if (doctor_try_index(&where, cancel, &err) == 0)
		find(findings, "index", "ok", NULL, "%s answers", where);
	else
		find(findings, "index", "warning", err.advice, "%s", err.message);
}

void doctor_examine(json_t *findings, const char *engine, const json_t *mirrors, int cancel)
{
	auto_free char *cache = user_path(FOLDER_CACHE, "");
	auto_engine struct engine *docker = NULL;
	auto_error struct error err = { 0 };

	if (streq(engine, "kubernetes"))
		doctor_check_cluster(findings, &docker, mirrors, cancel);
	else
		check_engines(findings, &docker, engine, cancel);
	if (docker || !streq(engine, "kubernetes"))
		check_gpu(findings, docker, cancel);
	if (make_folders(cache, 0700, &err) < 0 ||
	    (access(cache, W_OK) < 0 && error_errno(&err, "cannot write to '%s'", cache)))
		find(findings, "disk", "problem", "make it writable, or set XDG_CACHE_HOME", "%s",
		     err.message);
	else
		check_disk(
			findings, cache,
			"run 'repro gc', or set XDG_CACHE_HOME to a larger disk; PyTorch's wheels take 6 GB");
	if (docker && docker->data_folder)
		check_disk(findings, docker->data_folder,
			   "run 'repro gc --images'; a GPU image takes 10 to 30 GB");
	check_index(findings, cancel);
}
