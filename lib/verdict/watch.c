#include "verdict/watch.h"

#include "base/text.h"
#include "verdict/file_names.h"
#include "verdict/wording.h"

#define BATCH (256 * KIB)
/* How long a match can be and still be found across two batches. */
#define OVERLAP (16 * KIB)
#define CONTEXT 120

void sightings_init(struct sightings *out, const struct expectation *want)
{
	out->count = want->texts.len + want->regexes.len + want->nan;
	out->items = xcalloc(out->count, sizeof(*out->items));
}

void sightings_clear(struct sightings *sightings)
{
	for (size_t i = 0; i < sightings->count; i++) {
		free(sightings->items[i].line);
		free(sightings->items[i].in_deprecation);
		free(sightings->items[i].in_file_name);
	}
	free(sightings->items);
	*sightings = (struct sightings){ 0 };
}

static enum search_result find(struct span *found, const struct expectation *want, size_t which,
			       const char *text, size_t len, size_t from)
{
	/*
	 * NaN as a value: not inside a name or a path, and not in a report that there is
	 * none ("no NaN found", "has nan: False", "NaN count: 0") or that it is being sought.
	 */
	static struct wording nan = {
		.source = WORDS_CHECK_WITHOUT_NAN
		"(*SKIP)(*FAIL)|"
		"(?i)(?:\\b(?:no|not|non|without|zero|for|if|any)[ -](?:(?:inf|or|a|any)[ /])*nan\\b"
		"|{{zh-nan-denied}}\\p{Han}{0,4} ?nan(?!.{0,12}true)"
		"|\\b0 nan (?:values|elements|entries)|\\w\\[nan\\]|(?:fill|default)\\w*=nan"
		"|(?<![:=,(\\[] |[:=,(\\[])\\bnan\\b"
		"(?:[ /](?:counts?|check|found|detected|present|values?|(?:or )?inf|in(?: \\w+){1,2})| ?\\p{Han}{1,4})* ?"
		"(?:[:=?" WIDE_COLON "]? *(?:tensor\\(|\\[)?(?:false|none|no)|[:=" WIDE_COLON
		"] *0(?![.\\d]))\\b)"
		"(*SKIP)(*FAIL)"
		"|(?<![\\w/.])nan(?:j\\b|(?![\\w/]|\\.\\w|-[a-z]))"
		"|\\b(?:has|is|any|contains?)_?nan\\b ?[:=?]? *(?:tensor\\()?true"
	};

	if (which >= want->texts.len) {
		which -= want->texts.len;
		return pattern_search(found,
				      which < want->regexes.len ? &want->compiled[which]
								: wording_pattern(&nan),
				      text, len, from);
	}

	const char *wanted = want->texts.items[which];
	const char *start = memmem(text + from, len - from, wanted, strlen(wanted));

	if (!start)
		return SEARCH_NONE;
	found->start = (size_t)(start - text);
	found->end = found->start + strlen(wanted);
	return SEARCH_FOUND;
}

static char *line_around(const char *text, size_t len, struct span match)
{
	size_t start = match.start, end = match.start;

	while (start && text[start - 1] != '\n' && match.start - start < CONTEXT)
		start--;
	while (end < len && text[end] != '\n' && end < match.end + CONTEXT)
		end++;

	auto_free char *line = xstrndup(text + start, end - start);
	return trimmed(line);
}

/* Whether a file's name satisfies an expectation all by itself, though that asks for no file. */
static bool matches_by_chance(const struct expectation *want, size_t which, const char *name)
{
	const char *expected = "";
	struct span ignored;

	if (which < want->texts.len)
		expected = want->texts.items[which];
	else if (which < want->texts.len + want->regexes.len)
		expected = want->regexes.items[which - want->texts.len];
	return find(&ignored, want, which, name, strlen(name), 0) == SEARCH_FOUND &&
	       !asks_for_file(expected, name);
}

/* The first file name within a match that may be all that made it. */
static bool find_chance_name(struct span *name, const struct watch *watch, size_t which,
			     const char *text, size_t len, struct span match)
{
	for (size_t from = 0;
	     find_file_name(name, text, len, match, from, watch->sightings->command);
	     from = name->end) {
		auto_free char *spelling = xstrndup(text + name->start, name->end - name->start);

		if (matches_by_chance(watch->want, which, spelling))
			return true;
	}
	return false;
}

/* As find(), but each file name that makes a match is blanked out, and the search goes on. */
static enum search_result find_outside_names(struct span *match, struct watch *watch, size_t which,
					     const char *text, size_t len, size_t from)
{
	struct sighting *sighting = &watch->sightings->items[which];
	auto_str struct str blanked = { 0 };
	enum search_result result;
	struct span name;

	while ((result = find(match, watch->want, which, text, len, from)) == SEARCH_FOUND &&
	       find_chance_name(&name, watch, which, text, len, *match)) {
		if (!sighting->in_file_name)
			sighting->in_file_name = xstrndup(text + name.start, name.end - name.start);
		if (!blanked.len)
			str_add(&blanked, text, len);
		memset(blanked.data + name.start, '?', name.end - name.start);
		text = blanked.data;
		from = match->start;
	}
	return result;
}

/* Passing releases warn of the very name that later ones lack, so a name alone is no symptom. */
static bool is_bare_name(const char *text, struct span match)
{
	auto_free char *matched = xstrndup(text + match.start, match.end - match.start);

	return !strchr(matched, ' ') && !strcasestr(matched, "warning") &&
	       !strcasestr(matched, "deprecat");
}

/* A warning only talks about NaN, so that sighting, the last, is left out. */
static void search_warning(struct watch *watch, const char *text, size_t len, bool is_deprecation)
{
	for (size_t i = 0; i < watch->sightings->count - watch->want->nan; i++) {
		struct sighting *sighting = &watch->sightings->items[i];
		struct span match;

		if (sighting->line ||
		    find_outside_names(&match, watch, i, text, len, 0) != SEARCH_FOUND)
			continue;
		set_owned(is_deprecation && is_bare_name(text, match) ? &sighting->in_deprecation
								      : &sighting->line,
			  line_around(text, len, match));
	}
}

static void search_window(struct watch *watch, bool final)
{
	const char *text = str_text(&watch->window);
	size_t len = watch->window.len;

	for (size_t i = 0; len && i < watch->sightings->count; i++) {
		struct sighting *sighting = &watch->sightings->items[i];
		struct span match;

		if (sighting->line || sighting->gave_up)
			continue;

		/* ^, $ and word boundaries must not take the window's edges for the line's. */
		enum search_result result =
			find_outside_names(&match, watch, i, text, len, watch->starts_mid_line);
		if (result == SEARCH_FOUND &&
		    (final || match.end < len || len - match.start > OVERLAP))
			sighting->line = line_around(text, len, match);
		sighting->gave_up = result == SEARCH_GAVE_UP;
	}
}

void watch_listen(void *context, const char *text, size_t len, enum line_kind kind)
{
	struct watch *watch = context;

	if (!watch->sightings->count)
		return;
	if (kind != LINE_OUTPUT) {
		search_warning(watch, text, len, kind == LINE_DEPRECATION);
		return;
	}
	str_add(&watch->window, text, len);
	if (watch->window.len >= BATCH) {
		search_window(watch, false);
		str_drop_front(&watch->window, watch->window.len - OVERLAP - 1);
		watch->starts_mid_line = true;
	}
}

void watch_finish(struct watch *watch)
{
	search_window(watch, true);
	str_clear(&watch->window);
}
