#include "internal.h"

#include "base/file.h"
#include "env/version.h"

static bool was_imported(const struct host *host, const char *package)
{
	strv_foreach(module, &host->sought)
		if (json_has_text(json_object_get(host->modules, *module), package))
			return true;
	return false;
}

static int rank_package(const struct diagnosis *d, const char *package, const char *clean)
{
	/* Loaded by the frameworks' native code, and never imported. */
	static struct pattern native = { .source = "^(?:nvidia-|mkl|intel-openmp|tbb)" };

	if (!was_imported(d->host, package))
		return RANK_NOT_IMPORTED + (clean || pattern_matches(&native, package) ? 0 : 1);
	if (!clean)
		return 3;
	return strcasestr(json_get_text(d->host->description, "stderr"), package) ? 0 : 1;
}

static void add_packages(struct differences *out, const struct diagnosis *d)
{
	const json_t *packages = host_packages(d->host);
	const char *name;
	json_t *value;

	json_object_foreach((json_t *)packages, name, value) {
		const char *host = json_string_value(value);
		const char *clean = package_version(old_record_cell_packages(d->clean_cell), name);
		auto_free char *ours = version_public(host),
			       *theirs = version_public(clean ? clean : "");
		auto_free char *pin = xformat("%s==%s", name, ours);
		bool from_source =
			json_object_get(d->host->from_source, name) || !requirement_is_plain(pin);
		int rank = rank_package(d, name, clean);

		if ((streq(ours, theirs) && !from_source) ||
		    (streq(name, "pip") && rank >= RANK_NOT_IMPORTED))
			continue;
		*APPEND(out->items, out->count) =
			(struct difference){ DIFFERENT_PACKAGE,
					     name,
					     host,
					     clean,
					     rank,
					     from_source ? "it was installed from source" : NULL };
	}
}

static void add_variables(struct differences *out, const struct diagnosis *d)
{
	static struct pattern paths = { .source = "^(?:LD_\\w+|PYTHONPATH)$" };
	const char *name;
	json_t *value;

	json_object_foreach(json_object_get(d->host->description, "variables"), name, value)
		*APPEND(out->items, out->count) =
			(struct difference){ DIFFERENT_VARIABLE,
					     name,
					     json_string_value(value),
					     NULL,
					     2,
					     !json_is_string(value) ? "it looks like a secret"
					     : pattern_matches(&paths, name)
						     ? "it names files of this machine"
						     : NULL };
}

static int by_rank(const void *a, const void *b)
{
	const struct difference *one = a, *other = b;

	return one->rank != other->rank ? one->rank - other->rank : strcmp(one->name, other->name);
}

void differences_list(struct differences *out, const struct diagnosis *d)
{
	strv_foreach(file, &d->hidden)
		*APPEND(out->items, out->count) =
			(struct difference){ DIFFERENT_FILE, .name = *file };
	add_packages(out, d);
	add_variables(out, d);
	if (out->count)
		qsort(out->items, out->count, sizeof(*out->items), by_rank);
}

json_t *difference_describe(const struct difference *difference)
{
	static const char *const kinds[] = { [DIFFERENT_FILE] = "file",
					     [DIFFERENT_PACKAGE] = "package",
					     [DIFFERENT_VARIABLE] = "variable" };

	return must(json_pack("{so so so}", kinds[difference->kind], json_text(difference->name),
			      "host", json_text(difference->host), "clean",
			      json_text(difference->clean)));
}

static void add_remaining(json_t *list, const char *name, const char *host, const char *clean,
			  const char *why)
{
	if ((host || clean || why) && (!streq(host, clean) || why))
		json_array_append_new(list, json_pack("{so so so so}", "name", json_text(name),
						      "host", json_text(host), "clean",
						      json_text(clean), "why", json_text(why)));
}

static const char *first_gpu(const json_t *environment)
{
	return json_get_string(json_array_get(json_object_get(environment, "gpus"), 0), "name");
}

json_t *differences_remaining(const struct differences *differences, const struct diagnosis *d)
{
	const json_t *host = d->host->description,
		     *clean = json_object_get(d->clean_cell, "environment");
	json_t *list = must(json_array()), *value;
	const char *name;

	add_remaining(list, "Python", json_get_string(host, "python"),
		      json_get_string(clean, "python"), NULL);
	add_remaining(list, "CUDA", json_get_string(host, "cuda"), json_get_string(clean, "cuda"),
		      NULL);
	add_remaining(list, "GPU", first_gpu(host), first_gpu(clean), NULL);
	add_remaining(list, "NVIDIA driver",
		      first_gpu(clean) ? NULL : json_get_string(host, "driver"), NULL, NULL);
	json_object_foreach(d->host->shadows, name, value)
		if (strv_has(&d->host->sought, name) && !d->bug.folder)
			add_remaining(list, json_string_value(value), NULL, NULL,
				      "it hides the module of that name");
	json_object_foreach((json_t *)host_packages(d->host), name, value) {
		const char *theirs = package_version(old_record_cell_packages(d->clean_cell), name);

		if (theirs && version_has_same_numbers(json_string_value(value), theirs) &&
		    was_imported(d->host, name))
			add_remaining(list, name, json_string_value(value), theirs, NULL);
	}
	strv_foreach(module, &d->host->sought) {
		auto_free char *package = requirement_name(*module);
		const char *theirs =
			json_get_string(old_record_cell_packages(d->clean_cell), package);

		if (theirs && !package_version(host_packages(d->host), package))
			add_remaining(list, package, NULL, theirs, "the script looked for it");
	}
	for (const struct difference *one = differences->items;
	     one < differences->items + differences->count; one++)
		if (one->stuck && one->rank < RANK_NOT_IMPORTED)
			add_remaining(list, one->name, one->host, one->clean, one->stuck);
	add_remaining(list, "system", json_get_string(host, "system"), NULL,
		      "its libraries and files are your own");
	return list;
}
