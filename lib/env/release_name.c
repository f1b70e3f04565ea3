#include "env/release_name.h"

#include "base/pattern.h"
#include "env/spec.h"
#include "env/version.h"

/* The groups of a release's name. */
enum {
	WORD = 1,
	VERSION,
	DEVICE
};

const struct project *project_of_image_word(const char *word)
{
	const struct project *project = project_of_module(word);

	if (!project)
		project = project_called(word);
	if (!project)
		project = project_of_package(word);
	/* A toolkit's wheel comes without its framework, and so is no environment. */
	if (project && (project->kind == PROJECT_FRAMEWORK || project->kind == PROJECT_LIBRARY))
		return project;
	return NULL;
}

/* Returns the name's project, or NULL if it is not a release's name. */
static const struct project *split_name(struct strv *groups, const char *name)
{
	static struct pattern form = { .source = "^([a-z][a-z0-9_-]{0,63}?)-"
						 "([0-9]{1,9}(?:\\.[0-9]{1,9}){0,3}"
						 "(?:[-.]?(?:a|alpha|b|beta|rc)[0-9]{1,9})?"
						 "(?:\\.post[0-9]{1,9})?(?:\\.dev[0-9]{1,9})?)"
						 "-(cpu|gpu)\\z" };

	if (!pattern_capture(groups, &form, name))
		return NULL;
	return project_of_image_word(groups->items[WORD]);
}

bool is_release_name(const char *name)
{
	auto_strv struct strv groups = { 0 };

	return split_name(&groups, name) != NULL;
}

const struct catalog_entry *catalog_nearest_release(const struct catalog *catalog,
						    const struct project *project,
						    const char *version, bool gpu)
{
	auto_free char *series = version_minor(version);
	const struct catalog_entry *nearest = NULL;

	for (size_t i = 0; i < catalog->count; i++) {
		const struct catalog_entry *entry = catalog->entries[i];
		const char *own = entry_release(entry, project);

		/* Someone's own image has packages that do not belong to the release. */
		if (!own || entry->gpu != gpu || entry->redefined || !is_release_name(entry->name))
			continue;

		auto_free char *own_series = version_minor(own);

		if (!nearest || version_compare(own_series, series) <= 0)
			nearest = entry;
	}
	return nearest;
}

/* "2.7" stands for the newest of its series, and "2.7.0" or "2.7rc1" for one release. */
static bool is_series(const char *version)
{
	static struct pattern few_numbers = { .source = "^\\d+(?:\\.\\d+)?\\z" };

	return pattern_matches(&few_numbers, version);
}

/* The release's wheel, and then what else the images of its time have. `like` may be NULL. */
static void list_wheels(struct strv *out, const struct project *project, const char *version,
			const struct catalog_entry *like)
{
	/* A listed release knows which of the project's packages is for this device. */
	const char *model = like ? like->pip.items[0] : project->package;
	auto_free char *package = xstrndup(model, strcspn(model, "="));

	strv_add_format(out, "%s==%s%s", package, version, is_series(version) ? ".*" : "");
	for (size_t i = 1; like && i < like->pip.len; i++)
		strv_add(out, like->pip.items[i]);
}

int catalog_add_release(const struct catalog_entry **out, struct catalog *catalog, const char *name,
			struct error *err)
{
	auto_strv struct strv groups = { 0 };
	const struct project *project = split_name(&groups, name);
	const char *version = groups.items[VERSION];
	bool gpu = streq(groups.items[DEVICE], "gpu");
	const struct catalog_entry *like = catalog_nearest_release(catalog, project, version, gpu);
	auto_free char *cpu_name = xformat("%s-%s-cpu", groups.items[WORD], version);

	/* Its plain wheel would run on the CPU, and nothing would say so. */
	if (gpu && !like) {
		error_fill(err, ERROR_USAGE, "the catalog does not know the GPU wheels of %s",
			   project->title);
		return error_advise(err, "name them with --with and add --gpus all, or use '%s'",
				    cpu_name);
	}
	/* An image has the CUDA libraries that some wheels lack. */
	*out = gpu && !is_series(version) ? release_image(catalog, project, version, true) : NULL;
	if (*out)
		return 0;

	struct catalog_entry *entry = xcalloc(1, sizeof(*entry));

	entry->name = xstrdup(name);
	entry->gpu = gpu;
	if (gpu)
		entry->cpu = TAKE(cpu_name);
	list_wheels(&entry->pip, project, version, like);
	*APPEND(catalog->entries, catalog->count) = entry;
	*out = entry;
	return 0;
}
