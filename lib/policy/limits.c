#include "policy/limits.h"

#include <sys/param.h>
#include <sys/stat.h>

static void default_to(int64_t *limit, int64_t value)
{
	if (!*limit)
		*limit = value;
}

int64_t limits_memory_budget(const struct engine *engine)
{
	return engine->memory / 4 * 3;
}

static int64_t default_memory(const struct engine *engine, int64_t sharers)
{
	/* On a cluster, each sandbox has memory of its own. */
	if (engine->is_cluster)
		return engine->memory;
	return limits_memory_budget(engine) / MAX(sharers, 1) / MIB * MIB;
}

void limits_complete(struct limits *limits, const struct engine *engine, bool expects_hang)
{
	limits->chosen = limits->memory || limits->scratch || limits->processes;
	/* Showing a hang always takes the whole time. */
	default_to(&limits->timeout_ms, (expects_hang ? 60 : 600) * SECONDS);
	default_to(&limits->memory, default_memory(engine, limits->sharers));
	default_to(&limits->scratch, MIN(limits->memory / 2, 8 * GIB));
	default_to(&limits->processes, 4096);
	default_to(&limits->open_files, USUAL_OPEN_FILES);
	default_to(&limits->kept_output, DEFAULT_KEPT_OUTPUT);
	default_to(&limits->copy, MIN(limits->scratch / 2, engine->is_remote ? GIB : 128 * MIB));
}

struct identity identity_for(const struct engine *engine, const char *folder)
{
	struct identity who = { getuid(), getgid() };
	struct stat status;

	/* Our uid means nothing there, and this one is in every image's /etc/passwd. */
	if (engine->is_remote || engine->maps_users)
		return (struct identity){ NOBODY, NOBODY };
	if (!who.uid && folder && stat(folder, &status) == 0)
		who = (struct identity){ status.st_uid, status.st_gid };
	return (struct identity){ who.uid ? who.uid : NOBODY, who.gid ? who.gid : NOBODY };
}

struct identity identity_on_host(const struct engine *engine, const char *folder)
{
	return engine->runs_as_operator ? (struct identity){ getuid(), getgid() }
					: identity_for(engine, folder);
}
