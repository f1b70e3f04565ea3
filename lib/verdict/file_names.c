#include "verdict/file_names.h"

#include <sys/param.h>

#include "base/file.h"

/* How far from a word the rest of its name, and the start of its line, are looked for. */
#define REACH 400

#define IN_PATH "[\\w.~+@/-]"
/* Not a header's or a shared library's: the name of one that is missing is the symptom. */
#define ENDING                                                                                    \
	"\\.(?:py[cix]?|ipynb|(?:ba)?sh|c|cc|cpp|cu|csv|tsv|txt|json|ya?ml|toml|ini|np[yz]|pth?|" \
	"pkl|ckpt|safetensors|png|jpe?g|wav|zip)(?!\\w)"
#define LEVEL "(?:DEBUG|INFO|WARN(?:ING)?|ERROR|CRITICAL|FATAL)"

/* A stretch of one line, and the word within it. */
struct excerpt {
	char *text;
	struct span word;
	size_t from;
};

static bool overlaps_word(const struct excerpt *line, struct span name)
{
	return name.start >= line->from && name.start < line->word.end &&
	       name.end > line->word.start;
}

static bool find_by_shape(struct span *name, const struct excerpt *line)
{
	/* clang-format off */
	static struct pattern shape = {
		.source =
			/* unittest names each test's module, and the tests that did not fail. */
			"^\\w++ \\([\\w.]++\\)(?= \\.\\.\\. (?:ok|skipped))"
			"|^(?:FAIL: |ERROR: )?test\\w*+ \\(\\K[\\w.]+(?=\\.\\w++\\))"
			"|(?<!" IN_PATH ")(?:" IN_PATH "*" ENDING "(?::\\d++)*+"
			"|(?!" IN_PATH "*\\.(?:so|h|hpp|cuh)\\b)/[A-Za-z]" IN_PATH "*/" IN_PATH "*+|/workspace\\b)"
	};
	/* clang-format on */
	size_t len = strlen(line->text);

	*name = (struct span){ 0 };
	while (pattern_search(name, &shape, line->text, len, name->end) == SEARCH_FOUND)
		if (overlaps_word(line, *name))
			return true;
	return false;
}

/* Whether this is the field in which a logger names a module, as in "INFO:train:started". */
static bool is_logger_field(const char *line, struct span field)
{
	static struct pattern only_fields = { .source = "^(?:[^\\pL]|(?<=\\d)[TZ]|" LEVEL
							"|Main(?:Thread|Process))*+\\z" };
	static struct pattern is_stamped = { .source = LEVEL "|\\d\\d:\\d\\d:\\d\\d" };
	/* "ERROR: overflow: too large" is a sentence. */
	static struct pattern starts_sentence = { .source = "^" LEVEL ": \\z" };
	static struct pattern ends_field = { .source = "^(?:[.:]\\S|: | *+[]|)-]| ++" LEVEL ")" };
	auto_free char *before = xstrndup(line, field.start);

	return pattern_matches(&only_fields, before) && pattern_matches(&is_stamped, line) &&
	       !pattern_matches(&starts_sentence, before) &&
	       pattern_matches(&ends_field, line + field.end);
}

/* A script's name may hold any character, and a logger leaves its ending out. */
static bool find_script(struct span *name, const struct excerpt *line, const char *script)
{
	auto_free char *module = xstrndup(script, (size_t)(strrchr(script, '.') - script));

	for (const char *at = line->text; *module && (at = strstr(at, module)); at++) {
		bool is_whole = starts_with(at, script);

		name->start = (size_t)(at - line->text);
		name->end = name->start + strlen(is_whole ? script : module);
		if (overlaps_word(line, *name) && (is_whole || is_logger_field(line->text, *name)))
			return true;
	}
	return false;
}

static bool find_in_line(struct span *name, const struct excerpt *line, const struct strv *command)
{
	bool found = find_by_shape(name, line);

	for (size_t i = 0; command && i < command->len; i++) {
		const char *word = command->items[i];
		struct span script;

		if ((ends_with(word, ".py") || ends_with(word, ".sh")) &&
		    find_script(&script, line, path_name(word)) &&
		    (!found || script.start < name->start)) {
			*name = script;
			found = true;
		}
	}
	return found;
}

bool find_file_name(struct span *name, const char *text, size_t len, struct span word, size_t from,
		    const struct strv *command)
{
	size_t start = word.start, end = word.start;

	while (start && text[start - 1] != '\n' && word.start - start < REACH)
		start--;
	while (end < len && text[end] != '\n' && end - word.start < REACH)
		end++;

	auto_free char *stretch = xstrndup(text + start, end - start);
	const struct excerpt line = { .text = stretch,
				      .word = { word.start - start, word.end - start },
				      .from = MAX(from, start) - start };

	if (!find_in_line(name, &line, command))
		return false;
	name->start += start;
	name->end += start;
	return true;
}

bool asks_for_file(const char *expected, const char *name)
{
	static struct pattern ending = { .source = ENDING };
	auto_strv struct strv groups = { 0 };

	return strchr(expected, '/') ||
	       (pattern_capture(&groups, &ending, name) && strstr(expected, groups.items[0]));
}
