#include "issue/pieces.h"

#include <sys/param.h>

#include "base/text.h"
#include "issue/vocabulary.h"
#include "verdict/flattened.h"

#define LONGEST_LEAD 400

static struct pattern magic = { .source = "^\\s*(?:%%?[a-z]\\w*|![a-z./])" };

void pieces_clear(struct pieces *pieces)
{
	for (struct piece *piece = pieces->items; piece < pieces->items + pieces->count; piece++) {
		str_clear(&piece->text);
		free(piece->heading);
		free(piece->lead);
		free(piece->file);
		strv_clear(&piece->repairs);
	}
	free(pieces->items);
	map_clear(&pieces->files);
}

static char *last_line(const struct str *text)
{
	size_t end = text->len, start;

	while (end && strchr(" \t\n", text->data[end - 1]))
		end--;
	for (start = end; start && text->data[start - 1] != '\n' && end - start < LONGEST_LEAD;)
		start--;
	return xstrndup(str_text(text) + start, end - start);
}

struct piece *pieces_open(struct pieces *pieces, enum piece_kind kind, bool fresh)
{
	struct piece *last = pieces->count ? &pieces->items[pieces->count - 1] : NULL;

	if (last && last->kind == kind && !fresh)
		return last;
	const struct piece next = { kind, .heading = xstrdup(last ? last->heading : ""),
				    .lead = last && last->kind == PIECE_PROSE && kind != PIECE_PROSE
						    ? last_line(&last->text)
						    : xstrdup("") };

	*APPEND(pieces->items, pieces->count) = next;
	return &pieces->items[pieces->count - 1];
}

void pieces_add_prose(struct pieces *pieces, const char *typed)
{
	auto_free char *line = text_plain_spaces(typed);
	bool is_heading = pattern_matches(vocabulary(SAYS_HEADING), line);

	if (!*skip_spaces(line) &&
	    !(pieces->count && pieces->items[pieces->count - 1].kind == PIECE_PROSE))
		return;
	struct piece *piece = pieces_open(pieces, PIECE_PROSE, is_heading);

	if (is_heading)
		set_owned(&piece->heading, xstrndup(line, MIN(strlen(line), LONGEST_LEAD)));
	str_add_text(&piece->text, line);
}

void piece_note_repair(struct piece *piece, const char *repair)
{
	if (!strv_has(&piece->repairs, repair))
		strv_add(&piece->repairs, repair);
}

static void add_magic(struct piece *piece, const struct statement *s)
{
	static struct pattern timed = { .source = "^(\\s*)%time(?:it)?(?: -\\w ?\\d*)* +" };
	auto_free char *bare = pattern_replace(&timed, s->text.data, "$1");

	piece_note_repair(piece, N_("took out notebook magics and shell commands"));
	if (!streq(bare, s->text.data))
		str_add_text(&piece->text, bare);
	else
		str_add_format(&piece->text, "%.*s# %s", (int)s->indent, s->text.data,
			       s->text.data + s->indent);
}

void piece_add_statement(struct piece *piece, const struct statement *s, bool shown)
{
	if (s->repaired)
		piece_note_repair(piece,
				  N_("replaced full-width punctuation and typographic quotes"));
	if (s->class == PYTHON_NOT && pattern_matches(&magic, s->text.data)) {
		add_magic(piece, s);
	} else if (shown && statement_shows_value(s)) {
		/* The inner brackets keep `a, b` one value. */
		bool is_tuple = false;

		for (size_t i = 0; i < s->count; i++)
			is_tuple |= !s->tokens[i].depth && token_is(s, i, ",");
		piece_note_repair(piece, N_("printed the values that a prompt would have shown"));
		str_add_format(&piece->text,
			       is_tuple ? "print(repr((%.*s)))%s" : "print(repr(%.*s))%s",
			       (int)s->code_end, s->text.data, s->text.data + s->code_end);
	} else {
		str_add_text(&piece->text, str_text(&s->text));
	}
}

enum role {
	OTHER,
	LOGGED,
	FILLER,
	DOUBTFUL,
	CODE
};

struct lines {
	struct line {
		struct statement statement;
		enum role role;
	} * items;
	size_t count;
};

static void lines_clear(struct lines *lines)
{
	for (size_t i = 0; i < lines->count; i++)
		statement_clear(&lines->items[i].statement);
	free(lines->items);
}

static enum role role_of_line(const struct statement *s, bool fenced)
{
	/* A typo must stay in, or the script would pass without its last line. */
	static struct pattern botched = {
		.source =
			"^\\s*(?:[A-Za-z_][\\w.\\[\\], ]{0,80} = (?!tensor\\(|Tensor\\(shape|array\\(|\\[)|(?:print|\\w+(?:\\.\\w+)+)\\(|(?:def|class) \\w+\\()"
	};
	static struct pattern heading = { .source = "^##" };

	if (s->class == PYTHON_BLANK || s->class == PYTHON_COMMENT)
		return fenced || !pattern_matches(&heading, str_text(&s->text)) ? FILLER : OTHER;
	if (s->class >= PYTHON_CALL)
		return CODE;
	if (pattern_matches(vocabulary(SAYS_LOG_LINE), s->text.data))
		return LOGGED;
	if (s->class == PYTHON_VALUE)
		return DOUBTFUL;
	return pattern_matches(&magic, s->text.data) ||
			       (fenced && pattern_matches(&botched, s->text.data))
		       ? CODE
		       : OTHER;
}

static void read_lines(struct lines *out, const char *text, bool fenced)
{
	static struct pattern frame = {
		.source =
			"File \".*\", line \\d|\\.py:\\d+: \\w*Warning|\\.py:\\d+: in |In file \\S+\\.py|\\.py in \\S+\\("
	};
	bool quotes_source = false, in_log = false;

	while (*text) {
		struct line *line = APPEND(out->items, out->count);

		statement_read(&line->statement, text);
		text += line->statement.length;
		line->role = role_of_line(&line->statement, fenced);
		/* What a traceback quotes is not the script. */
		if (line->role != FILLER && (quotes_source || (in_log && line->statement.indent)))
			line->role = LOGGED;
		in_log = line->role == LOGGED;
		quotes_source = line->statement.class == PYTHON_NOT &&
				pattern_matches(&frame, line->statement.text.data);
	}
}

/* Printed values have no arithmetic, and name nothing but types and keywords. */
static bool computes(const struct statement *s)
{
	static const char *const constants[] = { "nan",	 "inf",	 "True", "False",
						 "None", "nanj", "infj" };

	for (size_t i = 0; i < s->count; i++) {
		bool is_variable = s->tokens[i].kind == TOKEN_NAME && !token_is(s, i - 1, "=") &&
				   !token_is(s, i - 1, ".") && !token_is(s, i + 1, "=") &&
				   !token_is(s, i + 1, "(") && !token_is(s, i + 1, ":") &&
				   !token_is(s, i + 1, ".");

		for (size_t j = 0; j < COUNT(constants); j++)
			is_variable &= !token_is(s, i, constants[j]);
		if (is_variable || (s->tokens[i].kind == TOKEN_MARK &&
				    strchr("*/%@&|^", s->text.data[s->tokens[i].start])))
			return true;
	}
	return false;
}

static bool is_printed_value(const struct statement *s)
{
	return pattern_matches(vocabulary(SAYS_PRINTED_VALUE), s->text.data) && !computes(s);
}

/* An expression such as `a / b` or `x.shape`, whose value a notebook would show. */
static bool is_shown_expression(const struct line *line)
{
	return line->role == DOUBTFUL &&
	       (line->statement.tokens[0].kind == TOKEN_NAME || computes(&line->statement)) &&
	       !is_printed_value(&line->statement);
}

/* One past the last line of the code that starts at `first`; `first` if that is too little to be
 * code. */
static size_t find_end(const struct lines *lines, size_t first, bool fenced, size_t *searched)
{
	static struct pattern telling = {
		.source =
			"^\\s*(?:import \\w|from [\\w.]+ import |def \\w+\\(|class \\w|print\\(|assert )|\\w\\.\\w+\\("
	};
	static struct pattern imports = { .source = "^\\s*(?:import|from) " };
	size_t end = first, code = 0, others = 0, pending = 0, i;
	bool tells = false, stands_alone = fenced;

	for (i = first; i < lines->count; i++) {
		const struct line *line = &lines->items[i];

		if (line->role == LOGGED || (line->role == OTHER && (!fenced || ++pending > 8)))
			break;
		if (line->role != CODE && !(fenced && !pending && is_shown_expression(line) &&
					    (line->statement.count > 1 || i + 1 == lines->count)))
			continue;
		end = i + 1;
		code++;
		others += pending;
		pending = 0;
		tells |= pattern_matches(&telling, line->statement.text.data);
		stands_alone |= code > 1 || pattern_matches(&imports, line->statement.text.data);
	}
	*searched = end;
	while (fenced && end < lines->count && lines->items[end].role == FILLER)
		end++;
	return (tells || (fenced && !others && end == lines->count && !first)) && stands_alone &&
			       others < code
		       ? end
		       : first;
}

static void dedent(struct piece *piece, size_t margin)
{
	auto_str struct str text = piece->text;

	piece->text = (struct str){ 0 };
	for (const char *at = str_text(&text); *at;) {
		size_t skip = MIN(margin, strspn(at, " \t")), len = strcspn(at, "\n");

		len += at[len] == '\n';
		str_add(&piece->text, at + skip, len - skip);
		at += len;
	}
	piece_note_repair(piece, N_("removed the indentation of a whole block"));
}

static void add_code(struct pieces *pieces, struct line *first, struct line *end,
		     struct str *output)
{
	struct piece *piece = pieces_open(pieces, PIECE_CODE, true);
	const struct line *last = end - 1;
	size_t margin = SIZE_MAX;

	while (last->role == FILLER)
		last--;
	for (struct line *line = first; line < end; line++) {
		const struct statement *s = &line->statement;

		if (s->count)
			margin = MIN(margin, s->indent);
		if (line->role != CODE && line->role != FILLER && is_printed_value(s) &&
		    !token_is(s, 0, "...")) {
			piece_note_repair(piece,
					  N_("took out output that was pasted into the code"));
			str_add_text(output, s->text.data);
		} else if (line->role == OTHER &&
			   pattern_matches(vocabulary(SAYS_PROSE_IN_CODE), s->text.data)) {
			piece_note_repair(piece, N_("made a comment of prose among the code"));
			str_add_format(&piece->text, "# %s", s->text.data);
		} else {
			piece_add_statement(piece, s, line == last && is_shown_expression(line));
		}
	}
	if (margin && margin != SIZE_MAX)
		dedent(piece, margin);
}

/* python -c "..." */
static void add_one_liner(struct pieces *pieces, const char *text)
{
	static struct pattern command = {
		.source = "\\bpython[\\d.]* -c +(?|\"((?:[^\"\\\\]++|\\\\.)*+)\"|'([^']*+)')"
	};
	static struct pattern escape = { .source = "\\\\([\"$`\\\\])" };
	auto_strv struct strv groups = { 0 };

	if (!pattern_capture(&groups, &command, text) || strstr(groups.items[1], "python") ||
	    strstr(groups.items[1], "__version__"))
		return;
	auto_free char *code = pattern_replace(&escape, groups.items[1], "$1");
	struct piece *piece = pieces_open(pieces, PIECE_CODE, true);

	str_add_format(&piece->text, "%s\n", skip_spaces(code));
	piece_note_repair(piece, N_("took the code out of a 'python -c' command"));
}

/* With no fence, output goes from a line that announces it for as long as the lines have values. */
static bool is_unfenced_output(const struct pieces *pieces, const char *line)
{
	static struct pattern has_value = {
		.source = "(?s)^\\s*(?:[-\\d.e+\\s]+|True|False|nan|.*[\\[(=].*\\d.*)\\s*\\z"
	};
	const struct piece *last = pieces->count ? &pieces->items[pieces->count - 1] : NULL;
	auto_free char *lead = last && last->kind == PIECE_PROSE ? last_line(&last->text) : NULL;

	return last && last->kind != PIECE_CODE && *skip_spaces(line) && *line != '!' &&
	       *line != '<' &&
	       pattern_matches(vocabulary(SAYS_OUTPUT_FOLLOWS), lead ? lead : last->lead) &&
	       (lead || last->is_unfenced) && pattern_matches(&has_value, line);
}

static void add_words(struct pieces *pieces, const char *text, bool fenced, bool *fresh)
{
	if (!fenced && is_unfenced_output(pieces, text)) {
		struct piece *piece = pieces_open(pieces, PIECE_OUTPUT, false);

		piece->is_unfenced = true;
		str_add_text(&piece->text, text);
	} else if (!fenced) {
		pieces_add_prose(pieces, text);
	} else if (!*fresh || *skip_spaces(text)) {
		str_add_text(&pieces_open(pieces, PIECE_OUTPUT, *fresh)->text, text);
	}
	*fresh &= !*skip_spaces(text);
}

void pieces_add_stretch(struct pieces *pieces, const char *typed, bool fenced)
{
	/* As JSON, a notebook's error would read as a Python dictionary. */
	auto_free char *text = unwrap_notebook_errors(typed);
	CLEANUP(lines_clear) struct lines lines = { 0 };
	size_t searched = 0;
	bool fresh = true;

	if (pieces_add_transcript(pieces, text, fenced))
		return;
	add_one_liner(pieces, text);
	read_lines(&lines, text, fenced);
	for (size_t i = 0; i < lines.count;) {
		size_t start = i;
		auto_str struct str output = { 0 };

		while (fenced && !i && start < lines.count && lines.items[start].role == FILLER)
			start++;
		size_t end =
			start >= searched && start < lines.count && lines.items[start].role == CODE
				? find_end(&lines, start, fenced, &searched)
				: start;

		if (end == start) {
			add_words(pieces, str_text(&lines.items[i++].statement.text), fenced,
				  &fresh);
			continue;
		}
		add_code(pieces, &lines.items[i], &lines.items[end], &output);
		fresh = true;
		add_words(pieces, str_text(&output), fenced, &fresh);
		i = end;
	}
}
