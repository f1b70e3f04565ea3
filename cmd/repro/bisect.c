/* repro bisect: which version introduced it, and which fixed it? */
#include "board.h"
#include "cli.h"
#include "console.h"
#include "report/grid.h"
#include "survey/history.h"

#define DEFAULT_CONFIDENCE 0.95
#define MOST_REPEATS 1000

static int check_order(const struct sites *sites, struct error *err)
{
	if (sites->axes > 1)
		return error_usage(
			err,
			"only one thing can vary in a bisection: the images, or one project's releases");
	if (sites->count > 1)
		return 0;
	error_fill(err, ERROR_USAGE, "there is only one environment, and so nothing to bisect");
	return error_advise(
		err,
		"give several with --image, oldest first, or a range such as --across 'numpy>=1.24'");
}

static int find_named(size_t *out, const struct sites *sites, const char *option, const char *name,
		      struct error *err)
{
	*out = NO_CANDIDATE;
	return name && sites_find(out, sites, name, err) < 0 ? error_wrap(err, "%s", option) : 0;
}

/* One seed that was asked for is the only one. Runs with none can be repeated. */
static struct seeds usable_seeds(const struct options *options)
{
	int64_t seed = options->settings.seed;

	if (options->seeds.count)
		return options->seeds;
	return (struct seeds){ seed, options->seed_given && seed != NO_SEED ? 1 : MOST_REPEATS };
}

static int run_bisect(struct options *options, struct error *err)
{
	CLEANUP(survey_clear) struct survey survey = { 0 };
	auto_json json_t *record = NULL;
	struct history_spec spec = {
		.plan = &survey.plan,
		.catalog = &survey.catalog,
		.recipe = &options->recipe,
		.sites = &survey.sites,
		.seeds = usable_seeds(options),
		.seeds_given = options->seeds.count,
		.confidence = options->confidence > 0 ? options->confidence : DEFAULT_CONFIDENCE,
		.gpus_given = options->gpus_given,
		.cold = options->cold,
		.drop = options->drop,
		.on_cell = options->quiet ? NULL : board_print_cell,
	};

	if (options_take_one_script(options, err) < 0 || survey_load(&survey, options, err) < 0 ||
	    check_order(&survey.sites, err) < 0 ||
	    find_named(&spec.bad, &survey.sites, "--bad", options->bad, err) < 0 ||
	    find_named(&spec.good, &survey.sites, "--good", options->good, err) < 0)
		return -1;
	if (options->bad && spec.bad == spec.good)
		return error_usage(err, "--good and --bad name the same environment");
	survey_announce(&survey, options);
	if (history_search(&record, &spec, err) < 0 ||
	    conclude(record, &survey.catalog, options, err) < 0)
		return -1;
	return json_array_size(json_object_get(record, "boundaries")) ? EXIT_FINE : EXIT_NO_ANSWER;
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
