#include "env/recipe.h"

#include <ctype.h>
#include <sys/stat.h>
#include <time.h>

#include "base/file.h"
#include "base/pattern.h"
#include "base/text.h"

#define MOST_REQUIREMENTS 2000
#define FILE_LIMIT (4 * MIB)
#define MOST_INCLUDES 100
#define DEEPEST_INCLUDE 8

#define NAME "[A-Za-z0-9](?:[\\w.-]*[A-Za-z0-9])?\\s*(?:\\[[\\w\\s,.-]*\\])?\\s*"
#define CLAUSE "(?:===?|[<>]=?|[!~]=)\\s*[\\w.*+!-]+\\s*"

char *requirement_name(const char *requirement)
{
	static struct pattern rest = { .source = "(?s)[^\\w.-].*" };
	static struct pattern separators = { .source = "[-_.]+" };
	bool is_file = ends_with(requirement, ".whl") && !strchr(requirement, '@');
	const char *start = is_file ? path_name(requirement) : requirement;
	auto_free char *head = xstrndup(start, is_file ? strcspn(start, "-") : strlen(start));
	auto_free char *name = pattern_replace(&rest, head, "");
	char *normal = pattern_replace(&separators, name, "-");

	for (char *c = normal; *c; c++)
		*c = (char)tolower((unsigned char)*c);
	return normal;
}

char *without_credentials(const char *text)
{
	static struct pattern login = { .source = "://[^/\\s]*@" };
	static struct pattern query = { .source = "(://[^\\s?]*)\\?[^\\s#]*" };
	auto_free char *bare = pattern_replace(&login, text, "://");

	return pattern_replace(&query, bare, "$1");
}

/* pip takes a name with an archive's ending for a file. */
bool requirement_is_plain(const char *requirement)
{
	static struct pattern plain = {
		.source = "^(?!.*\\.(?:whl|zip|tar|gz|tgz|bz2|xz)\\s*(?:$|[;\\[]))" NAME
			  "(?:\\(?\\s*" CLAUSE "(?:,\\s*" CLAUSE
			  ")*\\)?\\s*)?(?:;[\\w \\t'\"<>=!~.(),*+-]+)?\\z"
	};

	return strlen(requirement) < 1000 && pattern_matches(&plain, requirement);
}

static int add(struct recipe *recipe, const char *requirement, struct error *err)
{
	if (recipe->requirements.len == MOST_REQUIREMENTS)
		return error_set(err, "there are more than %d requirements", MOST_REQUIREMENTS);
	if (!strv_has(&recipe->requirements, requirement))
		strv_add(&recipe->requirements, requirement);
	return 0;
}

static int refuse(const char *requirement, struct error *err)
{
	auto_free char *shown = without_credentials(requirement);

	error_fill(err, ERROR_OTHER, "'%s' is not a requirement such as 'numpy==1.26.4'", shown);
	if (strstr(requirement, "@ file:"))
		return error_advise(
			err,
			"that path is another machine's; 'pip list --format=freeze' there gives versions instead");
	if (strpbrk(requirement, "/@"))
		return error_advise(
			err,
			"a file cannot name a URL or a path; if you trust it, give it with --with");
	return error_advise(err, "write one on each line, as 'pip list --format=freeze' does");
}

int recipe_add_plain(struct recipe *recipe, const char *requirement, struct error *err)
{
	if (!requirement_is_plain(requirement))
		return refuse(requirement, err);
	return add(recipe, requirement, err);
}

static int add_chosen(struct recipe *recipe, const char *requirement, struct error *err)
{
	strv_add(&recipe->chosen, requirement);
	return add(recipe, requirement, err);
}

int recipe_add(struct recipe *recipe, const char *requirement, struct error *err)
{
	static struct pattern url = { .source = "^" NAME "@\\s*(?:git\\+)?https?://\\S+\\z" };
	/* Nothing could tell such a password from the path, to keep it out of the record. */
	static struct pattern raw_password = { .source = "://[^/@:\\[]*:(?!\\d+/)[^/@]*/\\S*@" };
	auto_free char *text = trimmed(requirement);

	if (ends_with(text, ".txt"))
		return error_usage(err, "give a requirements file with -r");
	if (pattern_matches(&raw_password, text))
		return error_usage(err, "write a '/' in the URL's password as %%2F");
	if (pattern_matches(&url, text) || requirement_is_plain(text))
		return add_chosen(recipe, text, err);
	if (ends_with(text, ".whl") && !strstr(text, "://")) {
		auto_free char *path = realpath(text, NULL);

		if (!path)
			return error_errno(err, "cannot read '%s'", text);
		return add_chosen(recipe, path, err);
	}
	refuse(text, err);
	err->code = ERROR_USAGE;
	return error_advise(
		err, "give NAME, NAME==VERSION, 'NAME @ URL' or a .whl file, one to each --with");
}

static int read_file(struct recipe *recipe, const char *path, int depth, struct error *err);

static bool is_inside(const char *path, const char *folder)
{
	auto_free char *real_folder = realpath(folder, NULL), *real = realpath(path, NULL);

	return real && real_folder && path_within(real, real_folder);
}

/* Otherwise a stranger's file could have the lines of one of yours sent to the index as names. */
static bool may_include(const char *folder, const char *path)
{
	auto_free char *real = realpath(path, NULL);

	return !real || (ends_with(real, ".txt") &&
			 (is_inside(real, folder) || strstr(path_name(real), "requirements")));
}

static int read_option(struct recipe *recipe, const char *line, const char *path, int depth,
		       struct error *err)
{
	static struct pattern include = { .source = "^(?:-r\\s*|--requirement[\\s=]+)(\\S.*)" };
	static struct pattern index = {
		.source =
			"^(-[if]|--(?:(?:extra-)?index-url|find-links|trusted-host|no-index|(?:no|only|prefer)-binary|pre|require-hashes))(?:\\b|(?<=-[if]))"
	};
	auto_strv struct strv groups = { 0 };

	if (pattern_capture(&groups, &index, line)) {
		strv_add_format(&recipe->notes,
				_("%s in '%s' was ignored: a file can only name packages"),
				groups.items[1], path);
		return 0;
	}
	if (!pattern_capture(&groups, &include, line)) {
		error_fill(err, ERROR_OTHER, "the option '%.*s' cannot be used here",
			   (int)strcspn(line, " ="), line);
		return error_advise(
			err,
			"take that line out; code in the script's folder needs no installing, and versions can be given with --with");
	}

	auto_free char *folder = path_parent(path);
	auto_free char *other = path_join(folder, groups.items[1]);
	if (depth == DEEPEST_INCLUDE)
		return error_set(err, "files include each other more than %d deep",
				 DEEPEST_INCLUDE);
	if (++recipe->files_read > MOST_INCLUDES)
		return error_set(err, "more than %d files are included", MOST_INCLUDES);
	if (recipe->confined_to && !is_inside(other, recipe->confined_to))
		return error_set(err, "'%s' is not a file of the archive", groups.items[1]);
	if (*groups.items[1] == '/' || !may_include(folder, other))
		return error_set(
			err,
			"only a .txt file at a relative path can be included, and outside this folder only one named for requirements");
	return read_file(recipe, other, depth + 1, err);
}

static int read_file(struct recipe *recipe, const char *path, int depth, struct error *err)
{
	static struct pattern noise = { .source = "(?:^|\\s)#.*|\\s--hash[= ]\\S+|\\\\$" };
	auto_str struct str text = { 0 }, joined = { 0 };
	int number = 0;

	if (text_read_file(&text, path, FILE_LIMIT, err) < 0)
		return -1;
	str_add_char(&text, '\n');
	for (char *rest = text.data, *line; (line = strsep(&rest, "\n"));) {
		auto_free char *spaced = text_plain_spaces(line);
		auto_free char *bare = pattern_replace(&noise, spaced, "");

		number++;
		str_add_text(&joined, bare);
		if (ends_with(line, "\\") && !strchr(line, '#'))
			continue;

		auto_free char *entry = trimmed(str_text(&joined));
		str_truncate(&joined, 0);
		/* Ubuntu's pip freeze lists this project, which does not exist. */
		if (streq(entry, "pkg-resources==0.0.0") || streq(entry, "pkg_resources==0.0.0"))
			continue;
		if (!*entry)
			continue;

		int result = *entry == '-' ? read_option(recipe, entry, path, depth, err)
					   : recipe_add_plain(recipe, entry, err);
		if (result < 0)
			return error_wrap(err, "%s:%d", path, number);
	}
	return 0;
}

int recipe_add_file(struct recipe *recipe, const char *path, struct error *err)
{
	return read_file(recipe, path, 0, err);
}

bool requirements_name_project(const struct strv *requirements, const char *requirement)
{
	auto_free char *name = requirement_name(requirement);

	strv_foreach(other, requirements) {
		auto_free char *other_name = requirement_name(*other);

		if (streq(name, other_name))
			return true;
	}
	return false;
}

static bool is_overruled(const struct recipe *recipe, const char *requirement)
{
	auto_free char *name = requirement_name(requirement);

	strv_foreach(chosen, &recipe->chosen) {
		auto_free char *other = requirement_name(*chosen);

		if (streq(name, other) && strpbrk(*chosen, "=<>/") &&
		    !strv_has(&recipe->chosen, requirement))
			return true;
	}
	return false;
}

void recipe_prefer_chosen(struct recipe *recipe)
{
	struct strv kept = { 0 };

	strv_foreach(requirement, &recipe->requirements) {
		if (!is_overruled(recipe, *requirement))
			strv_add(&kept, *requirement);
		else if (strpbrk(*requirement, "=<>"))
			strv_add_format(&recipe->notes, _("the file's %s gave way to yours"),
					*requirement);
	}
	strv_clear(&recipe->requirements);
	recipe->requirements = kept;
}

static void drop_project(struct strv *requirements, const char *project)
{
	struct strv kept = { 0 };

	strv_foreach(requirement, requirements) {
		auto_free char *name = requirement_name(*requirement);

		if (!streq(name, project))
			strv_add(&kept, *requirement);
	}
	strv_clear(requirements);
	*requirements = kept;
}

void recipe_drop_project(struct recipe *recipe, const char *requirement)
{
	auto_free char *project = requirement_name(requirement);

	drop_project(&recipe->requirements, project);
	drop_project(&recipe->chosen, project);
}

int recipe_add_index(struct recipe *recipe, const char *url, struct error *err)
{
	static struct pattern address = { .source = "^https?://[^/?#\\s][!-~]*\\z" };
	auto_free char *shown = without_credentials(url);

	if (!pattern_matches(&address, url))
		return error_usage(err, "expected the http or https address of an index, not '%s'",
				   shown);
	if (!strv_has(&recipe->indexes, url))
		strv_add(&recipe->indexes, url);
	return 0;
}

int recipe_set_date(struct recipe *recipe, const char *date, struct error *err)
{
	struct tm day = { 0 };
	const char *end = strptime(date, "%Y-%m-%d", &day);
	int given = day.tm_mday;
	char text[32];

	/* timegm() moves the 30th of February into March. */
	if (!end || *end || day.tm_year < 100 || timegm(&day) < 0 || day.tm_mday != given)
		return error_usage(err, "expected a day such as 2024-06-01, not '%s'", date);
	strftime(text, sizeof(text), "%Y-%m-%d", &day);
	set_owned(&recipe->exclude_newer, xstrdup(text));
	return 0;
}

int recipe_check(const struct recipe *recipe, struct error *err)
{
	static struct pattern source_url = {
		.source = "@(?!\\s*https?://[^?#\\s]+\\.whl(?:[?#]|$))\\s*(?:git\\+)?https?://"
	};

	/* pip builds a URL whatever --only-binary says. */
	strv_foreach(requirement, &recipe->requirements) {
		auto_free char *name = requirement_name(*requirement);

		if (!recipe->allow_source && pattern_matches(&source_url, *requirement))
			return error_usage(
				err,
				"the URL for '%s' is not a wheel; building it needs --allow-source-builds",
				name);
	}
	return 0;
}

static void project_clear(struct recipe_project *project)
{
	free(project->source);
	free(project->commit);
	free(project->archive);
	free(project->name);
	free(project->known_as);
}

static void project_copy(struct recipe_project *out, const struct recipe_project *project)
{
	project_clear(out);
	*out = *project;
	out->source = copy_or_null(project->source);
	out->commit = copy_or_null(project->commit);
	out->archive = copy_or_null(project->archive);
	out->name = copy_or_null(project->name);
	out->known_as = copy_or_null(project->known_as);
}

void recipe_copy(struct recipe *out, const struct recipe *recipe)
{
	strv_add_all(&out->requirements, &recipe->requirements);
	strv_add_all(&out->chosen, &recipe->chosen);
	strv_add_all(&out->indexes, &recipe->indexes);
	strv_add_all(&out->notes, &recipe->notes);
	strv_foreach(name, &recipe->system)
		if (!strv_has(&out->system, *name))
			strv_add(&out->system, *name);
	if (recipe->python)
		set_owned(&out->python, xstrdup(recipe->python));
	if (recipe->exclude_newer)
		set_owned(&out->exclude_newer, xstrdup(recipe->exclude_newer));
	out->allow_source = recipe->allow_source;
	out->reinstall = recipe->reinstall;
	out->no_deps = recipe->no_deps;
	strv_add_all(&out->spares, &recipe->spares);
	if (recipe->project.archive)
		project_copy(&out->project, &recipe->project);
}

void recipe_clear(struct recipe *recipe)
{
	strv_clear(&recipe->chosen);
	strv_clear(&recipe->requirements);
	strv_clear(&recipe->indexes);
	strv_clear(&recipe->notes);
	strv_clear(&recipe->system);
	strv_clear(&recipe->spares);
	free(recipe->python);
	free(recipe->exclude_newer);
	project_clear(&recipe->project);
	*recipe = (struct recipe){ 0 };
}

char *recipe_identity(const struct recipe *recipe)
{
	auto_strv struct strv lines = { 0 };

	strv_foreach(requirement, &recipe->requirements) {
		struct stat file = { 0 };

		if (**requirement == '/')
			stat(*requirement, &file);
		strv_add_owned(&lines,
			       xformat("%s %d %lld %lld.%ld", *requirement,
				       strv_has(&recipe->chosen, *requirement),
				       (long long)file.st_size, (long long)file.st_mtim.tv_sec,
				       file.st_mtim.tv_nsec));
	}
	strv_foreach(name, &recipe->system)
		strv_add_format(&lines, "--system %s", *name);
	strv_sort(&lines, strcmp);
	strv_add_owned(&lines, xformat("%s %d", recipe->exclude_newer ? recipe->exclude_newer : "",
				       recipe->allow_source));
	if (recipe->no_deps)
		strv_add(&lines, "no-deps");
	strv_add_all(&lines, &recipe->spares);
	if (recipe->project.known_as)
		strv_add_format(&lines, "--project %s", recipe->project.known_as);
	strv_foreach(index, &recipe->indexes)
		strv_add_owned(&lines, without_credentials(*index));
	return strv_join(&lines, "\n");
}
