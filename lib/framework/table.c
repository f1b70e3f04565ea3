/* From the sections of frameworks.conf to the projects. */
#include "framework/table.h"

static const char *const part_names[FORM_PART_COUNT] = {
	[FORM_SUMMARY] = "summary",   [FORM_OUTCOME] = "outcome",
	[FORM_EXPECTED] = "expected", [FORM_ACTUAL] = "actual",
	[FORM_CODE] = "code",	      [FORM_OUTPUT] = "output",
	[FORM_COMMANDS] = "commands", [FORM_ENVIRONMENT] = "environment",
	[FORM_DEVICE] = "device",     [FORM_TRIED] = "tried",
};

const char *section_value(const struct section *section, const char *key)
{
	const char *value = map_get(&section->values, key);

	return value && *value ? value : NULL;
}

static const char *value_or(const struct section *section, const char *key, const char *otherwise)
{
	const char *value = section_value(section, key);

	return value ? value : otherwise;
}

enum project_kind section_kind(const struct section *section)
{
	const char *kind = section_value(section, "kind");

	if (streq(kind, "framework"))
		return PROJECT_FRAMEWORK;
	if (streq(kind, "toolkit"))
		return PROJECT_TOOLKIT;
	return streq(kind, "library") ? PROJECT_LIBRARY : PROJECT_HELPER;
}

void section_add_alternatives(struct strv *out, const struct section *section, const char *key)
{
	auto_strv struct strv lines = { 0 };

	/* Each is a group, so that one line's (?i) does not reach the next. */
	strv_add_split(&lines, value_or(section, key, ""), "\n");
	strv_foreach(line, &lines)
		strv_add_owned(out, xformat("(?:%s)", *line));
}

int form_section_parse(struct form_section *out, const char *line, struct error *err)
{
	const char *bar = strchr(line, '|');
	auto_strv struct strv names = { 0 };

	if (!bar || !*skip_spaces(bar + 1))
		return error_set(err,
				 "expected 'PARTS | HEADING', such as 'code output | ### Steps'");

	auto_free char *before = xstrndup(line, (size_t)(bar - line));

	strv_add_split(&names, before, " \t");
	strv_foreach(name, &names) {
		enum form_part part = 0;

		while (part < FORM_PART_COUNT && !streq(part_names[part], *name))
			part++;
		if (part == FORM_PART_COUNT)
			return error_set(
				err,
				"'%s' is not a part of an issue: use summary, outcome, expected, actual, code, output, commands, environment, device or tried",
				*name);
		if (out->part_count == FORM_PART_COUNT)
			return error_set(err, "a heading may have at most %d parts",
					 FORM_PART_COUNT);
		out->parts[out->part_count++] = part;
	}
	out->heading = trimmed(bar + 1);
	return 0;
}

static void make_form(struct issue_form *out, const struct section *section)
{
	const char *prefix = section_value(section, "title-prefix");
	auto_strv struct strv lines = { 0 };
	auto_error struct error checked_when_read = { 0 };

	out->title_prefix = prefix ? xformat("%s ", prefix) : xstrdup("");
	strv_add_split(&lines, value_or(section, "form", ""), "\n");
	strv_foreach(line, &lines)
		form_section_parse(APPEND(out->sections, out->count), *line, &checked_when_read);
}

/* Keep a value that was worked out from others beside them, so that the section owns it. */
static const char *keep(struct section *section, const char *name, const char *value)
{
	map_set(&section->values, name, value);
	return section_value(section, name);
}

static const char *find_alias(struct section *section, const char *module)
{
	auto_free char *start = xformat("import %s as ", module);
	auto_strv struct strv lines = { 0 };

	strv_add_split(&lines, value_or(section, "import", ""), "\n");
	strv_foreach(line, &lines)
		if (starts_with(*line, start))
			return keep(section, "alias", *line + strlen(start));
	return NULL;
}

static const char *join_gpu_build(struct section *section)
{
	auto_strv struct strv alternatives = { 0 };

	section_add_alternatives(&alternatives, section, "gpu-build");

	auto_free char *joined = strv_join(&alternatives, "|");

	return keep(section, "gpu-build joined", joined);
}

static void make_project(struct project *out, struct section *section)
{
	const char *module = value_or(section, "module", section->package);
	const char *tag_prefix = map_get(&section->values, "tag-prefix");
	const char *headline = section_value(section, "headline");
	enum project_kind kind = section_kind(section);

	*out = (struct project){
		.package = section->package,
		.module = module,
		.title = value_or(section, "title", section->package),
		.kind = kind,
		.repository = section_value(section, "repository"),
		.tag_prefix = tag_prefix ? tag_prefix : "v",
		.framework = section_value(section, "framework"),
		/* From 3.6 up, a number in a report is nearly always Python's or CUDA's. */
		.versions_below = value_or(section, "versions-below", "3.6"),
		.headline = headline ? streq(headline, "yes") : kind == PROJECT_FRAMEWORK,
		.seed = section_value(section, "seed"),
		.seed_module = value_or(section, "seed-module", module),
		.alias = find_alias(section, module),
		.gpu_build = join_gpu_build(section),
	};
	strv_add_split(&out->builds, value_or(section, "builds", ""), "\n");
	strv_add_split(&out->names, value_or(section, "names", ""), "\n");
	strv_add_split(&out->system, value_or(section, "system", ""), "\n");
	strv_add_split(&out->compiler_system, value_or(section, "compiler-system", ""), "\n");
	strv_add_split(&out->offline, value_or(section, "offline", ""), " \n");
	strv_add_split(&out->to_cpu, value_or(section, "to-cpu", ""), "\n");
	strv_add_split(&out->clone_folders, value_or(section, "clone-folders", ""), "\n");
	strv_add_split(&out->modes, value_or(section, "modes", ""), "\n");
	strv_add_split(&out->compiler_modes, value_or(section, "compiler-modes", ""), "\n");
	strv_add_split(&out->stages, value_or(section, "stages", ""), "\n");
	strv_add_split(&out->stage_cures, value_or(section, "stage-cures", ""), "\n");
	strv_add_split(&out->imports, value_or(section, "import", ""), "\n");
	strv_add_split(&out->own_imports, value_or(section, "own-import", ""), "\n");
	make_form(&out->form, section);
}

/* Within a kind, the order of the files stays. */
static void sort_by_kind(struct table *table)
{
	struct section *sorted = xcalloc(table->count + 1, sizeof(*sorted));
	size_t count = 0;

	for (enum project_kind kind = PROJECT_FRAMEWORK; kind <= PROJECT_HELPER; kind++)
		for (size_t i = 0; i < table->count; i++)
			if (section_kind(&table->sections[i]) == kind)
				sorted[count++] = table->sections[i];
	free(table->sections);
	table->sections = sorted;
}

void table_finish(struct table *table)
{
	sort_by_kind(table);
	table->projects = xcalloc(table->count + 1, sizeof(*table->projects));
	for (size_t i = 0; i < table->count; i++)
		make_project(&table->projects[i], &table->sections[i]);
	table->projects[table->count].kind = PROJECT_HELPER;
}

static void project_clear(struct project *project)
{
	strv_clear(&project->builds);
	strv_clear(&project->names);
	strv_clear(&project->system);
	strv_clear(&project->compiler_system);
	strv_clear(&project->offline);
	strv_clear(&project->to_cpu);
	strv_clear(&project->clone_folders);
	strv_clear(&project->modes);
	strv_clear(&project->compiler_modes);
	strv_clear(&project->stages);
	strv_clear(&project->stage_cures);
	strv_clear(&project->imports);
	strv_clear(&project->own_imports);
	for (size_t i = 0; i < project->form.count; i++)
		free(project->form.sections[i].heading);
	free(project->form.sections);
	free(project->form.title_prefix);
}

void table_clear(struct table *table)
{
	for (size_t i = 0; i < table->count; i++) {
		if (table->projects)
			project_clear(&table->projects[i]);
		free(table->sections[i].package);
		free(table->sections[i].origin);
		map_clear(&table->sections[i].values);
	}
	free(table->sections);
	free(table->projects);
	free(table->python);
	free(table->identity);
	*table = (struct table){ 0 };
}
