/* repro shell: a terminal in the very environment of a run. */
#include "base/file.h"
#include "base/reference.h"
#include "cli.h"
#include "console.h"
#include "env/version.h"
#include "keyboard.h"
#include "policy/gpu.h"
#include "record/old.h"
#include "record/restore.h"

#define INPUT_LIMIT (16 * MIB)
#define ANY_SHELL "command -v bash >/dev/null && exec bash --norc; exec sh"

static int restore_packages(struct options *options, const json_t *pip, struct error *err)
{
	auto_strv struct strv requirements = { 0 };
	const char *date = json_get_string(pip, "exclude_newer");

	json_get_texts(&requirements, pip, "requirements");
	strv_foreach(requirement, &requirements)
		if (recipe_add(&options->recipe, *requirement, err) < 0)
			return -1;
	strv_clear(&options->recipe.chosen);
	json_get_texts(&options->recipe.chosen, pip, "chosen");
	options->recipe.allow_source |= json_is_true(json_object_get(pip, "source_builds"));
	options->recipe.no_deps |= json_is_true(json_object_get(pip, "no_deps"));
	return date ? recipe_set_date(&options->recipe, date, err) : 0;
}

/* The network and mounts are grants, which the operator makes afresh. */
static int restore_options(struct options *options, const json_t *cell, struct error *err)
{
	const json_t *environment = json_object_get(cell, "environment"),
		     *seed = json_object_get(cell, "seed");
	const json_t *sandbox = json_object_get(cell, "sandbox");
	const char *gpus = json_get_string(sandbox, "gpus");

	if (!json_is_object(sandbox))
		return error_set(err, "that run never had a sandbox: %s",
				 json_get_text(json_object_get(cell, "cause"), "text"));
	/* By now the name may mean another image, or belong to another project. */
	strv_add(&options->where.images,
		 json_get_text(environment, json_get_string(environment, "image")  ? "image"
					    : json_get_string(environment, "base") ? "base"
										   : "name"));
	options->settings.deterministic |=
		json_is_true(json_object_get(json_object_get(cell, "seeding"), "deterministic"));
	if (!options->settings.engine)
		options->settings.engine = json_get_string(environment, "engine");
	if (!options->seed_given)
		options->settings.seed = json_is_integer(seed) ? json_integer_value(seed) : NO_SEED;
	if (!options->settings.limits.open_files)
		options->settings.limits.open_files =
			json_get_integer(sandbox, "chosen_open_files");
	if (!options->gpus_given && gpus &&
	    gpu_request_parse(&options->settings.gpus, gpus, err) < 0)
		return -1;
	options->gpus_given = true;
	old_restore_variables(&options->settings.env, cell);
	return restore_packages(options, json_object_get(environment, "pip"), err);
}

static int restore_files(struct bug_case *bug, const struct options *options, const json_t *record,
			 struct error *err)
{
	const json_t *cell = old_record_main_cell(record);
	const json_t *recorded = old_record_case_of(record, cell),
		     *text = json_object_get(recorded, "script");
	const char *script = json_get_string(recorded, "path");
	const char *folder = options->dir ? options->dir : json_get_string(recorded, "folder");

	if (folder && !(bug->folder = realpath(folder, NULL))) {
		error_fill_errno(err, "cannot use the run's folder '%s'", folder);
		return error_advise(err, "name another with --dir");
	}
	if (script) {
		bug->script = xstrdup(script);
		str_add(&bug->text, json_string_value(text), json_string_length(text));
	}
	return 0;
}

static int set_up_from_record(struct setup *setup, struct options *options, const json_t *record,
			      struct error *err)
{
	const json_t *cell = old_record_main_cell(record);
	const json_t *environment = json_object_get(cell, "environment");
	const char *digest = json_get_string(environment, "digest"),
		   *version = json_get_string(environment, "python");

	if (restore_options(options, cell, err) < 0 || setup_choose_image(setup, options, err) < 0)
		return -1;
	setup->environment.required_python = version ? version_minor(version) : NULL;
	if (is_digest(json_get_string(environment, "image_id")))
		setup->environment.image_id = xstrdup(json_get_string(environment, "image_id"));
	if (is_digest(digest) && !json_is_true(json_object_get(environment, "local_only")))
		setup->environment.digest = xstrdup(digest);
	map_set_all(
		&setup->environment.installed,
		&(struct map){ json_object_get(json_object_get(environment, "pip"), "installed") });
	return restore_files(&setup->bug, options, record, err);
}

static void show_output(void *unused, bool is_stderr, const char *bytes, size_t len)
{
	(void)unused;
	write_all(is_stderr ? STDERR_FILENO : STDOUT_FILENO, bytes, len);
}

/* `local_image` is the id that an image with no digest had in the run, or NULL. */
static int open_shell(struct setup *setup, const char *local_image, struct error *err)
{
	CLEANUP(trial_clear) struct trial trial = { 0 };
	auto_str struct str input = { 0 };
	bool on_terminal = isatty(STDIN_FILENO);

	if (!on_terminal &&
	    stream_read(&input, STDIN_FILENO, "standard input", INPUT_LIMIT, err) < 0)
		return -1;
	setup->plan.input = on_terminal ? NULL : &input;
	setup->plan.terminal = on_terminal ? keyboard_open() : NULL;
	setup->plan.on_output = on_terminal ? show_output : console_show_output;
	console_begin_output(false);

	trial_run(&trial, &setup->plan);
	keyboard_close();
	console_end_output();
	if (trial.seen.broken.message)
		return error_move(err, &trial.seen.broken);
	strv_foreach(note, &trial.workspace.notes)
		console_warn("repro: %s", *note);
	if (local_image && !streq(local_image, trial.environment.image.id))
		console_warn("repro: that was not the run's image, which has been rebuilt since");
	return EXIT_FINE;
}

static int shell(struct options *options, struct error *err)
{
	bool from_record = !options->where.images.len && !options->recipe.requirements.len;
	CLEANUP(setup_clear) struct setup setup = { 0 };
	auto_json json_t *record = NULL;
	auto_strv struct strv none = { 0 };

	if (options->operands.len > from_record)
		return error_usage(err, "unexpected '%s': give a record's id, or --image or --with",
				   options->operands.items[from_record]);
	if (from_record ? old_record_load(&record,
					  options->operands.len ? options->operands.items[0] : NULL,
					  err) < 0 ||
				  set_up_from_record(&setup, options, record, err) < 0
			: setup_choose_image(&setup, options, err) < 0 ||
				  case_load(&setup.bug, NULL, options->dir, &none, err) < 0)
		return -1;
	if (options->after_dashes.len)
		strv_add_all(&setup.bug.command, &options->after_dashes);
	else
		strv_add_each(&setup.bug.command, "sh", "-c", ANY_SHELL, NULL);
	if (!options->settings.limits.timeout_ms)
		options->settings.limits.timeout_ms = LONGEST_TIMEOUT_MS;
	strv_add(&options->settings.env, "PS1=(repro) $PWD $ ");
	strv_add_owned(&options->settings.env,
		       xformat("TERM=%s", isatty(STDIN_FILENO) ? "xterm" : "dumb"));
	if (setup_finish(&setup, options, err) < 0)
		return -1;

	const json_t *recorded = json_object_get(old_record_main_cell(record), "environment");
	return open_shell(
		&setup, setup.environment.digest ? NULL : json_get_string(recorded, "digest"), err);
}

const struct cli_command shell_command = {
	.id = FOR_SHELL,
	.name = "shell",
	.summary = "Open a terminal in the environment of a run.",
	.usage = "[ID] [OPTIONS] [-- COMMAND]\n"
		 "--image NAME [OPTIONS] [-- COMMAND]",
	.epilogue =
		"ID is a record, or the start of its id; the default is the latest. Its image, packages, seed,\n"
		"variables and script come back. --network and --mount must be given again.",
	.run = shell,
};
