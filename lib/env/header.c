/* A script's PEP 723 header: TOML in a block of comments. */
#include "env/recipe.h"

#include "base/json.h"
#include "base/pattern.h"
#include "base/text.h"
#include "base/toml.h"

/* The operator's word on a package outranks the script's. */
static int add_dependencies(struct recipe *recipe, const json_t *dependencies, struct error *err)
{
	auto_strv struct strv given = { 0 };
	const json_t *item;
	size_t i;

	if (!json_is_array(dependencies))
		return error_set(err, "'dependencies' is not a list of strings");
	strv_add_all(&given, &recipe->requirements);
	json_array_foreach(dependencies, i, item) {
		if (!json_is_string(item))
			return error_set(err, "'dependencies' is not a list of strings");

		auto_free char *requirement = trimmed(json_string_value(item));
		if (!requirements_name_project(&given, requirement)) {
			if (recipe_add_plain(recipe, requirement, err) < 0)
				return -1;
		} else if (strpbrk(requirement, "=<>") && !strv_has(&given, requirement)) {
			strv_add_format(&recipe->notes, _("the header's %s gave way to yours"),
					requirement);
		}
	}
	return 0;
}

static void read_python(struct recipe *recipe, const json_t *header)
{
	static struct pattern clauses = { .source = "^[<>=!~\\d.*, ]+\\z" };
	const char *wanted = json_get_text(header, "requires-python");

	if (pattern_matches(&clauses, wanted))
		set_owned(&recipe->python, xstrdup(wanted));
}

/* This key is uv's, and so belongs under [tool.uv]. People also put it at the top. */
static void read_date(struct recipe *recipe, const json_t *header)
{
	static struct pattern day = { .source = "^\\d{4}-\\d\\d-\\d\\d" };
	const json_t *uv = json_object_get(json_object_get(header, "tool"), "uv");
	const json_t *table = json_object_get(uv, "exclude-newer") ? uv : header;
	auto_strv struct strv found = { 0 };

	if (!recipe->exclude_newer &&
	    pattern_capture(&found, &day, json_get_text(table, "exclude-newer")))
		recipe->exclude_newer = xstrdup(found.items[0]);
}

/* The library's message is a heading, and then a drawing of the line at fault. */
static int refuse_toml(const char *problem, struct error *err)
{
	static struct pattern heading = { .source = "^(?:\\[error\\] )?(?:toml::\\w+: )?(.*)" };
	static struct pattern quoted_line = { .source = "(?m)^ *\\d+ \\| *(.*)" };
	auto_strv struct strv what = { 0 }, where = { 0 };

	pattern_capture(&what, &heading, problem);
	if (!pattern_capture(&where, &quoted_line, problem))
		return error_set(err, "%s", what.items[1]);

	auto_free char *line = text_one_line(where.items[1], 100);
	return error_set(err, "'%s' is not valid TOML: %s", line, what.items[1]);
}

static int read_header(struct recipe *recipe, const char *toml, struct error *err)
{
	auto_free char *problem = NULL;
	auto_json json_t *header = toml_to_json(&problem, toml);
	const json_t *dependencies = json_object_get(header, "dependencies");

	if (!header)
		return refuse_toml(must(problem), err);
	read_python(recipe, header);
	read_date(recipe, header);
	return dependencies ? add_dependencies(recipe, dependencies, err) : 0;
}

int recipe_add_script_header(struct recipe *recipe, const char *script, struct error *err)
{
	static struct pattern block = {
		.source = "(?m)^# /// script[ \\t]*\\n((?:#.*\\n|[ \\t]*\\n)*?)# ///[ \\t]*$"
	};
	static struct pattern opening = { .source = "(?m)^# /// script[ \\t]*$" };
	static struct pattern line_ends = { .source = "\\r++\\n?" };
	static struct pattern comment_marks = { .source = "(?m)^# ?" };
	auto_strv struct strv groups = { 0 };

	if (!strstr(script, "# /// script"))
		return 0;

	auto_free char *text = pattern_replace(&line_ends, script, "\n");
	if (!pattern_capture(&groups, &block, text)) {
		if (pattern_matches(&opening, text))
			strv_add(&recipe->notes,
				 _("the script's header was ignored: it has no closing '# ///'"));
		return 0;
	}

	auto_free char *uncommented = pattern_replace(&comment_marks, groups.items[1], "");
	auto_free char *toml = text_plain_spaces(uncommented);
	if (read_header(recipe, toml, err) < 0)
		return error_wrap(err, "in the script's '/// script' header");
	return 0;
}
