#include "base/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <stdatomic.h>

#define MATCH_LIMIT 20000000
#define HEAP_LIMIT_KIB 8192

static pcre2_code *compile(const char *source, uint32_t options, struct error *err)
{
	int code;
	PCRE2_SIZE offset;
	pcre2_code *compiled =
		pcre2_compile((PCRE2_SPTR)source, PCRE2_ZERO_TERMINATED,
			      options | PCRE2_MATCH_INVALID_UTF, &code, &offset, NULL);

	if (!compiled) {
		PCRE2_UCHAR reason[160];

		pcre2_get_error_message(code, reason, sizeof(reason));
		error_fill(err, ERROR_USAGE, "bad regular expression '%s': %s at offset %zu",
			   source, (char *)reason, offset);
		return NULL;
	}
	pcre2_jit_compile(compiled, PCRE2_JIT_COMPLETE);
	return compiled;
}

int pattern_compile(struct pattern *out, const char *source, struct error *err)
{
	out->source = source;
	out->code = compile(source, PCRE2_MULTILINE, err);
	return out->code ? 0 : -1;
}

void pattern_clear(struct pattern *pattern)
{
	pcre2_code_free(pattern->code);
	pattern->code = NULL;
}

static pcre2_code *code_of(struct pattern *pattern)
{
	if (!pattern->code) {
		auto_error struct error err = { 0 };
		pcre2_code *compiled = compile(pattern->source, 0, &err);
		void *none = NULL;

		if (!compiled) {
			fprintf(stderr, "repro: internal error: %s\n", err.message);
			abort();
		}
		if (!atomic_compare_exchange_strong(&pattern->code, &none, compiled))
			pcre2_code_free(compiled);
	}
	return pattern->code;
}

static void free_match(pcre2_match_data **data)
{
	pcre2_match_data_free(*data);
}

static int match(pcre2_match_data **data, struct pattern *pattern, const char *text, size_t len,
		 size_t from)
{
	pcre2_code *code = code_of(pattern);
	pcre2_match_context *limits = must(pcre2_match_context_create(NULL));

	pcre2_set_match_limit(limits, MATCH_LIMIT);
	pcre2_set_heap_limit(limits, HEAP_LIMIT_KIB);
	*data = must(pcre2_match_data_create_from_pattern(code, NULL));

	int result = pcre2_match(code, (PCRE2_SPTR)text, len, from, 0, *data, limits);
	if (result == PCRE2_ERROR_JIT_STACKLIMIT)
		result =
			pcre2_match(code, (PCRE2_SPTR)text, len, from, PCRE2_NO_JIT, *data, limits);
	pcre2_match_context_free(limits);
	return result;
}

enum search_result pattern_search(struct span *found, struct pattern *pattern, const char *text,
				  size_t len, size_t from)
{
	CLEANUP(free_match) pcre2_match_data *data = NULL;
	int result = match(&data, pattern, text, len, from);

	if (result < 0)
		return result == PCRE2_ERROR_NOMATCH ? SEARCH_NONE : SEARCH_GAVE_UP;

	const PCRE2_SIZE *offsets = pcre2_get_ovector_pointer(data);
	*found = (struct span){ offsets[0], offsets[1] };
	return SEARCH_FOUND;
}

bool pattern_matches(struct pattern *pattern, const char *text)
{
	struct span found;

	return pattern_search(&found, pattern, text, strlen(text), 0) == SEARCH_FOUND;
}

bool pattern_capture(struct strv *groups, struct pattern *pattern, const char *text)
{
	CLEANUP(free_match) pcre2_match_data *data = NULL;
	int set = match(&data, pattern, text, strlen(text), 0);

	if (set < 0)
		return false;

	const PCRE2_SIZE *offsets = pcre2_get_ovector_pointer(data);
	struct strv found = { 0 };

	for (size_t i = 0; i < pcre2_get_ovector_count(data); i++, offsets += 2)
		strv_add_owned(&found,
			       i >= (size_t)set || offsets[0] == PCRE2_UNSET
				       ? xstrdup("")
				       : xstrndup(text + offsets[0], offsets[1] - offsets[0]));
	strv_clear(groups);
	*groups = found;
	return true;
}

char *pattern_replace(struct pattern *pattern, const char *text, const char *replacement)
{
	const uint32_t options = PCRE2_SUBSTITUTE_GLOBAL | PCRE2_SUBSTITUTE_OVERFLOW_LENGTH |
				 PCRE2_SUBSTITUTE_UNSET_EMPTY;
	PCRE2_SIZE size = strlen(text) + 1;

	for (;;) {
		auto_free char *result = xcalloc(size, 1);
		int count =
			pcre2_substitute(code_of(pattern), (PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED,
					 0, options, NULL, NULL, (PCRE2_SPTR)replacement,
					 PCRE2_ZERO_TERMINATED, (PCRE2_UCHAR *)result, &size);

		if (count >= 0)
			return TAKE(result);
		if (count != PCRE2_ERROR_NOMEMORY)
			return xstrdup(text);
	}
}
