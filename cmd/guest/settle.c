/*
 * What every command inherits from the guest: variables, and the limit on open files.
 *
 * Images are made for root, and the sandbox's user is not root. So this also finds what the
 * variables name that is closed to that user, for the client to open or to refuse.
 */
#include "guest.h"

#include <glob.h>
#include <sys/param.h>
#include <sys/resource.h>

/* Where `pip install --user` puts root's packages. */
#define ROOTS_USER_BASE "/root/.local"

void settle_variables(const struct str *request)
{
	auto_strv struct strv settings = { 0 };

	wire_get_each(&settings, request, "env");
	strv_foreach(setting, &settings) {
		size_t len = strcspn(*setting, "=");
		bool first = len && (*setting)[len - 1] == '+',
		     last = len && (*setting)[len - 1] == '>';
		auto_free char *name = xstrndup(*setting, len - (first || last));
		const char *value = *setting + len + 1, *old = env_value(name);
		auto_free char *joined = NULL;

		if (old && first)
			joined = xformat("%s:%s", value, old);
		else if (old && last)
			joined = xformat("%s:%s", old, value);
		if ((*setting)[len])
			setenv(name, joined ? joined : value, 1);
		else
			unsetenv(name);
	}
}

static void split_variable(struct strv *folders, const char *name)
{
	if (env_value(name))
		strv_add_split(folders, env_value(name), ":");
}

static bool is_closed(const char *path)
{
	return access(path, X_OK) < 0 && errno == EACCES;
}

/* Report each closed place where a Python may be that comes before the first usable one. */
static void find_closed_pythons(struct str *answer, const struct strv *path)
{
	strv_foreach(folder, path) {
		auto_free char *python = path_join(*folder, "python"),
			       *python3 = path_join(*folder, "python3");
		/* Some frameworks' images name that folder and have no Python in it. */
		const char *field =
			path_within(*folder, ROOTS_USER_BASE) ? "closed" : "closed_python";

		if (access(python, X_OK) == 0 || access(python3, X_OK) == 0)
			return;
		if (is_closed(python))
			wire_put(answer, field, python);
		if (is_closed(python3))
			wire_put(answer, field, python3);
	}
}

static void find_closed_libraries(struct str *answer)
{
	auto_strv struct strv folders = { 0 };

	split_variable(&folders, "PYTHONPATH");
	split_variable(&folders, "LD_LIBRARY_PATH");
	strv_foreach(folder, &folders) {
		auto_free char *inside = path_join(*folder, ".");

		if (is_closed(inside))
			wire_put(answer, "closed", *folder);
	}
}

/* Python looks for a user's packages under HOME, which is not root's in the sandbox. */
static void keep_roots_packages(struct str *answer)
{
	glob_t versions = { 0 };

	if (is_closed(ROOTS_USER_BASE "/lib"))
		wire_put(answer, "closed", ROOTS_USER_BASE "/lib");
	glob(ROOTS_USER_BASE "/lib/python*", 0, NULL, &versions);
	for (size_t i = 0; i < versions.gl_pathc; i++) {
		auto_free char *packages = path_join(versions.gl_pathv[i], "site-packages");

		if (is_closed(packages))
			wire_put(answer, "closed", packages);
		setenv("PYTHONUSERBASE", ROOTS_USER_BASE, 0);
	}
	globfree(&versions);
}

/* With a closed folder on PATH, a command that does not exist fails with EACCES, not ENOENT. */
static void drop_closed_from_path(const struct strv *path)
{
	auto_strv struct strv kept = { 0 };

	strv_foreach(folder, path)
		if (!is_closed(*folder))
			strv_add(&kept, *folder);

	auto_free char *value = strv_join(&kept, ":");
	if (kept.len < path->len)
		setenv("PATH", value, 1);
}

/* Returns the limit that is now in force: as near to `wanted` as the engine lets it be. */
static int64_t limit_open_files(int64_t wanted)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) < 0)
		give_up("cannot read the limit on open files");
	limit.rlim_cur = MIN((rlim_t)wanted, limit.rlim_max);
	if (setrlimit(RLIMIT_NOFILE, &limit) < 0)
		give_up("cannot set the limit on open files");
	return (int64_t)limit.rlim_cur;
}

void settle(const struct str *request)
{
	auto_strv struct strv path = { 0 };
	auto_str struct str answer = { 0 };
	const char *layer = wire_get(request, "layer");
	auto_free char *damaged = layer ? damage_find(layer) : NULL;

	if (damaged)
		wire_put(&answer, "damaged", damaged);
	settle_variables(request);
	split_variable(&path, "PATH");
	find_closed_pythons(&answer, &path);
	find_closed_libraries(&answer);
	if (wire_get_number(request, "as_root", 0))
		keep_roots_packages(&answer);
	drop_closed_from_path(&path);
	wire_put_number(&answer, "open_files",
			limit_open_files(wire_get_number(request, "open_files", 0)));
	channel_send(WIRE_SETTLE, answer.data, answer.len);
}
