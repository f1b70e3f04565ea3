#include "cell_options.h"

#include "base/text.h"
#include "base/units.h"
#include "runner/slots.h"

static int add_text(void *expect, const char *value, struct error *err)
{
	return expectation_add_text(expect, value, err);
}

static int add_regex(void *expect, const char *value, struct error *err)
{
	return expectation_add_regex(expect, value, err);
}

static int add_log(void *expect, const char *value, struct error *err)
{
	auto_str struct str log = { 0 };

	if (text_read_file(&log, streq(value, "-") ? "/dev/stdin" : value, LOG_LIMIT, err) < 0)
		return -1;
	if (expectation_add_log(expect, &log, err) < 0)
		return error_wrap(err, "cannot use '%s'", value);
	return 0;
}

static int set_signal(void *place, const char *value, struct error *err)
{
	struct expectation *expect = place;
	int signal = parse_signal(value);

	if (!signal)
		return error_usage(err, "expected a signal such as SIGSEGV, ABRT or 8, not '%s'",
				   value);
	if (expect->signal && expect->signal != signal)
		return error_usage(err, "a script dies of one signal; give only one");
	expect->signal = signal;
	return 0;
}

static int set_exit(void *place, const char *value, struct error *err)
{
	struct expectation *expect = place;
	int64_t status;

	if (read_number(&status, value, 0, 255, err) < 0)
		return -1;
	if (expect->has_exit && expect->exit != status)
		return error_usage(err, "a script has one exit status; give only one");
	expect->has_exit = true;
	expect->exit = (int)status;
	return 0;
}

static int set_jobs(void *count, const char *value, struct error *err)
{
	return read_number(count, value, 1, MOST_JOBS, err);
}

/* clang-format off */
const struct cli_option expect_options[] = {
	{ "expect", 0, "TEXT", HEADING_BUG, N_("this text, in the exception or the output"),
	  PLACE(add_text, struct expectation, struct cell_options, expect) },
	{ "expect-regex", 0, "RE", HEADING_BUG, N_("the same for a regular expression"),
	  PLACE(add_regex, struct expectation, struct cell_options, expect) },
	{ "expect-log", 0, "FILE", HEADING_BUG, N_("the failure in this pasted log; - for standard input"),
	  PLACE(add_log, struct expectation, struct cell_options, expect) },
	{ "expect-signal", 0, "NAME", HEADING_BUG, N_("death by this signal, such as SEGV"),
	  PLACE(set_signal, struct expectation, struct cell_options, expect) },
	{ "expect-exit", 0, "N", HEADING_BUG, N_("this exit status"),
	  PLACE(set_exit, struct expectation, struct cell_options, expect) },
	{ "expect-hang", 0, NULL, HEADING_BUG, N_("still running at the timeout"),
	  FLAG(struct cell_options, expect.hang) },
	{ "expect-nan", 0, NULL, HEADING_BUG, N_("a NaN in the output, a gradient or a parameter"),
	  FLAG(struct cell_options, expect.nan) },
	{ "expect-leak", 0, NULL, HEADING_BUG, N_("memory that keeps growing"),
	  FLAG(struct cell_options, expect.leak) },
	{ 0 },
};

const struct cli_option runner_options[] = {
	{ "jobs", 'j', "N", HEADING_MANY_TRIALS, N_("the most sandboxes at once (one for each CPU, to 8)"),
	  PLACE(set_jobs, int64_t, struct cell_options, runner.jobs) },
	{ "drop", 0, NULL, HEADING_MANY_TRIALS, N_("remove what was fetched after its use"),
	  FLAG(struct cell_options, runner.drop) },
	{ 0 },
};

const struct cli_option seeds_option[] = {
	{ "seeds", 0, "A..B", HEADING_MANY_TRIALS, N_("run with each of these seeds"),
	  SEEDS(struct cell_options, seeds) },
	{ 0 },
};

const struct cli_option cold_option[] = {
	{ "cold", 0, NULL, HEADING_MANY_TRIALS, N_("a new sandbox for every trial"),
	  FLAG(struct cell_options, runner.cold) },
	{ 0 },
};

const struct cli_option fresh_option[] = {
	{ "fresh", 0, NULL, HEADING_MANY_TRIALS, N_("do not resume after an interrupt"),
	  FLAG(struct cell_options, runner.fresh) },
	{ 0 },
};

const struct cli_option downloads_option[] = {
	{ "downloads", 0, NULL, HEADING_LIMITS, N_("let one run download what it needs; judge offline runs"),
	  FLAG(struct cell_options, wants_downloads) },
	{ 0 },
};

const struct cli_option report_file_options[] = {
	{ "markdown", 0, "FILE", HEADING_OUTPUT, N_("write the grid as Markdown; - for standard output"),
	  TEXT(struct cell_options, reports[FORMAT_MARKDOWN]) },
	{ "junit", 0, "FILE", HEADING_OUTPUT, N_("the same as JUnit XML"),
	  TEXT(struct cell_options, reports[FORMAT_JUNIT]) },
	{ "html", 0, "FILE", HEADING_OUTPUT, N_("the same as one page, with each cell's log"),
	  TEXT(struct cell_options, reports[FORMAT_HTML]) },
	{ 0 },
};

const struct cli_option hide_output_option[] = {
	{ "quiet", 'q', NULL, HEADING_OUTPUT, N_("do not show the script's output"),
	  FLAG(struct cell_options, line.quiet) },
	{ 0 },
};

const struct cli_option hide_cells_option[] = {
	{ "quiet", 'q', NULL, HEADING_OUTPUT, N_("do not show each cell as it ends"),
	  FLAG(struct cell_options, line.quiet) },
	{ 0 },
};
/* clang-format on */

void cell_options_init(void *options)
{
	trial_options_init(&((struct cell_options *)options)->trial);
}

void cell_options_clear(void *options)
{
	struct cell_options *shared = options;

	trial_options_clear(&shared->trial);
	expectation_clear(&shared->expect);
	strv_clear(&shared->kept);
	downloads_clear(&shared->downloads);
}

int cell_options_finish(struct cell_options *options, struct error *err)
{
	struct trial_settings *settings = &options->trial.settings;

	if (options->seeds.count && options->trial.seed_given)
		return error_usage(err, "give --seed or --seeds, not both");
	if (options->seeds.count && settings->save)
		return error_usage(err, "--save is for one run; give the seed with --seed");
	if (options->wants_downloads && settings->network)
		return error_usage(err, "give --network or --downloads, not both");
	if (settings->deterministic && settings->seed == NO_SEED)
		return error_usage(err, "--deterministic needs a seed");
	if (expectation_check(&options->expect, err) < 0)
		return -1;
	if (!settings->engine)
		settings->engine = engine_default();
	return 0;
}
