#include "trial/ignore.h"

#include <fnmatch.h>

#include "base/file.h"
#include "base/text.h"

#define MOST_RULES 2000

int ignore_load(struct strv *rules, const char *folder, struct error *err)
{
	auto_free char *path = path_join(folder, IGNORE_FILE);
	auto_strv struct strv lines = { 0 };
	auto_str struct str text = { 0 };

	if (path_exists(path) && text_read_file(&text, path, MIB, err) < 0)
		return -1;
	strv_add_split(&lines, str_text(&text), "\n");
	strv_foreach(line, &lines) {
		auto_free char *rule = trimmed(*line);

		if (*rule && *rule != '#')
			strv_add_owned(rules, TAKE(rule));
	}
	if (rules->len > MOST_RULES)
		return error_set(err, "'%s' has more than %d rules", path, MOST_RULES);
	return 0;
}

/*
 * A "**" component stands for any number of folders. Past the first, it is an ordinary "*" that
 * crosses them.
 */
static bool matches_path(const char *glob, const char *path)
{
	const char *stars = strstr(glob, "**/");

	if (!stars)
		return fnmatch(glob, path, ends_with(glob, "/**") ? 0 : FNM_PATHNAME) == 0;

	auto_free char *with_none = xformat("%.*s%s", (int)(stars - glob), glob, stars + 3);
	return fnmatch(glob, path, 0) == 0 || fnmatch(with_none, path, FNM_PATHNAME) == 0;
}

static bool matches(const char *rule, const char *path, bool is_folder)
{
	bool folders_only = ends_with(rule, "/");
	auto_free char *glob = xstrndup(rule, strlen(rule) - folders_only);

	if (folders_only && !is_folder)
		return false;
	if (!strchr(glob, '/'))
		return fnmatch(glob, path_name(path), 0) == 0;
	if (starts_with(glob, "./"))
		return matches_path(glob + 2, path);
	return matches_path(*glob == '/' ? glob + 1 : glob, path);
}

bool is_ignored(const struct strv *rules, const char *path, bool is_folder)
{
	for (size_t i = rules->len; i--;) {
		bool negated = *rules->items[i] == '!';

		if (matches(rules->items[i] + negated, path, is_folder))
			return !negated;
	}
	return false;
}
