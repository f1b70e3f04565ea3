/* The end of every command that makes a record: saving it, and writing it in each format. */
#include <sys/stat.h>

#include "base/file.h"
#include "cli.h"
#include "console.h"
#include "record/old.h"
#include "report/formats.h"
#include "report/terminal.h"

static bool is_an_input(const char *path, const struct options *options)
{
	auto_free char *real = realpath(path, NULL);

	/* The name of the report was forgotten, and a script's has taken its place. */
	if (ends_with(path, ".py") || ends_with(path, ".sh"))
		return true;
	strv_foreach(script, &options->operands) {
		auto_free char *other = realpath(*script, NULL);

		if (streq(real, other))
			return true;
	}
	return false;
}

int output_check(const char *path, const struct options *options, struct error *err)
{
	struct stat status;

	if (is_an_input(path, options) || (stat(path, &status) == 0 && S_ISDIR(status.st_mode)))
		return error_usage(
			err, "a report cannot be written to '%s', which is a script or a folder",
			path);
	return file_check_output(path, err);
}

/* As with `--html *.md`, where the first input takes the place of the report's name. */
static bool is_like_the_inputs(const char *path, const struct options *options)
{
	const char *suffix = strrchr(path_name(path), '.');

	strv_foreach(input, &options->operands)
		if (suffix && ends_with(*input, suffix))
			return path_exists(path);
	return false;
}

/* Now, and not after an hour of trials. */
int conclusion_check(const struct options *options, struct error *err)
{
	int to_stdout = options->json;

	for (size_t i = 0; i < FORMAT_COUNT; i++) {
		const char *path = options->reports[i];

		if (!path || (streq(path, "-") && ++to_stdout))
			continue;
		if (output_check(path, options, err) < 0)
			return -1;
		if (is_like_the_inputs(path, options))
			return error_usage(
				err,
				"'%s' looks like an input, and would be overwritten; give the report a name of its own",
				path);
		for (size_t j = 0; j < i; j++)
			if (streq(path, options->reports[j]))
				return error_usage(err, "two reports cannot both go to '%s'", path);
	}
	return to_stdout > 1 ? error_usage(err, "only one format can go to standard output") : 0;
}

int output_write(const char *path, const struct str *text, struct error *err)
{
	if (streq(path, "-"))
		return console_print(str_text(text), err);
	return file_write_output(path, text->data, text->len, 0666, err);
}

static int write_report(const struct old_public_record *record, enum format format,
			const char *path, struct error *err)
{
	auto_str struct str text = { 0 };

	if (format == FORMAT_MARKDOWN)
		markdown_render(&text, record);
	else if (format == FORMAT_JUNIT)
		junit_render(&text, record);
	else
		html_render(&text, record, embedded_page());
	return output_write(path, &text, err);
}

static int print_result(const json_t *record, const char *saved_at, bool as_json, struct error *err)
{
	static const struct {
		const char *command;
		void (*render)(struct str *out, const json_t *record, const char *saved_at,
			       bool colour);
	} renderers[] = { { "run", run_render },
			  { "minimize", minimal_render },
			  { "diagnose", diagnosis_render },
			  { "replay", replay_render },
			  { NULL, table_render } };
	auto_str struct str text = { 0 };
	size_t i = 0;

	if (as_json)
		return console_print_json(record, err);
	while (renderers[i].command &&
	       !streq(renderers[i].command, json_get_string(record, "command")))
		i++;
	renderers[i].render(&text, record, saved_at, console_has_colour(STDOUT_FILENO));
	return console_print(text.data, err);
}

void load_hint_rules(struct hint_rules *out, const struct catalog *catalog)
{
	auto_error struct error err = { 0 };

	if (hint_rules_load(out, embedded_hints(), catalog, &err) < 0)
		console_warn("repro: some hints are left out: %s", err.message);
}

char *save_record(const json_t *record)
{
	auto_error struct error err = { 0 };
	char *path = NULL;

	if (old_record_save(&path, record, &err) < 0)
		console_warn("repro: the record was not saved: %s", err.message);
	return path;
}

int exit_status_of(enum verdict verdict)
{
	return verdict == VERDICT_REPRODUCED	   ? EXIT_REPRODUCED
	       : verdict == VERDICT_NOT_REPRODUCED ? EXIT_FINE
						   : EXIT_NO_ANSWER;
}

int conclude(json_t *record, const struct catalog *catalog, const struct options *options,
	     struct error *err)
{
	CLEANUP(hint_rules_clear) struct hint_rules rules = { 0 };
	old_auto_public_record struct old_public_record public = { 0 };
	bool stdout_is_taken = false;
	int result = 0;

	load_hint_rules(&rules, catalog);
	old_record_add_hints(record, &rules, catalog);

	auto_free char *path = save_record(record);

	for (enum format format = 0; format < FORMAT_COUNT; format++) {
		stdout_is_taken |= streq(options->reports[format], "-");
		if (!options->reports[format])
			continue;
		if (!public.json)
			old_record_make_public(&public, record, &options->kept);
		result |= write_report(&public, format, options->reports[format], err);
	}
	if ((!stdout_is_taken && print_result(record, path, options->json, err) < 0) || result < 0)
		return -1;
	return exit_status_of(old_record_verdict(record));
}

char *save_or_warn(const struct record *record)
{
	auto_json json_t *json = record_to_json(record);

	return save_record(json);
}

int conclude_record(struct record *record, const struct catalog *catalog,
		    const struct options *options, struct error *err)
{
	auto_json json_t *json = record_to_json(record);

	return conclude(json, catalog, options, err);
}

int options_read_record(struct record *out, const struct options *options, struct error *err)
{
	auto_json json_t *json = NULL;

	if (options_load_record(&json, options, err) < 0)
		return -1;
	record_from_json(out, json);
	out->stored = TAKE(json);
	return 0;
}
