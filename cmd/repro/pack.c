/* repro pack: can someone else run exactly this? */
#include "bundle/pack.h"
#include "base/file.h"
#include "base/text.h"
#include "base/units.h"
#include "console.h"
#include "output.h"
#include "publish.h"
#include "report/terminal.h"

/* clang-format off */
static const struct cli_option own_options[] = {
	{ "output", 'o', "FILE", HEADING_OUTPUT, N_("where to write the bundle (bug.repro)"),
	  TEXT(struct publish_options, output) },
	{ 0 },
};
/* clang-format on */

static void add_files(struct str *out, const struct packing *packing)
{
	const struct packed_files *files = &packing->files;
	auto_strv struct strv taken = { 0 }, left_out = { 0 };

	str_add_format(out,
		       translate_plural("packed: %zu file, %s", "packed: %zu files, %s",
					(int64_t)files->count),
		       files->count, size_text(packing->bytes).text);
	str_add_char(out, '\n');
	for (size_t i = 0; i < files->count; i++)
		strv_add_format(&taken, "%s (%s)", files->items[i].path,
				size_text((int64_t)files->items[i].content.len).text);
	map_foreach(path, &packing->left_out)
		strv_add_format(&left_out, "%s: %s", path, map_get(&packing->left_out, path));
	terminal_list(out, _("takes"), &taken);
	terminal_list(out, _("leaves out"), &left_out);
}

static int print_contents(const struct packing *packing, const char *path, struct error *err)
{
	const struct cell *run = &packing->manifest->run;
	auto_free char *word = text_shell_word(path);
	auto_strv struct strv notes = { 0 };
	auto_str struct str text = { 0 };

	add_files(&text, packing);
	if (*cell_line(run))
		terminal_row(&text, _("result"), _("%s in %s: %s"), verdict_word(run->verdict),
			     run->environment.name, cell_line(run));
	else
		terminal_row(&text, _("result"), _("%s in %s"), verdict_word(run->verdict),
			     run->environment.name);
	if (packing->was_checked)
		terminal_row(&text, _("checked"),
			     _("it differs from the run, and a replay gave that result"));
	remarks_describe(&notes, &packing->notes, messages_language());
	strv_foreach(note, &notes)
		terminal_row(&text, _("note"), "%s", *note);
	if (ends_with(path, ".zip"))
		terminal_row(&text, _("next"), _("anyone can run it with: repro replay %s"), word);
	else
		terminal_row(
			&text, _("next"),
			_("anyone can run it with: repro replay %s; GitHub takes it as an attachment if you pack to a .zip"),
			word);
	return console_print(text.data, err);
}

static int print_json(struct record *record, const struct packing *packing, const char *path,
		      struct error *err)
{
	auto_strv struct strv notes = { 0 }, changes = { 0 };
	const struct packed_bundle bundle = { .path = path,
					      .files = &packing->manifest->files,
					      .left_out = &packing->left_out,
					      .notes = &notes,
					      .changes = &changes,
					      .checked = packing->was_checked };

	remarks_describe(&notes, &packing->notes, messages_language());
	remarks_describe(&changes, &packing->changes, messages_language());
	packed_bundle_add_to(record->stored, &bundle);
	return console_print_json(record->stored, err);
}

static int check_record(const struct record *record, struct error *err)
{
	const struct cell *cell = record_shown_cell(record);

	if (!cell || !cell->runs)
		return error_set(err, "record %s has no run in a sandbox to pack", record->id);
	if (record->replay)
		return error_set(err,
				 "record %s is of a replay: pass on the file that it was made from",
				 record->id);
	return 0;
}

static int pack(void *parsed, struct error *err)
{
	struct publish_options *options = parsed;
	const char *path = options->output ? options->output : "bug.repro";
	CLEANUP(packing_clear) struct packing packing = { 0 };
	auto_setup struct setup setup = { 0 };
	auto_record struct record record = { 0 };
	struct checker checker;

	if (publish_load_record(&record, options, err) < 0 ||
	    output_check(path, &options->line.operands, err) < 0 ||
	    check_record(&record, err) < 0 ||
	    record_restore_kept(&record, &options->kept, err) < 0 ||
	    publish_prepare_check(&checker, &setup, &options->trial, err) < 0)
		return -1;

	const struct pack_spec spec = { .record = &record,
					.output = path,
					.kept = &options->kept,
					.checker = options->no_check ? NULL : &checker };

	if (bundle_pack(&packing, &spec, err) < 0)
		return -1;
	if (options->line.json)
		return print_json(&record, &packing, path, err);
	return print_contents(&packing, path, err);
}

const struct cli_command pack_command = {
	.name = "pack",
	.summary = N_("Put a run into one file that anyone can replay."),
	.usage = "[ID] [-o FILE] [--keep WHAT]",
	.epilogue = N_(
		"ID is a record, or the start of its id; the default is the latest.\n"
		"FILE.zip is a zip, FILE.tar a tar, and any other name a gzipped tar.\n"
		"What is private is taken out. A bundle that then differs from the run is checked by running it."),
	.tables = TABLES({ own_options, 0 }, PUBLISH_TABLES),
	.options_size = sizeof(struct publish_options),
	.init = publish_options_init,
	.clear = publish_options_clear,
	.run = pack,
};
