/* What the text proposes that the bug looks like. A run may show that it is something else. */
#include <signal.h>

#include "issue/claim.h"
#include "issue/loosely.h"
#include "issue/vocabulary.h"
#include "verdict/log.h"

#define MOST_LOGS 100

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

static bool is_under_wishes(const struct piece *piece)
{
	return pattern_matches(vocabulary(SAYS_EXPECTED_HEADING), piece->heading);
}

/* "It was fine in 1.26" does not make the traceback after it the good outcome. */
static bool is_wished_error(const struct claim *claim, const struct pieces *pieces, size_t index)
{
	const struct piece *piece = &pieces->items[index];

	return stance_of_piece(pieces, index, &claim->viewpoint) == STANCE_RIGHT &&
	       (!speaks_of_the_good(piece->lead) ||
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

/* A dump of an environment has lines such as "Vulnerability Tsx async abort: Not affected". */
static char *sentences_of(const struct piece *prose)
{
	static struct pattern field = { .source = "(?m)^[^:\\n]{1,50}:\\h.*" };

	if (!pattern_matches(vocabulary(SAYS_ENVIRONMENT_HEADING), prose->heading))
		return xstrdup(str_text(&prose->text));
	return pattern_replace(&field, str_text(&prose->text), "");
}

/* The sentences that say what happens, as opposed to what should, or does not. */
static char *statements_of(const char *title, const struct pieces *pieces)
{
	auto_str struct str all = { 0 };

	str_add_format(&all, "%s\n", title);
	for (const struct piece *piece = pieces->items; piece < pieces->items + pieces->count;
	     piece++) {
		auto_free char *said = NULL;

		if (piece->kind == PIECE_CODE)
			said = remarks_of(piece);
		else if (piece->kind == PIECE_PROSE && !is_under_wishes(piece))
			said = sentences_of(piece);
		str_add_text(&all, said ? said : "");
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
		    (!crashed && (only_crashes || (!remarks && is_wished_error(claim, pieces, i)))))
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

/* "It raises `ValueError: bad axis`", or only its type. */
static bool read_quoted_error(struct claim *claim, const char *said)
{
	static struct pattern type = { .source = "\\b[A-Z][a-z]\\w*Error\\b" };
	auto_strv struct strv groups = { 0 };
	auto_error struct error ignored = { 0 };
	auto_str struct str regex = { 0 };

	if (pattern_capture(&groups, vocabulary(SAYS_QUOTED_ERROR), said)) {
		str_add_format(&regex, "\\b%s: .*", groups.items[1]);
		regex_add_loosely(&regex, groups.items[2]);
	} else if (pattern_capture(&groups, &type, said)) {
		str_add_format(&regex, "^[\\w.]*\\b%s\\b", groups.items[0]);
		claim->is_vague = true;
	}
	if (!regex.len || expectation_add_regex(&claim->expect, regex.data, &ignored) < 0)
		return false;
	claim->symptom = SYMPTOM_EXCEPTION;
	return true;
}

/* Whether any of the prose has those words. */
static bool prose_says(const struct pieces *pieces, enum words words)
{
	for (size_t i = 0; i < pieces->count; i++)
		if (pieces->items[i].kind == PIECE_PROSE &&
		    pattern_matches(vocabulary(words), pieces->items[i].text.data))
			return true;
	return false;
}

bool script_has_nan_input(const struct script *script)
{
	static struct pattern makes_one = { .source = "(?im)^[^#\\n]*(?:\\.nan\\b|float\\(.nan)" };

	return pattern_matches(&makes_one, str_text(&script->text));
}

/* Which result is wrong is for a run to find, so this proposes no expectation. */
static enum symptom wrong_result_in(const struct claim *claim, const char *said, const char *title,
				    const struct pieces *pieces)
{
	if (pattern_matches(vocabulary(SAYS_NAN), said))
		return script_has_nan_input(claim->scripts) ? SYMPTOM_OUTPUT : SYMPTOM_NAN;
	if (pattern_matches(vocabulary(SAYS_WRONG), title) || prose_says(pieces, SAYS_WRONG))
		return SYMPTOM_OUTPUT;
	return SYMPTOM_NONE;
}

static bool headline_is_of_a_result(const char *headline)
{
	return (pattern_matches(vocabulary(SAYS_WRONG), headline) ||
		pattern_matches(vocabulary(SAYS_NAN), headline)) &&
	       !pattern_matches(vocabulary(SAYS_CRASH), headline) &&
	       !pattern_matches(vocabulary(SAYS_FAILURE), headline) && !strstr(headline, "Error");
}

/* A signal, a hang, an error or a crash that a sentence names. Returns whether there is one. */
static bool read_named_failure(struct claim *claim, const char *said, bool is_hang)
{
	if (!is_hang && (claim->expect.signal = named_signal(said))) {
		claim->symptom = SYMPTOM_SIGNAL;
	} else if (pattern_matches(vocabulary(SAYS_HANG), said)) {
		claim->expect.hang = true;
		claim->symptom = SYMPTOM_HANG;
		claim->is_vague = !is_hang;
	} else if (!read_quoted_error(claim, said) &&
		   pattern_matches(vocabulary(SAYS_CRASH), said)) {
		expect_any_crash(claim);
		claim->symptom = SYMPTOM_SIGNAL;
		claim->is_vague = true;
	}
	return claim->symptom != SYMPTOM_NONE;
}

static bool has_unwished_traceback(const struct claim *claim, const struct pieces *pieces)
{
	for (size_t i = 0; i < pieces->count; i++)
		if (strstr(str_text(&pieces->items[i].text), "Traceback (most recent call last)") &&
		    !is_wished_error(claim, pieces, i))
			return true;
	return false;
}

bool symptom_read(struct claim *claim, const char *title, const struct pieces *pieces, size_t after)
{
	auto_free char *said = statements_of(title, pieces);
	auto_free char *headline = xstrndup(said, strcspn(said, "\n"));
	/* A form has a heading such as "Error logs" whatever happened. */
	auto_free char *own_words = pattern_replace(vocabulary(SAYS_OF_THE_FORM), said, "");
	bool is_hang = pattern_matches(vocabulary(SAYS_HANG), headline) && !named_signal(headline);
	bool title_wants_error = pattern_matches(vocabulary(SAYS_DOES_NOT_RAISE), title) ||
				 pattern_matches(vocabulary(SAYS_SHOULD_RAISE), title);

	claim->sometimes |= pattern_matches(vocabulary(SAYS_SOMETIMES), said);
	claim->wants_error |= title_wants_error || prose_says(pieces, SAYS_SHOULD_RAISE);
	claim->says_it_raises |= pattern_matches(vocabulary(SAYS_RAISES), own_words) &&
				 !wrong_result_in(claim, said, title, pieces);
	claim->is_beyond_results |= pattern_matches(vocabulary(SAYS_BEYOND_RESULTS), title);
	claim->minds_a_warning |= pattern_matches(vocabulary(SAYS_WARNING), title);
	/* If the title misses an error, a pasted one is the error that was due. */
	if (!is_hang &&
	    read_logs(claim, pieces, after, named_signal(headline) || title_wants_error))
		return true;

	/* "I am stuck" and "it would crash later" are said in passing, so the title comes first. */
	bool is_of_a_result = !is_hang && !named_signal(said) &&
			      (title_wants_error || headline_is_of_a_result(headline));

	if (!is_of_a_result && read_named_failure(claim, said, is_hang))
		return true;
	/* It was cut off before its last line, or it would have been read. */
	bool has_cut_traceback = !is_of_a_result && has_unwished_traceback(claim, pieces);

	claim->says_it_raises |= has_cut_traceback;
	if (has_cut_traceback ||
	    (!is_of_a_result && pattern_matches(vocabulary(SAYS_FAILURE), headline)))
		claim->symptom = SYMPTOM_SOME_ERROR;
	else
		claim->symptom = wrong_result_in(claim, said, title, pieces);
	if (!claim->symptom && !is_of_a_result &&
	    pattern_matches(vocabulary(SAYS_FAILURE), own_words))
		claim->symptom = SYMPTOM_SOME_ERROR;
	if (!claim->symptom && claim->wants_error)
		claim->symptom = SYMPTOM_OUTPUT;
	return is_of_a_result && claim->symptom > SYMPTOM_SOME_ERROR;
}
