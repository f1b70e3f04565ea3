#include "privacy/values.h"

#include <ctype.h>

#include "base/json.h"
#include "base/text.h"
#include "privacy/suspicion.h"

#define BUCKET_BITS 12
#define BUCKETS (1 << BUCKET_BITS)
/* A shorter value counts only as a whole word, and a shorter part of a value not at all. */
#define DISTINCTIVE 8
#define DISTINCTIVE_START 12
/* What ends the mark that stands for the middle of a long output. */
#define AFTER_GAP " left out ...]\n"

/* `bytes` has at least SHORTEST_SECRET of them. */
static struct strv *bucket_of(const struct known_values *known, const char *bytes)
{
	uint32_t start;

	_Static_assert(sizeof(start) <= SHORTEST_SECRET, "every value fills the hashed bytes");
	memcpy(&start, bytes, sizeof(start));
	return &known->buckets[(start * 2654435761U) >> (32 - BUCKET_BITS)];
}

/* As json.dumps() prints it, with \u00e9 for é. NULL if it is not UTF-8. */
static char *json_encoded(const char *value)
{
	auto_json json_t *string = json_string(value);
	auto_free char *quoted = json_dumps(string, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);

	if (!quoted)
		return NULL;
	for (char *c = quoted; *c; c++)
		if (*c == '\\' && *++c == 'u')
			for (int digit = 1; digit <= 4; digit++)
				c[digit] = (char)tolower(c[digit]);
	return xstrndup(quoted + 1, strlen(quoted) - 2);
}

/* As Python prints bytes. */
static char *bytes_encoded(const char *value)
{
	struct str encoded = { 0 };

	for (const unsigned char *c = (const unsigned char *)value; *c; c++) {
		if (*c > 0x7e)
			str_add_format(&encoded, "\\x%02x", *c);
		else if (*c == '\\')
			str_add_text(&encoded, "\\\\");
		else
			str_add_char(&encoded, (char)*c);
	}
	return str_take(&encoded);
}

static void add_spelling(struct strv *spellings, char *owned)
{
	if (owned && strlen(owned) >= SHORTEST_SECRET && !strv_has(spellings, owned))
		strv_add(spellings, owned);
	free(owned);
}

void list_spellings(struct strv *out, const char *value)
{
	static struct pattern in_repr = { .source = "\\\\" }, in_json = { .source = "[\\\\\"]" };
	static struct pattern password_of_url = { .source = "://[^/:@]*+:([^/@]++)@" };
	auto_strv struct strv lines = { 0 }, groups = { 0 };

	add_spelling(out, xstrdup(value));
	add_spelling(out, pattern_replace(&in_repr, value, "\\$0"));
	add_spelling(out, pattern_replace(&in_json, value, "\\$0"));
	add_spelling(out, json_encoded(value));
	add_spelling(out, bytes_encoded(value));
	add_spelling(out, text_url_escaped(value));
	if (pattern_capture(&groups, &password_of_url, value))
		add_spelling(out, xstrdup(groups.items[1]));
	strv_add_split(&lines, value, "\r\n");
	strv_foreach(line, &lines)
		if (strlen(*line) >= DISTINCTIVE && !starts_with(*line, "-----"))
			add_spelling(out, xstrdup(*line));
}

void known_values_add(struct known_values *known, const char *value)
{
	auto_strv struct strv spellings = { 0 };

	if (!known->buckets)
		known->buckets = xcalloc(BUCKETS, sizeof(*known->buckets));
	list_spellings(&spellings, value);
	strv_foreach(spelling, &spellings) {
		struct strv *bucket = bucket_of(known, *spelling);

		if (!strv_has(bucket, *spelling)) {
			strv_add(bucket, *spelling);
			known->count++;
		}
	}
}

/* Whether the text was cut short here: by a summary, or by the limit on kept output. */
static bool is_cut_at(const char *text, size_t len, size_t offset)
{
	static struct pattern cut = { .source =
					      "\\A(?:\\z|\\.\\.\\.|…|\\n\\[\\.\\.\\. |; \\d+ x )" };
	struct span ignored;

	return pattern_search(&ignored, &cut, text + offset, len - offset, 0) == SEARCH_FOUND;
}

static bool is_whole_word(const char *text, size_t len, struct span span)
{
	return (!span.start || !isalnum((unsigned char)text[span.start - 1])) &&
	       (span.end == len || !isalnum((unsigned char)text[span.end]));
}

/* As print(token[:16]) shows it. The start of a path or a name may be anyone's. */
static bool is_random_start(const char *value, size_t len)
{
	return len >= DISTINCTIVE_START && !strchr(value, '/') &&
	       value_is_secret(value, SUSPECT_RANDOM);
}

/* How many bytes of `value` the text has at `offset`; 0 if it does not have that value. */
static size_t length_at(const char *value, const char *text, size_t len, size_t offset)
{
	size_t same = 0;

	while (value[same] && offset + same < len && value[same] == text[offset + same])
		same++;
	if (value[same] && is_random_start(value, same))
		return same;
	if (value[same])
		return same >= DISTINCTIVE && is_cut_at(text, len, offset + same) ? same : 0;
	if (same < DISTINCTIVE && !is_whole_word(text, len, (struct span){ offset, offset + same }))
		return 0;
	return same;
}

/* The kept output may resume in the middle of a value. */
static void find_end_after_gap(struct finds *out, const struct known_values *known,
			       const char *text, size_t len)
{
	const char *gap = memmem(text, len, AFTER_GAP, strlen(AFTER_GAP));

	if (!gap)
		return;

	size_t offset = (size_t)(gap - text) + strlen(AFTER_GAP);

	for (size_t i = 0; i < BUCKETS; i++) {
		strv_foreach(value, &known->buckets[i]) {
			for (size_t rest = strlen(*value), all = rest; rest >= SHORTEST_SECRET;
			     rest--)
				if (rest <= len - offset &&
				    memcmp(text + offset, *value + all - rest, rest) == 0)
					finds_add(out, PRIVATE_TOKEN,
						  (struct span){ offset, offset + rest });
		}
	}
}

void known_values_find(struct finds *out, const struct known_values *known, const char *text,
		       size_t len)
{
	if (!known->count)
		return;
	for (size_t offset = 0; offset + SHORTEST_SECRET <= len; offset++) {
		size_t longest = 0;

		strv_foreach(value, bucket_of(known, text + offset)) {
			size_t same = length_at(*value, text, len, offset);

			if (same > longest)
				longest = same;
		}
		if (longest) {
			finds_add(out, PRIVATE_TOKEN, (struct span){ offset, offset + longest });
			offset += longest - 1;
		}
	}
	find_end_after_gap(out, known, text, len);
}

void known_values_clear(struct known_values *known)
{
	for (size_t i = 0; known->buckets && i < BUCKETS; i++)
		strv_clear(&known->buckets[i]);
	free(known->buckets);
	*known = (struct known_values){ 0 };
}
