#include "report/post_code.h"

#include "framework/framework.h"
#include "trial/trial.h"

/* The standard library's generator, which frameworks.conf does not list. */
static const struct project python_random = {
	.module = "random",
	.seed = "seed",
	.seed_module = "random",
};

/*
 * Where the seeding goes: after the imports that bring the framework in, which may have to follow a
 * change to os.environ; or else after the first imports.
 */
static size_t offset_for_seeding(const char *script)
{
	static struct pattern imports = {
		.source =
			"(?m)^(\"\"\"|''')(?s:.*?)\\1(*SKIP)(*FAIL)|^(?:(?:import|from) (?:[^\\n(\\\\#;]++|\\\\\\r?\\n|\\([^)]*\\)|#.*)*+\\n(?:[ \\t\\r]*\\n(?=import |from ))*+)+"
	};
	struct pattern *framework = frameworks_pattern("\\b" WORDS_FRAMEWORK_MODULE);
	struct span found = { 0 };
	size_t first = 0;

	while (pattern_search(&found, &imports, script, strlen(script), found.end) ==
	       SEARCH_FOUND) {
		auto_free char *lines = xstrndup(script + found.start, found.end - found.start);

		if (pattern_matches(framework, lines))
			return found.end;
		if (!first)
			first = found.end;
	}
	return first;
}

/* Whether `text` matches the regular expression that the format makes. */
PRINTF(2, 3) static bool matches(const char *text, const char *format, ...)
{
	CLEANUP(pattern_clear) struct pattern pattern = { 0 };
	auto_error struct error ignored = { 0 };
	va_list args;

	va_start(args, format);
	auto_free char *source = xvformat(format, args);
	va_end(args);
	return pattern_compile(&pattern, source, &ignored) == 0 && pattern_matches(&pattern, text);
}

/* `before` is the part of the script that comes before the seeding. */
static void add_seeding(struct str *out, const struct project *library, const char *before,
			const struct cell *cell)
{
	const char *module = library->module, *alias = library->alias ? library->alias : module;

	if (!library->seed || !strv_has(&cell->seeded, library->seed_module))
		return;
	/* The script's own seed must stand. */
	if (matches(before, "(?<![\\w.])(?:%s|%s)\\.\\Q%s\\E\\(", module, alias, library->seed))
		return;
	/* After `from numpy import random`, that name is taken. */
	if (matches(before, "(?:^from .* import .*| as )\\b%s\\b", module))
		str_add_format(out, "__import__(\"%s\")", module);
	else if (matches(before, "^import %s[ \\r]*$", module))
		str_add_text(out, module);
	else
		str_add_format(out, "import %s; %s", module, module);
	str_add_format(out, ".%s(%lld)\n", library->seed, (long long)cell->seed);
}

char *script_with_seeding(const char *script, const struct cell *cell)
{
	if (cell->seed == NO_SEED)
		return xstrdup(script);

	size_t offset = offset_for_seeding(script);
	auto_free char *before = xstrndup(script, offset);
	auto_str struct str seeding = { 0 };

	/* The frameworks come first in this order, as they must: they reseed the others. */
	project_foreach(project)
		add_seeding(&seeding, project, before, cell);
	add_seeding(&seeding, &python_random, before, cell);
	return xformat("%s%s%s%s", before, offset && seeding.len ? "\n" : "", str_text(&seeding),
		       script + offset);
}
