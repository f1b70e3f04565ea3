#include "env/version.h"
#include "triage/internal.h"

/* What frameworks depend on, and conflict with. The reporter's version counts, imported or not. */
static const char *const companions[] = { "numpy", "protobuf" };

bool may_install(const struct triage *t, const char *package)
{
	return project_of_package(package) || requirements_name_project(t->spec->allowed, package);
}

bool stages_are_given(const struct triage *t)
{
	return t->spec->images->count ||
	       (t->claim.subject && requirements_name_project(&t->spec->recipe->requirements,
							      t->claim.subject->package));
}

char *subject_distribution(const struct triage *t)
{
	const struct catalog *catalog = t->spec->catalog;

	for (size_t i = catalog->count; gpus_wanted(&t->spec->plan->settings->gpus) && i--;) {
		const struct catalog_entry *entry = catalog->entries[i];

		if (entry->gpu && entry->pip.len && entry_release(entry, t->claim.subject))
			return requirement_name(entry->pip.items[0]);
	}
	return xstrdup(t->claim.subject->package);
}

void list_packages(struct strv *out, const struct triage *t, const json_t *versions)
{
	auto_strv struct strv modules = { 0 }, wanted = { 0 };

	python_imports(&modules, str_text(&t->bug.text));
	strv_foreach(module, &modules)
		strv_add_owned(&wanted, project_of_module(*module)
						? xstrdup(project_of_module(*module)->package)
						: requirement_name(*module));
	for (size_t i = 0; i < COUNT(companions); i++)
		if (json_object_get(versions, companions[i]))
			strv_add(&wanted, companions[i]);
	strv_foreach(allowed, t->spec->allowed) {
		auto_free char *name = requirement_name(*allowed);

		if (strv_has(&t->claim.named, name) || json_object_get(t->claim.packages, name))
			strv_add(&wanted, name);
	}
	strv_foreach(package, &wanted)
		if (may_install(t, *package) && !strv_has(out, *package) &&
		    !(t->claim.subject && project_of_package(*package) == t->claim.subject))
			strv_add(out, *package);
}

static void add_packages(struct env_spec *venue, const struct triage *t, const struct stage *stage)
{
	auto_strv struct strv packages = { 0 };

	list_packages(&packages, t, t->claim.packages);
	strv_foreach(package, &packages) {
		const char *version = json_get_string(stage->others, *package);

		if (requirements_name_project(&t->spec->recipe->requirements, *package))
			continue;
		if (version && !version_is_unreleased(version))
			env_spec_pin(venue, *package, version);
		else if (!requirements_name_project(&venue->recipe.requirements, *package) &&
			 !(venue->entry && streq(*package, "numpy")))
			env_spec_require(venue, *package);
	}
}

/* "torch==2.1.2,numpy==2.0.0". The catalog's bounds are left out. */
static char *label_for(const struct env_spec *venue, const char *first)
{
	auto_strv struct strv parts = { 0 };

	strv_add(&parts, first);
	strv_foreach(requirement, &venue->recipe.chosen)
		if (strstr(*requirement, "==") && !strv_has(&parts, *requirement))
			strv_add_owned(&parts, without_credentials(*requirement));
	return strv_join(&parts, ",");
}

void stage_place(struct env_spec *out, const struct triage *t, const struct stage *stage,
		 bool by_image)
{
	const struct triage_spec *spec = t->spec;
	const struct project *subject = stages_are_given(t) ? NULL : t->claim.subject;
	auto_free char *package = subject ? subject_distribution(t) : NULL, *first = NULL;

	env_spec_clear(out);
	recipe_copy(&out->recipe, spec->recipe);
	out->entry = stage->given;
	if (stage->given)
		return;
	out->wished_python = t->claim.python ? version_minor(t->claim.python) : NULL;
	if (subject && stage->version && by_image)
		out->entry = release_image(spec->catalog, subject, stage->version,
					   gpus_wanted(&spec->plan->settings->gpus));
	if (subject && stage->version && !out->entry)
		env_spec_add_release(out, spec->catalog, package, stage->version);
	else if (subject && !stage->version)
		env_spec_require(out, package);
	add_packages(out, t, stage);
	if (subject)
		first = out->entry	 ? xstrdup(out->entry->name)
			: stage->version ? xformat("%s==%s", package, stage->version)
					 : xstrdup(package);
	out->label = first ? label_for(out, first) : NULL;
}

static void add_stage(struct triage *t, struct stage stage)
{
	*APPEND(t->stages, t->stage_count) = stage;
}

/* It may be the subject that is said to work in another version, or any package that goes with it.
 */
static bool names_a_working_version(const struct triage *t)
{
	auto_strv struct strv packages = { 0 };

	list_packages(&packages, t, t->working);
	strv_add(&packages, t->claim.subject->package);
	strv_foreach(package, &packages)
		if (json_get_string(t->claim.works, *package) &&
		    !version_is_unreleased(json_get_text(t->claim.works, *package)))
			return true;
	return false;
}

void stages_plan(struct triage *t)
{
	const struct claim *claim = &t->claim;
	const struct selection *images = t->spec->images;

	for (size_t i = 0; i < images->count; i++)
		add_stage(t, (struct stage){ "given", .given = images->items[i] });
	if (images->count)
		return;
	if (stages_are_given(t) || !claim->subject) {
		add_stage(t, (struct stage){ claim->subject ? "given" : "clean",
					     .others = claim->packages });
		return;
	}
	const char *claimed = json_get_string(claim->packages, claim->subject->package);

	t->working = must(json_copy(claim->packages));
	json_object_update(t->working, claim->works);
	if (claimed)
		add_stage(t, (struct stage){ "claimed", claimed, .others = claim->packages });
	if (names_a_working_version(t))
		add_stage(t, (struct stage){ "works",
					     json_get_string(t->working, claim->subject->package),
					     .others = t->working });
	add_stage(t, (struct stage){ "newest", .others = claimed ? NULL : claim->packages });
	if (!claimed && t->stage_count > 1) {
		const struct stage works = t->stages[0];

		t->stages[0] = t->stages[1];
		t->stages[1] = works;
	}
}
