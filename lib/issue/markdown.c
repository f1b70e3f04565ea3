#include <md4c.h>

#include "base/pattern.h"
#include "issue/pieces.h"

#define FENCE "(?:```+|~~~+)"
/* The marks of a quotation at the start of a line. ">>>" is Python's prompt. */
#define QUOTED " {0,3}(?:>(?!>) ?)+"
#define MOST_QUOTATIONS 200

static struct pattern starts_quoted = { .source = "\\A" QUOTED };

/* What GitHub shows as nothing, and fences as people really type them. In this order. */
static struct {
	struct pattern typed;
	const char *meant;
} tidyings[] = {
	{ { .source = "<!--(?:[^-]++|-(?!->))*+(?:-->|(*COMMIT)(*FAIL))|[\\x{200b}\\x{feff}]" },
	  "" },
	{ { .source = "(?m)^ *```(?:python ?)?([^`\\n]+?)``` *$" }, "```\n$1\n```" },
	{ { .source = "(?m)^( *```)(?:python ?)?((?:import|from) .*|Traceback .*|>>> .*)$" },
	  "$1\n$2" },
	/* A prompt that was typed from memory. */
	{ { .source =
		    "(?m)^>> ?(?=[A-Za-z_][\\w.]*(?: *=[^=]|[([]|\\h*$)|import |from \\S+ import )" },
	  ">>> " },
	/* After a colon, which may be full-width. */
	{ { .source = "(?m)^([^`\\n]*[^`\\s>][:\\x{ff1a}] *)(```\\w*) *$" }, "$1\n$2" },
	{ { .source = "(?m)^([^`\\n]*[^`\\s>.*-])``` *$" }, "$1\n```" },
	{ { .source = "(?i)<pre[^>\\n]{0,80}>(?:<code[^>\\n]{0,80}>)?|(?:</code>)?</pre>" },
	  "\n```\n" },
};

struct reading {
	struct pieces *pieces;
	const char *start, *end;
	const char *done; /* what comes before has been added */
	struct str block;
	bool in_block, has_text;
};

/* List the repair for each piece of code from `first` on that `raw` has in a quotation. */
static void note_quotations(struct pieces *pieces, size_t first, const char *raw)
{
	for (size_t i = first; i < pieces->count && i < first + MOST_QUOTATIONS; i++) {
		struct piece *piece = &pieces->items[i];
		const char *code = skip_spaces(str_text(&piece->text));
		auto_free char *line = xstrndup(code, strcspn(code, "\n"));
		const char *at = strstr(raw, line);

		if (piece->kind != PIECE_CODE || !at)
			continue;
		while (at > raw && at[-1] != '\n')
			at--;
		if (pattern_matches(&starts_quoted, at))
			piece_note_repair(piece, N_("took the code out of a quotation"));
	}
}

/* md4c would lose the layout of code that has no fence, so that comes from the source. */
static void add_unfenced(struct reading *r, const char *end)
{
	static struct pattern markup = {
		.source =
			"(?m)^[ \\t>*\\d.-]*" FENCE
			".*$|</?(?:br|details|summary|code) ?/?>|^`(?=[^`\\n]*$)|^(?|([^`\\n]*)`|([^*\\n]*)\\*\\*) *$|^_No response_$"
			"|^\\*\\*(?=>>>)"
	};
	static struct pattern quoted = { .source = "(?m)^" QUOTED };
	auto_free char *raw = xstrndup(r->done, (size_t)(end - r->done));
	auto_free char *unquoted = pattern_replace(&quoted, raw, "");
	auto_free char *text = pattern_replace(&markup, unquoted, "$1");
	size_t first = r->pieces->count;

	pieces_add_stretch(r->pieces, text, false);
	if (!streq(raw, unquoted))
		note_quotations(r->pieces, first, raw);
	r->done = end;
}

static int enter_block(MD_BLOCKTYPE type, void *detail, void *context)
{
	struct reading *r = context;

	(void)detail;
	r->in_block = type == MD_BLOCK_CODE;
	r->has_text = false;
	return 0;
}

static int leave_block(MD_BLOCKTYPE type, void *detail, void *context)
{
	struct reading *r = context;

	(void)detail;
	if (type == MD_BLOCK_CODE && r->has_text)
		pieces_add_block(r->pieces, str_text(&r->block));
	str_truncate(&r->block, 0);
	r->in_block = false;
	return 0;
}

static int skip_span(MD_SPANTYPE type, void *detail, void *context)
{
	(void)type;
	(void)detail;
	(void)context;
	return 0;
}

static int on_text(MD_TEXTTYPE type, const MD_CHAR *text, MD_SIZE size, void *context)
{
	struct reading *r = context;

	(void)type;
	if (!r->in_block)
		return 0;
	str_add(&r->block, text, size);
	/* Indentation and line ends come from elsewhere. */
	if ((uintptr_t)text < (uintptr_t)r->done || (uintptr_t)text >= (uintptr_t)r->end)
		return 0;
	if (!r->has_text)
		add_unfenced(r, text);
	r->has_text = true;
	r->done = text + size;
	return 0;
}

void pieces_read(struct pieces *out, const char *markdown)
{
	static struct pattern closes = { .source = FENCE };
	static const MD_PARSER parser = { .flags = MD_FLAG_NOHTML | MD_FLAG_NOINDENTEDCODEBLOCKS,
					  .enter_block = enter_block,
					  .leave_block = leave_block,
					  .enter_span = skip_span,
					  .leave_span = skip_span,
					  .text = on_text };
	auto_free char *text = xformat("%s\n", markdown);

	for (size_t i = 0; i < COUNT(tidyings); i++)
		set_owned(&text, pattern_replace(&tidyings[i].typed, text, tidyings[i].meant));
	struct reading r = { out, text, text + strlen(text), .done = text };

	md_parse(text, (MD_SIZE)strlen(text), &parser, &r);
	out->is_cut = r.done > r.start && !pattern_matches(&closes, r.done);
	add_unfenced(&r, r.end);
	str_clear(&r.block);
	pieces_mark_used_files(out);
}
