#include "internal.h"

#include "base/file.h"
#include "base/text.h"
#include "env/version.h"

#define MOST_LOCAL_FILES 50
#define MOST_ADDITIONS 4 /* rounds of adding what the script turns out to import */

const char *host_package_of(const struct host *host, const char *module)
{
	const json_t *providers = json_object_get(host->modules, module);
	const struct project *project = project_of_module(module);
	const char *known = project ? project_installed_as(project, host_packages(host)) : NULL;

	return known ? known : json_string_value(json_array_get(providers, 0));
}

char *missing_module(const json_t *run)
{
	static struct pattern missing = { .source = "No module named '?([\\w.]+)" };
	auto_strv struct strv groups = { 0 };

	return pattern_capture(&groups, &missing,
			       json_get_text(json_object_get(run, "failure"), "summary"))
		       ? xstrdup(groups.items[1])
		       : NULL;
}

/* Those of the script, and of the files beside it that it imports. */
static void list_imports(struct strv *out, const struct bug_case *bug)
{
	auto_free char *script = bug->folder ? path_join(bug->folder, bug->script) : NULL;
	auto_free char *beside = script ? path_parent(script) : NULL;

	python_imports(out, str_text(&bug->text));
	for (size_t i = 0, files = 0; beside && i < out->len && files < MOST_LOCAL_FILES; i++) {
		auto_free char *path = xformat("%s/%s.py", beside, out->items[i]);
		auto_error struct error ignored = { 0 };
		auto_str struct str text = { 0 };

		if (text_read_file(&text, path, SCRIPT_LIMIT, &ignored) == 0 && ++files)
			python_imports(out, str_text(&text));
	}
}

const char *outermost_package(const struct host *host)
{
	static struct pattern installed = { .source = "-packages/(\\w+)" };
	const json_t *frame;
	size_t i;

	json_array_foreach(json_object_get(json_object_get(host->description, "failure"), "frames"),
			   i, frame) {
		auto_strv struct strv groups = { 0 };

		if (pattern_capture(&groups, &installed, json_get_text(frame, "file")))
			return host_package_of(host, groups.items[1]);
	}
	return NULL;
}

void clean_choose_subject(struct diagnosis *d)
{
	const struct host *host = d->host;
	auto_strv struct strv modules = { 0 }, present = { 0 };
	const char *subject = NULL;

	list_imports(&modules, &d->bug);
	strv_foreach(module, &modules) {
		const char *package = host_package_of(host, *module);

		if (package && !strv_has(&d->direct, package)) {
			strv_add(&d->direct, package);
			strv_add(&present, *module);
		}
	}

	const struct project *leading = project_leading(&present);

	if (leading && leading->framework)
		leading = project_of_package(leading->framework);
	/* Many a library looks for every framework, so the script's own choice comes first. */
	for (const struct project *project = known_projects;
	     (!leading || leading->kind != PROJECT_FRAMEWORK) && project->kind == PROJECT_FRAMEWORK;
	     project++)
		if (strv_has(&host->sought, project->module) &&
		    host_package_of(host, project->module))
			leading = project;
	if (leading)
		subject = project_installed_as(leading, host_packages(host));
	d->subject = subject ? xstrdup(subject) : NULL;
	/* An unknown package that fails is more likely to be out of step than at fault. */
	subject = outermost_package(host);
	if (subject && !project_of_package(subject) && leading &&
	    leading->kind != PROJECT_FRAMEWORK)
		set_owned(&d->subject, NULL);
}

static const char *host_version(const struct diagnosis *d, const char *package)
{
	return json_get_text(host_packages(d->host), package);
}

/* At its newest, unless it is built for one release of a framework. */
static bool add_needed(struct env_spec *venue, const struct diagnosis *d, const char *package,
		       bool pinned)
{
	const struct project *project = project_of_package(package);
	auto_free char *version = version_public(host_version(d, package));

	/* What the index has under that name may be a stranger's. */
	if (!project && json_object_get(d->host->from_source, package))
		return false;
	if (requirements_name_project(&venue->recipe.requirements, package) ||
	    (d->subject && project && project == project_of_package(d->subject) &&
	     !d->spec->entry && !d->spec->recipe->requirements.len))
		return false;
	if (pinned || (project && project->kind <= PROJECT_TOOLKIT))
		env_spec_pin(venue, package, version);
	else
		strv_add(&venue->recipe.requirements, package);
	return true;
}

/* Today's dependencies may be the very conflict, so take those of the release's own day. */
static void bound_by_release_day(struct env_spec *venue, struct diagnosis *d, const char *package,
				 const char *version)
{
	auto_error struct error ignored = { 0 };
	auto_json json_t *releases = NULL;
	const json_t *release;
	size_t i;

	if (venue->recipe.exclude_newer ||
	    !json_array_size(json_object_get(d->host->requires, d->subject)))
		return;
	venue_list_releases(&releases, d->spec->catalog, NULL, package, venue->recipe.allow_source,
			    d->spec->plan, &ignored);
	json_array_foreach(releases, i, release)
		if (streq(json_get_string(release, "version"), version) &&
		    *json_get_text(release, "day"))
			recipe_set_date(&venue->recipe, json_get_text(release, "day"), &ignored);
}

/* From the best clean environment to the one that asks least. */
enum approach {
	BY_IMAGE,
	BY_DATED_WHEELS,
	BY_WHEELS,
	BY_HOSTS_WHEELS,
	APPROACH_COUNT
};

/* Returns false if that approach does not apply. */
static bool choose(struct env_spec *venue, struct diagnosis *d, enum approach approach)
{
	const struct diagnose_spec *spec = d->spec;
	const struct project *project = d->subject ? project_of_package(d->subject) : NULL;
	auto_free char *version = version_public(d->subject ? host_version(d, d->subject) : "");
	bool gpu = gpus_wanted(&d->settings.gpus);

	env_spec_clear(venue);
	recipe_copy(&venue->recipe, spec->recipe);
	venue->wished_python = version_minor(json_get_text(d->host->description, "python"));
	venue->entry = spec->entry;
	if (spec->entry || spec->recipe->chosen.len)
		return approach == BY_IMAGE || approach == BY_HOSTS_WHEELS;
	if (approach == BY_IMAGE)
		return project &&
		       (venue->entry = release_image(spec->catalog, project, version, gpu));
	if (project) {
		const char *package = gpu ? d->subject : project->package;

		venue->label = xformat("%s==%s", package, version);
		if (!env_spec_add_release(venue, spec->catalog, package, version) &&
		    approach == BY_DATED_WHEELS)
			bound_by_release_day(venue, d, package, version);
	}
	strv_foreach(package, &d->direct)
		add_needed(venue, d, *package, approach == BY_HOSTS_WHEELS);
	return approach != BY_DATED_WHEELS || venue->recipe.exclude_newer;
}

/* Returns whether the venue has gained a package that the script imports. */
static bool add_missing(struct env_spec *venue, struct diagnosis *d, const json_t *cell,
			bool pinned)
{
	auto_free char *module =
		old_record_cell_cause(cell) == CAUSE_MISSING_MODULE ? missing_module(cell) : NULL;
	bool gained = false;

	if (!module)
		return false;
	module[strcspn(module, ".")] = '\0';

	const char *provider = host_package_of(d->host, module);

	if (provider && !strv_has(&d->direct, provider))
		strv_add(&d->direct, provider);
	strv_foreach(package, &d->direct)
		if (!package_version(old_record_cell_packages(cell), *package))
			gained |= add_needed(venue, d, *package, pinned);
	return gained;
}

static json_t *run_completing(struct env_spec *venue, struct diagnosis *d, const char *doing,
			      struct seeds seeds, bool pinned)
{
	json_t *cell = NULL;

	for (int round = 0;
	     !cell || (round <= MOST_ADDITIONS && add_missing(venue, d, cell, pinned)); round++) {
		json_decref(cell);
		cell = diagnosis_run(d, doing, &(struct setting){ .venue = venue }, seeds);
	}
	return cell;
}

static int worth(const json_t *cell)
{
	enum verdict verdict = old_record_verdict(cell);

	return !cell				      ? 0
	       : verdict == VERDICT_INCONCLUSIVE      ? 1 + (json_get_integer(cell, "runs") > 0)
	       : verdict == VERDICT_DIFFERENT_FAILURE ? 3
						      : 4;
}

/* Whether other packages could change how that run went. */
static bool may_do_better(const json_t *cell)
{
	enum cause cause = old_record_cell_cause(cell);

	return !cell || old_record_verdict(cell) == VERDICT_DIFFERENT_FAILURE ||
	       cause == CAUSE_PULL || cause == CAUSE_INSTALL || cause == CAUSE_MISSING_MODULE ||
	       cause == CAUSE_MISSING_COMMAND;
}

static void try_approaches(struct diagnosis *d, struct seeds seeds)
{
	auto_strv struct strv tried = { 0 };

	for (enum approach approach = 0;
	     approach < APPROACH_COUNT && may_do_better(d->clean_cell) && !d->interrupted;
	     approach++) {
		auto_env_spec struct env_spec venue = { 0 };

		if (!choose(&venue, d, approach))
			continue;

		auto_free char *identity = recipe_identity(&venue.recipe);

		if (strv_has(&tried, identity) && !venue.entry)
			continue;
		if (!venue.entry)
			strv_add(&tried, identity);

		auto_json json_t *cell =
			run_completing(&venue, d, "clean", seeds, approach == BY_HOSTS_WHEELS);

		if (d->clean_cell && old_record_cell_cause(d->clean_cell) == CAUSE_PULL &&
		    worth(cell) > 1)
			old_record_note(
				d->record,
				"the catalog's image could not be pulled, so this is that release's wheel");
		if (worth(cell) > worth(d->clean_cell)) {
			json_assign(&d->clean_cell, cell);
			env_spec_clear(&d->clean);
			d->clean = venue;
			d->has_hosts_pins = approach == BY_HOSTS_WHEELS;
			venue = (struct env_spec){ 0 };
		}
	}
}

static bool misses_a_hidden_file(const struct diagnosis *d)
{
	const char *module;
	json_t *path;

	json_object_foreach(d->host->shadows, module, path) {
		auto_free char *quoted = xformat("'%s'", module);

		if (strstr(old_record_cell_line(d->clean_cell), quoted))
			return true;
	}
	return false;
}

void clean_run(struct diagnosis *d, struct seeds seeds)
{
	try_approaches(d, seeds);
	/* The file that has a module's name may be one that the script means to import. */
	if (d->hidden.len && misses_a_hidden_file(d) && may_do_better(d->clean_cell) &&
	    !d->interrupted) {
		strv_clear(&d->hidden);
		json_assign(&d->clean_cell, NULL);
		try_approaches(d, seeds);
	}
}

static const struct catalog_entry *
newest_gpu_image(const struct catalog *catalog, const struct project *project, const char *version)
{
	const struct catalog_entry *newest = NULL;

	for (size_t i = 0; i < catalog->count; i++) {
		const char *release = entry_release(catalog->entries[i], project);

		if (release && catalog->entries[i]->gpu && version_compare(release, version) > 0) {
			newest = catalog->entries[i];
			version = release;
		}
	}
	return newest;
}

void clean_try_newest(struct diagnosis *d)
{
	const struct diagnose_spec *spec = d->spec;
	const struct project *project = d->subject ? project_of_package(d->subject) : NULL;
	const char *version =
		project ? package_version(old_record_cell_packages(d->clean_cell), project->package)
			: NULL;
	auto_env_spec struct env_spec venue = { .entry = spec->entry,
						.recipe.allow_source = spec->recipe->allow_source };
	auto_error struct error err = { 0 };
	auto_json json_t *releases = NULL;

	if (!version)
		return;
	if (old_record_cell_had_gpu(d->clean_cell) &&
	    (venue.entry = newest_gpu_image(spec->catalog, project, version))) {
		diagnosis_keep(d, "newest",
			       run_completing(&venue, d, "newest", diagnosis_seeds(d), false));
		return;
	}
	if (venue_list_releases(&releases, spec->catalog, spec->entry, project->package,
				venue.recipe.allow_source, spec->plan, &err) < 0) {
		old_record_note(d->record, "the newest release was not tried: %s", err.message);
		return;
	}

	const char *newest =
		json_get_text(json_array_get(releases, json_array_size(releases) - 1), "version");
	auto_free char *own = version_public(version);

	if (version_compare(newest, version) <= 0) {
		old_record_note(d->record, "%s %s is the newest release", project->package,
				version);
		return;
	}
	if (old_record_cell_had_gpu(d->clean_cell) && !streq(d->subject, project->package)) {
		old_record_note(
			d->record,
			"the newest release was not tried: the catalog has no later GPU image");
		return;
	}
	venue.entry = spec->entry;
	env_spec_add_newest(&venue, spec->catalog, project->package, own, newest);
	strv_foreach(package, &d->direct)
		if (project_of_package(*package) != project &&
		    !json_object_get(d->host->from_source, *package) &&
		    !requirements_name_project(&venue.recipe.requirements, *package))
			strv_add(&venue.recipe.requirements, *package);

	diagnosis_keep(d, "newest", run_completing(&venue, d, "newest", diagnosis_seeds(d), false));
}
