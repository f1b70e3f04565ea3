#include "diagnose/newest.h"

#include "diagnose/subject.h"
#include "env/version.h"
#include "runner/releases.h"

/* The catalog's GPU image of the latest release after `version`, or NULL. */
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

/* Add the script's packages other than the subject, each at its newest. */
static void add_other_packages(struct env_spec *environment, const struct diagnosis *diagnosis)
{
	struct strv *requirements = &environment->recipe.requirements;

	strv_foreach(package, &diagnosis->direct)
		if (project_of_package(*package) != subject_project(diagnosis) &&
		    !map_has(&diagnosis->host->from_source, *package) &&
		    !requirements_name_project(requirements, *package))
			strv_add(requirements, *package);
}

/* Ask for the index's newest wheel after `version`, which is that of the clean cell. */
static bool choose_wheel(struct env_spec *out, struct diagnosis *diagnosis, const char *version)
{
	const struct diagnose_options *options = diagnosis->options;
	const char *package = subject_project(diagnosis)->package;
	auto_releases struct releases releases = { 0 };
	auto_error struct error err = { 0 };

	out->entry = options->image;
	if (runner_list_releases(&releases, options->runner, package, out, options->settings,
				 &err) < 0) {
		diagnosis->interrupted |= err.code == ERROR_CANCELLED;
		record_note(diagnosis->record, "the newest release was not tried: %s", err.message);
		return false;
	}

	const char *newest = releases.items[releases.count - 1].version;
	auto_free char *own = version_public(version);

	if (version_compare(newest, version) <= 0) {
		record_note(diagnosis->record, "%s %s is the newest release", package, version);
		return false;
	}
	if (cell_had_gpu(&diagnosis->clean_cell) && !streq(diagnosis->subject, package)) {
		record_note(diagnosis->record,
			    "the newest release was not tried: the catalog has no later GPU image");
		return false;
	}
	env_spec_add_newest(out, options->catalog, package, own, newest);
	add_other_packages(out, diagnosis);
	return true;
}

bool newest_choose(struct env_spec *out, struct diagnosis *diagnosis)
{
	const struct project *project = subject_project(diagnosis);
	const struct cell *clean = &diagnosis->clean_cell;
	const char *version =
		project ? package_version(&clean->environment.packages, project->package) : NULL;

	if (!version)
		return false;
	out->catalog = diagnosis->options->catalog;
	strv_add_all(&out->recipe.indexes, &diagnosis->options->recipe->indexes);
	out->recipe.allow_source = diagnosis->options->recipe->allow_source;
	strv_add_all(&out->recipe.system, &diagnosis->options->recipe->system);
	if (cell_had_gpu(clean))
		out->entry = newest_gpu_image(out->catalog, project, version);
	return out->entry || choose_wheel(out, diagnosis, version);
}
