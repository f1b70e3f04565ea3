#include "base/pattern.h"
#include "issue/claim.h"

static struct accelerator {
	enum device device;
	struct pattern in_code, in_title, in_text;
} accelerators[] = {
	{ DEVICE_GPU,
	  { .source =
		    "(?i)\\.cuda\\(|['\"](?:cuda|gpu)(?::[\\d{].*?)?['\"]|CUDAPlace|use_gpu *= *True|enable_use_gpu|\\btorch\\.cuda\\.(?!is_av|manual_seed|empty_c|device_count)|['\"]nccl['\"]|\\.to\\(0\\)" },
	  { .source =
		    "(?i)(?<![a-z])(?:gpu|cuda|cudnn|cublas|nccl|tensorrt|triton|rocm)(?![a-z])|显卡|显存|多卡" },
	  { .source =
		    "\\.cu:\\d|\\.cu\\(\\d|CUDA error|CUDNN_STATUS|CUBLAS_STATUS|Place\\(gpu|phi::GPUContext|CUDAPlace\\(|device='cuda|GPU Compute Capability|(?i:\\b(?:only )?on (?:the |a |my )?(?:gpu|cuda)\\b|(?:gpu|显卡) ?[上下]|/device gpu)" } },
	{ DEVICE_ASCEND,
	  { .source = "(?i)['\"](?:ascend|npu(?::\\d)?)['\"]|\\.npu\\(" },
	  { .source = "(?i)ascend|昇腾|(?<![a-z])npu(?![a-z])|910[AB]?\\b" },
	  { .source = "(?i)/device ascend|ascend ?[39]10|昇腾|Place\\(npu" } },
	{ DEVICE_MPS,
	  { .source = "['\"]mps(?::0)?['\"]" },
	  { .source = "(?i)\\bmps\\b" },
	  { .source = "device='mps" } },
	{ DEVICE_XPU,
	  { .source = "['\"]xpu(?::\\d)?['\"]|\\.xpu\\(|XPUPlace" },
	  { .source = "(?i)(?<![a-z])(?:xpu|dcu|mlu)(?![a-z])|昆仑" },
	  { .source = "device='xpu|Place\\(xpu" } },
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

/* These use a GPU whenever their build has one. */
static bool defaults_to_gpu(const struct claim *claim, const char *code, const char *text)
{
	static struct pattern paddle_build = {
		.source =
			"(?i)paddle(?:paddle)?[-_ ]gpu|Paddle With CUDA: *True|paddle:[\\d.]+-gpu|\\d\\.post1\\d\\d"
	};
	static struct pattern asks = { .source = "cuda\\.is_available" },
			      has_none = { .source = "Is CUDA available: *False" };

	if (claim->subject && streq(claim->subject->module, "paddle"))
		return pattern_matches(&paddle_build, text);
	return pattern_matches(&asks, code) && !pattern_matches(&has_none, text);
}

static void read_platform(struct claim *claim, const char *title, const char *text)
{
	static struct pattern windows = {
		.source =
			"(?i)\\bwindows(?: ?(?:1[01]|7|server))|\\bwin ?1[01]\\b|on windows|OS: *(?:Microsoft )?windows|\\b[C-F]:\\\\\\w"
	};
	static struct pattern mac = {
		.source = "(?i)\\bmac ?os|\\bdarwin\\b|apple (?:silicon|M\\d)|\"/Users/\\w"
	};
	static struct pattern named = {
		.source = "(?i)\\b(?:windows|win ?1[01]|mac(?: ?os)?|aarch64|arm(?:64)?|jetson)\\b"
	};

	claim->system = pattern_matches(&windows, text) ? PLATFORM_WINDOWS
			: pattern_matches(&mac, text)	? PLATFORM_MACOS
							: PLATFORM_UNSTATED;
	claim->platform_matters = pattern_matches(&named, title);
}

void device_read(struct claim *claim, const char *title, const char *whole)
{
	static struct pattern comment = { .source = "(?m)(?:^|\\s)#.*" };
	static struct pattern cpu_in_code = {
		.source =
			"(?i)['\"]cpu['\"]|CPUPlace|use_gpu *= *False|cuda\\.is_available|is_compiled_with_cuda"
	};
	static struct pattern cpu_in_words = {
		.source =
			"(?i)\\bcpu[ -]only|only (?:on )?(?:the )?cpu|\\bno gpu|(?:只|仅)(?:使?用|在)? ?cpu|[(（]cpu[)）]|/device cpu|Place\\(cpu"
	};
	static struct pattern cpu_in_title = { .source = "(?i)(?<![a-z])cpu(?![a-z])" };
	/* MindSpore's blank form lists all three. A device on which it works is not the one. */
	static struct pattern blank_form = {
		.source =
			"(?is)/device ascend.{1,40}/device gpu.{1,40}/device cpu|"
			"(?<!not |n't |longer |never )\\b(?:works?|worked|(?:runs?|is) (?:fine|ok|correct))\\b[a-z ]{0,12} on (?:the |a |my )?(?:gpu|cuda)\\b|"
			"(?:gpu|显卡) ?[上下](?:是|运行|跑)?(?:正常|没有?问题)"
	};
	auto_free char *code = pattern_replace(&comment, str_text(&claim->scripts[0].text), ""),
		       *text = pattern_replace(&blank_form, whole, "");
	bool may_use_cpu = pattern_matches(&cpu_in_code, code);
	struct accelerator *const end = accelerators + COUNT(accelerators), *one;

	read_platform(claim, title, text);
	for (one = accelerators; one < end; one++) {
		if (pattern_matches(&one->in_code, code)) {
			claim->hardware = one != accelerators || !strstr(code, "is_available") ||
							  defaults_to_gpu(claim, code, text)
						  ? one->device
						  : DEVICE_CPU;
			claim->needs_device =
				!may_use_cpu && !pattern_matches(&cpu_in_title, title);
			return;
		}
	}
	for (one = accelerators; one < end && !may_use_cpu; one++) {
		if (pattern_matches(&one->in_title, title) ||
		    pattern_matches(&one->in_text, text)) {
			claim->hardware = one->device;
			return;
		}
	}
	if (may_use_cpu || pattern_matches(&cpu_in_words, text) ||
	    pattern_matches(&cpu_in_title, title))
		claim->hardware = DEVICE_CPU;
	else if (defaults_to_gpu(claim, code, text))
		claim->hardware = DEVICE_GPU;
}
