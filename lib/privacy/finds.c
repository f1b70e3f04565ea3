#include "privacy/finds.h"

void finds_add(struct finds *finds, enum private_kind kind, struct span span)
{
	*APPEND(finds->items, finds->count) = (struct find){ .kind = kind, .span = span };
}

void finds_add_matches(struct finds *finds, enum private_kind kind, struct pattern *pattern,
		       const char *text, size_t len)
{
	struct span match = { 0 };
	enum search_result result;

	while ((result = pattern_search(&match, pattern, text, len, match.end)) == SEARCH_FOUND)
		finds_add(finds, kind, match);
	if (result == SEARCH_GAVE_UP)
		finds_add(finds, kind, (struct span){ match.end, len });
}

void finds_clear(struct finds *finds)
{
	free(finds->items);
	*finds = (struct finds){ 0 };
}

char *span_text(const char *text, struct span span)
{
	return xstrndup(text + span.start, span.end - span.start);
}
