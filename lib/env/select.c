/* From what the user typed after --image to catalog entries. */
#include "env/catalog.h"

#include <fnmatch.h>

#include "base/pattern.h"
#include "base/reference.h"
#include "env/near_miss.h"
#include "env/recipe.h"
#include "env/release_name.h"

const struct catalog_entry *catalog_find(const struct catalog *catalog, const char *name)
{
	for (size_t i = 0; i < catalog->count; i++)
		if (streq(catalog->entries[i]->name, name) ||
		    strv_has(&catalog->entries[i]->aliases, name))
			return catalog->entries[i];
	return NULL;
}

const char *entry_release(const struct catalog_entry *entry, const struct project *project)
{
	const char *pin =
		entry->origin && entry->pip.len ? strstr(entry->pip.items[0], "==") : NULL;
	auto_free char *package = pin ? requirement_name(entry->pip.items[0]) : NULL;

	return pin && project_of_package(package) == project ? pin + 2 : NULL;
}

const char *catalog_release(const struct catalog *catalog, const struct catalog_entry *entry,
			    const struct project *project)
{
	const struct catalog_entry *twin = entry->cpu ? catalog_find(catalog, entry->cpu) : NULL;

	return entry_release(twin ? twin : entry, project);
}

static bool any_matches(const char *glob, const struct strv *names)
{
	strv_foreach(name, names)
		if (fnmatch(glob, *name, 0) == 0)
			return true;
	return false;
}

static int select_glob(struct selection *out, const struct catalog *catalog, const char *glob,
		       struct error *err)
{
	size_t had = out->count;

	for (size_t i = 0; i < catalog->count; i++)
		if (catalog->entries[i]->origin && fnmatch(glob, catalog->entries[i]->name, 0) == 0)
			*APPEND(out->items, out->count) = catalog->entries[i];
	/* Aliases count only when no name matches, or 'NAME-2.6.*' would also mean their entries.
	 */
	if (out->count > had)
		return 0;
	for (size_t i = 0; i < catalog->count; i++)
		if (catalog->entries[i]->origin && any_matches(glob, &catalog->entries[i]->aliases))
			*APPEND(out->items, out->count) = catalog->entries[i];
	if (out->count == had)
		return error_usage(err, "no image matches '%s'; 'repro images' lists them", glob);
	return 0;
}

/* What the catalog knows of this very reference; a GPU entry wins over its CPU twin. */
static const struct catalog_entry *entry_for_reference(const struct catalog *catalog,
						       const char *text)
{
	const struct catalog_entry *found = NULL;

	for (size_t i = 0; i < catalog->count; i++)
		if (streq(catalog->entries[i]->image, text) && (!found || catalog->entries[i]->gpu))
			found = catalog->entries[i];
	return found;
}

/* An unlisted tag is likely to be wherever the newest listed tag of its repository is. */
static void inherit_fallbacks(struct catalog_entry *entry, const struct catalog *catalog)
{
	size_t repository = strcspn(entry->image, ":@");

	for (size_t i = catalog->count; i-- && !entry->fallbacks.len;) {
		const struct catalog_entry *listed = catalog->entries[i];

		if (listed->image && strncmp(listed->image, entry->image, repository) == 0 &&
		    listed->image[repository] == ':' && !strchr(listed->image + repository, '/'))
			strv_add_all(&entry->fallbacks, &listed->fallbacks);
	}
}

static bool is_for_gpus(const struct reference *ref)
{
	/* NVIDIA's own tags, such as nvidia/NAME:24.12-py3, do not say so. */
	static struct pattern word = { .source =
					       "(?:^|[-_/:])(?:gpu|cuda)(?![a-z])|(?:^|/)nvidia/" };
	auto_free char *label = xformat("%s:%s", ref->repository, ref->tag ? ref->tag : "");

	return streq(ref->registry, "nvcr.io") || pattern_matches(&word, label);
}

static int select_reference(struct selection *out, struct catalog *catalog, const char *text,
			    struct error *err)
{
	auto_reference struct reference ref = { 0 };

	if (refuse_near_miss(catalog, text, err) < 0)
		return -1;
	if (reference_parse(&ref, text, err) < 0) {
		err->code = ERROR_USAGE;
		return error_advise(err, "'repro images' lists the names");
	}

	const struct catalog_entry *known = entry_for_reference(catalog, text);
	struct catalog_entry *entry = xcalloc(1, sizeof(*entry));

	entry->name = xstrdup(text);
	entry->image = xstrdup(text);
	entry->gpu = known ? known->gpu : is_for_gpus(&ref);
	if (known) {
		entry->cpu = copy_or_null(known->cpu);
		entry->python = copy_or_null(known->python);
		entry->oldest_gpu = copy_or_null(known->oldest_gpu);
		strv_add_all(&entry->pip, &known->pip);
		strv_add_all(&entry->with, &known->with);
		strv_add_all(&entry->fallbacks, &known->fallbacks);
	} else {
		inherit_fallbacks(entry, catalog);
	}
	*APPEND(catalog->entries, catalog->count) = entry;
	*APPEND(out->items, out->count) = entry;
	return 0;
}

int catalog_select(struct selection *out, struct catalog *catalog, const char *name,
		   struct error *err)
{
	const struct catalog_entry *entry = catalog_find(catalog, name);

	if (!entry && is_release_name(name) && catalog_add_release(&entry, catalog, name, err) < 0)
		return -1;
	if (entry) {
		*APPEND(out->items, out->count) = entry;
		return 0;
	}
	/* A leading bracket is an IPv6 registry. */
	if (strpbrk(name, "*?") || (*name != '[' && strchr(name, '[')))
		return select_glob(out, catalog, name, err);
	return select_reference(out, catalog, name, err);
}
