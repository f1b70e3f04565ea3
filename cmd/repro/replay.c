/* repro replay: does this bundle's bug happen here, and is it fixed yet? */
#include "bundle/replay.h"
#include "board.h"
#include "cli.h"
#include "console.h"
#include "record/hinting.h"
#include "report/replay.h"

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
	if (listing->as_json) {
		auto_json json_t *json = record_to_json(record);

		return console_print_json_line(json, err);
	}

	auto_str struct str text = { 0 };

	replay_render_row(&text, record);
	return console_print(text.data, err);
}

static int replay_many(struct runner *runner, const struct replay_spec *spec,
		       const struct options *options, struct error *err)
{
	CLEANUP(listing_clear)
	struct listing listing = { .catalog = spec->catalog,
				   .as_json = options->json,
				   .verdict = VERDICT_NOT_REPRODUCED };
	auto_str struct str text = { 0 };

	load_hint_rules(&listing.rules, spec->catalog);
	if (replay_files(runner, &options->operands, spec, list_record, &listing, err) < 0)
		return -1;
	runner_finish(runner);
	replay_render_counts(&text, &listing.totals);
	if (!options->json && console_print(text.data, err) < 0)
		return -1;
	return exit_status_of(listing.verdict);
}

static int replay_one(struct runner *runner, const struct replay_spec *spec,
		      const struct options *options, struct error *err)
{
	const char *path = options->operands.items[0];
	auto_bundle struct bundle bundle = { 0 };
	auto_record struct record record = { 0 };

	if (bundle_open(&bundle, path, spec->script, spec->arguments, spec->cancel, err) < 0)
		return error_wrap(err, "cannot replay '%s'", path);
	console_begin_output(options->json);
	replay_bundle(&record, runner, &bundle, path, spec);
	console_end_output();
	return conclude_record(&record, spec->catalog, options, err);
}

static int run_replay(struct options *options, struct error *err)
{
	CLEANUP(setup_clear) struct setup setup = { 0 };
	const struct guest_kit guest = embedded_guest();

	if (!options->operands.len)
		return error_usage(err, "a bundle is needed");
	if (options_check(options, err) < 0 || recipe_check(&options->recipe, err) < 0 ||
	    setup_choose_image(&setup, options, err) < 0)
		return -1;

	auto_runner struct runner *runner = board_open_runner("replay", &guest, options);
	const struct replay_spec spec = {
		.settings = &options->settings,
		.catalog = &setup.catalog,
		.entry = setup.environment.entry,
		.recipe = &options->recipe,
		.expect = &options->expect,
		.seed_given = options->seed_given,
		.gpus_given = options->gpus_given,
		.may_pull = options->allow_pull,
		.script = options->script,
		.arguments = &options->after_dashes,
		.on_output = options->quiet ? NULL : console_show_output,
		.progress = console_progress(),
		.cancel = interrupts_fd(),
	};

	if (options->operands.len > 1)
		return replay_many(runner, &spec, options, err);
	return replay_one(runner, &spec, options, err);
}

const struct cli_command replay_command = {
	.id = FOR_REPLAY,
	.name = "replay",
	.summary = "Run bundles again, and say whether their bugs are still there.",
	.usage = "FILE... [--image NAME] [OPTIONS]",
	.epilogue = "FILE is from 'repro pack', or is a plain zip or tar of a reporter's folder.\n"
		    "Exit status: 1 if any is reproduced, 0 if all are not-reproduced,\n"
		    "2 for a bad command line, and otherwise 125.",
	.run = run_replay,
};
