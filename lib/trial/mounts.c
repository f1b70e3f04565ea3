#include "trial/mounts.h"

#include "base/file.h"
#include "base/pattern.h"
#include "wire/wire.h"

void mounts_add(struct mounts *mounts, const char *source, const char *target)
{
	*APPEND(mounts->items, mounts->count) =
		(struct sandbox_mount){ .source = copy_or_null(source), .target = xstrdup(target) };
}

void mounts_add_scratch(struct mounts *mounts)
{
	static const char *const scratch[] = { GUEST_SCRATCH_FOLDERS };

	for (size_t i = 0; i < COUNT(scratch); i++)
		mounts_add(mounts, NULL, scratch[i]);
}

void mounts_clear(struct mounts *mounts)
{
	for (size_t i = 0; i < mounts->count; i++) {
		free(mounts->items[i].source);
		free(mounts->items[i].target);
	}
	free(mounts->items);
	*mounts = (struct mounts){ 0 };
}

int mounts_add_from_option(struct mounts *mounts, const char *text, struct error *err)
{
	static struct pattern bad_target = {
		.source =
			"/\\.\\.?(?:/|$)|^/*$|^/+(?:workspace|tmp)/*$|^/+(?:proc|sys|dev|run)(?:/|$)"
	};
	const char *colon = path_exists(text) ? NULL : strstr(text, ":/");
	auto_free char *given = colon ? xstrndup(text, (size_t)(colon - text)) : xstrdup(text);
	auto_free char *source = *given == '/' ? xstrdup(given) : realpath(given, NULL);

	if (!source)
		return error_errno(err, "cannot mount '%s'", given);

	const char *target = colon ? colon + 1 : source;
	if (pattern_matches(&bad_target, target))
		return error_usage(err, "cannot mount at '%s'; choose a place with PATH:/TARGET",
				   target);
	mounts_add(mounts, source, target);
	return 0;
}
