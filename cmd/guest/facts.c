/* Engines silently drop settings, so the record takes what is enforced from the kernel. */
#include "guest.h"

#include <fcntl.h>
#include <glob.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#define CGROUP "/sys/fs/cgroup/"
/* cgroup v1 spells "no limit" as a number near the largest there is. */
#define NO_LIMIT ((int64_t)1 << 60)

char *facts_lookup(const char *path, const char *key)
{
	auto_error struct error err = { 0 };
	auto_str struct str text = { 0 };
	auto_strv struct strv lines = { 0 };

	if (file_read(&text, path, 64 * KIB, &err) < 0)
		return NULL;
	strv_add_split(&lines, str_text(&text), "\n");
	strv_foreach(line, &lines)
		if (starts_with(*line, key))
			return trimmed(*line + strlen(key));
	return NULL;
}

/* A number from cgroup v2's file or else from v1's; -1 if neither has one. */
static int64_t cgroup_number(const char *v2_path, const char *v1_path, const char *key)
{
	auto_free char *text = facts_lookup(path_exists(v2_path) ? v2_path : v1_path, key);
	int64_t number = -1;

	parse_integer(&number, text, 0, NO_LIMIT);
	return number;
}

static bool has_network(void)
{
	auto_error struct error err = { 0 };
	auto_str struct str routes = { 0 };

	/* Without a network the table is its heading alone. */
	if (file_read(&routes, "/proc/net/route", MIB, &err) < 0)
		return true;
	return strchr(str_text(&routes), '\n') != strrchr(str_text(&routes), '\n');
}

/* Count the GPUs that can be opened. */
static int64_t count_gpus(void)
{
	glob_t nodes = { 0 };
	int64_t count = 0;

	glob("/dev/nvidia[0-9]*", 0, NULL, &nodes);
	for (size_t i = 0; i < nodes.gl_pathc; i++) {
		auto_close int fd = open(nodes.gl_pathv[i], O_RDWR | O_CLOEXEC);

		count += fd >= 0;
	}
	globfree(&nodes);
	return count;
}

/* Some distributions keep the driver's nodes to the members of a group, such as `video`. */
static void describe_closed_gpus(struct str *fields)
{
	glob_t nodes = { 0 };

	glob("/dev/nvidia*", 0, NULL, &nodes);
	for (size_t i = 0; i < nodes.gl_pathc; i++) {
		struct stat status;

		if (stat(nodes.gl_pathv[i], &status) < 0 || !S_ISCHR(status.st_mode) ||
		    access(nodes.gl_pathv[i], R_OK | W_OK) == 0)
			continue;
		wire_put(fields, "closed_gpu", nodes.gl_pathv[i]);
		if ((status.st_mode & 060) == 060)
			wire_put_number(fields, "gpu_group", status.st_gid);
	}
	globfree(&nodes);
}

void facts_describe(struct str *fields)
{
	auto_free char *capabilities = facts_lookup("/proc/self/status", "CapPrm:");

	struct statvfs scratch = { 0 };

	statvfs(GUEST_WORKSPACE, &scratch);
	wire_put_number(fields, "scratch", (int64_t)(scratch.f_blocks * scratch.f_frsize));
	wire_put_number(fields, "uid", getuid());
	wire_put_number(fields, "capabilities", !streq(capabilities, "0000000000000000"));
	wire_put_number(fields, "network", has_network());
	wire_put_number(fields, "cpu_limit", cpu_limit());
	wire_put_number(fields, "gpus", count_gpus());
	describe_closed_gpus(fields);
	/* WSL 2 has one node for all of them. */
	if (path_exists("/dev/dxg"))
		wire_put_number(fields, "gpus_uncounted", 1);
	wire_put_number(
		fields, "memory",
		cgroup_number(CGROUP "memory.max", CGROUP "memory/memory.limit_in_bytes", ""));
	wire_put_number(fields, "processes",
			cgroup_number(CGROUP "pids.max", CGROUP "pids/pids.max", ""));
}

struct limit_counts facts_count_limits(void)
{
	return (struct limit_counts){
		.oom_kills = cgroup_number(CGROUP "memory.events",
					   CGROUP "memory/memory.oom_control", "oom_kill "),
		.machines_oom_kills = cgroup_number("/proc/vmstat", "/proc/vmstat", "oom_kill "),
		.refused_forks =
			cgroup_number(CGROUP "pids.events", CGROUP "pids/pids.events", "max "),
	};
}

void facts_describe_limits(struct str *fields, struct limit_counts before)
{
	static const char *const scratch[] = { GUEST_SCRATCH_FOLDERS, "/dev/shm" };
	struct limit_counts now = facts_count_limits();

	if (before.oom_kills >= 0)
		wire_put_number(fields, "oom_kills", now.oom_kills - before.oom_kills);
	/* With no cgroup of our own, whatever the kernel killed may have been ours. */
	else if (now.machines_oom_kills > before.machines_oom_kills)
		wire_put_number(fields, "oom_nearby", 1);
	if (before.refused_forks >= 0)
		wire_put_number(fields, "refused_forks", now.refused_forks - before.refused_forks);
	for (size_t i = 0; i < COUNT(scratch); i++) {
		struct statvfs space;

		if (statvfs(scratch[i], &space) == 0 && space.f_blocks && !space.f_bavail &&
		    !(space.f_flag & ST_RDONLY))
			wire_put(fields, "full", scratch[i]);
	}
}
