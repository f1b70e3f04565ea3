/* The table as Python, which a sandbox imports as fast as any other small module. */
#include "framework/table.h"

static json_t *describe(const struct project *project, const struct section *section)
{
	json_t *entry =
		must(json_pack("{ss ss}", "package", project->package, "module", project->module));

	map_foreach(key, &section->values)
		if (key_is_for_guest(key) && section_value(section, key))
			json_object_set_new(entry, key, json_text(section_value(section, key)));
	return entry;
}

char *table_as_python(const struct table *table)
{
	auto_str struct str source = { 0 };

	str_add_text(&source, "PROJECTS = [\n");
	for (size_t i = 0; i < table->count; i++) {
		auto_json json_t *entry = describe(&table->projects[i], &table->sections[i]);
		/* A JSON object of strings is also a Python dictionary. */
		auto_free char *line = must(json_dumps(entry, JSON_COMPACT));

		str_add_format(&source, "%s,\n", line);
	}
	str_add_text(&source, "]\n");
	return str_take(&source);
}
