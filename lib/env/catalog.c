/* Reading the catalog. Looking names up in it is select.c. */
#include "env/catalog.h"

#include <sys/stat.h>

#include "base/file.h"
#include "base/ini_file.h"
#include "base/pattern.h"
#include "base/suggest.h"
#include "base/text.h"
#include "env/lock.h"
#include "env/mirror.h"
#include "env/recipe.h"
#include "env/release_name.h"

#define CATALOG_FILE "images.conf"
#define CATALOG_LIMIT MIB
#define MOST_ENTRIES 5000

struct reading {
	struct catalog *catalog;
	const char *origin;
	struct catalog_entry *entry; /* NULL in [mirrors] */
	bool overrides;		     /* this is the project's file, and that name was known */
	struct map sections;	     /* seen in this file */
	struct strv keys;	     /* seen in this section */
	struct map taken;	     /* every name and alias, so that a new one needs no search */
};

/* A name belongs to whoever claimed it last. */
static void withdraw_alias(struct catalog *catalog, const char *alias)
{
	for (size_t i = 0; i < catalog->count; i++) {
		struct strv *aliases = &catalog->entries[i]->aliases;
		struct strv kept = { 0 };

		if (!strv_has(aliases, alias))
			continue;
		strv_foreach(other, aliases)
			if (!streq(*other, alias))
				strv_add(&kept, *other);
		strv_clear(aliases);
		*aliases = kept;
	}
}

/* Take a name away from any entry that has it as an alias. Returns the entry so named, or NULL. */
static struct catalog_entry *claim_name(struct reading *reading, const char *name)
{
	bool is_taken = map_has(&reading->taken, name);

	map_set(&reading->taken, name, NULL);
	if (!is_taken)
		return NULL;
	withdraw_alias(reading->catalog, name);
	return (struct catalog_entry *)catalog_find(reading->catalog, name);
}

/* Whether a name meant something before the project's file was read. */
static bool is_overridden(const struct reading *reading, const char *name)
{
	return reading->catalog->project &&
	       (map_has(&reading->taken, name) || is_release_name(name));
}

static void add_known_names(struct map *names, const struct catalog *catalog)
{
	for (size_t i = 0; i < catalog->count; i++) {
		map_set(names, catalog->entries[i]->name, NULL);
		strv_foreach(alias, &catalog->entries[i]->aliases)
			map_set(names, *alias, NULL);
	}
}

static int check_name(const char *name, struct error *err)
{
	static struct pattern syntax = { .source = "^[\\pL\\pN][\\pL\\pN_.:+/-]{0,127}\\z" };

	if (!pattern_matches(&syntax, name))
		return error_set(err,
				 "'%s' cannot be a name: use up to 128 letters, digits and _.:+/-",
				 name);
	return 0;
}

static int open_section(struct reading *reading, const struct ini_entry *line, struct error *err)
{
	struct catalog *catalog = reading->catalog;

	if (map_has(&reading->sections, line->section))
		return error_set(err, "[%s] is in this file twice", line->section);
	map_set(&reading->sections, line->section, NULL);
	strv_clear(&reading->keys);
	reading->entry = NULL;
	if (streq(line->section, "mirrors")) {
		/* A project may be a stranger's, and its mirror would decide the user's pins. */
		if (catalog->project)
			return error_set(
				err,
				"a project cannot set mirrors; put them in ~/.config/repro/images.conf or use --mirror");
		return 0;
	}
	if (check_name(line->section, err) < 0)
		return -1;
	if (catalog->count == MOST_ENTRIES)
		return error_set(err, "the catalog may have at most %d images", MOST_ENTRIES);

	reading->overrides = is_overridden(reading, line->section);
	reading->entry = claim_name(reading, line->section);
	if (!reading->entry) {
		reading->entry = xcalloc(1, sizeof(*reading->entry));
		reading->entry->name = xstrdup(line->section);
		*APPEND(catalog->entries, catalog->count) = reading->entry;
	}
	set_owned(&reading->entry->origin, xformat("%s:%d", reading->origin, line->line));
	return 0;
}

static int set_image(struct reading *reading, const char *value, struct error *err)
{
	auto_reference struct reference ref = { 0 };

	reading->entry->redefined |= reading->overrides && !streq(reading->entry->image, value);
	/* What was said of the old image says nothing about this one. */
	if (!streq(reading->entry->image, value)) {
		if (!strv_has(&reading->keys, "pip"))
			strv_clear(&reading->entry->pip);
		if (!strv_has(&reading->keys, "pip-otherwise"))
			set_owned(&reading->entry->pip_otherwise, NULL);
		if (!strv_has(&reading->keys, "python"))
			set_owned(&reading->entry->python, NULL);
		if (!strv_has(&reading->keys, "fallback"))
			strv_clear(&reading->entry->fallbacks);
		if (!strv_has(&reading->keys, "with"))
			strv_clear(&reading->entry->with);
		if (!strv_has(&reading->keys, "oldest-gpu"))
			set_owned(&reading->entry->oldest_gpu, NULL);
	}
	set_owned(&reading->entry->image, xstrdup(value));
	return reference_parse(&ref, value, err);
}

static int set_gpu(struct reading *reading, const char *value, struct error *err)
{
	static struct pattern yes = { .source = "(?i)^(?:yes|true|on|1)$" };
	static struct pattern no = { .source = "(?i)^(?:no|false|off|0)$" };

	reading->entry->redefined |=
		reading->overrides && reading->entry->gpu != pattern_matches(&yes, value);
	reading->entry->gpu = pattern_matches(&yes, value);
	if (!reading->entry->gpu && !pattern_matches(&no, value))
		return error_set(err, "'gpu' must be yes or no, not '%s'", value);
	return 0;
}

static int set_cpu(struct reading *reading, const char *value, struct error *err)
{
	set_owned(&reading->entry->cpu, xstrdup(value));
	return check_name(value, err);
}

static int check_requirements(const struct strv *requirements, struct error *err)
{
	strv_foreach(requirement, requirements)
		if (!requirement_is_plain(*requirement))
			return error_set(
				err,
				"'%s' is not a requirement such as 'numpy<2'; separate them by spaces",
				*requirement);
	return 0;
}

static int set_requirements(struct strv *requirements, struct reading *reading, const char *value,
			    struct error *err)
{
	auto_free char *old = strv_join(requirements, " ");

	reading->entry->redefined |= reading->overrides && !streq(old, value);
	strv_clear(requirements);
	strv_add_split(requirements, value, " \t");
	return check_requirements(requirements, err);
}

static int set_pip(struct reading *reading, const char *value, struct error *err)
{
	return set_requirements(&reading->entry->pip, reading, value, err);
}

static int set_with(struct reading *reading, const char *value, struct error *err)
{
	return set_requirements(&reading->entry->with, reading, value, err);
}

static int set_fallback(struct reading *reading, const char *value, struct error *err)
{
	struct strv *registries = &reading->entry->fallbacks;

	/* Like a mirror, it would decide the user's pins. */
	if (reading->catalog->project)
		return error_set(
			err,
			"a project cannot set 'fallback'; put it in ~/.config/repro/images.conf");
	strv_clear(registries);
	strv_add_split(registries, value, " \t,");
	strv_foreach(registry, registries)
		if (!is_registry(*registry))
			return error_set(err,
					 "'%s' is not a registry such as 'registry.example.com'",
					 *registry);
	return 0;
}

static int set_oldest_gpu(struct reading *reading, const char *value, struct error *err)
{
	static struct pattern capability = { .source = "^\\d{1,2}\\.\\d$" };

	set_owned(&reading->entry->oldest_gpu, xstrdup(value));
	if (!pattern_matches(&capability, value))
		return error_set(err,
				 "'oldest-gpu' must be a compute capability such as 7.5, not '%s'",
				 value);
	return 0;
}

static int set_pip_otherwise(struct reading *reading, const char *value, struct error *err)
{
	reading->entry->redefined |=
		reading->overrides && !streq(reading->entry->pip_otherwise, value);
	set_owned(&reading->entry->pip_otherwise, xstrdup(value));
	return check_requirements(
		&(struct strv){ .items = (char *[]){ reading->entry->pip_otherwise, NULL } }, err);
}

static int set_python(struct reading *reading, const char *value, struct error *err)
{
	static struct pattern version = { .source = "^3\\.\\d{1,2}$" };

	reading->entry->redefined |= reading->overrides && !streq(reading->entry->python, value);
	set_owned(&reading->entry->python, xstrdup(value));
	if (!pattern_matches(&version, value))
		return error_set(err, "'python' must be a version such as 3.11, not '%s'", value);
	return 0;
}

static int add_aliases(struct reading *reading, const char *value, struct error *err)
{
	auto_strv struct strv aliases = { 0 };

	strv_add_split(&aliases, value, " \t,");
	strv_foreach(alias, &aliases) {
		if (check_name(*alias, err) < 0)
			return -1;
		reading->entry->redefined |= is_overridden(reading, *alias) &&
					     !strv_has(&reading->entry->aliases, *alias);
		if (claim_name(reading, *alias))
			return error_set(err, "the alias '%s' is already the name of an image",
					 *alias);
		strv_add(&reading->entry->aliases, *alias);
	}
	return 0;
}

static const struct {
	const char *name;
	int (*set)(struct reading *, const char *value, struct error *);
} keys[] = {
	{ "image", set_image },	      { "gpu", set_gpu },
	{ "cpu", set_cpu },	      { "aliases", add_aliases },
	{ "pip", set_pip },	      { "pip-otherwise", set_pip_otherwise },
	{ "python", set_python },     { "with", set_with },
	{ "fallback", set_fallback }, { "oldest-gpu", set_oldest_gpu },
};

static int read_line(void *context, const struct ini_entry *line, struct error *err)
{
	static struct pattern quotes = { .source = "^([\"'])(.*)\\1$" };
	struct reading *reading = context;
	struct suggestion nearest = { .typed = line->key };

	if (!line->key)
		return open_section(reading, line, err);
	if (strv_has(&reading->keys, line->key))
		return error_set(err, "'%s' is in [%s] twice", line->key, line->section);
	strv_add(&reading->keys, line->key);

	auto_free char *value = pattern_replace(&quotes, line->value, "$2");
	if (!reading->entry)
		return mirror_set(&reading->catalog->registry_mirrors, line->key, value, err);
	for (size_t i = 0; i < COUNT(keys); i++) {
		if (strcasecmp(line->key, keys[i].name) == 0)
			return keys[i].set(reading, value, err);
		suggestion_offer(&nearest, keys[i].name);
	}

	auto_free char *hint = suggestion_text(&nearest, "");
	return error_set(err, "unknown key '%s' in [%s]%s", line->key, line->section, hint);
}

static int compare_entries(const void *a, const void *b)
{
	return strverscmp((*(struct catalog_entry *const *)a)->name,
			  (*(struct catalog_entry *const *)b)->name);
}

int catalog_add_text(struct catalog *catalog, const char *text, const char *origin,
		     struct error *err)
{
	struct reading reading = { .catalog = catalog, .origin = origin };

	add_known_names(&reading.taken, catalog);

	int result = ini_file_parse(text, origin, INI_PLAIN, read_line, &reading, err);
	strv_clear(&reading.keys);
	map_clear(&reading.sections);
	map_clear(&reading.taken);
	if (result < 0) {
		err->code = ERROR_OTHER; /* a bad file is not a bad command line */
		return -1;
	}
	for (size_t i = 0; i < catalog->count; i++)
		if (!catalog->entries[i]->image)
			return error_set(err, "%s: [%s] needs a line 'image = REFERENCE'",
					 catalog->entries[i]->origin, catalog->entries[i]->name);
	if (catalog->count)
		qsort(catalog->entries, catalog->count, sizeof(struct catalog_entry *),
		      compare_entries);
	return 0;
}

static int add_file(struct catalog *catalog, const char *path, const char *built_in,
		    struct error *err)
{
	auto_str struct str text = { 0 };

	if (!path_exists(path))
		return 0;
	if (text_read_file(&text, path, CATALOG_LIMIT, err) < 0)
		return -1;
	if (strlen(str_text(&text)) != text.len)
		return error_set(err, "'%s' is not a text file", path);
	/* In repro's own source, the project's file is the built-in one. */
	if (streq(str_text(&text), built_in))
		return 0;
	return catalog_add_text(catalog, str_text(&text), path, err);
}

static bool folder_has(const char *folder, const char *name)
{
	auto_free char *path = path_join(folder, name);

	return path_exists(path);
}

char *catalog_find_project(void)
{
	auto_free char *folder = getcwd(NULL, 0);
	struct stat status;

	while (folder && !folder_has(folder, CATALOG_FILE) && !folder_has(folder, LOCK_FILE)) {
		if (folder_has(folder, ".git") || streq(folder, "/"))
			return NULL;
		set_owned(&folder, path_parent(folder));
		if (stat(folder, &status) < 0 || (status.st_mode & S_ISVTX))
			return NULL;
	}
	return TAKE(folder);
}

int catalog_load(struct catalog *out, const char *built_in, struct error *err)
{
	auto_free char *user_file = user_path(FOLDER_CONFIG, CATALOG_FILE);

	if (catalog_add_text(out, built_in, "built-in " CATALOG_FILE, err) < 0 ||
	    add_file(out, user_file, built_in, err) < 0)
		return -1;
	out->project = catalog_find_project();
	if (!out->project)
		return 0;

	auto_free char *project_file = path_join(out->project, CATALOG_FILE);
	return streq(project_file, user_file) ? 0 : add_file(out, project_file, built_in, err);
}

int catalog_set_mirror(struct catalog *catalog, const char *option, struct error *err)
{
	const char *equals = strchr(option, '=');

	if (!equals)
		return mirror_set(&catalog->registry_mirrors, DOCKER_HUB, option, err);

	auto_free char *registry = xstrndup(option, (size_t)(equals - option));
	return mirror_set(&catalog->registry_mirrors, registry, equals + 1, err);
}

void catalog_clear(struct catalog *catalog)
{
	for (size_t i = 0; i < catalog->count; i++) {
		struct catalog_entry *entry = catalog->entries[i];

		free(entry->name);
		free(entry->image);
		free(entry->cpu);
		free(entry->python);
		free(entry->pip_otherwise);
		strv_clear(&entry->pip);
		free(entry->origin);
		strv_clear(&entry->aliases);
		strv_clear(&entry->fallbacks);
		strv_clear(&entry->with);
		free(entry->oldest_gpu);
		free(entry);
	}
	free(catalog->entries);
	free(catalog->project);
	map_clear(&catalog->registry_mirrors);
	*catalog = (struct catalog){ 0 };
}
