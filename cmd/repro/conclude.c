#include "conclude.h"

#include "console.h"
#include "embedded.h"
#include "output.h"
#include "record/hinting.h"
#include "record/store.h"

void load_hint_rules(struct hint_rules *out, const struct catalog *catalog)
{
	auto_error struct error err = { 0 };

	if (hint_rules_load(out, embedded_hints(), catalog, &err) < 0)
		console_warn("repro: some hints are left out: %s", err.message);
}

char *save_or_warn(const struct record *record)
{
	auto_error struct error err = { 0 };
	char *path = NULL;

	if (record_save(&path, record, &err) < 0)
		console_warn("repro: the record was not saved: %s", err.message);
	return path;
}

int print_record_json(const struct record *record, bool as_line, struct error *err)
{
	auto_json json_t *json = record_to_json(record);

	return as_line ? console_print_json_line(json, err) : console_print_json(json, err);
}

int exit_status_of(enum verdict verdict)
{
	if (verdict == VERDICT_REPRODUCED)
		return EXIT_REPRODUCED;
	return verdict == VERDICT_NOT_REPRODUCED ? EXIT_FINE : EXIT_NO_ANSWER;
}

/* One that cannot be written does not stop the others. */
static int write_reports(const struct record *record, const struct cell_options *options,
			 struct error *err)
{
	auto_public_record struct public_record public = { 0 };
	int result = 0;

	for (enum format format = 0; format < FORMAT_COUNT; format++) {
		auto_str struct str text = { 0 };

		if (!options->reports[format])
			continue;
		if (!public.record.id)
			record_make_public(&public, record, &options->kept);
		format_render(&text, format, &public);
		if (output_write(options->reports[format], &text, err) < 0)
			result = -1;
	}
	return result;
}

static int print_result(const struct record *record, record_renderer *render, const char *saved_at,
			const struct cell_options *options, struct error *err)
{
	auto_str struct str text = { 0 };

	/* A report may have taken standard output. */
	for (size_t i = 0; i < FORMAT_COUNT; i++)
		if (streq(options->reports[i], "-"))
			return 0;
	if (options->line.json)
		return print_record_json(record, false, err);
	render(&text, record, saved_at, console_has_colour(STDOUT_FILENO));
	return console_print(text.data, err);
}

int conclude(struct record *record, record_renderer *render, const struct catalog *catalog,
	     const struct cell_options *options, struct error *err)
{
	CLEANUP(hint_rules_clear) struct hint_rules rules = { 0 };

	load_hint_rules(&rules, catalog);
	record_add_hints(record, &rules, catalog);
	value_copy(&record->downloads, &downloaded_files_type, &options->downloads.files);

	auto_free char *path = save_or_warn(record);
	int written = write_reports(record, options, err);

	if (print_result(record, render, path, options, err) < 0 || written < 0)
		return -1;
	return exit_status_of(record->verdict);
}
