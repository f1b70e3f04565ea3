#include "issue/vocabulary.h"

#include <pthread.h>

#include "base/embed.h"
#include "base/ini_file.h"
#include "base/map.h"
#include "framework/framework.h"

EMBED(vocabulary_conf, "lib/issue/vocabulary.conf");

#define AS_KEY(name) [name] = #name,
static const char *const keys[VOCABULARY_SIZE] = { VOCABULARY(AS_KEY) };

/* Filled once, and constant from then on. */
static char *sources[VOCABULARY_SIZE];

static int add_entry(void *context, const struct ini_entry *entry, struct error *err)
{
	struct map *values = context;

	(void)err;
	if (!entry->key)
		return 0;
	auto_free char *value =
		xformat("%s%s", entry->continues ? map_get(values, entry->key) : "", entry->value);

	map_set(values, entry->key, value);
	return 0;
}

/* The file is our own, so a mistake in it is a bug, which the unit tests meet first. */
static _Noreturn void give_up(const char *problem)
{
	fprintf(stderr, "repro: internal error: vocabulary.conf: %s\n", problem);
	abort();
}

/* The value of `key`, with each {{name}} of a fragment in it replaced by that fragment. */
static char *expand(const struct map *values, const char *key)
{
	static struct pattern reference = { .source = "\\{\\{[a-z-]+\\}\\}" };
	const char *text = map_get(values, key);
	struct str expanded = { 0 };
	struct span found;

	if (!text)
		give_up(key);
	while (pattern_search(&found, &reference, text, strlen(text), 0) == SEARCH_FOUND) {
		auto_free char *name =
			xstrndup(text + found.start + 2, found.end - found.start - 4);
		const char *fragment = map_get(values, name);

		str_add(&expanded, text, fragment ? found.start : found.end);
		if (fragment)
			str_add_text(&expanded, fragment);
		text += found.end;
	}
	str_add_text(&expanded, text);
	return str_take(&expanded);
}

static void load(void)
{
	auto_error struct error err = { 0 };
	auto_map struct map values = { 0 };

	if (ini_file_parse(vocabulary_conf_start, "line", INI_PYTHON, add_entry, &values, &err) < 0)
		give_up(err.message);
	for (size_t i = 0; i < VOCABULARY_SIZE; i++)
		sources[i] = expand(&values, keys[i]);
}

struct pattern *vocabulary(enum words words)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, load);
	return frameworks_pattern(sources[words]);
}
