#include "option_values.h"

#include "base/units.h"
#include "engine/engine.h"
#include "runner/request.h"

int set_flag(void *flag, const char *value, struct error *err)
{
	(void)value;
	(void)err;
	*(bool *)flag = true;
	return 0;
}

int set_text(void *text, const char *value, struct error *err)
{
	(void)err;
	*(const char **)text = value;
	return 0;
}

int add_to_list(void *list, const char *value, struct error *err)
{
	(void)err;
	strv_add(list, value);
	return 0;
}

int read_number(int64_t *out, const char *value, int64_t least, int64_t most, struct error *err)
{
	if (!parse_integer(out, value, least, most))
		return error_usage(err, "expected a whole number from %lld to %lld, not '%s'",
				   (long long)least, (long long)most, value);
	return 0;
}

int read_size(int64_t *out, const char *value, int64_t least, int64_t most, struct error *err)
{
	if (!parse_size(out, value) || *out < least || *out > most)
		return error_usage(err,
				   "expected a size from %s to %s, such as 512M or 8G, not '%s'",
				   size_text(least).text, size_text(most).text, value);
	return 0;
}

int set_time(void *place, const char *value, struct error *err)
{
	int64_t *ms = place;

	if (!parse_duration(ms, value) || *ms < 100 || *ms > LONGEST_TIMEOUT_MS)
		return error_usage(
			err,
			"expected a time from 0.1 seconds to 30 days, such as 90 or 10m, not '%s'",
			value);
	return 0;
}

int set_seeds(void *place, const char *value, struct error *err)
{
	struct seeds *seeds = place;
	const char *dots = strstr(value, "..");
	auto_free char *first = xstrndup(value, dots ? (size_t)(dots - value) : 0);
	int64_t last;

	if (!dots || !parse_integer(&seeds->first, first, 0, UINT32_MAX) ||
	    !parse_integer(&last, dots + 2, seeds->first, UINT32_MAX))
		return error_usage(err, "expected a rising range such as 0..99, not '%s'", value);
	seeds->count = last - seeds->first + 1;
	if (seeds->count > MOST_SEEDS)
		return error_usage(err, "there may be at most %d seeds", MOST_SEEDS);
	return 0;
}

int set_engine(void *name, const char *value, struct error *err)
{
	*(const char **)name = value;
	return engine_check_name(value, err);
}

static int add_kept(void *kept, const char *value, struct error *err)
{
	if (!*value)
		return error_usage(err, "expected a value, the name of a variable, or a file");
	strv_add(kept, value);
	return 0;
}

/* clang-format off */
const struct cli_option json_option[] = {
	{ "json", 0, NULL, HEADING_OUTPUT, N_("print JSON, and nothing else, on standard output"),
	  FLAG(struct command_line, json) },
	{ 0 },
};

const struct cli_option engine_option[] = {
	{ "engine", 0, "NAME", HEADING_ENVIRONMENT, N_("docker, bwrap or kubernetes (Docker if one answers)"),
	  set_engine, 0 },
	{ 0 },
};

const struct cli_option mirror_option[] = {
	{ "mirror", 0, "HOST", HEADING_ENVIRONMENT, N_("pull from this mirror of Docker Hub; or REGISTRY=HOST"),
	  add_to_list, 0 },
	{ 0 },
};

const struct cli_option keep_option[] = {
	{ "keep", 0, "WHAT", HEADING_OUTPUT, N_("a value, a variable or a file that is not private"),
	  add_kept, 0 },
	{ 0 },
};
/* clang-format on */
