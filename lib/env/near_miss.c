#include "env/near_miss.h"

#include "base/pattern.h"
#include "base/suggest.h"
#include "env/release_name.h"
#include "env/version.h"

#define MOST_LEFT_OUT 2 /* letters of a word */

/* The groups of a name such as "python-3.11", "NAME:2.6.0-gpu" or "NAME2.6". */
enum {
	WORD = 1,
	SEPARATOR,
	VERSION,
	REST
};

static bool split_name(struct strv *groups, const char *name)
{
	static struct pattern form = {
		.source = "^([A-Za-z]+)([-:_]?)([0-9]+(?:\\.[0-9]+)*(?:(?:a|b|rc)[0-9]+)?)(.*)"
	};

	return pattern_capture(groups, &form, name);
}

/* Append the names and aliases that the files list. */
static void list_names(struct strv *out, const struct catalog *catalog)
{
	for (size_t i = 0; i < catalog->count; i++) {
		if (!catalog->entries[i]->origin)
			continue;
		strv_add(out, catalog->entries[i]->name);
		strv_add_all(out, &catalog->entries[i]->aliases);
	}
}

/* The nearest in spelling of those `names` that have a tag if `typed` has one; NULL if none is
 * near. */
static char *nearest_spelling(const struct strv *names, const char *typed)
{
	struct suggestion nearest = { .typed = typed };
	bool has_tag = strchr(typed, ':');

	strv_foreach(name, names)
		if (has_tag == (strchr(*name, ':') != NULL))
			suggestion_offer(&nearest, *name);
	return copy_or_null(nearest.best);
}

/* The first word of a listed name, or a framework's module, that `word` is nearly; or NULL. */
static char *correct_word(const struct strv *names, const char *word)
{
	auto_strv struct strv words = { 0 };
	struct suggestion nearest = { .typed = word };

	if (project_of_image_word(word) && !strpbrk(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZ"))
		return xstrdup(word);
	strv_foreach(name, names) {
		auto_strv struct strv groups = { 0 };

		if (split_name(&groups, *name) && !strv_has(&words, groups.items[WORD]))
			strv_add(&words, groups.items[WORD]);
	}
	framework_foreach(project)
		strv_add(&words, project->module);
	/* A short word of someone's own is not a long one of ours that was left unfinished. */
	strv_foreach(known, &words)
		if (strlen(*known) <= strlen(word) + MOST_LEFT_OUT)
			suggestion_offer(&nearest, *known);
	return copy_or_null(nearest.best);
}

/* Append the names that start with `start`, such as "python-", and go on with a version. */
static void list_family(struct strv *out, const struct strv *names, const char *start)
{
	strv_foreach(name, names) {
		const char *rest = after_prefix(*name, start);

		if (rest && *rest >= '0' && *rest <= '9')
			strv_add(out, *name);
	}
}

/* The latest version in a family that is not after `wanted`, or else its earliest; or NULL. */
static char *nearest_version(const struct strv *family, const char *wanted)
{
	auto_strv struct strv versions = { 0 };
	size_t index = 0;

	strv_foreach(name, family) {
		auto_strv struct strv groups = { 0 };

		if (split_name(&groups, *name))
			strv_add(&versions, groups.items[VERSION]);
	}
	if (!versions.len)
		return NULL;
	strv_sort(&versions, version_compare);
	while (index + 1 < versions.len && version_compare(versions.items[index + 1], wanted) <= 0)
		index++;
	return xstrdup(versions.items[index]);
}

/* Append those of a family that have exactly that version. */
static void list_variants(struct strv *out, const struct strv *family, const char *version)
{
	strv_foreach(name, family) {
		auto_strv struct strv groups = { 0 };

		if (split_name(&groups, *name) && streq(groups.items[VERSION], version))
			strv_add(out, *name);
	}
}

/*
 * The name that is meant by one with a version, or NULL. To spelling, 2.16 is as near to 1.10 as to
 * 2.15, so the version is settled first.
 */
static char *nearest_with_version(const struct strv *names, const struct strv *typed)
{
	static struct pattern asks_for_gpu = { .source = "(?i)gpu|cu(?:da|[0-9])" };
	const char *version = typed->items[VERSION], *rest = typed->items[REST];
	auto_free char *word = correct_word(names, typed->items[WORD]);
	auto_strv struct strv family = { 0 }, variants = { 0 };

	if (!word)
		return NULL;

	auto_free char *start =
		xformat("%s%c", word, streq(typed->items[SEPARATOR], ":") ? ':' : '-');

	list_family(&family, names, start);

	/* Every version of a framework has a name. */
	bool is_framework = project_of_image_word(word);
	auto_free char *offered =
		is_framework ? xstrdup(version) : nearest_version(&family, version);

	if (!offered)
		return NULL;
	list_variants(&variants, &family, offered);

	auto_free char *corrected = xformat("%s%s%s", start, offered, rest);
	char *listed = nearest_spelling(&variants, corrected);

	if (listed)
		return listed;
	if (!is_framework)
		return xformat("%s%s", start, offered);
	return xformat("%s-%s-%s", word, version,
		       pattern_matches(&asks_for_gpu, rest) ? "gpu" : "cpu");
}

/* Whether a name with a version is surely ours: by its word, or by its ending in a device. */
static bool is_meant_for_catalog(const struct strv *names, const struct strv *typed)
{
	const char *word = typed->items[WORD], *rest = typed->items[REST];
	auto_free char *start = xformat("%s%s", word, typed->items[SEPARATOR]);
	auto_strv struct strv family = { 0 };

	list_family(&family, names, start);
	if (family.len)
		return true;
	if (strchr(typed->items[0], ':'))
		return false;

	auto_free char *corrected = correct_word(names, word);

	return corrected && (starts_with(rest, "-cpu") || starts_with(rest, "-gpu"));
}

int refuse_near_miss(const struct catalog *catalog, const char *name, struct error *err)
{
	auto_strv struct strv names = { 0 }, groups = { 0 };

	if (strpbrk(name, "/@"))
		return 0;
	list_names(&names, catalog);

	bool has_version = split_name(&groups, name);
	auto_free char *by_spelling = nearest_spelling(&names, name);

	if (!by_spelling && !(has_version && is_meant_for_catalog(&names, &groups)))
		return 0;

	auto_free char *by_version = has_version ? nearest_with_version(&names, &groups) : NULL;
	const struct suggestion nearest = { .best = by_version ? by_version : by_spelling };
	auto_free char *hint = suggestion_text(&nearest, "");

	error_fill(err, ERROR_USAGE, "unknown image '%s'%s", name, hint);
	return error_advise(
		err,
		"'repro images' lists the names; for an image really called that, write 'library/%s'",
		name);
}
