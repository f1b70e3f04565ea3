/* repro shell: a terminal in the very environment of a run. */
#include "base/file.h"
#include "base/reference.h"
#include "console.h"
#include "env/system_names.h"
#include "env/version.h"
#include "keyboard.h"
#include "policy/gpu.h"
#include "project_setup.h"
#include "record/restore.h"
#include "record/store.h"
#include "setup.h"

#define INPUT_LIMIT (16 * MIB)
#define ANY_SHELL "command -v bash >/dev/null && exec bash --norc; exec sh"

struct shell_options {
	struct command_line line;
	struct trial_options trial;
};

static void init_options(void *options)
{
	trial_options_init(&((struct shell_options *)options)->trial);
}

static void clear_options(void *options)
{
	trial_options_clear(&((struct shell_options *)options)->trial);
}

static int restore_packages(struct recipe *recipe, const struct recorded_packages *pip,
			    struct error *err)
{
	strv_foreach(requirement, &pip->requirements)
		if (recipe_add(recipe, *requirement, err) < 0)
			return -1;
	strv_clear(&recipe->chosen);
	strv_add_all(&recipe->chosen, &pip->chosen);
	strv_foreach(index, &pip->extra_indexes)
		if (recipe_add_index(recipe, *index, err) < 0)
			return -1;
	recipe->allow_source |= pip->source_builds;
	recipe->no_deps |= pip->no_deps;
	return pip->exclude_newer ? recipe_set_date(recipe, pip->exclude_newer, err) : 0;
}

/* Changes that were not committed are taken as they are now. */
static int restore_project(struct shell_options *options, const struct recorded_project *recorded,
			   struct error *err)
{
	auto_free char *given = recorded->changed
					? xstrdup(recorded->source)
					: xformat("%s@%s", recorded->source, recorded->commit);
	auto_repository struct repository project = { 0 };

	if (repository_open(&project, given, false, console_progress(), interrupts_fd(), err) < 0)
		return -1;
	return project_add(&options->trial, &project, err);
}

/* The reference comes first: by now a name may mean another image, or be another project's. */
static const char *recorded_image(const struct recorded_environment *environment)
{
	if (environment->image)
		return environment->image;
	return *environment->base ? environment->base : environment->name;
}

/* The network and mounts are grants, which the operator makes afresh. */
static int restore_options(struct shell_options *options, const struct cell *cell,
			   struct error *err)
{
	if (!cell || !cell->sandbox)
		return error_set(err, "that run never had a sandbox: %s",
				 cell && cell->cause ? cell->cause->text : "");
	strv_add(&options->trial.where.images, recorded_image(&cell->environment));
	if (!options->trial.settings.engine && *cell->environment.engine)
		options->trial.settings.engine = cell->environment.engine;
	/* The record is the operator's own, so its limit on open files needs no bound. */
	restore_settings_of(&options->trial.settings, cell, options->trial.seed_given, INT64_MAX);
	if (!options->trial.gpus_given && cell->sandbox->gpus && *cell->sandbox->gpus &&
	    gpu_request_parse(&options->trial.settings.gpus, cell->sandbox->gpus, err) < 0)
		return -1;
	options->trial.gpus_given = true;
	if (system_names_add_all(&options->trial.recipe.system, &cell->environment.system.chosen,
				 err) < 0)
		return -1;
	if (restore_packages(&options->trial.recipe, &cell->environment.pip, err) < 0)
		return -1;
	return cell->environment.project ? restore_project(options, cell->environment.project, err)
					 : 0;
}

/* Ask for the very image, Python and versions that the run had. */
static void pin_environment(struct env_spec *spec, const struct recorded_environment *recorded)
{
	if (recorded->python)
		spec->required_python = version_minor(recorded->python);
	if (is_digest(recorded->image_id))
		spec->image_id = xstrdup(recorded->image_id);
	if (is_digest(recorded->digest) && !recorded->local_only)
		spec->digest = xstrdup(recorded->digest);
	map_set_all(&spec->installed, &recorded->pip.installed);
}

static int restore_files(struct bug_case *bug, const struct shell_options *options,
			 const struct recorded_case *recorded, struct error *err)
{
	const char *folder = options->trial.dir ? options->trial.dir : recorded->folder;

	if (folder && !(bug->folder = realpath(folder, NULL))) {
		error_fill_errno(err, "cannot use the run's folder '%s'", folder);
		return error_advise(err, "name another with --dir");
	}
	if (recorded->path) {
		bug->script = xstrdup(recorded->path);
		str_add(&bug->text, recorded->script.data, recorded->script.len);
	}
	return 0;
}

/* `options` then borrows from `record`. */
static int set_up_from_record(struct setup *setup, struct record *record,
			      struct shell_options *options, struct error *err)
{
	if (record_load(record, options->line.operands.len ? options->line.operands.items[0] : NULL,
			err) < 0)
		return -1;

	const struct cell *cell = record_main_cell(record);

	if (restore_options(options, cell, err) < 0 ||
	    setup_choose_image(setup, &options->trial, err) < 0)
		return -1;
	pin_environment(&setup->environment, &cell->environment);
	return restore_files(&setup->bug, options, record_case_of(record, cell), err);
}

static int set_up_from_options(struct setup *setup, struct shell_options *options,
			       struct error *err)
{
	const struct strv no_command = { 0 };
	auto_repository struct repository project = { 0 };

	if (setup_choose_image(setup, &options->trial, err) < 0 ||
	    project_open(&project, &options->trial, false, err) < 0 ||
	    project_add(&options->trial, &project, err) < 0)
		return -1;
	return project_load_case(&setup->bug, NULL, &no_command, &options->trial, &project, err);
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
	    stream_read(&input, STDIN_FILENO, _("standard input"), INPUT_LIMIT, err) < 0)
		return -1;
	if (on_terminal) {
		setup->plan.terminal = keyboard_open();
		setup->plan.on_output = show_output;
	} else {
		setup->plan.input = &input;
		setup->plan.on_output = console_show_output;
	}
	console_begin_output(false);

	trial_run(&trial, &setup->plan);
	keyboard_close();
	console_end_output();
	if (trial.seen.broken.message)
		return error_move(err, &trial.seen.broken);
	strv_foreach(note, &trial.workspace.notes)
		console_warn("repro: %s", *note);
	if (local_image && !streq(local_image, environment_base_id(&trial.environment)))
		console_warn("repro: that was not the run's image, which has been rebuilt since");
	return EXIT_FINE;
}

static int shell(void *parsed, struct error *err)
{
	struct shell_options *options = parsed;
	bool from_record = !options->trial.where.images.len &&
			   !options->trial.recipe.requirements.len && !options->trial.project;
	auto_setup struct setup setup = { 0 };
	size_t most_operands = from_record ? 1 : 0;
	auto_record struct record record = { 0 };

	if (options->line.operands.len > most_operands)
		return error_usage(err, "unexpected '%s': give a record's id, or --image or --with",
				   options->line.operands.items[most_operands]);

	int result = from_record ? set_up_from_record(&setup, &record, options, err)
				 : set_up_from_options(&setup, options, err);
	if (result < 0)
		return -1;
	if (options->line.after_dashes.len)
		strv_add_all(&setup.bug.command, &options->line.after_dashes);
	else
		strv_add_each(&setup.bug.command, "sh", "-c", ANY_SHELL, NULL);
	if (!options->trial.settings.limits.timeout_ms)
		options->trial.settings.limits.timeout_ms = LONGEST_TIMEOUT_MS;
	strv_add(&options->trial.settings.env, "PS1=(repro) $PWD $ ");
	strv_add_owned(&options->trial.settings.env,
		       xformat("TERM=%s", isatty(STDIN_FILENO) ? "xterm" : "dumb"));
	if (setup_finish(&setup, &options->trial, err) < 0)
		return -1;

	if (from_record && !setup.environment.digest)
		return open_shell(&setup, record_main_cell(&record)->environment.digest, err);
	return open_shell(&setup, NULL, err);
}

const struct cli_command shell_command = {
	.name = "shell",
	.summary = N_("Open a terminal in the environment of a run."),
	.usage = "[ID] [OPTIONS] [-- COMMAND]\n"
		 "--image NAME [OPTIONS] [-- COMMAND]",
	.epilogue = N_(
		"ID is a record, or the start of its id; the default is the latest. Its image, packages, seed,\n"
		"variables and script come back. --network and --mount must be given again."),
	.tables = TABLES(SANDBOX_TABLES(struct shell_options, trial),
			 { project_option, offsetof(struct shell_options, trial) },
			 { folder_options, offsetof(struct shell_options, trial) },
			 { exact_package_options, offsetof(struct shell_options, trial) }),
	.options_size = sizeof(struct shell_options),
	.init = init_options,
	.clear = clear_options,
	.run = shell,
};
