#include "verdict/wording.h"

#include <pthread.h>

#include "base/embed.h"
#include "base/ini_file.h"

#define OPENING "{{zh-"
#define CLOSING "}}"

EMBED(chinese, "lib/verdict/chinese.conf");

static struct map values;

/* The file is our own, so a mistake in it is a bug, which the unit tests meet first. */
static _Noreturn void give_up(const char *problem)
{
	fprintf(stderr, "repro: internal error: chinese.conf: %s\n", problem);
	abort();
}

static int add_value(void *context, const struct ini_entry *entry, struct error *err)
{
	(void)err;
	if (entry->key)
		map_set(context, entry->key, entry->value);
	return 0;
}

static void load(void)
{
	auto_error struct error err = { 0 };

	if (ini_file_parse(chinese_start, "line", INI_PYTHON, add_value, &values, &err) < 0)
		give_up(err.message);
}

const char *chinese_words(const char *key)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, load);
	if (!map_has(&values, key))
		give_up(key);
	return map_get(&values, key);
}

static char *with_chinese(const char *source)
{
	auto_str struct str expanded = { 0 };

	for (const char *opening; (opening = strstr(source, OPENING));) {
		const char *key_start = opening + strlen(OPENING);
		auto_free char *key = xstrndup(key_start, strcspn(key_start, CLOSING));

		str_add(&expanded, source, (size_t)(opening - source));
		str_add_format(&expanded, "(?:%s)", chinese_words(key));
		source = key_start + strlen(key) + strlen(CLOSING);
	}
	str_add_text(&expanded, source);
	return str_take(&expanded);
}

struct pattern *wording_pattern(struct wording *wording)
{
	/* Two threads that get here together are given the same expression. */
	if (!wording->pattern) {
		auto_free char *source = with_chinese(wording->source);

		wording->pattern = frameworks_pattern(source);
	}
	return wording->pattern;
}
