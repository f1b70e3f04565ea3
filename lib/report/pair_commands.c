#include "report/pair_commands.h"

#include "base/pattern.h"
#include "env/recipe.h"
#include "env/version.h"
#include "framework/framework.h"
#include "report/command_line.h"
#include "trial/trial.h"

/* Two images, two releases of a project, or else the environment that both cells have. */
static void add_both_environments(struct str *line, const struct recorded_environment *a,
				  const struct recorded_environment *b)
{
	/* A release that is named by its pin alone may have had a Python chosen for it. */
	bool differ_in_release = false;

	strv_foreach(requirement, &a->pip.requirements) {
		if (strv_has(&b->pip.requirements, *requirement)) {
			if (strv_has(&a->pip.chosen, *requirement) || strstr(a->name, *requirement))
				line_add_option(line, "--with", *requirement);
		} else if (strstr(a->name, *requirement)) {
			line_add_option(line, "--across", *requirement);
			differ_in_release = true;
		}
	}
	strv_foreach(requirement, &b->pip.requirements)
		if (!strv_has(&a->pip.requirements, *requirement) && strstr(b->name, *requirement))
			line_add_option(line, "--across", *requirement);
	if (streq(a->base, b->base)) {
		line_add_option(line, "--image", a->base);
	} else if (!differ_in_release) {
		line_add_option(line, "--image", a->base);
		line_add_option(line, "--image", b->base);
	}
	line_add_each(line, "--system", &a->system.chosen);
	if (a->pip.no_deps)
		line_add_option(line, "--no-deps", NULL);
	if (a->pip.exclude_newer)
		line_add_option(line, "--exclude-newer", a->pip.exclude_newer);
	if (a->pip.source_builds)
		line_add_option(line, "--allow-source-builds", NULL);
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

		line_add_option(line, "--vary", axis);
		map_remove(&given, name);
	}
	line_add_variables(line, &given);
}

/* `typed` is the script's path from where the operator stood, and ends in its path in the case. */
static void add_typed_script(struct str *line, const char *typed, const struct recorded_case *bug)
{
	auto_free char *path = xformat("%s%s", *typed == '-' ? "./" : "", typed);

	line_add_word(line, path);
	if (!bug->path || !strchr(bug->path, '/') || !ends_with(path, bug->path))
		return;
	path[strlen(path) - strlen(bug->path)] = '\0';
	line_add_option(line, "--dir", *path ? path : ".");
}

/* End a command for two cells with the options that follow its environments, on one line. */
static char *finish_for_both(struct str *line, const struct cell *reference,
			     const struct cell *other, const struct recorded_case *bug)
{
	add_both_settings(line, reference, other);
	if (cell_had_gpu(reference) && cell_had_gpu(other))
		line_add_option(line, "--gpus", reference->sandbox->gpus);
	if (reference->seed != DEFAULT_SEED)
		line_add_number(line, "--seed", reference->seed);
	if (reference->seeding.deterministic)
		line_add_option(line, "--deterministic", NULL);
	if (reference->sandbox && reference->sandbox->network)
		line_add_option(line, "--network", NULL);
	line_add_arguments(line, bug);
	return line_unfolded(line);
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
	line_add_option(&line, "--expect-different", NULL);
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

	line_add_option(line, "--across", range);
	if (order)
		line_add_option(line, "--good", good);
	line_add_option(line, "--bad", bad);
}

/* What both environments have besides the package that is bisected. */
static void add_common(struct str *line, const struct recorded_environment *a,
		       const struct recorded_environment *b, const char *package)
{
	/* A package of the image itself is better replaced on a plain Python. */
	if (streq(a->base, b->base) && package_version(&a->pip.installed, package))
		line_add_option(line, "--image", a->base);
	strv_foreach(requirement, &a->pip.chosen) {
		auto_free char *name = requirement_name(*requirement);

		if (strv_has(&b->pip.chosen, *requirement) && !streq(name, package))
			line_add_option(line, "--with", *requirement);
	}
	line_add_each(line, "--system", &a->system.chosen);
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
	line_add_option(&line, "--expect-different", NULL);
	add_range(&line, a, b, package);
	add_common(&line, a, b, package);
	return finish_for_both(&line, reference, other, bug);
}
