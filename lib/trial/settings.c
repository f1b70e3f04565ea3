#include "trial/settings.h"

#include <inttypes.h>

#include "framework/framework.h"
#include "policy/gpu.h"

char *settings_identity(const struct trial_settings *settings)
{
	const struct limits *limits = &settings->limits;
	auto_free char *gpus = gpu_request_text(&settings->gpus);
	auto_strv struct strv lines = { 0 };

	strv_add_owned(&lines, xformat(REPRO_VERSION " %s %s %" PRId64 " %d%d",
				       settings->engine ? settings->engine : "", gpus,
				       settings->seed, settings->network, settings->deterministic));
	strv_add_owned(&lines, xformat("%" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 " %" PRId64
				       " %" PRId64,
				       limits->timeout_ms, limits->memory, limits->scratch,
				       limits->processes, limits->copy, limits->kept_output));
	strv_add_owned(&lines, xformat("%" PRId64 " %d%d%d", limits->open_files, settings->marks,
				       settings->plain, settings->unreviewed));
	if (settings->downloads)
		strv_add(&lines, settings->downloads);
	strv_add_all(&lines, &settings->env);
	strv_add_all(&lines, &settings->allowed_files);
	for (size_t i = 0; i < settings->mounts.count; i++)
		strv_add_each(&lines, settings->mounts.items[i].source,
			      settings->mounts.items[i].target, NULL);
	if (*frameworks_identity())
		strv_add(&lines, frameworks_identity());
	return strv_join(&lines, "\n");
}

void settings_suit_image(struct trial_settings *settings, bool gpus_given,
			 const struct catalog_entry *entry)
{
	if (!gpus_given && entry && entry->gpu)
		settings->gpus.count = -1;
}
