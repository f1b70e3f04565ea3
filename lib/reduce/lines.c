#include "reduce/lines.h"

#include <sys/param.h>

#include "base/pattern.h"

/* Blocks that lie deeper are taken with those at this depth. */
#define DEEPEST 3

struct line {
	const char *start;
	size_t len;
	int opens; /* less what it closes */
	bool goes_on, dropped;
	size_t outdent;
};

struct lines {
	struct line *items;
	size_t count;
	struct span *blocks;
	size_t block_count;
};

static void lines_clear(struct lines *lines)
{
	free(lines->items);
	free(lines->blocks);
}

static int count_matches(struct pattern *pattern, const char *text)
{
	struct span found = { 0 };
	int count = 0;

	for (size_t len = strlen(text);
	     pattern_search(&found, pattern, text, len, found.end) == SEARCH_FOUND;)
		count++;
	return count;
}

#define NOT_CODE "(?:\"(?:\\\\.|[^\"\\\\])*\"|'[^']*'|//.*|(?:^|\\s)#\\s.*)(*SKIP)(*FAIL)|"

static void split(struct lines *out, const char *text)
{
	static struct pattern opener = {
		.source = NOT_CODE
		"[{(]|^\\s*#\\s*if|(?:^|;)\\s*(?:(?:if|case)\\s(?!\\s*\\((?!\\())|do\\b(?!\\s*\\{))"
	};
	static struct pattern closer = { .source = NOT_CODE
					 "[})]|^\\s*#\\s*endif|(?:^|;)\\s*(?:fi|esac|done)\\b" };
	static struct pattern continues = { .source = "\\\\\\n$|^\\s*template\\s*<.*>\\s*$" };
	static struct pattern follows = { .source = "^\\s*(?:\\{|do\\s*$)" };

	for (const char *at = text; *at;) {
		size_t len = strcspn(at, "\n");
		auto_free char *line = xstrndup(at, len += at[len] == '\n');

		if (out->count && pattern_matches(&follows, line))
			out->items[out->count - 1].goes_on = true;
		*APPEND(out->items, out->count) =
			(struct line){ at, len,
				       count_matches(&opener, line) - count_matches(&closer, line),
				       .goes_on = pattern_matches(&continues, line) };
		at += len;
	}
}

/* One that never balances is its first line alone. */
static size_t block_end(const struct lines *lines, size_t start, size_t limit)
{
	int open = 0;

	for (size_t i = start; i < limit; i++)
		if ((open += lines->items[i].opens) <= 0 && !lines->items[i].goes_on)
			return i + 1;
	return start + 1;
}

/* Those at that depth; or with a negative one, all that have an inside. */
static void find_blocks(struct lines *lines, struct span within, int64_t depth, int64_t level)
{
	for (size_t start = within.start, end; start < within.end; start = end) {
		end = block_end(lines, start, within.end);
		if (depth < 0 ? end - start > 2 : MIN(level, DEEPEST) == depth)
			*APPEND(lines->blocks, lines->block_count) = (struct span){ start, end };
		if (end - start > 2 && level < 100)
			find_blocks(
				lines,
				(struct span){ start + 1 + lines->items[start].goes_on, end - 1 },
				depth, level + 1);
	}
}

json_t *lines_passes(void)
{
	json_t *passes = must(json_array());

	for (int depth = 0; depth <= DEEPEST; depth++)
		json_array_append_new(passes, json_pack("{ss si sb si}", "name", "lines", "tier", 0,
							"chunked", true, "depth", depth));
	json_array_append_new(passes,
			      json_pack("{ss si si}", "name", "blocks", "tier", 1, "depth", -1));
	return passes;
}

json_t *lines_candidate(const char *text)
{
	static struct pattern token = { .source = "\\w+|\\S" };
	int tokens = 0;

	for (const char *at = text; *at; at += *at == '\n') {
		auto_free char *line = xstrndup(at, strcspn(at, "\n"));

		tokens += count_matches(&token, line);
		at += strlen(line);
	}
	return must(json_pack("{so so si sI}", "program", json_text(text), "text", json_text(text),
			      "tokens", tokens, "weight", (json_int_t)strlen(text)));
}

static size_t indent_of(const struct line *line)
{
	return strspn(line->start, " \t");
}

static void drop_block(struct line *first, struct line *last, bool keep_inside)
{
	for (struct line *line = first; line <= last; line++) {
		line->dropped |= !keep_inside || line == first || line == last;
		if (!line->dropped && indent_of(first + 1) > indent_of(first))
			line->outdent =
				MIN(indent_of(line), indent_of(first + 1) - indent_of(first));
	}
}

static json_t *without(struct lines *lines, size_t at, size_t chunk, bool keep_insides)
{
	auto_str struct str text = { 0 };

	for (size_t i = at; i < MIN(at + chunk, lines->block_count); i++)
		drop_block(&lines->items[lines->blocks[i].start],
			   &lines->items[lines->blocks[i].end - 1], keep_insides);
	for (struct line *line = lines->items; line < lines->items + lines->count; line++) {
		if (!line->dropped)
			str_add(&text, line->start + line->outdent, line->len - line->outdent);
		line->dropped = false;
		line->outdent = 0;
	}

	json_t *candidate = lines_candidate(str_text(&text));
	json_object_set_new(candidate, "at", json_integer((json_int_t)at));
	return candidate;
}

json_t *lines_edits(const struct edits_request *request)
{
	const char *text = json_get_text(request->candidate, "program");
	int64_t depth = json_get_integer(request->pass, "depth"), at = request->at;
	CLEANUP(lines_clear) struct lines lines = { 0 };
	json_t *candidates = must(json_array());

	split(&lines, text);
	find_blocks(&lines, (struct span){ starts_with(text, "#!"), lines.count }, depth, 0);
	for (; at < (int64_t)lines.block_count &&
	       (int64_t)json_array_size(candidates) < request->wanted;
	     at += request->chunk)
		json_array_append_new(
			candidates, without(&lines, (size_t)at, (size_t)request->chunk, depth < 0));
	return must(json_pack("{so sI sI}", "candidates", candidates, "next", (json_int_t)at,
			      "count", (json_int_t)lines.block_count));
}
