#include "issue/claim.h"
#include "issue/vocabulary.h"

static const struct accelerator {
	enum device device;
	enum words in_code, in_title, in_text;
} accelerators[] = {
	{ DEVICE_GPU, SAYS_GPU_IN_CODE, SAYS_GPU_IN_TITLE, SAYS_GPU_IN_TEXT },
	{ DEVICE_ASCEND, SAYS_ASCEND_IN_CODE, SAYS_ASCEND_IN_TITLE, SAYS_ASCEND_IN_TEXT },
	{ DEVICE_MPS, SAYS_MPS_IN_CODE, SAYS_MPS_IN_TITLE, SAYS_MPS_IN_TEXT },
	{ DEVICE_XPU, SAYS_XPU_IN_CODE, SAYS_XPU_IN_TITLE, SAYS_XPU_IN_TEXT },
};

const char *device_name(enum device device)
{
	static const char *const names[DEVICE_COUNT] = {
		[DEVICE_CPU] = "cpu", [DEVICE_GPU] = "gpu", [DEVICE_ASCEND] = "Ascend",
		[DEVICE_MPS] = "MPS", [DEVICE_XPU] = "XPU",
	};

	return names[device];
}

const char *platform_name(enum platform platform)
{
	static const char *const names[PLATFORM_COUNT] = {
		[PLATFORM_WINDOWS] = "Windows",
		[PLATFORM_MACOS] = "macOS",
	};

	return names[platform];
}

/* Whether a script that names no device, or falls back on the CPU, used a GPU for the reporter. */
static bool defaults_to_gpu(const struct claim *claim, const char *code, const char *text)
{
	if (claim->subject && claim->subject->gpu_build)
		return pattern_matches(frameworks_pattern(claim->subject->gpu_build), text);
	return pattern_matches(vocabulary(SAYS_ASKS_FOR_GPU), code) &&
	       !pattern_matches(vocabulary(SAYS_HAS_NO_GPU), text);
}

/* Whether a script that asks for an accelerator also computes on the CPU, to compare the two. */
static bool compares_devices(const char *code, const char *title)
{
	static struct pattern fallback = { .source = "(?m)^.*(?:is_available|\\bis_compiled).*$" };
	static struct pattern cpu_result = { .source = "(?i)['\"]cpu['\"]|cpu_|_cpu|CPUPlace" };
	auto_free char *rest = pattern_replace(&fallback, code, "");

	return pattern_matches(&cpu_result, rest) ||
	       (pattern_matches(vocabulary(SAYS_CPU_IN_TITLE), title) &&
		pattern_matches(vocabulary(SAYS_ACCELERATOR), title));
}

static void read_platform(struct claim *claim, const char *title, const char *text)
{
	if (pattern_matches(vocabulary(SAYS_WINDOWS), text))
		claim->system = PLATFORM_WINDOWS;
	else if (pattern_matches(vocabulary(SAYS_MACOS), text))
		claim->system = PLATFORM_MACOS;
	claim->platform_matters = pattern_matches(vocabulary(SAYS_PLATFORM_IN_TITLE), title);
}

void device_read(struct claim *claim, const char *title, const char *whole)
{
	static struct pattern comment = { .source = "(?m)(?:^|\\s)#.*" };
	auto_free char *code = pattern_replace(&comment, str_text(&claim->scripts[0].text), ""),
		       *text = pattern_replace(vocabulary(SAYS_DEVICE_DECOY), whole, "");
	bool may_use_cpu = pattern_matches(vocabulary(SAYS_CPU_IN_CODE), code);
	const struct accelerator *const end = accelerators + COUNT(accelerators), *one;

	read_platform(claim, title, text);
	for (one = accelerators; one < end; one++) {
		if (pattern_matches(vocabulary(one->in_code), code)) {
			bool falls_back = one->device == DEVICE_GPU &&
					  strstr(code, "is_available") &&
					  !defaults_to_gpu(claim, code, text);

			claim->hardware = falls_back ? DEVICE_CPU : one->device;
			claim->viewpoint.compares_devices = compares_devices(code, title);
			/* A script may ask for a device only if it is told to. */
			if (may_use_cpu && pattern_matches(vocabulary(SAYS_CPU_ONLY), text)) {
				claim->hardware = DEVICE_CPU;
				claim->viewpoint.compares_devices = false;
			}
			claim->needs_device =
				!may_use_cpu &&
				!pattern_matches(vocabulary(SAYS_CPU_IN_TITLE), title);
			return;
		}
	}
	for (one = accelerators; one < end && !may_use_cpu; one++) {
		if (pattern_matches(vocabulary(one->in_title), title) ||
		    pattern_matches(vocabulary(one->in_text), text)) {
			claim->hardware = one->device;
			return;
		}
	}
	if (may_use_cpu || pattern_matches(vocabulary(SAYS_CPU_IN_TEXT), text) ||
	    pattern_matches(vocabulary(SAYS_CPU_IN_TITLE), title))
		claim->hardware = DEVICE_CPU;
	else if (defaults_to_gpu(claim, code, text))
		claim->hardware = DEVICE_GPU;
}
