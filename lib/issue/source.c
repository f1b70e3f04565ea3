#include "issue/source.h"

#include "base/file.h"
#include "base/pattern.h"

#define REPOSITORY "([A-Za-z0-9][\\w-]*/(?!\\.\\.?(?:[/#]|\\z))[\\w.-]+)"

void source_clear(struct source *source)
{
	free(source->repository);
	free(source->host);
}

int source_parse(struct source *out, const char *operand, struct error *err)
{
	static struct pattern url = {
		.source = "^(?:https?://(?:www\\.)?([\\w.:-]+)|(?:www\\.)?github\\.com)/" REPOSITORY
			  "(?:/(issues|pull)(?:/(\\d+))?)?/?(?:(?<=\\d|\\d/)[?#].*)?\\z"
	};
	static struct pattern brief = { .source = "^()" REPOSITORY "()(?:#(\\d+))?\\z" };
	static struct pattern file_name = { .source = "(?i)\\.(?:md|markdown|txt|ipynb|py)\\z" };
	auto_strv struct strv groups = { 0 };

	*out = (struct source){ 0 };
	if (path_exists(operand) || pattern_matches(&file_name, operand))
		return 0;
	if (!pattern_capture(&groups, &url, operand) && !pattern_capture(&groups, &brief, operand))
		return strstr(operand, "://")
			       ? error_usage(err,
					     "'%s' is not the address of an issue or a repository",
					     operand)
			       : 0;
	if (streq(groups.items[3], "pull"))
		return error_usage(err, "'%s' is a pull request, not an issue", operand);
	if (*groups.items[4] && !parse_integer(&out->number, groups.items[4], 1, INT32_MAX))
		return error_usage(err, "there is no issue number %s", groups.items[4]);
	out->host = *groups.items[1] ? xstrdup(groups.items[1]) : NULL;
	out->repository = xstrdup(groups.items[2]);
	return 0;
}
