/* repro bisect: which version introduced it, and which fixed it? */
#include "survey.h"
#include "survey/boundaries.h"

#define DEFAULT_CONFIDENCE 0.95
#define MOST_REPEATS 1000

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

static int find_named(size_t *out, const struct env_list *environments, const char *option,
		      const char *name, struct error *err)
{
	*out = NO_CANDIDATE;
	if (name && env_list_find(out, environments, name, err) < 0)
		return error_wrap(err, "%s", option);
	return 0;
}

/* One seed that was asked for is the only one. Runs with none can be repeated. */
static struct seeds usable_seeds(const struct options *options)
{
	struct seeds seeds = { .first = options->settings.seed, .count = MOST_REPEATS };

	if (options->seeds.count)
		return options->seeds;
	if (options->seed_given && seeds.first != NO_SEED)
		seeds.count = 1;
	return seeds;
}

static int run_bisect(struct options *options, struct error *err)
{
	auto_survey_setup struct survey_setup survey = { 0 };
	auto_record struct record record = { 0 };

	if (options_take_one_script(options, err) < 0 ||
	    survey_setup_load(&survey, RECORD_BISECT, options, err) < 0)
		return -1;

	struct boundary_search search = {
		.bug = survey.cases,
		.settings = &options->settings,
		.gpus_given = options->gpus_given,
		.environments = &survey.environments,
		.seeds = usable_seeds(options),
		.seeds_given = options->seeds.count,
		.confidence = options->confidence > 0 ? options->confidence : DEFAULT_CONFIDENCE,
	};

	if (check_order(&survey.environments, err) < 0 ||
	    find_named(&search.bad, &survey.environments, "--bad", options->bad, err) < 0 ||
	    find_named(&search.good, &survey.environments, "--good", options->good, err) < 0)
		return -1;
	if (options->bad && search.bad == search.good)
		return error_usage(err, "--good and --bad name the same environment");
	survey_setup_announce(&survey, options);
	if (boundaries_find(&record, survey.runner, &search, err) < 0 ||
	    survey_setup_conclude(&survey, &record, options, err) < 0)
		return -1;
	return record.boundary_count ? EXIT_FINE : EXIT_NO_ANSWER;
}

const struct cli_command bisect_command = {
	.id = FOR_BISECT,
	.name = "bisect",
	.summary = "Find the version that introduced a bug, and the one that fixed it.",
	.usage = "SCRIPT --across REQUIREMENT [OPTIONS] [-- ARGUMENTS]\n"
		 "SCRIPT --image NAME... [OPTIONS] [-- ARGUMENTS]",
	.epilogue = "Give images oldest first. Exit status: 0 if a boundary was found,\n"
		    "2 for a bad command line, and otherwise 125.",
	.run = run_bisect,
};
