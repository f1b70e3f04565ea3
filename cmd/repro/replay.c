/* repro replay: does this bundle's bug happen here, and is it fixed yet? */
#include "bundle/bundle.h"
#include "cli.h"
#include "console.h"
#include "report/formats.h"

static json_t *replay_file(const char *path, const struct replay_spec *spec,
			   const struct options *options, struct error *err)
{
	CLEANUP(bundle_clear) struct bundle bundle = { 0 };

	if (bundle_open(&bundle, path, options->script, &options->after_dashes, interrupts_fd(),
			err) < 0)
		return NULL;
	console_begin_output(options->json);

	json_t *record = replay(&bundle, path, spec);

	console_end_output();
	return record;
}

/* One bundle's trouble does not stop the rest, but the loss of the engine does. */
static int replay_many(const struct replay_spec *spec, const struct options *options,
		       struct error *err)
{
	CLEANUP(hint_rules_clear) struct hint_rules rules = { 0 };
	auto_json json_t *results = must(json_array());
	enum verdict all = VERDICT_NOT_REPRODUCED;
	auto_str struct str text = { 0 };

	load_hint_rules(&rules, spec->catalog);
	strv_foreach(path, &options->operands) {
		auto_error struct error refusal = { 0 };
		auto_json json_t *record = replay_file(*path, spec, options, &refusal);

		if (pause_for(0, interrupts_fd(), err) < 0)
			return -1;
		if (record) {
			old_record_add_hints(record, &rules, spec->catalog);
			free(save_record(record));
		} else {
			record = replay_refusal(*path, &refusal);
		}
		all = verdict_of_both(all, old_record_verdict(record));
		json_array_append(results, json_object_get(record, "replay"));
		str_truncate(&text, 0);
		replay_render_line(&text, record);
		if ((options->json ? console_print_json_line(record, err)
				   : console_print(text.data, err)) < 0 ||
		    old_record_check_engine(record, err) < 0)
			return -1;
	}
	str_truncate(&text, 0);
	replay_render_totals(&text, results);
	return !options->json && console_print(text.data, err) < 0 ? -1 : exit_status_of(all);
}

static int run_replay(struct options *options, struct error *err)
{
	CLEANUP(setup_clear) struct setup setup = { 0 };

	if (!options->operands.len)
		return error_usage(err, "a bundle is needed");
	if (options_check(options, err) < 0 || recipe_check(&options->recipe, err) < 0 ||
	    setup_choose_image(&setup, options, err) < 0)
		return -1;
	setup_plan(&setup, options);

	const struct replay_spec spec = {
		&setup.plan,	  &setup.catalog,      setup.environment.entry, &options->recipe,
		&options->expect, options->seed_given, options->gpus_given,	options->allow_pull
	};

	if (options->operands.len > 1)
		return replay_many(&spec, options, err);
	setup.plan.on_output = options->quiet ? NULL : console_show_output;

	auto_json json_t *record = replay_file(options->operands.items[0], &spec, options, err);

	return record ? conclude(record, &setup.catalog, options, err)
		      : error_wrap(err, "cannot replay '%s'", options->operands.items[0]);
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
