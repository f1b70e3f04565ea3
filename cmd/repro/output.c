#include "output.h"

#include <sys/stat.h>

#include "base/file.h"
#include "console.h"

static bool is_an_input(const char *path, const struct strv *inputs)
{
	auto_free char *real = realpath(path, NULL);

	/* The name of the report was forgotten, and a script's has taken its place. */
	if (ends_with(path, ".py") || ends_with(path, ".sh"))
		return true;
	strv_foreach(input, inputs) {
		auto_free char *other = realpath(*input, NULL);

		if (streq(real, other))
			return true;
	}
	return false;
}

int output_check(const char *path, const struct strv *inputs, struct error *err)
{
	struct stat status;

	if (is_an_input(path, inputs) || (stat(path, &status) == 0 && S_ISDIR(status.st_mode)))
		return error_usage(
			err, "a report cannot be written to '%s', which is a script or a folder",
			path);
	return file_check_output(path, err);
}

/* As with `--html *.md`, where the first input takes the place of the report's name. */
static bool is_like_the_inputs(const char *path, const struct strv *inputs)
{
	const char *suffix = strrchr(path_name(path), '.');

	strv_foreach(input, inputs)
		if (suffix && ends_with(*input, suffix))
			return path_exists(path);
	return false;
}

int output_check_reports(const struct cell_options *options, struct error *err)
{
	const struct strv *inputs = &options->line.operands;
	int to_stdout = options->line.json;

	for (size_t i = 0; i < FORMAT_COUNT; i++) {
		const char *path = options->reports[i];

		to_stdout += streq(path, "-");
		if (!path || streq(path, "-"))
			continue;
		if (output_check(path, inputs, err) < 0)
			return -1;
		if (is_like_the_inputs(path, inputs))
			return error_usage(
				err,
				"'%s' looks like an input, and would be overwritten; give the report a name of its own",
				path);
		for (size_t j = 0; j < i; j++)
			if (streq(path, options->reports[j]))
				return error_usage(err, "two reports cannot both go to '%s'", path);
	}
	if (to_stdout > 1)
		return error_usage(err, "only one format can go to standard output");
	return 0;
}

int output_write(const char *path, const struct str *text, struct error *err)
{
	if (streq(path, "-"))
		return console_print(str_text(text), err);
	return file_write_output(path, text->data, text->len, 0666, err);
}

/* Whether the script or its arguments name a file, as it is or as a module. */
static bool is_mentioned(const char *path, const struct bug_case *bug, const struct strv *arguments)
{
	const char *name = path_name(path);
	auto_free char *words = strv_join(arguments, "\n"),
		       *text = xformat("%s\n%s", str_text(&bug->text), words);
	auto_free char *source =
		xformat("(?<![\\w.-])\\Q%s\\E(?![\\w.-])|^\\s*(?:import|from)\\s.*\\b\\Q%.*s\\E\\b",
			name, (int)strcspn(name, "."), name);
	CLEANUP(pattern_clear) struct pattern mention = { 0 };
	auto_error struct error ignored = { 0 };

	return pattern_compile(&mention, source, &ignored) < 0 || pattern_matches(&mention, text);
}

int output_check_script(const char *path, const struct cell_options *options,
			const struct bug_case *bug, struct error *err)
{
	const struct command_line *line = &options->line;
	auto_free char *script =
		line->operands.len ? realpath(line->operands.items[0], NULL) : NULL;
	auto_free char *output = realpath(path, NULL);
	struct stat status;

	if (streq(output, script) ||
	    (stat(path, &status) == 0 &&
	     (!S_ISREG(status.st_mode) || is_mentioned(path, bug, &line->after_dashes))))
		return error_usage(err, HARMFUL_OUTPUT, path);
	return file_check_output(path, err);
}
