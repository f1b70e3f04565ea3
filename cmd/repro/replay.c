/* repro replay: does this bundle's bug happen here, and is it fixed yet? */
#include "bundle/replay.h"
#include "board.h"
#include "conclude.h"
#include "console.h"
#include "record/hinting.h"
#include "report/replay.h"
#include "setup.h"

struct replay_options {
	struct cell_options shared;
	const char *script; /* may be NULL */
	bool allow_pull;
};

/* clang-format off */
static const struct cli_option own_options[] = {
	{ "script", 0, "PATH", HEADING_ENVIRONMENT, N_("which file of a plain archive to run"),
	  TEXT(struct replay_options, script) },
	{ "allow-pull", 0, NULL, HEADING_LIMITS, N_("pull a bundle's image even if it is not the catalog's"),
	  FLAG(struct replay_options, allow_pull) },
	{ 0 },
};
/* clang-format on */

/* What the results of several bundles add up to. */
struct listing {
	const struct catalog *catalog;
	struct hint_rules rules;
	bool as_json;
	struct replay_totals totals;
	enum verdict verdict;
};

static void listing_clear(struct listing *listing)
{
	hint_rules_clear(&listing->rules);
}

/* Save and print the record of one of several bundles. */
static int list_record(void *context, struct record *record, struct error *err)
{
	struct listing *listing = context;

	if (record->replay->state != REPLAY_REFUSED) {
		record_add_hints(record, &listing->rules, listing->catalog);
		free(save_or_warn(record));
	}
	listing->totals.states[record->replay->state]++;
	listing->verdict = verdict_of_both(listing->verdict, record->verdict);
	if (listing->as_json)
		return print_record_json(record, true, err);

	auto_str struct str text = { 0 };

	replay_render_row(&text, record);
	return console_print(text.data, err);
}

static int replay_many(struct runner *runner, const struct replay_spec *spec,
		       const struct cell_options *options, struct error *err)
{
	CLEANUP(listing_clear)
	struct listing listing = { .catalog = spec->catalog,
				   .as_json = options->line.json,
				   .verdict = VERDICT_NOT_REPRODUCED };
	auto_str struct str text = { 0 };

	load_hint_rules(&listing.rules, spec->catalog);
	if (replay_files(runner, &options->line.operands, spec, list_record, &listing, err) < 0)
		return -1;
	runner_finish(runner);
	replay_render_counts(&text, &listing.totals);
	if (!options->line.json && console_print(text.data, err) < 0)
		return -1;
	return exit_status_of(listing.verdict);
}

static int replay_one(struct runner *runner, const struct replay_spec *spec,
		      const struct cell_options *options, struct error *err)
{
	const char *path = options->line.operands.items[0];
	auto_bundle struct bundle bundle = { 0 };
	auto_record struct record record = { 0 };

	if (bundle_open(&bundle, path, spec->script, spec->arguments, spec->cancel, err) < 0)
		return error_wrap(err, "cannot replay '%s'", path);
	console_begin_output(options->line.json);
	replay_bundle(&record, runner, &bundle, path, spec);
	console_end_output();
	return conclude(&record, replay_render, spec->catalog, options, err);
}

static int run_replay(void *parsed, struct error *err)
{
	struct replay_options *own = parsed;
	struct cell_options *options = &own->shared;
	auto_setup struct setup setup = { 0 };
	const struct guest_kit guest = embedded_guest();

	if (!options->line.operands.len)
		return error_usage(err, "a bundle is needed");
	if (cell_options_finish(options, err) < 0 ||
	    recipe_check(&options->trial.recipe, err) < 0 ||
	    setup_choose_image(&setup, &options->trial, err) < 0)
		return -1;

	auto_runner struct runner *runner = board_open_runner("replay", &guest, options);
	const struct replay_spec spec = {
		.settings = &options->trial.settings,
		.catalog = &setup.catalog,
		.entry = setup.environment.entry,
		.recipe = &options->trial.recipe,
		.expect = &options->expect,
		.seed_given = options->trial.seed_given,
		.gpus_given = options->trial.gpus_given,
		.may_pull = own->allow_pull,
		.script = own->script,
		.arguments = &options->line.after_dashes,
		.on_output = options->line.quiet ? NULL : console_show_output,
		.progress = console_progress(),
		.cancel = interrupts_fd(),
	};

	if (options->line.operands.len > 1)
		return replay_many(runner, &spec, options, err);
	return replay_one(runner, &spec, options, err);
}

const struct cli_command replay_command = {
	.name = "replay",
	.summary = N_("Run bundles again, and say whether their bugs are still there."),
	.usage = "FILE... [--image NAME] [OPTIONS]",
	.epilogue =
		N_("FILE is from 'repro pack', or is a plain zip or tar of a reporter's folder.\n"
		   "Exit status: 1 if any is reproduced, 0 if all are not-reproduced,\n"
		   "2 for a bad command line, and otherwise 125."),
	.tables = TABLES({ own_options, 0 }, { fresh_option, 0 }, { hide_output_option, 0 },
			 VERDICT_TABLES),
	.options_size = sizeof(struct replay_options),
	.init = cell_options_init,
	.clear = cell_options_clear,
	.run = run_replay,
};
