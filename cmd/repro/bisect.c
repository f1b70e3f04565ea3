/* repro bisect: which version introduced it, and which fixed it? */
#include "base/text.h"
#include "project_setup.h"
#include "report/command_line.h"
#include "report/table.h"
#include "survey.h"
#include "survey/boundaries.h"

#define DEFAULT_CONFIDENCE 0.95
#define MOST_REPEATS 1000
#define MOST_RATIO 1e6

struct bisect_options {
	struct cell_options shared;
	const char *good, *bad; /* each may be NULL */
	double confidence;	/* 0 if not given */
	struct axes axes;
};

static void clear_options(void *options)
{
	cell_options_clear(options);
	axes_clear(&((struct bisect_options *)options)->axes);
}

static int add_axis(void *axes, const char *value, struct error *err)
{
	return axes_add(axes, value, err);
}

static int set_confidence(void *place, const char *value, struct error *err)
{
	double *confidence = place;
	char *end;
	double number = strtod(value, &end);

	*confidence = number < 1 && *end != '%' ? number : number / 100;
	if (!(*confidence >= 0.5 && *confidence < 0.9991) || (*end && !streq(end, "%")))
		return error_usage(err, "expected a percentage from 50 to 99.9, not '%s'", value);
	return 0;
}

static int set_ratio(void *place, const char *value, struct error *err)
{
	double *ratio = place;
	char *end;

	*ratio = strtod(value, &end);
	if (!(*ratio > 1 && *ratio <= MOST_RATIO) || (*end && !streq(end, "x")))
		return error_usage(err, "expected a ratio above 1, such as 1.5, not '%s'", value);
	return 0;
}

/* clang-format off */
static const struct cli_option own_options[] = {
	{ "bad", 0, "NAME", HEADING_MANY_TRIALS, N_("start from this one, which has the bug"),
	  TEXT(struct bisect_options, bad) },
	{ "good", 0, "NAME", HEADING_MANY_TRIALS, N_("one that is said not to have it"),
	  TEXT(struct bisect_options, good) },
	{ "confidence", 0, "PERCENT", HEADING_MANY_TRIALS, N_("how sure to be of a flaky bug's boundaries (95)"),
	  PLACE(set_confidence, double, struct bisect_options, confidence) },
	{ "expect-slower", 0, "RATIO", HEADING_BUG, N_("taking this many times as long as --good"),
	  PLACE(set_ratio, double, struct bisect_options, shared.expect.slower) },
	{ "expect-different", 0, NULL, HEADING_BUG, N_("values that diverge from --good's, or between the two of --vary"),
	  FLAG(struct bisect_options, shared.expect.different) },
	{ "vary", 0, "NAME=A,B", HEADING_MANY_TRIALS, N_("one setting for every run, or two for --expect-different"),
	  PLACE(add_axis, struct axes, struct bisect_options, axes) },
	{ 0 },
};
/* clang-format on */

static int check_order(const struct env_list *environments, struct error *err)
{
	if (environments->axes > 1)
		return error_usage(
			err,
			"only one thing can vary in a bisection: the images, or one project's releases");
	if (environments->count > 1)
		return 0;
	error_fill(err, ERROR_USAGE, "there is only one environment, and so nothing to bisect");
	return error_advise(
		err,
		"give several with --image, oldest first, or a range such as --across 'numpy>=1.24'");
}

static int find_named(size_t *out, struct env_list *environments, const char *option,
		      const char *name, struct error *err)
{
	*out = NO_CANDIDATE;
	if (!name || env_list_find(out, environments, name, err) == 0)
		return 0;
	if (!env_list_find_nearest_build(out, environments, name))
		return error_wrap(err, "%s", option);
	error_clear(err);
	return 0;
}

/* The judge of a bug that shows only beside another cell; NULL for any other bug. */
static contest_judge *judge_of(const struct expectation *want)
{
	if (want->different)
		return judge_different;
	return want->slower > 0 ? judge_slower : NULL;
}

static int check_contest(const struct bisect_options *options, struct error *err)
{
	if (axes_check_for_search(&options->axes, options->shared.expect.different, err) < 0)
		return -1;
	if (!judge_of(&options->shared.expect))
		return 0;
	if (!options->good && axes_variants(&options->axes) == 1)
		return error_usage(
			err, "this bug shows only beside a good environment; name one with --good");
	if (options->shared.seeds.count)
		return error_usage(err,
				   "runs that are compared have one seed; give it with --seed");
	return 0;
}

/* One seed that was asked for is the only one. Runs with none can be repeated. */
static struct seeds usable_seeds(const struct cell_options *options)
{
	struct seeds seeds = { .first = options->trial.settings.seed, .count = MOST_REPEATS };

	if (options->seeds.count)
		return options->seeds;
	if (judge_of(&options->expect) || (options->trial.seed_given && seeds.first != NO_SEED))
		seeds.count = 1;
	return seeds;
}

static int aim_at_environments(struct boundary_search *search, struct survey_setup *survey,
			       const struct bisect_options *own, struct error *err)
{
	struct env_list *environments = &survey->environments;

	search->environments = environments;
	if (check_order(environments, err) < 0 ||
	    find_named(&search->bad, environments, "--bad", own->bad, err) < 0 ||
	    find_named(&search->good, environments, "--good", own->good, err) < 0)
		return -1;
	if (own->bad && search->bad == search->good)
		return error_usage(err, "--good and --bad name the same environment");
	survey_setup_announce(survey, &own->shared);
	return 0;
}

static int aim_at_commits(struct boundary_search *search, struct commit_range *commits,
			  const struct survey_setup *survey, struct bisect_options *own,
			  struct error *err)
{
	struct cell_options *options = &own->shared;
	auto_env_spec struct env_spec base = { 0 }, last = { 0 };

	if (!own->good)
		return error_usage(err, "name a commit that does not have the bug with --good");
	commits->repository = &survey->project;
	commits->choice = project_choice(&options->trial);
	env_spec_copy(&base, survey->environments.items);
	if ((case_runs_python(search->bug) &&
	     recipe_add_script_header(&base.recipe, str_text(&search->bug->text), err) < 0) ||
	    recipe_check(&base.recipe, err) < 0 ||
	    commit_range_list(commits, &base, own->good, own->bad, err) < 0)
		return -1;
	search->commits = commits;
	search->environments = &commits->environments;
	search->good = 0;
	search->bad = commits->environments.count - 1;
	if (!options->wants_downloads)
		return 0;
	env_spec_copy(&last, &commits->environments.items[search->bad]);
	if (commit_range_complete(&last, commits, err) < 0)
		return -1;
	return project_obtain_downloads(options, survey->runner, search->bug, &last, err);
}

/* With several images or releases, those are what varies. */
static bool varies_commits(const struct trial_options *options)
{
	return options->project && !options->where.across.len && options->where.images.len <= 1;
}

static void add_expectation(struct str *command, const struct record *record)
{
	const struct recorded_expectation *expect = &record->first_case.expect;
	auto_free char *ratio = xformat("%g", expect->slower);

	line_add_expectation(command, expect, record_shown_cell(record));
	if (expect->different)
		line_add_option(command, "--expect-different", NULL);
	if (expect->slower > 0)
		line_add_option(command, "--expect-slower", ratio);
}

/* The same case, over the commits between the releases of a boundary. Variables may be secret. */
static void offer_commits(struct record *record, const struct cell_options *options)
{
	static struct pattern link = { .source = "^(.*)/compare/(.*)\\.\\.\\.(.*)" };
	const struct recorded_boundary *boundary = record->boundaries;
	const struct trial_options *trial = &options->trial;
	auto_strv struct strv groups = { 0 };
	auto_str struct str command = { 0 };

	if (!record->boundary_count || record->next || boundary->change != CHANGE_INTRODUCED ||
	    !boundary->compare || !pattern_capture(&groups, &link, boundary->compare))
		return;
	str_add_text(&command, "repro bisect");
	strv_foreach(script, &options->line.operands)
		line_add_word(&command, *script);
	line_add_option(&command, "--project", groups.items[1]);
	line_add_option(&command, "--good", groups.items[2]);
	line_add_option(&command, "--bad", groups.items[3]);
	line_add_each(&command, "--image", &trial->where.images);
	strv_foreach(requirement, &trial->recipe.chosen)
		if (requirement_is_plain(*requirement))
			line_add_option(&command, "--with", *requirement);
	line_add_each(&command, "--system", &trial->recipe.system);
	add_expectation(&command, record);
	if (options->line.after_dashes.len)
		line_add_word(&command, "--");
	strv_foreach(argument, &options->line.after_dashes)
		line_add_word(&command, *argument);

	auto_free char *line = line_unfolded(&command);

	record->next = xformat(_("find the commit: %s"), line);
}

static int run_bisect(void *parsed, struct error *err)
{
	struct bisect_options *own = parsed;
	struct cell_options *options = &own->shared;
	auto_survey_setup struct survey_setup survey = { .varies_commits =
								 varies_commits(&options->trial) };
	CLEANUP(commit_range_clear) struct commit_range commits = { 0 };
	auto_record struct record record = { 0 };

	if (line_take_one_script(&options->line, err) < 0 || check_contest(own, err) < 0 ||
	    survey_setup_load(&survey, RECORD_BISECT, options, err) < 0)
		return -1;

	struct boundary_search search = {
		.bug = survey.cases,
		.settings = &options->trial.settings,
		.gpus_given = options->trial.gpus_given,
		.axes = &own->axes,
		.seeds = usable_seeds(options),
		.seeds_given = options->seeds.count,
		.confidence = own->confidence > 0 ? own->confidence : DEFAULT_CONFIDENCE,
		.judge = judge_of(&options->expect),
	};
	int aimed = survey.varies_commits ? aim_at_commits(&search, &commits, &survey, own, err)
					  : aim_at_environments(&search, &survey, own, err);

	if (aimed < 0 || boundaries_find(&record, survey.runner, &search, err) < 0)
		return -1;
	if (options->trial.where.across.len && !own->axes.count)
		offer_commits(&record, options);
	if (survey_setup_conclude(&survey, &record, table_render, options, err) < 0)
		return -1;
	return record.boundary_count ? EXIT_FINE : EXIT_NO_ANSWER;
}

const struct cli_command bisect_command = {
	.name = "bisect",
	.summary = N_("Find the version that introduced a bug, and the one that fixed it."),
	.usage = "SCRIPT --across REQUIREMENT [OPTIONS] [-- ARGUMENTS]\n"
		 "SCRIPT --image NAME... [OPTIONS] [-- ARGUMENTS]\n"
		 "SCRIPT --project PATH|URL --good REV [--bad REV] [OPTIONS] [-- ARGUMENTS]",
	.epilogue = N_("Give images oldest first. Exit status: 0 if a boundary was found,\n"
		       "2 for a bad command line, and otherwise 125."),
	.tables = TABLES({ own_options, 0 }, SURVEY_TABLES),
	.options_size = sizeof(struct bisect_options),
	.init = cell_options_init,
	.clear = clear_options,
	.run = run_bisect,
};
