/* Which rules fire. */
#include "verdict/hints.h"

#include "base/text.h"
#include "env/recipe.h"
#include "env/version.h"

static bool has_too_new_gpu(const struct situation *situation)
{
	return gpu_is_newer_than_cuda(&situation->gpu);
}

static bool has_too_old_driver(const struct situation *situation)
{
	return driver_is_too_old(&situation->gpu) ||
	       strstr(situation->output, "driver on your system is too old") ||
	       /* A machine with no driver at all gets these words too. */
	       (*situation->gpu.driver &&
		strstr(situation->output, "driver version is insufficient"));
}

static bool fails_in_graph_mode_only(const struct situation *situation)
{
	return situation->graph_mode_only;
}

static const struct condition {
	const char *name;
	bool (*holds)(const struct situation *);
	bool wants_image; /* another image would mend it */
} conditions[] = {
	{ "gpu-newer-than-cuda", has_too_new_gpu, true },
	{ "driver-too-old", has_too_old_driver, true },
	{ "graph-mode-only", fails_in_graph_mode_only, false },
};

static const struct condition *find_condition(const char *name)
{
	for (size_t i = 0; i < COUNT(conditions); i++)
		if (streq(conditions[i].name, name))
			return &conditions[i];
	return NULL;
}

bool hint_condition_exists(const char *name)
{
	return find_condition(name);
}

static bool has_package(const struct situation *situation, const char *requirement)
{
	auto_free char *name = requirement_name(requirement);
	const char *version = package_version(situation->versions, name);

	return version && version_is_allowed(version, requirement + strcspn(requirement, "<>=!~"));
}

static bool has_hint(const struct hints *hints, const char *id)
{
	for (size_t i = 0; i < hints->count; i++)
		if (streq(hints->items[i].id, id))
			return true;
	return false;
}

static bool failed_as_wanted(const struct hint_rule *rule, enum failure_kind kind)
{
	if (!rule->failure)
		return true;
	return kind != FAILURE_NONE &&
	       (streq(rule->failure, "any") || streq(rule->failure, failure_kind_name(kind)));
}

static bool fires(struct strv *groups, struct hint_rule *rule, const struct situation *situation)
{
	if (!failed_as_wanted(rule, situation->failure_kind))
		return false;
	strv_foreach(requirement, &rule->packages)
		if (!has_package(situation, *requirement))
			return false;
	if ((rule->unless_package && has_package(situation, rule->unless_package)) ||
	    (rule->when && !find_condition(rule->when)->holds(situation)))
		return false;
	return !rule->output ||
	       (*situation->output && pattern_capture(groups, &rule->compiled, situation->output));
}

/* What "{name}" stands for in a rule's text; NULL if nothing. */
static const char *value_of(const char *name, const struct strv *groups,
			    const struct situation *situation)
{
	int64_t number;

	if (groups->items && parse_integer(&number, name, 1, (int64_t)groups->len - 1))
		return groups->items[number];
	if (streq(name, "cuda"))
		return situation->gpu.cuda;
	if (streq(name, "capability"))
		return situation->gpu.capability;
	if (streq(name, "needed_cuda"))
		return gpu_needs_cuda(&situation->gpu);
	return package_version(situation->versions, name);
}

/* A rule's text with each "{name}" replaced. */
static char *fill_in(const char *text, const struct strv *groups, const struct situation *situation)
{
	auto_str struct str out = { 0 };

	while (*text) {
		const char *end = *text == '{' ? strchr(text, '}') : NULL;
		auto_free char *name = end ? xstrndup(text + 1, (size_t)(end - text) - 1) : NULL;
		const char *value = name ? value_of(name, groups, situation) : NULL;

		if (value) {
			auto_free char *shown = text_one_line(value, 80);

			str_add_text(&out, shown);
			text = end + 1;
		} else {
			str_add_char(&out, *text++);
		}
	}
	return str_take(&out);
}

static void offer_image(char **text, enum language language, const struct catalog_entry *image)
{
	if (*text && image)
		set_owned(text, xformat(translate_to(language, "%s; try --image %s"), *text,
					image->name));
}

/* The image that would mend what the rule found; NULL if there is none. */
static const struct catalog_entry *suggest_image(const struct hint_rule *rule,
						 const struct catalog *catalog,
						 const struct situation *situation)
{
	if (!rule->when || !find_condition(rule->when)->wants_image ||
	    !(gpu_is_newer_than_cuda(&situation->gpu) || driver_is_too_old(&situation->gpu)))
		return NULL;
	framework_foreach(project) {
		const char *version = package_version(situation->versions, project->package);

		if (version)
			return gpu_fitting_image(&situation->gpu, catalog, project, version);
	}
	return NULL;
}

void hints_add_found(struct hints *hints, const struct hint_rules *rules,
		     const struct catalog *catalog, const struct situation *given)
{
	struct situation situation = *given;

	if (*situation.output)
		gpu_facts_from_text(&situation.gpu, situation.output);
	for (struct hint_rule *rule = rules->items; rule < rules->items + rules->count; rule++) {
		auto_strv struct strv groups = { 0 };

		if (has_hint(hints, rule->id) || has_hint(hints, rule->unless_hint) ||
		    !fires(&groups, rule, &situation))
			continue;

		const struct catalog_entry *image = suggest_image(rule, catalog, &situation);
		struct hint *hint = APPEND(hints->items, hints->count);

		hint->id = xstrdup(rule->id);
		hint->source = xstrdup(rule->source);
		hint->text = fill_in(rule->text, &groups, &situation);
		if (rule->zh)
			hint->text_zh = fill_in(rule->zh, &groups, &situation);
		offer_image(&hint->text, ENGLISH, image);
		offer_image(&hint->text_zh, CHINESE, image);
	}
}

void hints_clear(struct hints *hints)
{
	for (size_t i = 0; i < hints->count; i++) {
		free(hints->items[i].id);
		free(hints->items[i].text);
		free(hints->items[i].text_zh);
		free(hints->items[i].source);
	}
	free(hints->items);
	*hints = (struct hints){ 0 };
}
