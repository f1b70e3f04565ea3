#include <ctype.h>
#include <signal.h>

#include "issue/claim.h"
#include "issue/vocabulary.h"
#include "verdict/log.h"

#define MOST_LOGS 100
#define MOST_LINES 20 /* of a wrong output that are looked for */
#define MOST_EXPRESSION (4 * KIB)

const char *symptom_name(enum symptom symptom)
{
	static const char *const names[] = { NULL,   "error", "exception", "signal",
					     "hang", "nan",   "output" };

	return names[symptom];
}

bool speaks_of_the_good(const char *words)
{
	return pattern_matches(vocabulary(SAYS_GOOD), words) &&
	       !pattern_matches(vocabulary(SAYS_NOT_GOOD), words);
}

static bool is_wished(const struct piece *piece)
{
	return speaks_of_the_good(piece->lead) ||
	       (pattern_matches(vocabulary(SAYS_EXPECTED_HEADING), piece->heading) &&
		!pattern_matches(vocabulary(SAYS_ACTUAL), piece->lead));
}

/* "It was fine in 1.26" does not make the traceback after it the good outcome. */
static bool is_wished_error(const struct piece *piece)
{
	return is_wished(piece) && (!speaks_of_the_good(piece->lead) ||
				    pattern_matches(vocabulary(SAYS_WISHED_ERROR), piece->lead));
}

/* Scripts often have their outcome in a comment, or in a string at the end. */
static char *remarks_of(const struct piece *piece)
{
	auto_statement struct statement s = { 0 };
	struct str remarks = { 0 };

	for (const char *at = str_text(&piece->text); *at; at += s.length) {
		statement_read(&s, at);
		const char *remark =
			s.class == PYTHON_NOT ? NULL : strchr(str_text(&s.text) + s.code_end, '#');

		if (remark && !pattern_matches(vocabulary(SAYS_WISH), remark))
			str_add_text(&remarks, remark + 1 + (remark[1] == ' '));
		else if (s.count == 1 && !s.indent && s.tokens[0].len > 6 &&
			 s.tokens[0].kind == TOKEN_LITERAL)
			str_add_format(&remarks, "%.*s\n", (int)s.tokens[0].len - 6,
				       s.text.data + 3);
	}
	return str_take(&remarks);
}

/* The sentences that say what happens, as opposed to what should, or does not. */
static char *statements_of(const char *title, const struct pieces *pieces)
{
	auto_str struct str all = { 0 };

	str_add_format(&all, "%s\n", title);
	for (const struct piece *piece = pieces->items; piece < pieces->items + pieces->count;
	     piece++) {
		auto_free char *remarks = piece->kind == PIECE_CODE ? remarks_of(piece) : NULL;

		if (remarks || (piece->kind == PIECE_PROSE && !is_wished(piece)))
			str_add_text(&all, remarks ? remarks : str_text(&piece->text));
	}
	return pattern_replace(vocabulary(SAYS_UNSAID), all.data, " ");
}

static int named_signal(const char *words)
{
	static const struct {
		enum words words;
		int signal;
	} names[] = {
		{ SAYS_SIGSEGV, SIGSEGV }, { SAYS_SIGFPE, SIGFPE }, { SAYS_SIGABRT, SIGABRT },
		{ SAYS_SIGILL, SIGILL },   { SAYS_SIGBUS, SIGBUS },
	};

	for (size_t i = 0; i < COUNT(names); i++)
		if (pattern_matches(vocabulary(names[i].words), words))
			return names[i].signal;
	return 0;
}

/* The first failure after the script, or else the last before it. A crash outranks the errors that
 * it is compared with. */
static bool read_logs(struct claim *claim, const struct pieces *pieces, size_t after,
		      bool only_crashes)
{
	auto_signatures struct signatures best = { 0 };
	int best_worth = 0;

	for (size_t i = 0, tried = 0; i < pieces->count && tried < MOST_LOGS; i++) {
		const struct piece *piece = &pieces->items[i];
		auto_free char *remarks = piece->kind == PIECE_CODE ? remarks_of(piece) : NULL;
		const struct str log =
			remarks ? (struct str){ remarks, strlen(remarks), 0 } : piece->text;
		auto_signatures struct signatures found = { 0 };
		auto_error struct error none = { 0 };

		if (!log.len || (tried++, log_read_failures(&found, &log, &none) < 0))
			continue;
		const struct signature *final = signatures_final(&found);
		bool crashed = final->kind == SIGNATURE_SIGNAL;
		int worth = 1 + 8 * crashed + 4 * (i >= after) +
			    2 * (final->frame_count || final->native.len);

		if (worth <= best_worth ||
		    (!crashed && (only_crashes || (!remarks && is_wished_error(piece)))))
			continue;
		best_worth = worth;
		signatures_clear(&best);
		signatures_move(&best, &found);
	}
	if (!best.count)
		return false;
	claim->symptom = signatures_final(&best)->kind == SIGNATURE_SIGNAL ? SYMPTOM_SIGNAL
									   : SYMPTOM_EXCEPTION;
	signatures_move(APPEND(claim->expect.logs, claim->expect.log_count), &best);
	return true;
}

static void expect_any_crash(struct claim *claim)
{
	static const int signals[] = { SIGFPE, SIGABRT, SIGILL, SIGSEGV };
	struct signatures *any = APPEND(claim->expect.logs, claim->expect.log_count);

	for (size_t i = 0; i < COUNT(signals); i++)
		signatures_add(any, &(struct signature){ .kind = SIGNATURE_SIGNAL,
							 .signal = signals[i],
							 .message = xstrdup("") });
}

/* Layout differs between terminals and releases, so only the words and numbers count. */
static void add_loosely(struct str *regex, const char *line)
{
	for (const char *c = skip_spaces(line); *c && *c != '\n'; c++) {
		bool in_word = isalnum((unsigned char)*c) || *c == '_' || (*c & 0x80);
		bool is_space = *c == ' ' || *c == '\t', is_mark = strchr("[](),", *c);

		if ((is_space || is_mark) && !ends_with(str_text(regex), "\\s*"))
			str_add_text(regex, "\\s*");
		if (in_word)
			str_add_char(regex, *c);
		else if (!is_space)
			str_add_format(regex, is_mark ? "\\%c\\s*" : "\\%c", *c);
	}
}

static void list_values(struct strv *out, const char *text)
{
	static struct pattern value = { .source = "(?i)\\d|\\b(?:true|false|none|nan|inf)\\b" };
	auto_strv struct strv lines = { 0 };

	strv_add_split(&lines, text, "\n");
	strv_foreach(line, &lines)
		if (out->len <= MOST_LINES && pattern_matches(&value, *line) &&
		    !pattern_matches(vocabulary(SAYS_OUTPUT_NOISE), *line))
			strv_add_owned(out, trimmed(*line));
}

/* All of the lines, whole and in order. NULL if there are none, or too many to be a result. */
static char *expression_for(const struct strv *lines)
{
	auto_str struct str regex = { 0 };

	strv_foreach(line, lines) {
		str_add_text(&regex, regex.len ? "(?s:.*?)^[ \\t]*" : "^[ \\t]*");
		add_loosely(&regex, *line);
		str_add_text(&regex, "[ \\t]*$");
	}
	return lines->len && lines->len <= MOST_LINES && regex.len < MOST_EXPRESSION
		       ? str_take(&regex)
		       : NULL;
}

/* "Expected: 3" and "Actual: 4", on lines of their own. */
static void read_labelled(struct strv *actual, struct strv *wished, const char *text)
{
	auto_strv struct strv groups = { 0 };

	if (!actual->len && pattern_capture(&groups, vocabulary(SAYS_ACTUAL_LABEL), text) &&
	    !pattern_matches(vocabulary(SAYS_SENTENCE), groups.items[1]))
		list_values(actual, groups.items[1]);
	if (!wished->len && pattern_capture(&groups, vocabulary(SAYS_EXPECTED_LABEL), text))
		list_values(wished, groups.items[1]);
}

static void read_outputs(struct strv *actual, struct strv *wished, const struct pieces *pieces,
			 size_t after)
{
	size_t first = after;

	/* A session's earlier results are part of what was seen. */
	while (first &&
	       (pieces->items[first].continues || pieces->items[first].kind == PIECE_OUTPUT))
		first--;
	for (size_t i = first; i < pieces->count; i++) {
		const struct piece *piece = &pieces->items[i];

		if (piece->kind == PIECE_CODE && i > after && !piece->continues)
			break;
		if (piece->kind != PIECE_OUTPUT ||
		    pattern_matches(vocabulary(SAYS_ENVIRONMENT_HEADING), piece->heading))
			continue;
		bool is_right = is_wished(piece) || (i + 1 < pieces->count &&
						     pattern_matches(vocabulary(SAYS_THAT_IS_RIGHT),
								     str_text(&piece[1].text)));

		if (is_right && !wished->len)
			list_values(wished, piece->text.data);
		else if (!is_right && (!actual->len || i <= after + 1))
			list_values(actual, piece->text.data);
	}
	for (size_t i = after; i < pieces->count; i++) {
		auto_free char *remarks = i == after ? remarks_of(&pieces->items[i]) : NULL;

		if (pieces->items[i].kind == PIECE_PROSE)
			read_labelled(actual, wished, pieces->items[i].text.data);
		else if (remarks && pieces->items[i].kind == PIECE_CODE)
			read_labelled(actual, wished, remarks);
	}
}

static bool read_wrong_result(struct claim *claim, const char *said, const char *title,
			      const struct pieces *pieces, size_t after)
{
	auto_strv struct strv actual = { 0 }, wished = { 0 };
	auto_error struct error ignored = { 0 };
	bool complains = pattern_matches(vocabulary(SAYS_WRONG), title);

	for (size_t i = 0; i < pieces->count; i++)
		complains |= pieces->items[i].kind == PIECE_PROSE &&
			     pattern_matches(vocabulary(SAYS_WRONG), pieces->items[i].text.data);
	read_outputs(&actual, &wished, pieces, after);
	auto_free char *seen = strv_join(&actual, "\n"), *hoped = strv_join(&wished, "\n"),
		       *regex = expression_for(&actual);

	/* A script that starts from a NaN would print one in any release. */
	if (pattern_matches(vocabulary(SAYS_NAN), said) &&
	    (!*seen || pattern_matches(vocabulary(SAYS_NAN), seen)) &&
	    !pattern_matches(vocabulary(SAYS_NAN), hoped)) {
		static struct pattern makes_one = {
			.source = "(?im)^[^#\\n]*(?:\\.nan\\b|float\\(.nan)"
		};

		claim->expect.nan = !pattern_matches(&makes_one, str_text(&claim->scripts[0].text));
		claim->symptom = claim->expect.nan ? SYMPTOM_NAN : SYMPTOM_NONE;
	}
	if (claim->expect.nan || !regex || !claim->script_count || streq(seen, hoped) ||
	    !(complains || pattern_matches(vocabulary(SAYS_NAN), said)) ||
	    expectation_add_regex(&claim->expect, regex, &ignored) < 0)
		return claim->expect.nan;
	claim->symptom = SYMPTOM_OUTPUT;
	claim->wrong_output = TAKE(seen);
	claim->right_output = expression_for(&wished);
	return true;
}

/* "It raises `ValueError: bad axis`", or only its type. */
static bool read_quoted_error(struct claim *claim, const char *said)
{
	static struct pattern type = { .source = "\\b[A-Z][a-z]\\w*Error\\b" };
	auto_strv struct strv groups = { 0 };
	auto_error struct error ignored = { 0 };
	auto_str struct str regex = { 0 };

	if (pattern_capture(&groups, vocabulary(SAYS_QUOTED_ERROR), said)) {
		str_add_format(&regex, "\\b%s: .*", groups.items[1]);
		add_loosely(&regex, groups.items[2]);
	} else if (pattern_capture(&groups, &type, said)) {
		str_add_format(&regex, "^[\\w.]*\\b%s\\b", groups.items[0]);
		claim->is_vague = true;
	}
	if (!regex.len || expectation_add_regex(&claim->expect, regex.data, &ignored) < 0)
		return false;
	claim->symptom = SYMPTOM_EXCEPTION;
	return true;
}

bool symptom_read(struct claim *claim, const char *title, const struct pieces *pieces, size_t after)
{
	auto_free char *said = statements_of(title, pieces),
		       *headline = xstrndup(said, strcspn(said, "\n"));

	claim->sometimes |= pattern_matches(vocabulary(SAYS_SOMETIMES), said);
	bool is_hang = pattern_matches(vocabulary(SAYS_HANG), headline) && !named_signal(headline);

	if (!is_hang && read_logs(claim, pieces, after, named_signal(headline)))
		return true;
	/* "I am stuck" and "it would crash later" are said in passing, so the title and the outputs
	 * come first. */
	if (!is_hang && claim->script_count && !named_signal(said) &&
	    !pattern_matches(vocabulary(SAYS_CRASH), headline) &&
	    !pattern_matches(vocabulary(SAYS_FAILURE), headline) && !strstr(headline, "Error") &&
	    pattern_matches(vocabulary(SAYS_WRONG), headline) &&
	    read_wrong_result(claim, said, title, pieces, after))
		return true;
	if (!is_hang && (claim->expect.signal = named_signal(said))) {
		claim->symptom = SYMPTOM_SIGNAL;
	} else if (pattern_matches(vocabulary(SAYS_HANG), said)) {
		claim->expect.hang = true;
		claim->symptom = SYMPTOM_HANG;
		claim->is_vague = !is_hang;
	}
	if (claim->symptom || read_quoted_error(claim, said))
		return true;
	if (pattern_matches(vocabulary(SAYS_CRASH), said)) {
		expect_any_crash(claim);
		claim->symptom = SYMPTOM_SIGNAL;
		claim->is_vague = true;
	} else if (!read_wrong_result(claim, said, title, pieces, after) &&
		   pattern_matches(vocabulary(SAYS_FAILURE), said)) {
		claim->symptom = SYMPTOM_SOME_ERROR;
	}
	return claim->symptom > SYMPTOM_SOME_ERROR;
}
