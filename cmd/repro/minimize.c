/* repro minimize: what is the least code that shows it? */
#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"
#include "base/units.h"
#include "console.h"
#include "embedded.h"
#include "output.h"
#include "reduce/minimize.h"
#include "report/minimal.h"
#include "survey.h"
#include "survey/vary.h"

#define SOURCES_FOLDER "%s.d"
#define REDRAW_MS 100
#define LINE_INTERVAL_MS (5 * SECONDS)

struct minimize_options {
	struct cell_options shared;
	const char *good, *output; /* each may be NULL */
	int64_t budget_ms;	   /* 0 for no limit */
	struct axes axes;
};

static void clear_options(void *options)
{
	cell_options_clear(options);
	axes_clear(&((struct minimize_options *)options)->axes);
}

static int add_axis(void *axes, const char *value, struct error *err)
{
	return axes_add(axes, value, err);
}

/* clang-format off */
static const struct cli_option own_options[] = {
	{ "good", 0, "NAME", HEADING_MANY_TRIALS, N_("an image, or a pin such as numpy==1.26.4, that must stay clean"),
	  TEXT(struct minimize_options, good) },
	{ "expect-different", 0, NULL, HEADING_BUG, N_("values that diverge from --good's, or between the two of --vary"),
	  FLAG(struct minimize_options, shared.expect.different) },
	{ "vary", 0, "NAME=A,B", HEADING_MANY_TRIALS, N_("one setting for every run, or two for --expect-different"),
	  PLACE(add_axis, struct axes, struct minimize_options, axes) },
	{ "budget", 0, "TIME", HEADING_MANY_TRIALS, N_("stop searching after this long, such as 5m"),
	  TIME(struct minimize_options, budget_ms) },
	{ "seeds", 0, "A..B", HEADING_MANY_TRIALS, N_("for a flaky bug: start from the first that shows it"),
	  SEEDS(struct minimize_options, shared.seeds) },
	{ "output", 'o', "FILE", HEADING_OUTPUT, N_("where to write the result (minimal.py)"),
	  TEXT(struct minimize_options, output) },
	{ "quiet", 'q', NULL, HEADING_OUTPUT, N_("do not show progress"),
	  FLAG(struct minimize_options, shared.line.quiet) },
	{ 0 },
};
/* clang-format on */

/* Where the result goes, and how the search is shown meanwhile. */
struct writing {
	const char *path;
	mode_t mode;
	bool quiet;
	int64_t next_shown;   /* when to show progress again, in ms of the search */
	struct error failure; /* has a message if the latest result is not in its file */
};

static void writing_clear(struct writing *writing)
{
	error_clear(&writing->failure);
}

/* An environment with the script's own requirements, and the settings that suit its image. */
struct side {
	struct env_spec environment;
	struct variant variant;
};

static void side_clear(struct side *side)
{
	env_spec_clear(&side->environment);
	variant_clear(&side->variant);
}

/* `variant` is the number of a setting of --vary. */
static int side_init(struct side *out, const struct env_spec *environment, size_t variant,
		     const struct bug_case *bug, const struct minimize_options *own,
		     struct error *err)
{
	const struct trial_options *trial = &own->shared.trial;

	variant_init(&out->variant, &own->axes, variant, &trial->settings, trial->gpus_given,
		     environment->entry);
	return env_spec_for_case(&out->environment, environment, bug, err);
}

static struct minimize_side side_for_spec(const struct side *side)
{
	return (struct minimize_side){ .environment = &side->environment,
				       .settings = &side->variant.settings,
				       .vary = &side->variant.vary };
}

/* --good is another image; or the same one, with another release of one project. */
static int choose_good(struct side *out, struct survey_setup *survey,
		       const struct minimize_options *own, struct error *err)
{
	const struct cell_options *options = &own->shared;
	bool is_pin = strstr(own->good, "==");
	CLEANUP(recipe_clear) struct recipe recipe = { 0 };
	auto_env_list struct env_list environments = { 0 };
	auto_strv struct strv images = { 0 };

	recipe_copy(&recipe, &options->trial.recipe);
	if (is_pin) {
		strv_add_all(&images, &options->trial.where.images);
		recipe_drop_project(&recipe, own->good);
		if (recipe_add(&recipe, own->good, err) < 0)
			return -1;
	} else {
		strv_add(&images, own->good);
	}
	if (env_list_choose(&environments, &(struct env_choice){ .images = images },
			    &survey->catalog, &recipe, survey->runner, &options->trial.settings,
			    err) < 0)
		return error_wrap(err, "--good");
	if (environments.count > 1)
		return error_usage(err, "--good takes one environment, not %zu",
				   environments.count);
	if (is_pin)
		set_owned(&environments.items[0].label, xstrdup(own->good));
	return side_init(out, &environments.items[0], 0, &survey->cases[0], own, err);
}

/* The good side is --good, or the first of two settings of --vary; or else it stays empty. */
static int choose_sides(struct side *bad, struct side *good, struct survey_setup *survey,
			const struct minimize_options *own, struct error *err)
{
	const struct env_spec *environment = &survey->environments.items[0];
	size_t last = axes_variants(&own->axes) - 1;

	if (side_init(bad, environment, last, survey->cases, own, err) < 0)
		return -1;
	if (own->good)
		return choose_good(good, survey, own, err);
	return last ? side_init(good, environment, 0, survey->cases, own, err) : 0;
}

/* A divergence needs exactly one thing to diverge from. */
static int check_reference(const struct minimize_options *own, struct error *err)
{
	bool compares = own->shared.expect.different, has_two = axes_variants(&own->axes) == 2;

	if (axes_check_for_search(&own->axes, compares, err) < 0)
		return -1;
	if (compares && has_two == (own->good != NULL))
		return error_usage(
			err, "--expect-different needs either --good, or two settings of --vary");
	if (compares && own->shared.seeds.count)
		return error_usage(err,
				   "runs that are compared have one seed; give it with --seed");
	return 0;
}

/* Refuse an output that would do harm or cannot be written: now, and not after the search. */
static int check_output(const char *path, const struct cell_options *options,
			const struct bug_case *bug, struct error *err)
{
	auto_free char *sources = xformat(SOURCES_FOLDER, path);
	auto_free char *script = realpath(options->line.operands.items[0], NULL),
		       *folder = realpath(sources, NULL);

	if (folder && script && path_within(script, folder))
		return error_usage(err, HARMFUL_OUTPUT, path);
	return output_check_script(path, options, bug, err);
}

static int check_case(const struct survey_setup *survey, const struct cell_options *options,
		      struct error *err)
{
	const struct str *text = &survey->cases[0].text;

	if (survey->environments.count > 1)
		return error_usage(err, "this command takes one image, not %zu",
				   survey->environments.count);
	if (options->trial.settings.seed == NO_SEED)
		return error_usage(err,
				   "the search needs a seed; its result is also run without one");
	if (text->len > LARGEST_REDUCIBLE || strlen(str_text(text)) < text->len)
		return error_set(err, "only a text file of up to %s can be minimized",
				 size_text(LARGEST_REDUCIBLE).text);
	return 0;
}

static void show_progress(void *context, const struct minimize_progress *progress)
{
	struct writing *writing = context;
	bool is_live = console_size().rows;

	if (writing->quiet || progress->elapsed_ms < writing->next_shown)
		return;
	writing->next_shown = progress->elapsed_ms + (is_live ? REDRAW_MS : LINE_INTERVAL_MS);

	auto_free char *line = xformat(_("%lld tokens, %lld trials, %s: %s"),
				       (long long)progress->tokens, (long long)progress->trials,
				       duration_text(progress->elapsed_ms).text, progress->step);

	console_progress()->update(console_progress(), line, 0, 0);
}

/* The search goes on if this fails: there may be room later, and the record keeps the result. */
static void write_result(void *context, const char *text)
{
	struct writing *writing = context;

	error_clear(&writing->failure);
	file_write_output(writing->path, text, strlen(text), writing->mode, &writing->failure);
}

static int write_into(const char *folder, const char *file, const char *text, mode_t mode,
		      struct error *err)
{
	auto_free char *path = path_join(folder, file), *parent = path_parent(path);

	if (make_folders(parent, 0777, err) < 0)
		return -1;
	return file_write_output(path, text, strlen(text), mode, err);
}

/* Reduced sources cannot take the place of the originals, so they get a folder, with the script. */
static int write_sources(struct minimal_script *result, const struct writing *writing,
			 const char *script, struct error *err)
{
	auto_free char *folder = xformat(SOURCES_FOLDER, writing->path);

	if (!map_size(&result->reduced_files))
		return 0;
	map_foreach(file, &result->reduced_files) {
		mode_t mode = ends_with(file, "sh") ? 0777 : 0666;

		if (write_into(folder, file, map_get(&result->reduced_files, file), mode, err) < 0)
			return -1;
	}
	if (write_into(folder, script, str_text(&result->script), writing->mode, err) < 0)
		return -1;
	result->folder = TAKE(folder);
	return 0;
}

/* Save and show the record even if the result could not be written, and only then fail. */
static int finish(struct record *record, struct writing *writing, const struct survey_setup *survey,
		  const struct cell_options *options, struct error *err)
{
	struct minimal_script *result = record->minimized;

	if (result && writing->failure.message)
		set_owned(&result->path, NULL);
	else if (result)
		write_sources(result, writing, survey->cases[0].script, &writing->failure);
	if (survey_setup_conclude(survey, record, minimal_render, options, err) < 0)
		return -1;
	if (writing->failure.message)
		return error_move(err, &writing->failure);
	return result ? EXIT_FINE : EXIT_NO_ANSWER;
}

static char *output_path(const struct bug_case *bug, const struct minimize_options *own)
{
	const char *suffix = strrchr(path_name(bug->script), '.');

	if (own->output)
		return xstrdup(own->output);
	if (case_runs_python(bug))
		return xstrdup("minimal.py");
	return xformat("minimal%s", suffix ? suffix : "");
}

static int run_minimize(void *parsed, struct error *err)
{
	struct minimize_options *own = parsed;
	struct cell_options *options = &own->shared;
	auto_survey_setup struct survey_setup survey = { 0 };
	CLEANUP(side_clear) struct side bad = { 0 }, good = { 0 };
	auto_record struct record record = { 0 };

	if (!options->line.operands.len)
		return error_usage(err, "a script is needed");
	if (line_take_one_script(&options->line, err) < 0 || check_reference(own, err) < 0 ||
	    survey_setup_load(&survey, RECORD_MINIMIZE, options, err) < 0 ||
	    check_case(&survey, options, err) < 0)
		return -1;
	survey.guest = embedded_reducing_guest();

	const struct bug_case *bug = &survey.cases[0];
	auto_free char *path = output_path(bug, own);
	CLEANUP(writing_clear)
	struct writing writing = { .path = path,
				   .mode = case_runs_python(bug) ? 0666 : 0777,
				   .quiet = options->line.quiet };
	struct minimizer_spec spec = {
		.bug = bug,
		.bad = side_for_spec(&bad),
		.guest = &survey.guest,
		.seeds = { .first = options->trial.settings.seed, .count = 1 },
		.argument_count = options->line.after_dashes.len,
		.budget_ms = own->budget_ms,
		.is_cold = options->runner.cold,
		.output = path,
		.context = &writing,
		.on_progress = show_progress,
		.on_result = write_result,
	};

	if (options->seeds.count)
		spec.seeds = options->seeds;
	if (check_output(path, options, bug, err) < 0 ||
	    choose_sides(&bad, &good, &survey, own, err) < 0)
		return -1;
	if (own->good || options->expect.different)
		spec.good = side_for_spec(&good);

	int result = minimize_script(&record, survey.runner, &spec, err);

	console_progress()->update(console_progress(), NULL, 0, 0);
	if (result < 0)
		return -1;
	return finish(&record, &writing, &survey, options, err);
}

const struct cli_command minimize_command = {
	.name = "minimize",
	.summary = N_("Cut a script down to the few lines that show the same bug."),
	.usage = "SCRIPT --image NAME [-o FILE] [OPTIONS] [-- ARGUMENTS]\n"
		 "SCRIPT --with REQUIREMENT [-o FILE] [OPTIONS] [-- ARGUMENTS]",
	.epilogue = N_(
		"Exit status: 0 if a result was written, 2 for a bad command line, and otherwise 125."),
	.tables = TABLES({ own_options, 0 }, SCRIPT_TABLES),
	.options_size = sizeof(struct minimize_options),
	.init = cell_options_init,
	.clear = clear_options,
	.run = run_minimize,
};
