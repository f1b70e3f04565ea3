/* repro minimize: what is the least code that shows it? */
#include <inttypes.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"
#include "base/units.h"
#include "cli.h"
#include "console.h"
#include "reduce/minimize.h"

#define SOURCES_FOLDER "%s.d"
#define REDRAW_MS 100
#define LINE_INTERVAL_MS (5 * SECONDS)

struct writing {
	const char *path;
	mode_t mode;
	bool quiet;
	int64_t next_shown;
	struct error failure; /* has a message if the latest result is not in its file */
};

/* One environment, ready to run. It must stay where it is. */
struct place {
	struct sites sites; /* only for --good */
	struct recipe recipe;
	struct station station;
	struct variant variant;
	struct trial_plan plan;
};

static void place_clear(struct place *place)
{
	station_clear(&place->station);
	variant_clear(&place->variant);
	recipe_clear(&place->recipe);
	sites_clear(&place->sites);
}

static int place_init(struct place *out, const struct site *site, const struct recipe *recipe,
		      const struct survey *survey, const struct options *options, struct error *err)
{
	variant_init(&out->variant, &options->axes, 0, &options->settings, options->gpus_given,
		     site->entry);
	if (station_init(&out->station, site, &survey->catalog, recipe, survey->cases, err) < 0)
		return -1;
	out->plan = survey->plan;
	out->plan.settings = &out->variant.settings;
	return 0;
}

static void place_fetch(struct place *place)
{
	station_fetch(&place->station, &place->plan);
	place->plan = station_plan(&place->station, &place->plan);
}

/* Another image; or the same one, with another release of one project. */
static int choose_good(struct place *out, struct survey *survey, const struct options *options,
		       struct error *err)
{
	bool is_pin = strstr(options->good, "==");
	struct site_choice choice = {
		.images = is_pin ? options->where.images
				 : (struct strv){ (char *[]){ (char *)options->good, NULL }, 1, 0 }
	};

	recipe_copy(&out->recipe, &options->recipe);
	if (sites_choose(&out->sites, &choice, &survey->catalog, &out->recipe, &survey->plan, err) <
	    0)
		return error_wrap(err, "--good");
	if (out->sites.count > 1)
		return error_usage(err, "--good takes one environment, not %zu", out->sites.count);

	struct site *site = out->sites.items;
	if (is_pin) {
		strv_add(&site->pins, options->good);
		set_owned(&site->name, xstrdup(options->good));
		recipe_drop_project(&out->recipe, options->good);
	}
	return place_init(out, site, &out->recipe, survey, options, err);
}

/* By its name, or as a module, in the script or its arguments. */
static bool is_mentioned(const char *path, const struct bug_case *bug, const struct strv *arguments)
{
	const char *name = path_name(path);
	auto_free char *words = strv_join(arguments, "\n"),
		       *text = xformat("%s\n%s", str_text(&bug->text), words);
	auto_free char *source =
		xformat("(?<![\\w.-])\\Q%s\\E(?![\\w.-])|^\\s*(?:import|from)\\s.*\\b\\Q%.*s\\E\\b",
			name, (int)strcspn(name, "."), name);
	CLEANUP(pattern_clear) struct pattern mention = { 0 };
	auto_error struct error ignored = { 0 };

	return pattern_compile(&mention, source, &ignored) < 0 || pattern_matches(&mention, text);
}

/* Now, and not after the search. */
static int check_output(const char *path, const struct options *options, const struct bug_case *bug,
			struct error *err)
{
	auto_free char *sources = xformat(SOURCES_FOLDER, path);
	auto_free char *script = realpath(options->operands.items[0], NULL),
		       *output = realpath(path, NULL), *folder = realpath(sources, NULL);
	struct stat status;

	if (streq(output, script) || (folder && script && path_within(script, folder)) ||
	    (stat(path, &status) == 0 &&
	     (!S_ISREG(status.st_mode) || is_mentioned(path, bug, &options->after_dashes))))
		return error_usage(
			err,
			"writing '%s' would harm the script, or a file that it names; choose another with -o",
			path);
	return file_check_output(path, err);
}

static int check_case(const struct survey *survey, const struct options *options, struct error *err)
{
	const struct str *text = &survey->cases->text;

	if (survey->sites.count > 1)
		return error_usage(err, "this command takes one image, not %zu",
				   survey->sites.count);
	if (options->settings.seed == NO_SEED)
		return error_usage(err,
				   "the search needs a seed; its result is also run without one");
	if (text->len > LARGEST_REDUCIBLE || strlen(str_text(text)) < text->len)
		return error_set(err, "only a text file of up to %s can be minimized",
				 size_text(LARGEST_REDUCIBLE).text);
	return 0;
}

static void show_progress(void *context, const char *doing, int64_t tokens, int64_t trials,
			  int64_t ms)
{
	struct writing *writing = context;
	bool is_live = console_size().rows;
	auto_free char *line = xformat("%" PRId64 " tokens, %" PRId64 " trials, %s: %s", tokens,
				       trials, duration_text(ms).text, doing);

	if (writing->quiet || ms < writing->next_shown)
		return;
	writing->next_shown = ms + (is_live ? REDRAW_MS : LINE_INTERVAL_MS);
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

	return make_folders(parent, 0777, err) < 0
		       ? -1
		       : file_write_output(path, text, strlen(text), mode, err);
}

/* Reduced sources cannot take the place of the originals, so they get a folder, with the script. */
static int write_sources(json_t *result, const struct writing *writing, const char *script,
			 struct error *err)
{
	json_t *sources = json_object_get(result, "reduced_files"), *text;
	auto_free char *folder = xformat(SOURCES_FOLDER, writing->path);
	const char *file;

	if (!json_object_size(sources))
		return 0;
	json_object_foreach(sources, file, text)
		if (write_into(folder, file, json_string_value(text),
			       ends_with(file, "sh") ? 0777 : 0666, err) < 0)
			return -1;
	if (write_into(folder, script, json_get_text(result, "script"), writing->mode, err) < 0)
		return -1;
	json_object_set_new(result, "folder", json_text(folder));
	return 0;
}

/* Save and show the record even if the result could not be written, and only then fail. */
static int finish(json_t *record, struct writing *writing, const struct survey *survey,
		  const struct options *options, struct error *err)
{
	json_t *minimized = json_object_get(record, "minimized");

	if (writing->failure.message)
		json_object_set_new(minimized, "path", json_null());
	else
		write_sources(minimized, writing, survey->cases->script, &writing->failure);
	if (conclude(record, &survey->catalog, options, err) < 0)
		return -1;
	if (writing->failure.message)
		return error_move(err, &writing->failure);
	return minimized ? EXIT_FINE : EXIT_NO_ANSWER;
}

static void writing_clear(struct writing *writing)
{
	error_clear(&writing->failure);
}

static char *default_output(const struct bug_case *bug)
{
	const char *suffix = strrchr(path_name(bug->script), '.');

	return xformat("minimal%s", case_runs_python(bug) ? ".py" : suffix ? suffix : "");
}

static int run_minimize(struct options *options, struct error *err)
{
	CLEANUP(survey_clear) struct survey survey = { 0 };
	CLEANUP(place_clear) struct place bad = { 0 }, good = { 0 };
	auto_json json_t *record = NULL;

	if (!options->operands.len)
		return error_usage(err, "a script is needed");
	if (options_take_one_script(options, err) < 0 || survey_load(&survey, options, err) < 0 ||
	    check_case(&survey, options, err) < 0)
		return -1;
	survey.guest = embedded_reducing_guest();

	auto_free char *path =
		options->output ? xstrdup(options->output) : default_output(survey.cases);
	CLEANUP(writing_clear)
	struct writing writing = { path, case_runs_python(survey.cases) ? 0666 : 0777,
				   .quiet = options->quiet };
	const struct minimize_spec spec = {
		.plan = &bad.plan,
		.good = options->good ? &good.plan : NULL,
		.seeds = options->seeds.count ? options->seeds
					      : (struct seeds){ options->settings.seed, 1 },
		.argument_count = options->after_dashes.len,
		.jobs = options->jobs,
		.budget_ms = options->budget_ms,
		.cold = options->cold,
		.output = path,
		.context = &writing,
		.on_progress = show_progress,
		.on_result = write_result,
	};

	if (check_output(path, options, survey.cases, err) < 0 ||
	    place_init(&bad, survey.sites.items, &options->recipe, &survey, options, err) < 0 ||
	    (options->good && choose_good(&good, &survey, options, err) < 0))
		return -1;
	place_fetch(&bad);
	if (options->good)
		place_fetch(&good);

	int result = minimize(&record, &spec, err);

	console_progress()->update(console_progress(), NULL, 0, 0);
	return result < 0 ? -1 : finish(record, &writing, &survey, options, err);
}

const struct cli_command minimize_command = {
	.id = FOR_MINIMIZE,
	.name = "minimize",
	.summary = "Cut a script down to the few lines that show the same bug.",
	.usage = "SCRIPT --image NAME [-o FILE] [OPTIONS] [-- ARGUMENTS]\n"
		 "SCRIPT --with REQUIREMENT [-o FILE] [OPTIONS] [-- ARGUMENTS]",
	.epilogue =
		"Exit status: 0 if a result was written, 2 for a bad command line, and otherwise 125.",
	.run = run_minimize,
};
