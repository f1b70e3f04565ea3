#include "report/post_commands.h"

#include "base/file.h"
#include "base/pattern.h"
#include "base/text.h"
#include "base/units.h"
#include "env/recipe.h"
#include "env/version.h"
#include "report/command_line.h"
#include "trial/trial.h"
#include "wire/wire.h"

#define MOST_PINS 8 /* with more, only those that were asked for are named */

/* Pin each installed package, or only those that were asked for by name. */
static void list_pins(struct strv *out, const struct recorded_packages *pip, bool all)
{
	map_foreach(name, &pip->installed) {
		const char *version = map_get(&pip->installed, name);

		if (version && (all || requirements_name_project(&pip->requirements, name)))
			strv_add_owned(out, xformat("%s==%s", name, version));
	}
	strv_sort(out, strcmp);
}

/* The image as anyone can pull it. A run with no image gets Python's own of that version. */
static char *image_reference(const struct recorded_environment *environment)
{
	const char *image = environment->image;

	if (!image) {
		auto_free char *python =
			version_minor(environment->python ? environment->python : "");

		return xformat("python:%s-slim", *python ? python : "3");
	}
	if (starts_with(image, "docker.io/library/"))
		image += strlen("docker.io/library/");
	else if (starts_with(image, "docker.io/"))
		image += strlen("docker.io/");
	if (!environment->digest || strchr(image, '@') || environment->local_only)
		return xstrdup(image);
	return xformat("%s@%s", image, environment->digest);
}

static void add_packages(struct str *line, const struct recorded_packages *pip)
{
	auto_strv struct strv pins = { 0 };

	list_pins(&pins, pip, pip->no_deps || map_size(&pip->installed) <= MOST_PINS);
	line_add_each(line, "--with", &pins);
	if (pip->no_deps && pins.len)
		line_add_option(line, "--no-deps", NULL);
	line_add_each(line, "--extra-index-url", &pip->extra_indexes);
	if (pip->exclude_newer)
		line_add_option(line, "--exclude-newer", pip->exclude_newer);
	if (pip->source_builds)
		line_add_option(line, "--allow-source-builds", NULL);
}

static bool chose_open_files(const struct cell *cell)
{
	return cell->sandbox && cell->sandbox->chosen_open_files > 0;
}

static void add_image(struct str *line, const struct cell *cell, const struct catalog *catalog)
{
	const struct catalog_entry *entry = catalog_find(catalog, cell->environment.base);
	auto_free char *reference = image_reference(&cell->environment);
	bool has_gpu_by_default = entry && entry->gpu;

	line_add_option(line, "--image", entry ? cell->environment.base : reference);
	if (cell_had_gpu(cell) != has_gpu_by_default)
		line_add_option(line, "--gpus", cell_had_gpu(cell) ? "all" : "none");
}

char *command_with_repro(const struct cell *cell, const struct recorded_case *bug,
			 const struct catalog *catalog)
{
	struct str line = { 0 };

	str_add_text(&line, "repro run");
	if (bug->path)
		line_add_word(&line, bug->path);
	if (bug->path && strchr(bug->path, '/'))
		line_add_option(&line, "--dir", ".");
	add_image(&line, cell, catalog);
	add_packages(&line, &cell->environment.pip);
	line_add_each(&line, "--system", &cell->environment.system.chosen);
	if (cell->seed == NO_SEED)
		line_add_option(&line, "--seed", "none");
	else
		line_add_number(&line, "--seed", cell->seed);
	if (cell->seeding.deterministic)
		line_add_option(&line, "--deterministic", NULL);
	if (cell->sandbox && cell->sandbox->network)
		line_add_option(&line, "--network", NULL);
	if (chose_open_files(cell))
		line_add_number(&line, "--open-files", cell->sandbox->chosen_open_files);
	line_add_variables(&line, &cell->env);
	line_add_expectation(&line, &bug->expect, cell);
	line_add_arguments(&line, bug);
	return str_take(&line);
}

/* Packages that came unasked, and could not be added, were not part of the run. */
static bool needs_apt(const struct recorded_environment *environment)
{
	return environment->system.chosen.len || map_size(&environment->system.installed);
}

/* The shell line that installs the packages, if there are any, and runs the case's command. */
static char *line_in_container(const struct recorded_environment *environment,
			       const struct strv *command, const struct strv *pins)
{
	const char *python =
		environment->interpreter ? path_name(environment->interpreter) : "python";
	struct str line = { 0 };

	if (needs_apt(environment)) {
		str_add_text(
			&line,
			"apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends --no-upgrade --");
		strv_foreach(name, &environment->system.packages)
			line_add_word(&line, *name);
		str_add_text(&line, " >/dev/null &&");
	}
	if (pins->len) {
		line_add_word(&line, python);
		str_add_text(&line, " -m pip install -q --no-deps");
		strv_foreach(pin, pins)
			line_add_word(&line, *pin);
		str_add_text(&line, " &&");
	}
	for (size_t i = 0; i < command->len; i++) {
		bool is_interpreter = i == 0 && streq(command->items[i], "python");

		line_add_word(&line, is_interpreter ? python : command->items[i]);
	}
	return str_take(&line);
}

static void add_docker_options(struct str *line, const struct cell *cell)
{
	/* As process 1, a script would not die of its own abort(). */
	str_add_text(line, " --rm --init");
	if (!cell->sandbox || !cell->sandbox->entrypoint)
		str_add_text(line, " --entrypoint ''");
	str_add_text(line, " --shm-size 2g -v \"$PWD\":" GUEST_WORKSPACE " -w " GUEST_WORKSPACE);
	if (chose_open_files(cell))
		str_add_format(line, " --ulimit nofile=%lld",
			       (long long)cell->sandbox->chosen_open_files);
	if (cell_had_gpu(cell))
		line_add_option(line, "--gpus", "all");
	if (cell->seed != NO_SEED) {
		auto_free char *hash_seed = xformat("PYTHONHASHSEED=%lld", (long long)cell->seed);

		line_add_option(line, "-e", hash_seed);
	}
	line_add_option(line, "-e", "PYTHONUNBUFFERED=1");
	line_add_variables(line, &cell->env);
}

char *command_with_docker(const struct cell *cell, const struct recorded_case *bug)
{
	auto_free char *reference = image_reference(&cell->environment);
	auto_free char *image = text_shell_word(reference);
	auto_strv struct strv pins = { 0 };
	struct str line = { 0 };

	list_pins(&pins, &cell->environment.pip, true);
	auto_free char *inside = line_in_container(&cell->environment, &bug->command, &pins);

	str_add_text(&line, "docker run");
	add_docker_options(&line, cell);
	str_add_format(&line, " \\\n  %s \\\n  ", image);
	if (pins.len || needs_apt(&cell->environment)) {
		str_add_text(&line, "sh -c");
		line_add_word(&line, inside);
	} else {
		str_add_text(&line, inside);
	}
	return str_take(&line);
}
