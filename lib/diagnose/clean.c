#include "diagnose/clean.h"

#include "diagnose/subject.h"
#include "env/version.h"
#include "runner/releases.h"

#define MOST_ADDITIONS 4 /* rounds of adding what the script turns out to import */

char *missing_module(const struct recorded_failure *failure)
{
	static struct pattern missing = { .source = "No module named '?([\\w.]+)" };
	auto_strv struct strv groups = { 0 };

	if (!failure || !pattern_capture(&groups, &missing, failure->summary))
		return NULL;
	return xstrdup(groups.items[1]);
}

/*
 * Add a package that the script needs: at its newest, unless it is `pinned` or is built for one
 * release of a framework. Returns whether the environment gained it.
 */
static bool add_needed(struct env_spec *environment, const struct diagnosis *diagnosis,
		       const char *package, bool pinned)
{
	const struct diagnose_options *options = diagnosis->options;
	const struct project *project = project_of_package(package);
	auto_free char *version = version_public(host_version(diagnosis->host, package));

	/* What the index has under that name may be a stranger's. */
	if (!project && map_has(&diagnosis->host->from_source, package))
		return false;
	if (requirements_name_project(&environment->recipe.requirements, package))
		return false;
	/* The subject is there already, unless the operator chose the environment. */
	if (project && project == subject_project(diagnosis) && !options->image &&
	    !options->recipe->requirements.len)
		return false;
	if (pinned || (project && project->kind <= PROJECT_TOOLKIT))
		env_spec_pin(environment, package, version);
	else
		strv_add(&environment->recipe.requirements, package);
	return true;
}

/* Today's dependencies may be the very conflict, so take those of the release's own day. */
static void bound_by_release_day(struct env_spec *environment, const struct diagnosis *diagnosis,
				 const char *package, const char *version)
{
	const struct diagnose_options *options = diagnosis->options;
	auto_error struct error ignored = { 0 };
	auto_releases struct releases releases = { 0 };

	if (environment->recipe.exclude_newer ||
	    !map_has(&diagnosis->host->requirements, diagnosis->subject))
		return;
	runner_list_releases(&releases, options->runner, package, environment, options->settings,
			     &ignored);
	for (size_t i = 0; i < releases.count; i++)
		if (streq(releases.items[i].version, version) && *releases.items[i].day)
			recipe_set_date(&environment->recipe, releases.items[i].day, &ignored);
}

/* From the best clean environment to the one that asks least. */
enum approach {
	BY_IMAGE,	 /* the operator's environment, or the catalog's image of the release */
	BY_DATED_WHEELS, /* the release's wheel, with the dependencies of its day */
	BY_WHEELS,	 /* the same with today's */
	BY_HOSTS_WHEELS, /* the host's version of each package that the script imports */
	APPROACH_COUNT
};

/* Fill a zeroed `out` by an approach. Returns false if that approach does not apply. */
static bool choose_environment(struct env_spec *out, const struct diagnosis *diagnosis,
			       enum approach approach)
{
	const struct diagnose_options *options = diagnosis->options;
	const struct project *project = subject_project(diagnosis);
	auto_free char *version =
		project ? version_public(host_version(diagnosis->host, diagnosis->subject)) : NULL;
	bool gpu = gpus_wanted(&diagnosis->settings.gpus);

	out->catalog = options->catalog;
	out->entry = options->image;
	out->wished_python = version_minor(diagnosis->host->recorded.python);
	recipe_copy(&out->recipe, options->recipe);
	if (options->image || options->recipe->chosen.len)
		return approach == BY_IMAGE || approach == BY_HOSTS_WHEELS;
	if (approach == BY_IMAGE) {
		if (project)
			out->entry = release_image(options->catalog, project, version, gpu);
		return out->entry != NULL;
	}
	if (project) {
		const char *package = gpu ? diagnosis->subject : project->package;
		bool is_bounded = env_spec_add_release(out, options->catalog, package, version);

		out->label = xformat("%s==%s", package, version);
		if (!is_bounded && approach == BY_DATED_WHEELS)
			bound_by_release_day(out, diagnosis, package, version);
	}
	strv_foreach(package, &diagnosis->direct)
		add_needed(out, diagnosis, *package, approach == BY_HOSTS_WHEELS);
	return approach != BY_DATED_WHEELS || out->recipe.exclude_newer;
}

/* If `cell` missed a module, add the script's packages that it lacked. Returns whether any was
 * added. */
static bool add_lacking(struct env_spec *environment, struct diagnosis *diagnosis,
			const struct cell *cell, bool pinned)
{
	auto_free char *module = missing_module(cell->failure);
	bool gained = false;

	if (!module || cell_cause(cell) != CAUSE_MISSING_MODULE)
		return false;
	module[strcspn(module, ".")] = '\0';

	auto_free char *provider = host_package_of(diagnosis->host, module);

	if (provider && !strv_has(&diagnosis->direct, provider))
		strv_add(&diagnosis->direct, provider);
	strv_foreach(package, &diagnosis->direct)
		if (!package_version(&cell->environment.packages, *package))
			gained |= add_needed(environment, diagnosis, *package, pinned);
	return gained;
}

void clean_add_missing(struct cell *cell, struct env_spec *environment, struct diagnosis *diagnosis,
		       const struct experiment *experiment, bool pinned)
{
	for (int round = 0;
	     round < MOST_ADDITIONS && add_lacking(environment, diagnosis, cell, pinned); round++) {
		cell_clear(cell);
		experiments_run(cell, diagnosis, experiment, 1);
	}
}

/* How much a cell says, the least first. */
enum worth {
	WORTH_NOTHING, /* there is no cell yet */
	WORTH_NOT_STARTED,
	WORTH_INCONCLUSIVE,
	WORTH_OTHER_FAILURE,
	WORTH_VERDICT
};

static enum worth worth_of(const struct cell *cell)
{
	if (cell->verdict == VERDICT_INCONCLUSIVE)
		return cell->runs ? WORTH_INCONCLUSIVE : WORTH_NOT_STARTED;
	return cell->verdict == VERDICT_DIFFERENT_FAILURE ? WORTH_OTHER_FAILURE : WORTH_VERDICT;
}

/* Whether other packages could change how that cell went. */
static bool may_do_better(const struct cell *cell)
{
	enum cause cause = cell_cause(cell);

	return cell->verdict == VERDICT_DIFFERENT_FAILURE || cause == CAUSE_PULL ||
	       cause == CAUSE_INSTALL || cause == CAUSE_MISSING_MODULE ||
	       cause == CAUSE_MISSING_COMMAND || cause == CAUSE_IMPORT;
}

/* Whether `environment` is neither an image nor new to `tried`, which gains it. */
static bool was_tried(struct strv *tried, const struct env_spec *environment)
{
	auto_free char *identity = recipe_identity(&environment->recipe);

	if (environment->entry)
		return false;
	if (strv_has(tried, identity))
		return true;
	strv_add(tried, identity);
	return false;
}

/* Go through the approaches until one gives a cell that no other could improve on. */
static void try_approaches(struct diagnosis *diagnosis)
{
	auto_strv struct strv tried = { 0 };
	enum worth best = WORTH_NOTHING;

	for (enum approach approach = 0; approach < APPROACH_COUNT; approach++) {
		auto_env_spec struct env_spec environment = { 0 };
		auto_cell struct cell cell = { 0 };
		const struct experiment experiment = {
			.name = _("clean"),
			.environment = &environment,
			.seeds = diagnosis_first_seeds(diagnosis),
		};

		if (!choose_environment(&environment, diagnosis, approach) ||
		    was_tried(&tried, &environment))
			continue;
		experiments_run(&cell, diagnosis, &experiment, 1);
		clean_add_missing(&cell, &environment, diagnosis, &experiment,
				  approach == BY_HOSTS_WHEELS);
		if (best && cell_cause(&diagnosis->clean_cell) == CAUSE_PULL &&
		    worth_of(&cell) > WORTH_NOT_STARTED)
			record_note(
				diagnosis->record,
				"the catalog's image could not be pulled, so this is that release's wheel");
		if (worth_of(&cell) > best) {
			best = worth_of(&cell);
			cell_clear(&diagnosis->clean_cell);
			diagnosis->clean_cell = cell_take(&cell);
			env_spec_clear(&diagnosis->clean);
			env_spec_copy(&diagnosis->clean, &environment);
			diagnosis->has_hosts_pins = approach == BY_HOSTS_WHEELS;
		}
		if (diagnosis->interrupted || !may_do_better(&diagnosis->clean_cell))
			break;
	}
}

/* Whether a cell's failure names the module, or the script gave up for want of it and said so. */
static bool complains_of(const struct cell *cell, const char *module)
{
	auto_free char *quoted = xformat("'%s'", module),
		       *missing = xformat("No module named %s", quoted);

	if (cell->failure && strstr(cell->failure->summary, quoted))
		return true;
	return cell_cause(cell) == CAUSE_MISSING_MODULE &&
	       (strstr(str_text(&cell->errors), missing) ||
		strstr(str_text(&cell->output), missing));
}

static bool misses_a_hidden_file(const struct diagnosis *diagnosis)
{
	map_foreach(module, &diagnosis->host->shadows)
		if (complains_of(&diagnosis->clean_cell, module))
			return true;
	return false;
}

void clean_run(struct diagnosis *diagnosis)
{
	try_approaches(diagnosis);
	/* The file that has a module's name may be one that the script means to import. */
	if (diagnosis->hidden.len && misses_a_hidden_file(diagnosis) &&
	    may_do_better(&diagnosis->clean_cell) && !diagnosis->interrupted) {
		strv_clear(&diagnosis->hidden);
		try_approaches(diagnosis);
	}
}
