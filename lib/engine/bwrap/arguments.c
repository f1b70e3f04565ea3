/* Only options that bubblewrap 0.6 has are used without asking its version. */
#include "engine/bwrap/internal.h"

#include <ctype.h>
#include <glob.h>
#include <inttypes.h>
#include <limits.h>

#include "base/file.h"
#include "engine/delivery.h"

#define SYSTEM_PATH "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin"

/* Of /etc, only what programs need in order to run: the rest is the operator's business. */
static const char *const system_files[] = {
	"/usr",
	"/bin",
	"/sbin",
	"/lib",
	"/lib32",
	"/lib64",
	"/etc/alternatives",
	"/etc/ld.so.cache",
	"/etc/ld.so.conf",
	"/etc/ld.so.conf.d",
	"/etc/ssl/certs",
	"/etc/ssl/openssl.cnf",
	"/etc/pki/ca-trust",
	"/etc/pki/tls/certs",
	"/etc/fonts",
	"/etc/os-release",
	"/etc/protocols",
	"/etc/services",
	/* CPU and GPU topology. /sys/fs/cgroup would show the whole machine's counters as ours. */
	"/sys/devices",
	"/sys/bus",
	"/sys/class",
	"/sys/module",
	"/sys/kernel/mm",
};

char *bwrap_store_path(const char *name)
{
	auto_free char *relative = path_join("stores", name);

	return user_path(FOLDER_CACHE, relative);
}

static void show(struct strv *args, const char *path)
{
	char target[PATH_MAX + 1] = { 0 };

	/* /bin and its kin are links into /usr on most systems. */
	if (strchr(path + 1, '/') || readlink(path, target, PATH_MAX) < 0)
		strv_add_each(args, "--ro-bind-try", path, path, NULL);
	else
		strv_add_each(args, "--symlink", target, path, NULL);
}

void bwrap_add_isolation(struct strv *args)
{
	strv_add_each(args, "bwrap", "--unshare-all", "--unshare-user", "--as-pid-1",
		      "--new-session", "--cap-drop", "ALL", "--proc", "/proc", "--dev", "/dev",
		      "--chdir", "/", NULL);
	for (size_t i = 0; i < COUNT(system_files); i++)
		show(args, system_files[i]);
}

/* The prefix may be ~/.local or the root of all of conda, so only these parts of it are shown. */
static void add_python(struct strv *args, const char *interpreter)
{
	static const char *const parts[] = { "bin",	"lib", "lib64",
					     "include", "ssl", "share/zoneinfo" };
	auto_free char *prefix = python_prefix(interpreter);

	for (size_t i = 0; !path_within(prefix, "/usr") && i < COUNT(parts); i++) {
		auto_free char *path = path_join(prefix, parts[i]);

		show(args, path);
	}
}

static void add_scratch(struct strv *args, const struct engine *engine, const char *target,
			int64_t size)
{
	if (strverscmp(engine->version, "0.7") >= 0) {
		strv_add(args, "--size");
		strv_add_owned(args, xformat("%" PRId64, size));
	}
	strv_add_each(args, "--tmpfs", target, NULL);
}

static int shallowest_first(const void *a, const void *b)
{
	return strcmp(((const struct sandbox_mount *)a)->target,
		      ((const struct sandbox_mount *)b)->target);
}

static void add_mounts(struct strv *args, const struct engine *engine,
		       const struct sandbox_spec *spec)
{
	auto_free struct sandbox_mount *mounts = xcalloc(spec->mount_count, sizeof(*mounts));

	memcpy(mounts, spec->mounts, spec->mount_count * sizeof(*mounts));
	qsort(mounts, spec->mount_count, sizeof(*mounts), shallowest_first);
	add_scratch(args, engine, "/dev/shm", spec->scratch);
	for (size_t i = 0; i < spec->mount_count; i++) {
		if (mounts[i].source)
			strv_add_each(args, "--ro-bind", mounts[i].source, mounts[i].target, NULL);
		else
			add_scratch(args, engine, mounts[i].target, spec->scratch);
	}
}

static int add_gpus(struct strv *args, const struct gpu_request *gpus, struct error *err)
{
	static const char *const controls[] = { "/dev/nvidiactl", "/dev/nvidia-uvm",
						"/dev/nvidia-uvm-tools", "/dev/nvidia-caps",
						"/dev/dxg" };
	auto_strv struct strv nodes = { 0 };
	glob_t present = { 0 };

	strv_foreach(device, &gpus->devices) {
		if (!isdigit((unsigned char)**device)) {
			error_fill(err, ERROR_OTHER, "bwrap knows GPUs by number, not as '%s'",
				   *device);
			error_add_advice(err, "give the N of /dev/nvidiaN");
			return error_blame(err, CAUSE_GPU);
		}
		strv_add_owned(&nodes, xformat("/dev/nvidia%s", *device));
	}
	glob("/dev/nvidia[0-9]*", 0, NULL, &present);
	for (size_t i = 0; i < present.gl_pathc && (gpus->count < 0 || i < (size_t)gpus->count);
	     i++)
		strv_add(&nodes, present.gl_pathv[i]);
	globfree(&present);
	for (size_t i = 0; i < COUNT(controls); i++)
		strv_add(&nodes, controls[i]);
	strv_foreach(node, &nodes)
		strv_add_each(args, "--dev-bind-try", *node, *node, NULL);
	return 0;
}

static int add_store(struct strv *args, const struct sandbox_spec *spec, struct error *err)
{
	auto_free char *path = bwrap_store_path(spec->store);

	strv_add_each(args, spec->fills_store ? "--bind" : "--ro-bind", path, STORE_FOLDER, NULL);
	return spec->fills_store ? make_folders(path, 0700, err) : 0;
}

static int add_package_store(struct strv *args, const struct sandbox_spec *spec, struct error *err)
{
	auto_free char *path = bwrap_store_path(spec->package_store);

	if (fills_package_store(spec)) {
		strv_add_each(args, "--bind", path, PACKAGES_FOLDER, NULL);
		return make_folders(path, 0700, err);
	}
	/* A tree that is gone is for the guest to report. */
	strv_add(args, "--ro-bind-try");
	strv_add_owned(args, path_join(path, spec->tree));
	strv_add_owned(args, path_join(PACKAGES_FOLDER, spec->tree));
	return 0;
}

int bwrap_arguments(struct strv *args, struct strv *env, const struct engine *engine,
		    const struct sandbox_spec *spec, struct error *err)
{
	CLEANUP(delivery_clear) struct delivery delivery = { 0 };
	bool offline = spec->network == NETWORK_NONE;

	if (delivery_prepare(&delivery, spec, err) < 0)
		return -1;
	bwrap_add_isolation(args);
	strv_add(args, "--uid");
	strv_add_owned(args, xformat("%u", spec->uid));
	strv_add(args, "--gid");
	strv_add_owned(args, xformat("%u", spec->gid));
	strv_add_each(args, "--hostname", SANDBOX_HOSTNAME, "--ro-bind", delivery.guest, GUEST_PATH,
		      "--ro-bind", delivery.passwd, "/etc/passwd", "--ro-bind", delivery.group,
		      "/etc/group", "--ro-bind-try", offline ? delivery.hosts : "/etc/hosts",
		      "/etc/hosts", NULL);
	if (!offline)
		strv_add_each(args, "--share-net", "--ro-bind-try", "/etc/resolv.conf",
			      "/etc/resolv.conf", NULL);
	add_mounts(args, engine, spec);
	/* After the mounts, as it may lie under /tmp or a home folder. */
	add_python(args, spec->image->python);
	if ((spec->store && add_store(args, spec, err) < 0) ||
	    (spec->package_store && add_package_store(args, spec, err) < 0) ||
	    (gpus_wanted(spec->gpus) && add_gpus(args, spec->gpus, err) < 0))
		return -1;
	strv_add_each(args, "--remount-ro", "/dev", "--remount-ro", "/", "--", GUEST_PATH, NULL);
	strv_add_each(env, "PATH=" SYSTEM_PATH, "HOSTNAME=" SANDBOX_HOSTNAME, NULL);
	return 0;
}
