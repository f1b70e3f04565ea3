#include "diagnose/differences.h"

#include "env/recipe.h"
#include "env/version.h"
#include "framework/framework.h"

void differences_clear(struct differences *differences)
{
	free(differences->items);
	*differences = (struct differences){ 0 };
}

static enum difference_rank rank_package(const struct host *host, const char *package,
					 bool is_in_clean)
{
	/* Loaded by the frameworks' native code, and never imported. */
	static struct pattern native = { .source = "^(?:nvidia-|mkl|intel-openmp|tbb)" };

	if (!map_has(&host->imported, package))
		return is_in_clean || pattern_matches(&native, package) ? RANK_NOT_IMPORTED
									: RANK_UNUSED;
	if (!is_in_clean)
		return RANK_ONLY_ON_HOST;
	return strcasestr(str_text(&host->recorded.errors), package) ? RANK_NAMED : RANK_IMPORTED;
}

static void add_package(struct differences *out, const struct host *host, const char *name,
			const char *clean_version)
{
	auto_free char *on_host = version_public(host_version(host, name)),
		       *in_clean = version_public(clean_version ? clean_version : "");
	auto_free char *pin = xformat("%s==%s", name, on_host);
	bool from_source = map_has(&host->from_source, name) || !requirement_is_plain(pin);
	enum difference_rank rank = rank_package(host, name, clean_version != NULL);

	if (streq(on_host, in_clean) && !from_source)
		return;
	if (streq(name, "pip") && rank >= RANK_NOT_IMPORTED)
		return;
	*APPEND(out->items, out->count) = (struct difference){
		.kind = DIFFERENT_PACKAGE,
		.name = name,
		.host = host_version(host, name),
		.clean = clean_version,
		.requirements = map_get(&host->requirements, name),
		.rank = rank,
		.hindrance = from_source ? HINDRANCE_FROM_SOURCE : HINDRANCE_NONE,
	};
}

/* A secret's `value` is NULL. */
static void add_variable(struct differences *out, const char *name, const char *value)
{
	struct difference *added = APPEND(out->items, out->count);

	*added = (struct difference){
		.kind = DIFFERENT_VARIABLE, .name = name, .host = value, .rank = RANK_VARIABLE
	};
	if (!value)
		added->hindrance = HINDRANCE_SECRET;
	else if (starts_with(name, "LD_") || streq(name, "PYTHONPATH"))
		added->hindrance = HINDRANCE_LOCAL_PATHS;
}

static int by_rank(const void *a, const void *b)
{
	const struct difference *one = a, *other = b;

	if (one->rank != other->rank)
		return one->rank < other->rank ? -1 : 1;
	return strcmp(one->name, other->name);
}

void differences_list(struct differences *out, const struct host *host,
		      const struct recorded_environment *clean, const struct strv *hidden)
{
	strv_foreach(file, hidden)
		*APPEND(out->items, out->count) = (struct difference){ .kind = DIFFERENT_FILE,
								       .name = *file,
								       .rank = RANK_NAMED };
	map_foreach(name, &host->recorded.packages)
		add_package(out, host, name, package_version(&clean->packages, name));
	map_foreach(name, &host->recorded.variables)
		add_variable(out, name, map_get(&host->recorded.variables, name));
	if (out->count)
		qsort(out->items, out->count, sizeof(*out->items), by_rank);
}

static const char *const hindrance_texts[] = {
	[HINDRANCE_FROM_SOURCE] = N_("it was installed from source"),
	[HINDRANCE_NO_WHEEL] = N_("the index has no wheel of that version for the clean Python"),
	[HINDRANCE_SECRET] = N_("it looks like a secret"),
	[HINDRANCE_LOCAL_PATHS] = N_("it names files of this machine"),
};

/* Add a thing whose two values differ, or that has a reason `why` to be listed. */
static void add_unmoved(struct diagnosis_part *out, const char *name, const char *host,
			const char *clean, const char *why)
{
	if (!why && (streq(host, clean) || (!host && !clean)))
		return;
	*APPEND(out->differences, out->difference_count) = (struct unmoved_difference){
		.name = xstrdup(name),
		.host = copy_or_null(host),
		.clean = copy_or_null(clean),
		.why = copy_or_null(why),
	};
}

static const char *first_gpu(const struct gpus *gpus)
{
	return gpus->count ? gpus->items[0].name : NULL;
}

/* Other builds of the same release, and what only the clean environment has. */
static void add_unmoved_packages(struct diagnosis_part *out, const struct host *host,
				 const struct map *clean_packages)
{
	map_foreach(name, &host->recorded.packages) {
		const char *on_host = host_version(host, name),
			   *in_clean = package_version(clean_packages, name);

		if (in_clean && version_has_same_numbers(on_host, in_clean) &&
		    map_has(&host->imported, name))
			add_unmoved(out, name, on_host, in_clean, NULL);
	}
	strv_foreach(module, &host->sought) {
		auto_free char *package = requirement_name(*module);
		const char *in_clean = map_get(clean_packages, package);

		if (in_clean && !package_version(&host->recorded.packages, package))
			add_unmoved(out, package, NULL, in_clean, _("the script looked for it"));
	}
}

void differences_record_unmoved(struct diagnosis_part *out, const struct differences *differences,
				const struct host *host, const struct recorded_environment *clean,
				bool has_folder)
{
	const struct recorded_host *machine = &host->recorded;

	add_unmoved(out, "Python", machine->python, clean->python, NULL);
	add_unmoved(out, "CUDA", machine->cuda, clean->cuda, NULL);
	add_unmoved(out, "GPU", first_gpu(&machine->gpus), first_gpu(&clean->gpus), NULL);
	if (!first_gpu(&clean->gpus))
		add_unmoved(out, "NVIDIA driver", machine->driver, NULL, NULL);
	map_foreach(module, &host->shadows)
		if (!has_folder && strv_has(&host->sought, module))
			add_unmoved(out, map_get(&host->shadows, module), NULL, NULL,
				    _("it hides the module of that name"));
	add_unmoved_packages(out, host, &clean->packages);
	for (size_t i = 0; i < differences->count; i++) {
		const struct difference *one = &differences->items[i];

		if (one->hindrance && one->rank < RANK_NOT_IMPORTED)
			add_unmoved(out, one->name, one->host, one->clean,
				    _(hindrance_texts[one->hindrance]));
	}
	add_unmoved(out, "system", machine->system, NULL,
		    _("its libraries and files are your own"));
}
