/* repro report: what do I paste into the issue? */
#include "base/text.h"
#include "bundle/check.h"
#include "console.h"
#include "output.h"
#include "publish.h"
#include "record/store.h"
#include "report/post.h"
#include "report/terminal.h"

#define VERDICT_WIDTH 17
#define LONGEST_LISTED 100

struct report_options {
	struct publish_options shared;
	bool list;
};

/* clang-format off */
static const struct cli_option own_options[] = {
	{ "output", 'o', "FILE", HEADING_OUTPUT, N_("where to write the issue (standard output)"),
	  TEXT(struct report_options, shared.output) },
	{ "list", 0, NULL, HEADING_OUTPUT, N_("list the records instead"),
	  FLAG(struct report_options, list) },
	{ 0 },
};
/* clang-format on */

static int print_listed_json(const char *id, const struct record *record, struct error *err)
{
	const struct cell *cell = record_main_cell(record);
	auto_json json_t *brief = must(json_object());

	json_object_set_new(brief, "id", json_text(id));
	json_object_set_new(brief, "command", json_text(record_command_name(record->command)));
	json_object_set_new(brief, "verdict", json_text(verdict_name(record->verdict)));
	json_object_set_new(brief, "script", json_text(record->first_case.path));
	json_object_set_new(brief, "environment", json_text(cell ? cell->environment.name : ""));
	json_object_set_new(brief, "summary", json_text(cell_line(cell)));
	return console_print_json_line(brief, err);
}

static void add_listed_row(struct str *out, const char *id, const struct record *record)
{
	const struct cell *cell = record_main_cell(record);
	const char *script = record->first_case.path;
	auto_str struct str what = { 0 };

	str_add_format(&what, _("%s in %s"), script ? script : _("a command"),
		       cell && *cell->environment.name ? cell->environment.name
						       : _("no environment"));
	if (*cell_line(cell))
		str_add_format(&what, ": %s", cell_line(cell));
	auto_free char *safe = text_one_line(what.data, LONGEST_LISTED);

	str_add_format(out, "%s  %-8s  ", id, record_command_name(record->command));
	terminal_pad(out, verdict_word(record->verdict), VERDICT_WIDTH);
	str_add_format(out, "  %s\n", safe);
}

static int list_record(struct str *out, const char *id, bool as_json, struct error *err)
{
	auto_record struct record record = { 0 };

	if (record_load(&record, id, err) < 0)
		return -1;
	if (as_json)
		return print_listed_json(id, &record, err);
	add_listed_row(out, id, &record);
	return 0;
}

static int list_records(const struct publish_options *options, struct error *err)
{
	auto_strv struct strv ids = { 0 };
	auto_str struct str text = { 0 };

	if (line_refuse_operands(&options->line, err) < 0 || record_list(&ids, err) < 0)
		return -1;
	if (!ids.len)
		console_warn("there is no record yet: nothing has been run");
	strv_foreach(id, &ids) {
		auto_error struct error trouble = { 0 };

		if (list_record(&text, *id, options->line.json, &trouble) < 0)
			console_report(&trouble);
	}
	return options->line.json ? 0 : console_print(str_text(&text), err);
}

static bool is_own_fault(const struct record *record)
{
	enum diagnosis_finding_id finding =
		record->diagnosis ? record->diagnosis->finding.id : DIAGNOSIS_NONE;

	return finding == DIAGNOSIS_CULPRIT || finding == DIAGNOSIS_PREREQUISITE ||
	       finding == DIAGNOSIS_PACKAGES;
}

static void advise(const struct post *post, const struct record *record)
{
	if (record->verdict != VERDICT_REPRODUCED)
		console_warn("repro: this run did not reproduce the bug, and the report says so");
	if (is_own_fault(record))
		console_warn(
			"the cause seems to be on your own side, so there may be nothing to file");
	else if (post->repository)
		console_warn(
			"read it over, then file it at https://github.com/%s/issues/new/choose",
			post->repository);
	else
		console_warn(
			"the failure is in the script's own code, so no framework's repository is named");
}

/* If making the record public changed its script, command or variables, run them as they are now.
 */
static int check_shown(enum shown_script *out, const struct record *record,
		       struct public_record *public, struct publish_options *options,
		       struct error *err)
{
	auto_setup struct setup setup = { 0 };
	CLEANUP(check_clear) struct check check = { 0 };
	auto_strv struct strv changes = { 0 };
	struct checker checker;

	check_list_changes(&changes, record, public);
	*out = changes.len ? SHOWN_UNCHECKED : SHOWN_AS_RUN;
	if (!changes.len || options->no_check ||
	    record_shown_cell(record)->verdict != VERDICT_REPRODUCED)
		return 0;
	if (publish_prepare_check(&checker, &setup, &options->trial, err) < 0)
		return -1;

	auto_free char *list = strv_join(&changes, ", ");

	console_warn("running the script as the report has it, since %s", list);
	check_shown_script(&check, record, public, &checker);
	if (check.needs_stand_ins)
		cell_add_stand_ins((struct cell *)record_shown_cell(&public->record));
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

/* The public copies of a record and of its companions. */
struct public_copies {
	struct public_record record;
	struct public_record companions[RECORD_COMMAND_COUNT]; /* zeroed where there is none */
};

static void public_copies_clear(struct public_copies *copies)
{
	public_record_clear(&copies->record);
	for (size_t i = 0; i < RECORD_COMMAND_COUNT; i++)
		public_record_clear(&copies->companions[i]);
}

/* One scrubber learns from all of them first, since a secret of one may show in another. */
static void make_public_copies(struct public_copies *out, const struct record *record,
			       const struct strv *kept)
{
	CLEANUP(companions_clear) struct companions companions = { 0 };
	auto_scrubber struct scrubber scrubber = { 0 };

	record_find_companions(&companions, record);
	scrubber_init(&scrubber, kept);
	record_teach(&scrubber, record);
	for (size_t i = 0; i < RECORD_COMMAND_COUNT; i++)
		if (companions.of[i])
			record_teach(&scrubber, companions.of[i]);
	record_scrub(&out->record, record, &scrubber, TEXT_PROSE);
	for (size_t i = 0; i < RECORD_COMMAND_COUNT; i++)
		if (companions.of[i])
			record_scrub(&out->companions[i], companions.of[i], &scrubber, TEXT_PROSE);
}

static int write_post(struct post *out, const struct record *record,
		      struct publish_options *options, struct error *err)
{
	CLEANUP(public_copies_clear) struct public_copies copies = { 0 };
	auto_catalog struct catalog built_in = { 0 };
	struct post_spec spec = {
		.record = &copies.record,
		.folder = record_case_of(record, record_shown_cell(record))->folder,
		.catalog = &built_in,
		.language = messages_language(),
	};

	if (catalog_add_text(&built_in, embedded_catalog(), "images.conf", err) < 0)
		return -1;
	make_public_copies(&copies, record, &options->kept);
	for (size_t i = 0; i < RECORD_COMMAND_COUNT; i++)
		if (copies.companions[i].record.id)
			spec.companions[i] = &copies.companions[i];
	if (check_shown(&spec.shown, record, &copies.record, options, err) < 0)
		return -1;
	post_write(out, &spec);
	return 0;
}

static int report(void *parsed, struct error *err)
{
	struct report_options *own = parsed;
	struct publish_options *options = &own->shared;
	auto_record struct record record = { 0 };
	auto_post struct post post = { 0 };
	auto_str struct str text = { 0 };

	if (own->list)
		return list_records(options, err);
	if (options->output && !streq(options->output, "-") &&
	    output_check(options->output, &options->line.operands, err) < 0)
		return -1;
	if (publish_load_record(&record, options, err) < 0)
		return -1;
	if (!record.cells.count) {
		error_fill(err, ERROR_OTHER,
			   "record %s has no run in a clean environment to report", record.id);
		return error_advise(err, "'repro report --list' shows the others");
	}
	if (record_restore_kept(&record, &options->kept, err) < 0 ||
	    write_post(&post, &record, options, err) < 0)
		return -1;
	str_add_format(&text, "# %s\n\n%s", post.title, post.body);
	if ((options->output || !options->line.json) &&
	    output_write(options->output ? options->output : "-", &text, err) < 0)
		return -1;
	advise(&post, &record);
	if (!options->line.json)
		return 0;
	json_object_set_new(record.stored, "report", value_to_json(&post_type, &post));
	return console_print_json(record.stored, err);
}

const struct cli_command report_command = {
	.name = "report",
	.summary = N_("Write the issue for a run, ready to paste."),
	.usage = "[ID] [--lang en|zh] [-o FILE] [--keep WHAT]\n--list",
	.epilogue = N_("ID is a record, or the start of its id; the default is the latest.\n"
		       "The latest matrix, bisection and diagnosis of the same script are added."),
	.tables = TABLES({ own_options, 0 }, PUBLISH_TABLES),
	.options_size = sizeof(struct report_options),
	.init = publish_options_init,
	.clear = publish_options_clear,
	.run = report,
};
