/* Whether words give a result as the one that was seen, or as the right one. */
#include <sys/param.h>

#include "issue/passages.h"
#include "issue/vocabulary.h"

/* Words further from a value than this say nothing of it. */
#define LONGEST_CONTEXT 300

/* The last words of a text that take a stance. */
struct marker {
	enum stance stance;
	size_t end;
};

static void find_marker(struct marker *last, const char *text, enum words words, enum stance stance)
{
	struct span found = { 0 };

	while (pattern_search(&found, vocabulary(words), text, strlen(text), found.end) ==
	       SEARCH_FOUND)
		if (found.end >= last->end)
			*last = (struct marker){ stance, found.end };
}

/* The subject's result is the one that was seen, and another library's is the right one. */
static void find_project(struct marker *last, const char *text, const struct project *subject)
{
	static struct pattern word = { .source = "(?<![A-Za-z\\d./])[A-Za-z]++" };
	struct span found = { 0 };

	while (subject &&
	       pattern_search(&found, &word, text, strlen(text), found.end) == SEARCH_FOUND) {
		auto_free char *name = xstrndup(text + found.start, found.end - found.start);
		const struct project *named = project_called(name);

		if (named == subject)
			*last = (struct marker){ STANCE_SEEN, found.end };
		else if (named &&
			 (named->kind == PROJECT_FRAMEWORK || named->kind == PROJECT_LIBRARY))
			*last = (struct marker){ STANCE_RIGHT, found.end };
	}
}

/* What one clause makes of a result. */
static enum stance stance_of_clause(const char *clause, const struct viewpoint *viewpoint)
{
	struct marker judgement = { 0 }, source = { 0 };

	if (viewpoint->compares_devices && pattern_matches(vocabulary(SAYS_ACCELERATOR), clause) &&
	    !pattern_matches(vocabulary(SAYS_CPU_IN_TITLE), clause))
		return STANCE_OTHER_DEVICE;
	/* What the reporter thinks of a result outranks where it comes from. */
	find_marker(&judgement, clause, SAYS_RIGHT_RESULT, STANCE_RIGHT);
	find_marker(&judgement, clause, SAYS_WRONG_RESULT, STANCE_SEEN);
	if (judgement.stance)
		return judgement.stance;
	/* Of two devices, either may be the wrong one. */
	if (viewpoint->compares_devices)
		return STANCE_UNKNOWN;
	find_project(&source, clause, viewpoint->subject);
	if (viewpoint->compiles && source.stance != STANCE_RIGHT) {
		find_marker(&source, clause, SAYS_EAGER, STANCE_RIGHT);
		find_marker(&source, clause, SAYS_COMPILED, STANCE_SEEN);
	}
	if (source.stance)
		return source.stance;
	return pattern_matches(vocabulary(SAYS_RESULT), clause) ? STANCE_SEEN : STANCE_UNKNOWN;
}

/* Append the clauses of the last sentence of a text. */
static void list_last_clauses(struct strv *out, const char *text)
{
	auto_free char *sentences = pattern_replace(vocabulary(SAYS_SENTENCE_END), text, "\n");
	const char *last_break = strrchr(sentences, '\n');
	auto_free char *clauses = pattern_replace(vocabulary(SAYS_CLAUSE_START),
						  last_break ? last_break : sentences, "\n$0");

	strv_add_split(out, clauses, "\n");
}

enum stance stance_of_words(const char *words, const struct viewpoint *viewpoint)
{
	auto_strv struct strv clauses = { 0 };
	enum stance stance = STANCE_UNKNOWN;

	list_last_clauses(&clauses, words);
	for (size_t i = clauses.len; i-- && !stance;)
		stance = stance_of_clause(clauses.items[i], viewpoint);
	return stance;
}

enum stance stance_of_piece(const struct pieces *pieces, size_t index,
			    const struct viewpoint *viewpoint)
{
	static struct pattern last_stop = { .source = "[.\\x{3002}\\s]+\\z" };
	const struct piece *piece = &pieces->items[index];
	auto_free char *lead = pattern_replace(&last_stop, piece->lead, "");
	/* The lead of a session's output is its input, which is code. */
	bool follows_prose = index && piece[-1].kind == PIECE_PROSE;

	if (piece->kind == PIECE_OUTPUT && index + 1 < pieces->count &&
	    pattern_matches(vocabulary(SAYS_THAT_IS_RIGHT), str_text(&piece[1].text)))
		return STANCE_RIGHT;
	if (pattern_matches(vocabulary(SAYS_EXPECTED_HEADING), piece->heading) &&
	    !pattern_matches(vocabulary(SAYS_WRONG_RESULT), lead))
		return STANCE_RIGHT;
	return follows_prose ? stance_of_words(lead, viewpoint) : STANCE_UNKNOWN;
}

/* As in "7 (expected)" or "7 is wrong": the words right after a value, if they have no other. */
static enum stance stance_after(const struct passage *passage, size_t index)
{
	const struct value *value = &passage->values.items[index];
	auto_free char *rest = xstrndup(passage->text + value->end, LONGEST_CONTEXT);
	auto_strv struct strv groups = { 0 };

	if (!pattern_capture(&groups, vocabulary(SAYS_AFTERTHOUGHT), rest) ||
	    (index + 1 < passage->values.count &&
	     value[1].start < value->end + strlen(groups.items[0])))
		return STANCE_UNKNOWN;
	if (pattern_matches(vocabulary(SAYS_WRONG_RESULT), groups.items[0]))
		return STANCE_SEEN;
	if (pattern_matches(vocabulary(SAYS_RIGHT_RESULT), groups.items[0]))
		return STANCE_RIGHT;
	return STANCE_UNKNOWN;
}

/* The words that lead up to a value, and the start of the value, which may name its library. */
static char *words_before(const struct passage *passage, size_t index)
{
	static struct pattern announced = { .source = "[:\\x{ff1a}][*` ]*\\n[\\s`]*\\z" };
	const struct value *value = &passage->values.items[index];
	size_t from = value->start - MIN(value->start, LONGEST_CONTEXT);
	auto_str struct str words = { 0 };

	/* Earlier values are left out, as their commas and points end no clause. */
	for (size_t i = index - MIN(index, LONGEST_CONTEXT); i < index; i++) {
		const struct value *earlier = &passage->values.items[i];

		if (earlier->start >= from)
			str_add_format(&words, "%.*s _ ", (int)(earlier->start - from),
				       passage->text + from);
		from = MAX(from, earlier->end);
	}
	str_add(&words, passage->text + from, value->start - from);

	auto_free char *joined = pattern_replace(&announced, str_text(&words), " ");
	const char *own = passage->text + value->start;
	size_t module_len = value->wrapper ? strcspn(own, ".(") : 0;

	return xformat("%s %.*s", joined, own[module_len] == '.' ? (int)module_len : 0, own);
}

/* A tensor that names its device says so in an attribute. */
static bool is_on_accelerator(const struct passage *passage, const struct value *value)
{
	auto_free char *own = xstrndup(passage->text + value->start, value->end - value->start);

	return pattern_matches(vocabulary(SAYS_ACCELERATOR), own);
}

static enum stance stance_of_value(const struct passage *passage, size_t index,
				   const struct viewpoint *viewpoint)
{
	auto_free char *before = words_before(passage, index);
	enum stance stance = stance_after(passage, index);

	if (viewpoint->compares_devices &&
	    is_on_accelerator(passage, &passage->values.items[index]))
		return STANCE_OTHER_DEVICE;
	/* Under "Expected", a word such as "result" changes nothing. */
	if (passage->stance > STANCE_SEEN &&
	    !pattern_matches(vocabulary(SAYS_WRONG_RESULT), before))
		return passage->stance;
	if (!stance)
		stance = stance_of_words(before, viewpoint);
	return stance ? stance : passage->stance;
}

void stances_of_values(struct passage *passage, const struct viewpoint *viewpoint)
{
	passage->stances = xcalloc(passage->values.count + 1, sizeof(*passage->stances));
	for (size_t i = 0; i < passage->values.count; i++)
		passage->stances[i] = stance_of_value(passage, i, viewpoint);
}
