/* repro report: what do I paste into the issue? */
#include "base/text.h"
#include "cli.h"
#include "console.h"
#include "record/old.h"
#include "report/post.h"

static int list_record(struct str *out, const char *id, bool as_json, struct error *err)
{
	auto_json json_t *record = NULL;

	if (old_record_load(&record, id, err) < 0)
		return -1;
	const json_t *cell = old_record_main_cell(record);
	const char *script = json_get_string(json_object_get(record, "case"), "path");
	const char *environment = json_get_text(json_object_get(cell, "environment"), "name");
	auto_free char *row =
		xformat("%s in %s%s%s", script ? script : "a command",
			*environment ? environment : "no environment",
			*old_record_cell_line(cell) ? ": " : "", old_record_cell_line(cell));
	auto_free char *safe = text_one_line(row, 100),
		       *command = text_one_line(json_get_text(record, "command"), 20);
	auto_json json_t *brief =
		json_pack("{so so so so so so}", "id", json_text(id), "command", json_text(command),
			  "verdict", json_text(json_get_string(record, "verdict")), "script",
			  json_text(script), "environment", json_text(environment), "summary",
			  json_text(old_record_cell_line(cell)));

	str_add_format(out, "%s  %-8s  %-17s  %s\n", id, command,
		       verdict_name(old_record_verdict(record)), safe);
	return as_json ? console_print_json_line(brief, err) : 0;
}

static int list_records(const struct options *options, struct error *err)
{
	auto_strv struct strv ids = { 0 };
	auto_str struct str text = { 0 };

	if (options_refuse_operands(options, err) < 0 || record_list(&ids, err) < 0)
		return -1;
	if (!ids.len)
		console_warn("there is no record yet: nothing has been run");
	strv_foreach(id, &ids) {
		auto_error struct error trouble = { 0 };

		if (list_record(&text, *id, options->json, &trouble) < 0)
			console_report(&trouble);
	}
	return options->json ? 0 : console_print(str_text(&text), err);
}

static void advise(const json_t *post, const json_t *record)
{
	const char *finding = json_get_text(json_object_get(record, "finding"), "id");

	if (old_record_verdict(record) != VERDICT_REPRODUCED)
		console_warn("repro: this run did not reproduce the bug, and the report says so");
	if (streq(finding, "culprit") || streq(finding, "prerequisite") ||
	    streq(finding, "packages"))
		console_warn(
			"the cause seems to be on your own side, so there may be nothing to file");
	else if (json_get_string(post, "repository"))
		console_warn(
			"read it over, then file it at https://github.com/%s/issues/new/choose",
			json_get_text(post, "repository"));
	else
		console_warn(
			"the failure is in the script's own code, so no framework's repository is named");
}

/* If making the record public changed its script, command or variables, run them as they are now.
 */
static int check_shown(enum shown_script *out, const json_t *record,
		       struct old_public_record *public, struct options *options, struct error *err)
{
	CLEANUP(setup_clear) struct setup setup = { 0 };
	CLEANUP(check_clear) struct check check = { 0 };
	auto_strv struct strv changes = { 0 };
	struct checker checker;

	list_case_changes(&changes, record, public);
	*out = changes.len ? SHOWN_UNCHECKED : SHOWN_AS_RUN;
	if (!changes.len || options->no_check ||
	    old_record_verdict(old_record_shown_cell(record)) != VERDICT_REPRODUCED)
		return 0;
	if (setup_checker(&checker, &setup, options, err) < 0)
		return -1;

	auto_free char *list = strv_join(&changes, ", ");

	console_warn("running the script as the report has it, since %s", list);
	check_public_script(&check, record, public, &checker);
	if (check.needs_stand_ins)
		old_record_cell_add_stand_ins((json_t *)old_record_shown_cell(public->json));
	if (check.result == CHECK_SAME) {
		*out = SHOWN_CHECKED;
	} else if (check.result == CHECK_DIFFERS) {
		*out = SHOWN_DIFFERS;
		console_warn(
			"repro: that gives another result (%s), and the report says so; name what is not private with --keep",
			check.why.message);
	} else {
		console_warn("repro: it could not be run, and the report says so: %s",
			     check.why.message);
	}
	return pause_for(0, interrupts_fd(), err);
}

/* `built_in` has the names of images that everyone has. */
static int write_post(json_t **out, const json_t *record, const struct catalog *built_in,
		      struct options *options, struct error *err)
{
	old_auto_public_record struct old_public_record public = { 0 }, public_companions = { 0 };
	auto_json json_t *companions = old_record_companions(record);
	auto_scrubber struct scrubber scrubber = { 0 };
	struct post_spec spec = {
		.record = &public,
		.companions = &public_companions,
		.folder = json_get_string(old_record_case_of(record, old_record_shown_cell(record)),
					  "folder"),
		.catalog = built_in,
		.language = options_language(options),
	};
	const char *command;
	json_t *companion;

	scrubber_init(&scrubber, &options->kept);
	old_record_teach(&scrubber, record);
	json_object_foreach(companions, command, companion)
		old_record_teach(&scrubber, companion);
	old_record_scrub(&public, record, &scrubber, TEXT_PROSE);
	old_record_scrub(&public_companions, companions, &scrubber, TEXT_PROSE);
	if (check_shown(&spec.shown, record, &public, options, err) < 0)
		return -1;
	*out = post_write(&spec);
	return 0;
}

static int report(struct options *options, struct error *err)
{
	auto_catalog struct catalog built_in = { 0 };
	auto_json json_t *record = NULL, *post = NULL;
	auto_str struct str text = { 0 };

	if (options->list)
		return list_records(options, err);
	if ((options->output && !streq(options->output, "-") &&
	     output_check(options->output, options, err) < 0) ||
	    options_load_record(&record, options, err) < 0 ||
	    catalog_add_text(&built_in, embedded_catalog(), "images.conf", err) < 0)
		return -1;
	if (!old_record_main_cell(record)) {
		error_fill(err, ERROR_OTHER,
			   "record %s has no run in a clean environment to report",
			   json_get_text(record, "id"));
		return error_advise(err, "'repro report --list' shows the others");
	}
	if (old_record_restore_kept(record, &options->kept, err) < 0 ||
	    write_post(&post, record, &built_in, options, err) < 0)
		return -1;
	str_add_format(&text, "# %s\n\n%s", json_get_text(post, "title"),
		       json_get_text(post, "body"));
	json_object_set(record, "report", post);
	if ((options->output || !options->json) &&
	    output_write(options->output ? options->output : "-", &text, err) < 0)
		return -1;
	advise(post, record);
	return options->json ? console_print_json(record, err) : 0;
}

const struct cli_command report_command = {
	.id = FOR_REPORT,
	.name = "report",
	.summary = "Write the issue for a run, ready to paste.",
	.usage = "[ID] [--lang en|zh] [-o FILE] [--keep WHAT]\n--list",
	.epilogue = "ID is a record, or the start of its id; the default is the latest.\n"
		    "The latest matrix, bisection and diagnosis of the same script are added.",
	.run = report,
};
