#include "engine/bwrap/internal.h"

#include <fcntl.h>
#include <glob.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/process.h"

#define ASK_PATIENCE_MS (15 * SECONDS)

char *python_prefix(const char *interpreter)
{
	auto_free char *bin = path_parent(interpreter);

	return path_parent(bin);
}

static bool is_program(const char *path)
{
	auto_close int fd = open(path, O_RDONLY | O_CLOEXEC);
	char magic[4];

	return read(fd, magic, sizeof(magic)) == sizeof(magic) &&
	       memcmp(magic, "\177ELF", sizeof(magic)) == 0;
}

/* Whether this is the interpreter itself, beside its standard library, and not a shim or a copy. */
static bool is_installation(const char *real, const char *version)
{
	auto_free char *prefix = python_prefix(real);
	auto_free char *library = xformat("%s/lib/python%s/os.py", prefix, version);
	auto_free char *library64 = xformat("%s/lib64/python%s/os.py", prefix, version);

	return is_program(real) && (path_exists(library) || path_exists(library64));
}

/* Run a wrapper, or a virtual environment's copy, to ask which installation is behind it. */
static char *ask_wrapper(const char *path, const char *version, int cancel)
{
	auto_error struct error ignored = { 0 };
	auto_strv struct strv args = { 0 };
	auto_str struct str prefix = { 0 };

	strv_add_each(&args, path, "-I", "-c", "import sys; sys.stdout.write(sys.base_prefix)",
		      NULL);
	if (process_run(&prefix, &args, NULL, patience_for(ASK_PATIENCE_MS, cancel), &ignored) < 0)
		return NULL;

	auto_free char *interpreter = xformat("%s/bin/python%s", str_text(&prefix), version);
	return realpath(interpreter, NULL);
}

/* The newest of what a pattern matches comes first. */
static void add_matches(struct strv *folders, const char *root, const char *pattern)
{
	auto_free char *full = path_join(root ? root : "", pattern);
	auto_strv struct strv found = { 0 };
	glob_t matches = { 0 };

	if (root && glob(full, GLOB_NOSORT, NULL, &matches) == 0)
		for (size_t i = 0; i < matches.gl_pathc; i++)
			strv_add(&found, matches.gl_pathv[i]);
	globfree(&matches);
	strv_sort(&found, strverscmp);
	for (size_t i = found.len; i--;)
		strv_add(folders, found.items[i]);
}

static void add_conda_environments(struct strv *folders)
{
	auto_free char *path = path_join(home_folder(), ".conda/environments.txt");
	auto_error struct error ignored = { 0 };
	auto_strv struct strv prefixes = { 0 };
	auto_str struct str list = { 0 };

	file_read(&list, path, MIB, &ignored);
	strv_add_split(&prefixes, str_text(&list), "\r\n");
	strv_foreach(prefix, &prefixes)
		strv_add_owned(folders, path_join(*prefix, "bin"));
}

/* PATH, and then where version managers keep what is not active. */
static void list_folders(struct strv *folders)
{
	auto_strv struct strv path = { 0 };

	strv_add_split(&path, env_value("PATH") ? env_value("PATH") : "/usr/bin", ":");
	strv_foreach(folder, &path) {
		/* pyenv's, asdf's and mise's shims are slow, and fail for a version that is not
		 * active. */
		if (ends_with(*folder, "/shims")) {
			add_matches(folders, *folder, "../versions/*/bin");
			add_matches(folders, *folder, "../installs/python/*/bin");
		}
		if (**folder == '/')
			strv_add(folders, *folder);
	}
	add_matches(folders, env_value("PYENV_ROOT"), "versions/*/bin");
	add_matches(folders, home_folder(), ".pyenv/versions/*/bin");
	add_matches(folders, env_value("UV_PYTHON_INSTALL_DIR"), "cpython-*/bin");
	add_matches(folders, env_value("XDG_DATA_HOME"), "uv/python/cpython-*/bin");
	add_matches(folders, home_folder(), ".local/share/uv/python/cpython-*/bin");
	add_conda_environments(folders);
}

static char *find_installation(const char *version, int cancel)
{
	auto_strv struct strv folders = { 0 };

	list_folders(&folders);
	strv_foreach(folder, &folders) {
		auto_free char *path = xformat("%s/python%s", *folder, version);
		auto_free char *real = access(path, X_OK) == 0 ? realpath(path, NULL) : NULL;

		if (real && !is_installation(real, version))
			set_owned(&real, ask_wrapper(path, version, cancel));
		if (real && is_installation(real, version))
			return TAKE(real);
	}
	return NULL;
}

void bwrap_find_python(struct image *out, const char *version, int cancel)
{
	auto_free char *real = find_installation(version, cancel);
	struct stat status;

	image_clear(out);
	if (!real || stat(real, &status) < 0)
		return;

	/* An upgrade of the interpreter is another image. */
	auto_free char *identity = xformat("%s %lld %lld", real, (long long)status.st_size,
					   (long long)status.st_mtime);
	out->id = xformat("sha256:%s", hash_text(identity).hex);
	out->python = TAKE(real);
}
