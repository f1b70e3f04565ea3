/* repro run: does it reproduce here? */
#include "cli.h"
#include "console.h"
#include "record/record.h"
#include "report/terminal.h"
#include "trial/save.h"

static int check_usage(const struct options *options, struct error *err)
{
	if (!options->operands.len && !options->after_dashes.len)
		return error_usage(err, "a script is needed, or a command after --");
	if (options->operands.len > 1)
		return error_usage(
			err,
			"unexpected '%s': the script's arguments, or a whole command, go after --",
			options->operands.items[1]);
	if (options->settings.save && save_check_folder(options->settings.save, err) < 0)
		return -1;
	return expectation_check(&options->expect, err);
}

static int choose_image(struct pin *out, struct catalog *catalog, const struct options *options,
			struct error *err)
{
	auto_selection struct selection chosen = { 0 };

	strv_foreach(name, &options->images)
		if (catalog_select(&chosen, catalog, *name, err) < 0)
			return -1;
	if (!chosen.count) {
		error_fill(err, ERROR_USAGE,
			   "an image is needed, such as '--image paddle-2.6-cpu'");
		return error_advise(err, "'repro images' lists them");
	}
	if (chosen.count > 1)
		return error_usage(err, "'run' takes one image, not %zu ('%s', '%s'%s)",
				   chosen.count, chosen.items[0]->name, chosen.items[1]->name,
				   chosen.count > 2 ? ", ..." : "");
	if (pin_load(out, catalog, chosen.items[0], err) < 0)
		return -1;
	if (catalog_find(catalog, options->images.items[0]))
		out->name = options->images.items[0];
	return 0;
}

static json_t *run_and_judge(const struct bug_case *bug, struct pin *pin,
			     const struct options *options)
{
	CLEANUP(trial_clear) struct trial trial = { 0 };
	CLEANUP(judgement_clear) struct judgement judgement = { 0 };
	const struct guest_kit guest = embedded_guest();
	const struct trial_plan plan = {
		.bug = bug,
		.pin = pin,
		.settings = &options->settings,
		.guest = &guest,
		.progress = console_progress(),
		.cancel = interrupts_fd(),
		.on_output = options->quiet ? NULL : console_show_output,
	};
	json_t *record = record_new("run", bug);

	console_begin_output(options->json);
	trial_run(&trial, &plan);
	console_end_output();
	judge(&judgement, &trial.seen, &bug->expect);
	record_add_trial(record, &plan, &trial, &judgement);
	return record;
}

static int conclude(const json_t *record, bool as_json, struct error *err)
{
	auto_error struct error unsaved = { 0 };
	auto_str struct str text = { 0 };
	auto_free char *path = NULL;

	if (record_save(&path, record, &unsaved) < 0)
		console_warn("repro: the record was not saved: %s", unsaved.message);
	if (!as_json)
		terminal_render(&text, record, path, console_has_colour(STDOUT_FILENO));
	if ((as_json ? console_print_json(record, err) : console_print(text.data, err)) < 0)
		return -1;

	enum verdict verdict = record_verdict(record);
	return verdict == VERDICT_REPRODUCED	   ? EXIT_REPRODUCED
	       : verdict == VERDICT_NOT_REPRODUCED ? EXIT_FINE
						   : EXIT_NO_ANSWER;
}

static int run(struct options *options, struct error *err)
{
	const char *script = options->operands.len ? options->operands.items[0] : NULL;
	CLEANUP(case_clear) struct bug_case bug = { 0 };
	auto_catalog struct catalog catalog = { 0 };
	auto_pin struct pin pin = { 0 };

	if (check_usage(options, err) < 0 || options_load_catalog(&catalog, options, err) < 0 ||
	    choose_image(&pin, &catalog, options, err) < 0 ||
	    case_load(&bug, script, options->dir, &options->after_dashes, err) < 0)
		return -1;
	bug.expect = options->expect;
	options->expect = (struct expectation){ 0 };
	limits_complete(&options->settings.limits, bug.expect.hang);
	if (!options->gpus_given && pin.entry->gpu)
		options->settings.gpus.count = -1;

	auto_json json_t *record = run_and_judge(&bug, &pin, options);
	return conclude(record, options->json, err);
}

const struct cli_command run_command = {
	.id = FOR_RUN,
	.name = "run",
	.summary = "Run a script in a clean image, and say whether the bug reproduces.",
	.usage = "SCRIPT --image NAME [OPTIONS] [-- ARGUMENTS]\n"
		 "--image NAME [OPTIONS] -- COMMAND [ARGUMENTS]",
	.epilogue = "Exit status: 0 not-reproduced, 1 reproduced, 2 bad command line,\n"
		    "125 different-failure, inconclusive or any other trouble.",
	.run = run,
};
