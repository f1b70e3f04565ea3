#include "report/post_commands.h"

#include "base/file.h"
#include "base/pattern.h"
#include "base/text.h"
#include "base/units.h"
#include "env/recipe.h"
#include "env/version.h"
#include "framework/framework.h"
#include "trial/trial.h"
#include "wire/wire.h"

#define WIDTH 90
#define MOST_PINS 8 /* with more, only those that were asked for are named */

static void add_word(struct str *line, const char *word)
{
	auto_free char *quoted = text_shell_word(word);

	str_add_format(line, "%s%s", line->len ? " " : "", quoted);
}

/* `value` may be NULL. */
static void add_option(struct str *line, const char *name, const char *value)
{
	const char *start = strrchr(str_text(line), '\n');

	if (strlen(start ? start : str_text(line)) + strlen(name) + (value ? strlen(value) : 0) >
	    WIDTH)
		str_add_text(line, " \\\n ");
	str_add_format(line, " %s", name);
	if (value && starts_with(value, "--")) {
		auto_free char *quoted = text_shell_word(value);

		str_add_format(line, "=%s", quoted);
	} else if (value) {
		add_word(line, value);
	}
}

static void add_number(struct str *line, const char *name, int64_t number)
{
	auto_free char *text = xformat("%lld", (long long)number);

	add_option(line, name, text);
}

static void add_each(struct str *line, const char *name, const struct strv *values)
{
	strv_foreach(value, values)
		add_option(line, name, *value);
}

/* A variable whose value is withheld, and has no stand-in, is left out. */
static void add_variables(struct str *line, const struct map *variables)
{
	map_foreach(name, variables) {
		const char *value = map_get(variables, name);
		auto_free char *assignment = value ? xformat("%s=%s", name, value) : NULL;

		if (assignment)
			add_option(line, "-e", assignment);
	}
}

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
	add_each(line, "--with", &pins);
	if (pip->no_deps && pins.len)
		add_option(line, "--no-deps", NULL);
	add_each(line, "--extra-index-url", &pip->extra_indexes);
	if (pip->exclude_newer)
		add_option(line, "--exclude-newer", pip->exclude_newer);
	if (pip->source_builds)
		add_option(line, "--allow-source-builds", NULL);
}

/* The type alone would let any other error of that type pass for this one. */
static void add_failure(struct str *line, const struct recorded_failure *failure)
{
	/* A summary's end, from the first number, path or suggestion that may vary between runs. */
	static struct pattern varying = {
		.source =
			"(?s)(?:[.?] Did you mean|\\s*['\"(]?(?:\\b0x|\\b\\d{3}|\\b\\d+\\.\\d|[/\\\\]|\\(at )|\\n).*|(?<=^.{100}).*"
	};
	auto_free char *words = pattern_replace(&varying, failure->summary, "");

	if (failure->type)
		add_option(line, "--expect", words);
	else if (failure->signal)
		add_option(line, "--expect-signal", signal_text(failure->signal).text);
}

bool expects_any_failure(const struct recorded_expectation *expect)
{
	return !expect->texts.len && !expect->regexes.len && !expect->log_count &&
	       !expect->signal && expect->exit < 0 && !expect->hang && !expect->nan &&
	       !expect->leak && !expect->different && !(expect->slower > 0);
}

/* The reader has no log to give --expect-log, so a failure is put into words. */
static void add_expected_failure(struct str *line, const struct recorded_expectation *expect,
				 const struct cell *cell)
{
	const struct signature *logged =
		expect->log_count && expect->logs[0].count ? &expect->logs[0].items[0] : NULL;

	if (expect->signal) {
		add_option(line, "--expect-signal", signal_text(expect->signal).text);
	} else if ((logged || expects_any_failure(expect)) && cell->verdict == VERDICT_REPRODUCED) {
		if (cell->failure)
			add_failure(line, cell->failure);
	} else if (logged && logged->type) {
		add_option(line, "--expect", logged->type);
	}
}

static void add_expectation(struct str *line, const struct recorded_expectation *expect,
			    const struct cell *cell)
{
	int64_t timeout_ms = cell->sandbox ? cell->sandbox->timeout_ms : 0;

	add_each(line, "--expect", &expect->texts);
	add_each(line, "--expect-regex", &expect->regexes);
	add_expected_failure(line, expect, cell);
	if (expect->exit >= 0)
		add_number(line, "--expect-exit", expect->exit);
	if (expect->nan)
		add_option(line, "--expect-nan", NULL);
	if (expect->leak)
		add_option(line, "--expect-leak", NULL);
	if (expect->hang)
		add_option(line, "--expect-hang", NULL);
	/* A script may leak until it is stopped. */
	if (expect->hang ||
	    (expect->leak && cell->failure && cell->failure->kind == FAILURE_TIMEOUT))
		add_number(line, "--timeout", (timeout_ms + 999) / 1000);
}

/* The words of the command that follow the script's name; all of them if there is no script. */
static void add_arguments(struct str *line, const struct recorded_case *bug)
{
	const struct strv *command = &bug->command;
	size_t first = 0;

	if (bug->path) {
		while (first < command->len && !ends_with(command->items[first], bug->path))
			first++;
		first++;
	}
	if (first < command->len)
		str_add_text(line, " --");
	for (size_t i = first; i < command->len; i++)
		add_word(line, command->items[i]);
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

	add_option(line, "--image", entry ? cell->environment.base : reference);
	if (cell_had_gpu(cell) != has_gpu_by_default)
		add_option(line, "--gpus", cell_had_gpu(cell) ? "all" : "none");
}

char *command_with_repro(const struct cell *cell, const struct recorded_case *bug,
			 const struct catalog *catalog)
{
	struct str line = { 0 };

	str_add_text(&line, "repro run");
	if (bug->path)
		add_word(&line, bug->path);
	if (bug->path && strchr(bug->path, '/'))
		add_option(&line, "--dir", ".");
	add_image(&line, cell, catalog);
	add_packages(&line, &cell->environment.pip);
	add_each(&line, "--system", &cell->environment.system.chosen);
	if (cell->seed == NO_SEED)
		add_option(&line, "--seed", "none");
	else
		add_number(&line, "--seed", cell->seed);
	if (cell->seeding.deterministic)
		add_option(&line, "--deterministic", NULL);
	if (cell->sandbox && cell->sandbox->network)
		add_option(&line, "--network", NULL);
	if (chose_open_files(cell))
		add_number(&line, "--open-files", cell->sandbox->chosen_open_files);
	add_variables(&line, &cell->env);
	add_expectation(&line, &bug->expect, cell);
	add_arguments(&line, bug);
	return str_take(&line);
}

/* Two images, two releases of a project, or else the environment that both cells have. */
static void add_both_environments(struct str *line, const struct recorded_environment *a,
				  const struct recorded_environment *b)
{
	/* A release that is named by its pin alone may have had a Python chosen for it. */
	bool differ_in_release = false;

	strv_foreach(requirement, &a->pip.requirements) {
		if (strv_has(&b->pip.requirements, *requirement)) {
			if (strv_has(&a->pip.chosen, *requirement) || strstr(a->name, *requirement))
				add_option(line, "--with", *requirement);
		} else if (strstr(a->name, *requirement)) {
			add_option(line, "--across", *requirement);
			differ_in_release = true;
		}
	}
	strv_foreach(requirement, &b->pip.requirements)
		if (!strv_has(&a->pip.requirements, *requirement) && strstr(b->name, *requirement))
			add_option(line, "--across", *requirement);
	if (streq(a->base, b->base)) {
		add_option(line, "--image", a->base);
	} else if (!differ_in_release) {
		add_option(line, "--image", a->base);
		add_option(line, "--image", b->base);
	}
	add_each(line, "--system", &a->system.chosen);
	if (a->pip.no_deps)
		add_option(line, "--no-deps", NULL);
	if (a->pip.exclude_newer)
		add_option(line, "--exclude-newer", a->pip.exclude_newer);
	if (a->pip.source_builds)
		add_option(line, "--allow-source-builds", NULL);
}

static char *as_vary_value(const char *value)
{
	static struct pattern comma = { .source = "," };

	return pattern_replace(&comma, value ? value : "", "\\,");
}

/* The --vary settings of both cells, and the variables that were given besides. */
static void add_both_settings(struct str *line, const struct cell *a, const struct cell *b)
{
	auto_map struct map given = { 0 };

	map_set_all(&given, &a->env);
	map_remove(&given, "REPRO_MODE");
	map_foreach(name, &a->vary) {
		auto_free char *one = as_vary_value(map_get(&a->vary, name));
		auto_free char *other = as_vary_value(map_get(&b->vary, name));
		auto_free char *axis = streq(one, other) ? xformat("%s=%s", name, one)
							 : xformat("%s=%s,%s", name, one, other);

		add_option(line, "--vary", axis);
		map_remove(&given, name);
	}
	add_variables(line, &given);
}

/* `typed` is the script's path from where the operator stood, and ends in its path in the case. */
static void add_typed_script(struct str *line, const char *typed, const struct recorded_case *bug)
{
	auto_free char *path = xformat("%s%s", *typed == '-' ? "./" : "", typed);

	add_word(line, path);
	if (!bug->path || !strchr(bug->path, '/') || !ends_with(path, bug->path))
		return;
	path[strlen(path) - strlen(bug->path)] = '\0';
	add_option(line, "--dir", *path ? path : ".");
}

/* End a command for two cells with the options that follow its environments, on one line. */
static char *finish_for_both(struct str *line, const struct cell *reference,
			     const struct cell *other, const struct recorded_case *bug)
{
	static struct pattern line_break = { .source = " \\\\\\n  (?=-)" };

	add_both_settings(line, reference, other);
	if (cell_had_gpu(reference) && cell_had_gpu(other))
		add_option(line, "--gpus", reference->sandbox->gpus);
	if (reference->seed != DEFAULT_SEED)
		add_number(line, "--seed", reference->seed);
	if (reference->seeding.deterministic)
		add_option(line, "--deterministic", NULL);
	if (reference->sandbox && reference->sandbox->network)
		add_option(line, "--network", NULL);
	add_arguments(line, bug);
	return pattern_replace(&line_break, str_text(line), " ");
}

char *command_to_compare(const struct cell *reference, const struct cell *other, const char *script,
			 const struct recorded_case *bug)
{
	auto_str struct str line = { 0 };

	str_add_text(&line, "repro compare");
	if (script)
		add_typed_script(&line, script, bug);
	add_both_environments(&line, &reference->environment, &other->environment);
	return finish_for_both(&line, reference, other, bug);
}

char *command_to_minimize(const struct cell *reference, const struct cell *other,
			  const char *script, const struct recorded_case *bug)
{
	auto_str struct str line = { 0 };

	str_add_text(&line, "repro minimize");
	add_typed_script(&line, script, bug);
	add_option(&line, "--expect-different", NULL);
	add_both_environments(&line, &other->environment, &other->environment);
	return finish_for_both(&line, reference, other, bug);
}

/* The release of a package on the index; NULL if the environment lacks it. */
static char *release_in(const struct recorded_environment *environment, const char *package)
{
	const char *version = package_version(&environment->pip.installed, package);

	if (!version)
		version = package_version(&environment->packages, package);
	return version ? version_public(version) : NULL;
}

/* Whether both have the package: in different releases, unless the environment is the same. */
static bool may_bisect(const struct recorded_environment *a, const struct recorded_environment *b,
		       const char *package)
{
	auto_free char *one = release_in(a, package), *other = release_in(b, package);

	return one && other && (streq(a->name, b->name) || !streq(one, other));
}

/* The package to bisect: one that --across varied, or else the first that the script names. */
static char *package_to_bisect(const struct recorded_environment *a,
			       const struct recorded_environment *b, const char *script)
{
	strv_foreach(requirement, &b->pip.requirements) {
		auto_free char *package = requirement_name(*requirement);

		if (strstr(b->name, *requirement) &&
		    !strv_has(&a->pip.requirements, *requirement) && may_bisect(a, b, package))
			return TAKE(package);
	}
	project_foreach(project)
		if (strstr(script, project->module) && may_bisect(a, b, project->package))
			return xstrdup(project->package);
	return NULL;
}

/* The releases between the two cells'; or for one release, all up to it. */
static void add_range(struct str *line, const struct recorded_environment *reference,
		      const struct recorded_environment *other, const char *package)
{
	auto_free char *good = release_in(reference, package), *bad = release_in(other, package);
	int order = version_compare(good, bad);
	const char *older = order < 0 ? good : bad, *newer = order < 0 ? bad : good;
	auto_free char *range = order ? xformat("%s>=%s,<=%s", package, older, newer)
				      : xformat("%s<=%s", package, bad);

	add_option(line, "--across", range);
	if (order)
		add_option(line, "--good", good);
	add_option(line, "--bad", bad);
}

/* What both environments have besides the package that is bisected. */
static void add_common(struct str *line, const struct recorded_environment *a,
		       const struct recorded_environment *b, const char *package)
{
	/* A package of the image itself is better replaced on a plain Python. */
	if (streq(a->base, b->base) && package_version(&a->pip.installed, package))
		add_option(line, "--image", a->base);
	strv_foreach(requirement, &a->pip.chosen) {
		auto_free char *name = requirement_name(*requirement);

		if (strv_has(&b->pip.chosen, *requirement) && !streq(name, package))
			add_option(line, "--with", *requirement);
	}
	add_each(line, "--system", &a->system.chosen);
}

char *command_to_bisect(const struct cell *reference, const struct cell *other, const char *script,
			const struct recorded_case *bug)
{
	const struct recorded_environment *a = &reference->environment, *b = &other->environment;
	auto_free char *package = package_to_bisect(a, b, str_text(&bug->script));
	auto_str struct str line = { 0 };

	if (!package)
		return NULL;
	str_add_text(&line, "repro bisect");
	add_typed_script(&line, script, bug);
	add_option(&line, "--expect-different", NULL);
	add_range(&line, a, b, package);
	add_common(&line, a, b, package);
	return finish_for_both(&line, reference, other, bug);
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
			add_word(&line, *name);
		str_add_text(&line, " >/dev/null &&");
	}
	if (pins->len) {
		add_word(&line, python);
		str_add_text(&line, " -m pip install -q --no-deps");
		strv_foreach(pin, pins)
			add_word(&line, *pin);
		str_add_text(&line, " &&");
	}
	for (size_t i = 0; i < command->len; i++) {
		bool is_interpreter = i == 0 && streq(command->items[i], "python");

		add_word(&line, is_interpreter ? python : command->items[i]);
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
		add_option(line, "--gpus", "all");
	if (cell->seed != NO_SEED) {
		auto_free char *hash_seed = xformat("PYTHONHASHSEED=%lld", (long long)cell->seed);

		add_option(line, "-e", hash_seed);
	}
	add_option(line, "-e", "PYTHONUNBUFFERED=1");
	add_variables(line, &cell->env);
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
		add_word(&line, inside);
	} else {
		str_add_text(&line, inside);
	}
	return str_take(&line);
}
