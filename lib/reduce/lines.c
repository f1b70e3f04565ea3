#include "reduce/lines.h"

#include <sys/param.h>

#include "base/pattern.h"

/* Blocks that lie deeper are taken with those at this depth. */
#define DEEPEST 3
/* No block is looked for below this depth, which bounds the recursion. */
#define DEEPEST_NESTING 100

/* The index of a "lines" pass is the depth of the blocks that it removes. */
static const struct pass passes[] = {
	{ .name = "lines", .is_chunked = true }, { .name = "lines", .is_chunked = true },
	{ .name = "lines", .is_chunked = true }, { .name = "lines", .is_chunked = true },
	{ .name = "blocks", .tier = 1 },
};

/* This pass removes a block's first and last lines, at any depth, and keeps its inside. */
static const struct pass *const unwrapping = &passes[DEEPEST + 1];

struct line {
	const char *start;
	size_t len;
	int opens;	/* how many blocks it opens, less those that it closes */
	bool continues; /* the next line belongs with it */
	bool is_dropped;
	size_t outdent; /* the bytes of indentation that it loses */
};

struct lines {
	struct line *items;
	size_t count;
	struct span *blocks; /* those that the pass edits, as ranges of lines */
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

/* The start of a pattern that skips strings and comments. */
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

	while (*text) {
		size_t len = strcspn(text, "\n");

		len += text[len] == '\n';

		auto_free char *line = xstrndup(text, len);

		if (out->count && pattern_matches(&follows, line))
			out->items[out->count - 1].continues = true;
		*APPEND(out->items, out->count) = (struct line){
			.start = text,
			.len = len,
			.opens = count_matches(&opener, line) - count_matches(&closer, line),
			.continues = pattern_matches(&continues, line),
		};
		text += len;
	}
}

/* The line after the block that begins at `start`. A block that never balances is one line. */
static size_t block_end(const struct lines *lines, size_t start, size_t limit)
{
	int open = 0;

	for (size_t i = start; i < limit; i++) {
		open += lines->items[i].opens;
		if (open <= 0 && !lines->items[i].continues)
			return i + 1;
	}
	return start + 1;
}

/* Add the blocks that `pass` edits, among the lines `within`, which lie at `depth`. */
static void find_blocks(struct lines *lines, struct span within, int depth, const struct pass *pass)
{
	for (size_t start = within.start; start < within.end;) {
		struct span block = { .start = start, .end = block_end(lines, start, within.end) };
		struct span inside = { .start = start + 1 + lines->items[start].continues,
				       .end = block.end - 1 };
		bool has_inside = block.end - block.start > 2;

		if (pass == &passes[MIN(depth, DEEPEST)] || (pass == unwrapping && has_inside))
			*APPEND(lines->blocks, lines->block_count) = block;
		if (has_inside && depth < DEEPEST_NESTING)
			find_blocks(lines, inside, depth + 1, pass);
		start = block.end;
	}
}

struct passes lines_passes(void)
{
	return (struct passes){ .items = passes, .count = COUNT(passes) };
}

struct candidate *lines_candidate(const char *text)
{
	static struct pattern token = { .source = "\\w+|\\S" };
	struct candidate *candidate = candidate_new(text, text);
	auto_strv struct strv lines = { 0 };

	strv_add_split(&lines, text, "\n");
	strv_foreach(line, &lines)
		candidate->tokens += count_matches(&token, *line);
	candidate->weight = (int64_t)strlen(text);
	return candidate;
}

static size_t indent_of(const struct line *line)
{
	return strspn(line->start, " \t");
}

static void drop_block(struct line *first, struct line *last, bool keep_inside)
{
	for (struct line *line = first; line <= last; line++) {
		line->is_dropped |= !keep_inside || line == first || line == last;
		if (!line->is_dropped && indent_of(first + 1) > indent_of(first))
			line->outdent =
				MIN(indent_of(line), indent_of(first + 1) - indent_of(first));
	}
}

/* The text without one chunk of its blocks. The lines are left as they were. */
static struct candidate *without_chunk(struct lines *lines, size_t first_block,
				       const struct edits_request *request)
{
	size_t end = MIN(first_block + (size_t)request->chunk, lines->block_count);
	auto_str struct str text = { 0 };

	for (size_t i = first_block; i < end; i++)
		drop_block(&lines->items[lines->blocks[i].start],
			   &lines->items[lines->blocks[i].end - 1], request->pass == unwrapping);
	for (struct line *line = lines->items; line < lines->items + lines->count; line++) {
		if (!line->is_dropped)
			str_add(&text, line->start + line->outdent, line->len - line->outdent);
		line->is_dropped = false;
		line->outdent = 0;
	}

	struct candidate *candidate = lines_candidate(str_text(&text));

	candidate->first_edit = (int64_t)first_block;
	return candidate;
}

void lines_edit(struct edits *out, const struct edits_request *request)
{
	const char *text = request->candidate->program;
	CLEANUP(lines_clear) struct lines lines = { 0 };

	split(&lines, text);
	/* A "#!" line always stays. */
	find_blocks(&lines, (struct span){ .start = starts_with(text, "#!"), .end = lines.count },
		    0, request->pass);
	out->edit_count = (int64_t)lines.block_count;
	out->next_edit = request->first_edit;
	while (out->next_edit < out->edit_count &&
	       (int64_t)out->candidates.count < request->wanted) {
		candidates_add(&out->candidates,
			       without_chunk(&lines, (size_t)out->next_edit, request));
		out->next_edit += request->chunk;
	}
}
