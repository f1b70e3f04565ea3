#include "privacy/variables.h"

#include "framework/framework.h"
#include "privacy/finds.h"
#include "privacy/suspicion.h"

#define NUMBER "[-+]?\\d{1,10}(?:\\.\\d{1,20}){0,2}(?:e[-+]?\\d{1,3})?"

/* The switches of frameworks, of their libraries and of Python. */
static bool is_switch_name(const char *name)
{
	struct pattern *of_a_switch = frameworks_pattern(
		"^(?:(?:CUDA|CUDNN|CUBLAS|NVIDIA|NCCL|GLOO|HIP|ROCR|ASCEND|OMP|MKL|KMP|OPENBLAS|GOMP|DNNL|"
		"ONEDNN|NUMBA|GLOG|TRITON|PROTOCOL_BUFFERS|MALLOC|LC|LD|REPRO)_\\w+|PYTHON[A-Z]+|"
		"[AU]B?SAN_OPTIONS|PATH|LANG|LANGUAGE|TZ|TERM|MPLBACKEND|C(?:XX)?FLAGS|" WORDS_VARIABLE
		")$");

	return pattern_matches(of_a_switch, name);
}

static bool is_secret(const char *name, const char *value)
{
	static struct pattern telling_name = {
		.source =
			"(?i)token(?!s|i[sz])|secret|passw|_pwd|credential|auth|key(?![a-z])|cookie|(?:^|_)pin$"
	};
	static struct pattern yes_or_no = { .source = "(?i)^(?:[01]|true|false|yes|no|on|off)\\z" };
	static struct pattern count = { .source = "^\\d{1,6}\\z" };
	static struct pattern counts_tokens = {
		.source = "(?i)(?:max|min|num|pad|eos|bos|unk)_.*token"
	};
	auto_finds struct finds finds = { 0 };

	if (pattern_matches(&yes_or_no, value) ||
	    (pattern_matches(&count, value) && pattern_matches(&counts_tokens, name)))
		return false;
	/* A framework's "pass" is a compiler's. */
	if (pattern_matches(&telling_name, name) ||
	    (name_suspicion(name) == SUSPECT_ANYTHING && !is_switch_name(name)))
		return true;
	find_secrets_by_shape(&finds, value, strlen(value));
	find_secrets_by_name(&finds, value, strlen(value), false);
	return finds.count > 0;
}

static bool is_setting(const char *name, const char *value)
{
	static struct pattern plain_value = {
		.source =
			"(?i)^(?:.{0,5}|" NUMBER "(?:[,:x ]+" NUMBER
			")*|\\d{1,6}(?:[kmgt]i?b?|m?s)|"
			"(?:cuda|gpu|npu|xpu)(?::\\d+)?|b?float\\d+|double|enabled?|disabled?|default|offline|online|"
			"warning|critical|verbose|localhost|127\\.0\\.0\\.1|(?:\\.|/workspace|/tmp)(?:/[a-z_.-]*\\d{0,3})*)\\z"
	};
	static struct pattern names_a_choice = {
		.source =
			"(?i)(?:^|_)(?:mode|backend|device|dtype|precision|level|loglevel|format|layout|optimizer|strategy)$"
	};
	static struct pattern few_words = {
		.source = "(?i)^(?=.{1,40}\\z)[a-z]+\\d{0,3}(?:[-_,:.][a-z]*\\d{0,3})*\\z"
	};

	if (pattern_matches(&plain_value, value))
		return true;
	if (is_switch_name(name))
		return !value_is_secret(value, SUSPECT_RANDOM) || starts_with(value, "GPU-");
	return pattern_matches(&names_a_choice, name) && pattern_matches(&few_words, value);
}

enum variable_privacy variable_privacy(const char *setting)
{
	size_t name_len = strcspn(setting, "=");
	auto_free char *name = xstrndup(setting, name_len);
	const char *value = setting[name_len] ? setting + name_len + 1 : "";

	if (is_secret(name, value))
		return VARIABLE_SECRET;
	return is_setting(name, value) ? VARIABLE_SETTING : VARIABLE_PRIVATE;
}
