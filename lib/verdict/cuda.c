#include "verdict/cuda.h"

#include <stdio.h>

#include "base/pattern.h"
#include "env/version.h"

/* A kernel also runs on later GPUs of its own major capability, so only those count. */
static const struct {
	const char *capability, *cuda;
} first_support[] = { { "10", "12.8" }, { "9", "11.8" }, { "8", "11.0" }, { "7", "9.0" } };

/* Each major version of CUDA drops the oldest GPUs. */
static const struct {
	const char *cuda, *capability;
} oldest_support[] = { { "13", "7.5" }, { "12", "5.0" }, { "11", "3.5" } };

static struct {
	struct pattern name;
	const char *capability;
} cards[] = {
	{ { .source = "\\bRTX ?50[5-9]0" }, "12.0" },
	{ { .source = "\\b(?:NVIDIA )G?B[23]00\\b" }, "10.0" },
	{ { .source = "\\bG?H[128]00\\b" }, "9.0" },
	{ { .source = "\\bRTX ?40[5-9]0|NVIDIA L40?S?\\b" }, "8.9" },
	{ { .source = "\\bRTX ?(?:30[5-9]0|A[2-6]000)|NVIDIA A(?:10|16|40)G?\\b" }, "8.6" },
	{ { .source = "\\bA[18]00\\b|NVIDIA A30\\b" }, "8.0" },
};

void gpu_fact_set(char fact[8], const char *version)
{
	auto_free char *minor = version_minor(version ? version : "");

	if (!*fact)
		snprintf(fact, 8, "%s", minor);
}

static void read_fact(char fact[8], struct pattern *pattern, const char *text)
{
	auto_strv struct strv groups = { 0 };

	if (*fact || !pattern_capture(&groups, pattern, text) || groups.len < 3)
		return;

	auto_free char *version = xformat("%s.%s", groups.items[1], groups.items[2]);

	gpu_fact_set(fact, version);
}

void gpu_facts_from_text(struct gpu_facts *facts, const char *text)
{
	static struct pattern driver = {
		.source =
			"(?:Driver API Version|Driver Version: [\\d.]+ +CUDA Version): *(\\d\\d?)\\.(\\d)"
	};
	static struct pattern capability = {
		.source =
			"(?|Compute Capability: *(\\d\\d?)\\.(\\d)|with CUDA capability sm_(\\d\\d?)(\\d)\\b)"
	};

	read_fact(facts->cuda, frameworks_pattern(WORDS_CUDA_VERSION), text);
	read_fact(facts->driver, &driver, text);
	read_fact(facts->capability, &capability, text);
	for (size_t i = 0; !*facts->capability && *facts->cuda && i < COUNT(cards); i++)
		if (pattern_matches(&cards[i].name, text))
			gpu_fact_set(facts->capability, cards[i].capability);
}

void gpu_facts_from_entry(struct gpu_facts *facts, const struct catalog_entry *entry)
{
	static struct pattern tagged = { .source = "cuda-?(\\d\\d?)\\.(\\d)" };

	read_fact(facts->cuda, &tagged, entry->image);
	gpu_fact_set(facts->oldest, entry->oldest_gpu);
}

const char *gpu_needs_cuda(const struct gpu_facts *facts)
{
	for (size_t i = 0; i < COUNT(first_support); i++)
		if (version_compare(facts->capability, first_support[i].capability) >= 0)
			return first_support[i].cuda;
	return NULL;
}

bool gpu_is_newer_than_cuda(const struct gpu_facts *facts)
{
	return *facts->cuda && gpu_needs_cuda(facts) &&
	       version_compare(facts->cuda, gpu_needs_cuda(facts)) < 0;
}

static const char *oldest_capability(const struct gpu_facts *facts)
{
	for (size_t i = 0; !*facts->oldest && i < COUNT(oldest_support); i++)
		if (version_compare(facts->cuda, oldest_support[i].cuda) >= 0)
			return oldest_support[i].capability;
	return facts->oldest;
}

bool gpu_lacks_kernels(const struct gpu_facts *facts)
{
	return gpu_is_newer_than_cuda(facts) ||
	       (*facts->capability &&
		version_compare(facts->capability, oldest_capability(facts)) < 0);
}

/* From CUDA 11 on, a driver runs later toolkits of its own major version. */
bool driver_is_too_old(const struct gpu_facts *facts)
{
	long built = strtol(facts->cuda, NULL, 10), driven = strtol(facts->driver, NULL, 10);

	if (!built || !driven)
		return false;
	if (built < 11)
		return version_compare(facts->driver, facts->cuda) < 0;
	return driven < built;
}

const struct catalog_entry *gpu_fitting_image(const struct gpu_facts *facts,
					      const struct catalog *catalog,
					      const struct project *project, const char *version)
{
	const struct catalog_entry *best = NULL;
	const char *best_release = NULL;

	for (size_t i = 0; i < catalog->count; i++) {
		const struct catalog_entry *entry = catalog->entries[i];
		const char *release = catalog_release(catalog, entry, project);
		struct gpu_facts with = *facts;

		*with.cuda = *with.oldest = '\0';
		gpu_facts_from_entry(&with, entry);
		if (!entry->gpu || !entry->origin || !release || !*with.cuda ||
		    version_compare(release, version) < 0 || gpu_lacks_kernels(&with) ||
		    driver_is_too_old(&with) ||
		    (best && version_compare(release, best_release) >= 0))
			continue;
		best = entry;
		best_release = release;
	}
	return best;
}
