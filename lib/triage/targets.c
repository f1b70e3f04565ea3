#include "triage/targets.h"

#include "env/system_names.h"
#include "env/version.h"
#include "framework/framework.h"

#define SEEDS_FOR_SOMETIMES 40
#define SEEDS_FOR_CHANCE 5

/* What frameworks depend on, and conflict with. The reporter's version counts, imported or not. */
static const char *const companions[] = { "numpy", "protobuf" };

bool is_worth_running(const struct triage_case *reported)
{
	const struct claim *claim = reported->claim;

	/* A fragment can show only an error that the issue has. */
	return reported->script && (!reported->script->undefined.len ||
				    claim_names_failure(claim) || claim->has_picture);
}

static bool is_reference(const struct project *project, const struct project *subject)
{
	const struct project *framework =
		project && project->framework ? project_of_package(project->framework) : project;

	return framework && framework->kind == PROJECT_FRAMEWORK && framework != subject;
}

bool script_has_references(const struct triage_case *reported)
{
	auto_strv struct strv modules = { 0 };

	script_modules(&modules, reported->script);
	strv_foreach(module, &modules)
		if (is_reference(project_of_module(*module), reported->claim->subject))
			return true;
	return false;
}

const struct project *script_toolkit(const struct script *script)
{
	auto_strv struct strv modules = { 0 };

	script_modules(&modules, script);
	strv_foreach(module, &modules) {
		const struct project *project = project_of_module(*module);

		if (project && project->kind == PROJECT_TOOLKIT)
			return project;
	}
	return NULL;
}

bool claims_toolkit_version(const struct triage_case *reported)
{
	const struct project *toolkit = script_toolkit(reported->script);

	return toolkit && map_has(&reported->claim->versions, toolkit->package);
}

bool issue_may_install(const struct triage_spec *spec, const char *package)
{
	return project_of_package(package) || requirements_name_project(spec->allowed, package);
}

bool targets_are_given(const struct triage_case *reported)
{
	const struct triage_spec *spec = reported->spec;
	const struct project *subject = reported->claim->subject;

	return spec->images->count ||
	       (subject &&
		requirements_name_project(&spec->recipe->requirements, subject->package));
}

char *subject_distribution(const struct triage_case *reported)
{
	const struct catalog *catalog = reported->spec->catalog;
	const struct project *subject = reported->claim->subject;

	if (!gpus_wanted(&reported->spec->settings->gpus))
		return xstrdup(subject->package);
	for (size_t i = catalog->count; i--;) {
		const struct catalog_entry *entry = catalog->entries[i];

		if (entry->gpu && entry->pip.len && entry_release(entry, subject))
			return requirement_name(entry->pip.items[0]);
	}
	return xstrdup(subject->package);
}

void list_other_packages(struct strv *out, const struct triage_case *reported,
			 const struct map *versions)
{
	const struct claim *claim = reported->claim;
	auto_strv struct strv modules = { 0 };
	auto_strv struct strv wanted = { 0 };

	script_modules(&modules, reported->script);
	strv_foreach(module, &modules) {
		const struct project *project = project_of_module(*module);

		if (is_reference(project, claim->subject) && !reported->with_references)
			continue;
		strv_add_owned(&wanted,
			       project ? xstrdup(project->package) : requirement_name(*module));
	}
	for (size_t i = 0; i < COUNT(companions); i++)
		if (map_has(versions, companions[i]))
			strv_add(&wanted, companions[i]);
	strv_foreach(allowed, reported->spec->allowed) {
		auto_free char *name = requirement_name(*allowed);

		if (strv_has(&claim->named, name) || map_has(&claim->versions, name))
			strv_add(&wanted, name);
	}
	strv_foreach(package, &wanted) {
		bool is_subject = claim->subject && project_of_package(*package) == claim->subject;

		if (!is_subject && issue_may_install(reported->spec, *package) &&
		    !strv_has(out, *package))
			strv_add(out, *package);
	}
}

static void add_other_packages(struct env_spec *environment, const struct triage_case *reported,
			       const struct target *target)
{
	auto_strv struct strv packages = { 0 };

	list_other_packages(&packages, reported, &reported->claim->versions);
	strv_foreach(package, &packages) {
		const char *version = map_get(target->others, *package);
		bool is_in_image = environment->entry && streq(*package, "numpy");

		/* The operator's word on a package stands. */
		if (requirements_name_project(&reported->spec->recipe->requirements, *package))
			continue;
		if (version && !version_is_unreleased(version))
			env_spec_pin(environment, *package, version);
		else if (!is_in_image &&
			 !requirements_name_project(&environment->recipe.requirements, *package))
			env_spec_require(environment, *package);
	}
}

/* Add the subject's image or wheel. Returns a name for that, which the caller frees. */
static char *add_subject(struct env_spec *environment, const struct triage_case *reported,
			 const char *version, enum release_source source)
{
	const struct triage_spec *spec = reported->spec;
	auto_free char *package = subject_distribution(reported);

	if (!version) {
		env_spec_require(environment, package);
		return TAKE(package);
	}
	if (source == FROM_IMAGE)
		environment->entry = release_image(spec->catalog, reported->claim->subject, version,
						   gpus_wanted(&spec->settings->gpus));
	if (environment->entry)
		return xstrdup(environment->entry->name);
	env_spec_add_release(environment, spec->catalog, package, version);
	return xformat("%s==%s", package, version);
}

/* "subject==2.1.2,numpy==2.0.0". The catalog's bounds are left out. */
static char *label_of(const struct env_spec *environment, const char *subject)
{
	auto_strv struct strv parts = { 0 };

	strv_add(&parts, subject);
	strv_foreach(requirement, &environment->recipe.chosen)
		if (strstr(*requirement, "==") && !strv_has(&parts, *requirement))
			strv_add_owned(&parts, without_credentials(*requirement));
	return strv_join(&parts, ",");
}

static void add_compiler(struct recipe *recipe, const struct claim *claim)
{
	auto_error struct error ignored = { 0 }; /* the run then says what it lacks */

	if (claim->subject && claim->viewpoint.compiles)
		strv_foreach(package, &claim->subject->compiler_system)
			system_names_add(&recipe->system, *package, &ignored);
}

void target_environment(struct env_spec *out, const struct triage_case *reported,
			const struct target *target, enum release_source source)
{
	const struct claim *claim = reported->claim;
	auto_free char *subject = NULL;

	env_spec_clear(out);
	*out = (struct env_spec){ .catalog = reported->spec->catalog, .entry = target->image };
	recipe_copy(&out->recipe, reported->spec->recipe);
	if (target->image)
		return;
	if (claim->python)
		out->wished_python = version_minor(claim->python);
	if (claim->subject && !targets_are_given(reported))
		subject = add_subject(out, reported, target->version, source);
	if (target->day && !out->recipe.exclude_newer)
		out->recipe.exclude_newer = xstrdup(target->day);
	add_other_packages(out, reported, target);
	add_compiler(&out->recipe, claim);
	if (subject)
		out->label = label_of(out, subject);
}

struct trial_settings target_settings(const struct triage_case *reported,
				      const struct target *target)
{
	struct trial_settings settings = *reported->spec->settings;

	settings_suit_image(&settings, reported->spec->gpus_given, target->image);
	return settings;
}

static int64_t usual_seed_count(const struct triage_case *reported)
{
	static struct pattern draws_numbers = {
		.source =
			"\\b(?:rand\\w*|uniform|normal|shuffle|empty)\\(|\\brandom\\.|\\bnn\\.[A-Z]"
	};
	const struct claim *claim = reported->claim;

	/* Each hang takes the whole timeout. */
	if (claim->symptom == SYMPTOM_HANG)
		return claim->sometimes ? SEEDS_FOR_CHANCE : 1;
	if (claim->sometimes)
		return SEEDS_FOR_SOMETIMES;
	/* Each run compiles anew, and a compiler's bug seldom depends on the numbers. */
	if (claim->viewpoint.compiles)
		return 1;
	if (claim->symptom == SYMPTOM_SIGNAL ||
	    pattern_matches(&draws_numbers, str_text(&reported->script->text)))
		return SEEDS_FOR_CHANCE;
	return 1;
}

struct seeds usual_seeds(const struct triage_case *reported)
{
	const struct triage_spec *spec = reported->spec;

	if (spec->seeds.count)
		return spec->seeds;
	return (struct seeds){ .first = spec->settings->seed, .count = usual_seed_count(reported) };
}

/* It may be the subject that is said to work in another version, or a package that goes with it. */
static bool names_a_working_version(const struct triage_case *reported,
				    const struct map *working_versions)
{
	auto_strv struct strv packages = { 0 };

	list_other_packages(&packages, reported, working_versions);
	strv_add(&packages, reported->claim->subject->package);
	strv_foreach(package, &packages) {
		const char *version = map_get(&reported->claim->good_versions, *package);

		if (version && !version_is_unreleased(version))
			return true;
	}
	return false;
}

static void add_target(struct targets *targets, struct target target)
{
	*APPEND(targets->items, targets->count) = target;
}

static void choose_releases(struct targets *out, const struct triage_case *reported)
{
	const struct claim *claim = reported->claim;
	const char *claimed = map_get(&claim->versions, claim->subject->package);
	struct map *working = &out->working_versions;

	map_set_all(working, &claim->versions);
	map_set_all(working, &claim->good_versions);
	/* That is what a build from source calls itself. */
	if (claimed && starts_with(claimed, "0.0.0"))
		claimed = NULL;

	struct target first = { .role = CELL_ROLE_CLAIMED,
				.version = claimed,
				.others = &claim->versions };

	if (!claimed) {
		first.role = claim->day ? CELL_ROLE_DATED : CELL_ROLE_NEWEST;
		first.day = claim->day;
	}
	add_target(out, first);
	if (names_a_working_version(reported, working))
		add_target(out,
			   (struct target){ .role = CELL_ROLE_WORKS,
					    .version = map_get(working, claim->subject->package),
					    .others = working });
	if (first.role != CELL_ROLE_NEWEST || claims_toolkit_version(reported))
		add_target(out, (struct target){ .role = CELL_ROLE_NEWEST });
}

void targets_choose(struct targets *out, const struct triage_case *reported)
{
	const struct claim *claim = reported->claim;
	const struct selection *images = reported->spec->images;

	for (size_t i = 0; i < images->count; i++)
		add_target(out,
			   (struct target){ .role = CELL_ROLE_GIVEN, .image = images->items[i] });
	if (images->count)
		return;
	if (!claim->subject)
		add_target(out,
			   (struct target){ .role = CELL_ROLE_CLEAN, .others = &claim->versions });
	else if (targets_are_given(reported))
		add_target(out,
			   (struct target){ .role = CELL_ROLE_GIVEN, .others = &claim->versions });
	else
		choose_releases(out, reported);
}

void targets_clear(struct targets *targets)
{
	free(targets->items);
	map_clear(&targets->working_versions);
	*targets = (struct targets){ 0 };
}
