/* repro pack: can someone else run exactly this? */
#include "base/file.h"
#include "base/text.h"
#include "base/units.h"
#include "cli.h"
#include "console.h"
#include "report/terminal.h"

static int print_contents(const struct packing *packing, const json_t *manifest, const char *path,
			  struct error *err)
{
	const struct packed_files *files = &packing->files;
	auto_free char *word = text_shell_word(path);
	auto_str struct str text = { 0 };
	const json_t *item;
	size_t i;

	str_add_format(&text, "packed: %zu file%s, %s\n", files->count,
		       files->count == 1 ? "" : "s", size_text(packing->bytes).text);
	for (i = 0; i < files->count; i++)
		terminal_row(&text, i ? "" : "takes", "%s (%s)", files->items[i].path,
			     size_text((int64_t)files->items[i].content.len).text);
	json_array_foreach(packing->left_out, i, item)
		terminal_row(&text, i ? "" : "leaves out", "%s: %s", json_get_text(item, "path"),
			     json_get_text(item, "why"));
	terminal_row(&text, "result", "%s in %s%s%s", json_get_text(manifest, "verdict"),
		     json_get_text(json_object_get(manifest, "environment"), "name"),
		     *old_record_cell_line(manifest) ? ": " : "", old_record_cell_line(manifest));
	if (packing->was_checked)
		terminal_row(&text, "checked",
			     "it differs from the run, and a replay gave that result");
	strv_foreach(note, &packing->notes)
		terminal_row(&text, "note", "%s", *note);
	terminal_row(&text, "next", "anyone can run it with: repro replay %s%s", word,
		     ends_with(path, ".zip")
			     ? ""
			     : "; GitHub takes it as an attachment if you pack to a .zip");
	return console_print(text.data, err);
}

static int pack(struct options *options, struct error *err)
{
	const char *path = options->output ? options->output : "bug.repro";
	CLEANUP(packing_clear) struct packing packing = { 0 };
	CLEANUP(setup_clear) struct setup setup = { 0 };
	auto_json json_t *record = NULL, *manifest = NULL;
	struct checker checker;

	if (options_load_record(&record, options, err) < 0 || output_check(path, options, err) < 0)
		return -1;
	if (!json_get_integer(old_record_shown_cell(record), "runs"))
		return error_set(err, "record %s has no run in a sandbox to pack",
				 json_get_text(record, "id"));
	if (json_object_get(record, "replay"))
		return error_set(err,
				 "record %s is of a replay: pass on the file that it was made from",
				 json_get_text(record, "id"));
	if (old_record_restore_kept(record, &options->kept, err) < 0 ||
	    setup_checker(&checker, &setup, options, err) < 0)
		return -1;

	const struct pack_spec spec = { record, path, &options->kept,
					options->no_check ? NULL : &checker };

	if (bundle_pack(&packing, &manifest, &spec, err) < 0)
		return -1;
	if (!options->json)
		return print_contents(&packing, manifest, path, err);
	json_object_set_new(record, "bundle",
			    json_pack("{so sO sO so so sb}", "path", json_text(path), "files",
				      json_object_get(manifest, "files"), "left_out",
				      packing.left_out, "notes", json_texts(&packing.notes),
				      "changes", json_texts(&packing.changes), "checked",
				      packing.was_checked));
	return console_print_json(record, err);
}

const struct cli_command pack_command = {
	.id = FOR_PACK,
	.name = "pack",
	.summary = "Put a run into one file that anyone can replay.",
	.usage = "[ID] [-o FILE] [--keep WHAT]",
	.epilogue =
		"ID is a record, or the start of its id; the default is the latest.\n"
		"FILE.zip is a zip, FILE.tar a tar, and any other name a gzipped tar.\n"
		"What is private is taken out. A bundle that then differs from the run is checked by running it.",
	.run = pack,
};
