#include "recognise/failures.h"

#include <sys/param.h>

#include "recognise/agreement.h"
#include "recognise/edits.h"

/* Of a message, in words. */
#define FEWEST_TELLING 4
#define SHORTEST_SENTENCE 6
#define MOST_COMPARED 30
/* A part of a message that is this long cannot be that of another. */
#define LONG_PART 20
/* From this length, the issue may lack a word at either end. */
#define SHORTEST_WITH_GAP 12
/* A message that was reworded keeps so many words of so many letters. */
#define FEWEST_SHARED 2
#define LONG_WORD 5

/* Only the letters, since terminals wrap lines and OCR loses spaces. No device's name counts. */
static char *letters_of(const char *text)
{
	static struct pattern left_out = { .source = "cuda|[cg]pu| " };
	auto_free char *words = plain_words(text);

	return pattern_replace(&left_out, words, "");
}

/* Append the words with which a message starts: its first sentence, or more if that is short. */
static void list_first_words(struct strv *out, const char *message)
{
	static struct pattern sentence_end = { .source = "(?<=[^:\\s])\\h*\\n|\\. " };
	auto_free char *parted = pattern_replace(&sentence_end, message, "\x1e");
	auto_strv struct strv sentences = { 0 };

	strv_add_split(&sentences, parted, "\x1e");
	for (size_t i = 0; i < sentences.len && out->len < SHORTEST_SENTENCE; i++) {
		auto_free char *normal = message_normalise(sentences.items[i]);
		auto_free char *words = plain_words(normal);

		/* The lines after the first may have a run's own numbers and paths. */
		if (out->len < FEWEST_TELLING || !strchr(message, '\n'))
			strv_add_split(out, words, " ");
	}
}

/* Whether the letters have `count` of the words in a row, from the word at `first`. */
static bool has_words(const char *letters, const struct strv *words, size_t first, size_t count)
{
	auto_str struct str row = { 0 };

	for (size_t i = first; i < first + count; i++)
		str_add_text(&row, words->items[i]);

	auto_free char *wanted = letters_of(str_text(&row));

	return strstr(letters, wanted) != NULL;
}

/* Whether a passage's letters have an error's message. Its numbers may differ. */
static bool has_message(const char *letters, const char *type, const char *message)
{
	auto_strv struct strv words = { 0 };

	list_first_words(&words, message);
	if (words.len < FEWEST_TELLING) {
		auto_free char *whole = xformat("%s %s", type, message);
		auto_free char *wanted = letters_of(whole);

		return words.len && strstr(letters, wanted);
	}

	size_t count = MIN(words.len, MOST_COMPARED);
	size_t needed = count < SHORTEST_WITH_GAP ? count : MIN(count - 1, LONG_PART);

	for (size_t first = 0; first + needed <= count; first++)
		if (has_words(letters, &words, first, needed))
			return true;
	return false;
}

/* In a long message, a short quotation is a detail that may change from one release to the next. */
static bool has_message_but_for_quotes(const char *passage, const struct event *error)
{
	static struct pattern quoted = { .source = "'\\w{1,3}'" };
	auto_free char *message = pattern_replace(&quoted, error->cause, "");
	auto_free char *bare = pattern_replace(&quoted, passage, "");
	auto_free char *letters = letters_of(bare);
	auto_strv struct strv words = { 0 };

	list_first_words(&words, message);
	return words.len >= SHORTEST_WITH_GAP && has_message(letters, error->cause_type, message);
}

static bool is_in_issue(const struct event *error, const struct claim *claim)
{
	passages_foreach(passage, &claim->passages) {
		auto_free char *letters = letters_of(passage->text);

		if (passage->stance != STANCE_RIGHT &&
		    (has_message(letters, error->type, error->text) ||
		     has_message(letters, error->cause_type, error->cause) ||
		     has_message_but_for_quotes(passage->text, error)))
			return true;
	}
	return false;
}

bool find_error_in_issue(struct recognition *out, const struct hearing *hearing)
{
	const struct claim *claim = hearing->claim;

	/* Such an issue quotes the error that is due. */
	if ((claim->wants_error && !claim_names_failure(claim)) ||
	    (claim->symptom == SYMPTOM_SIGNAL && !claim->is_vague))
		return false;
	events_foreach(event, hearing->account) {
		bool is_fatal = event->kind == EVENT_RAISED || event->kind == EVENT_LACKED;
		bool is_printed = event->kind == EVENT_CAUGHT ||
				  (event->kind == EVENT_WARNED && claim->minds_a_warning);

		/* A module that we did not install is no bug, whatever the issue lacks. */
		if (!(is_fatal || is_printed) || event->is_reference ||
		    (event->kind == EVENT_LACKED && !strchr(event->text, '.')) ||
		    is_error_of_placeholder(hearing->script, event->text) ||
		    !is_in_issue(event, claim))
			continue;
		if (is_fatal)
			return bug_is_error(out, BASIS_ERROR, hearing, event);
		/* A script that catches errors prints more, and all of that must be as reported. */
		if (!hearing->agreement->is_contradicted)
			return bug_is_message(out, BASIS_ERROR, hearing, event);
	}
	return false;
}

bool error_may_be_ours(const struct event *error, const struct hearing *hearing)
{
	static struct pattern of_a_device = {
		.source = "(?i)cpu|cuda|gpu|triton|driver|device|not implemented for|not registered"
	};
	const struct claim *claim = hearing->claim;
	bool lacks_device = hearing->was_moved || claim->hardware > DEVICE_CPU;

	return hearing->account->is_obstructed || hearing->script->undefined.len ||
	       hearing->script->defect == DEFECT_INCOMPLETE || error->is_import ||
	       (lacks_device && pattern_matches(&of_a_device, error->cause));
}

bool error_fits_claim(const struct event *error, const struct claim *claim)
{
	if (!claim_names_failure(claim) || (claim->is_vague && claim->symptom == SYMPTOM_SIGNAL))
		return true;
	return claim->symptom == SYMPTOM_EXCEPTION &&
	       (strstr(claim->whole, error->type) && strstr(claim->whole, error->cause_type));
}

static bool is_check_of_machine(const char *code)
{
	static struct pattern machine = {
		.source =
			"(?i)is_available|device_count|version|exists|is_?(?:file|dir)|environ|argv|platform|is_cuda|\\.device\\b"
	};

	return pattern_matches(&machine, code);
}

bool script_checks_itself(const struct script *script)
{
	static struct pattern check = {
		.source = "(?m)^[^#\\n]*\\b(?:assert\\b|assert_\\w+\\(|assert[A-Z]\\w+\\().*"
	};
	const struct str *text = &script->text;
	struct span found = { 0 };

	while (pattern_search(&found, &check, str_text(text), text->len, found.end) ==
	       SEARCH_FOUND) {
		auto_free char *line = xstrndup(text->data + found.start, found.end - found.start);

		if (!is_check_of_machine(line))
			return true;
	}
	return false;
}

static bool is_own_check(const struct event *error, const struct hearing *hearing)
{
	auto_free char *code = script_statement_at(hearing->script, error->line);

	/* On one device, a check of two fails only by its own fault, as on a NaN. */
	return error->is_check && !is_check_of_machine(code) &&
	       !(hearing->was_moved && hearing->claim->viewpoint.compares_devices);
}

static bool is_internal(const struct event *error)
{
	auto_free char *all = xformat("%s: %s", error->type, error->text);

	return pattern_matches(frameworks_pattern(WORDS_INTERNAL_ERROR), all);
}

static bool is_in_named_call(const struct event *error, const struct hearing *hearing)
{
	auto_free char *code = script_statement_at(hearing->script, error->line);

	strv_foreach(call, &error->calls)
		if (call_computes(*call) && strstr(hearing->claim->title, *call) &&
		    (strstr(code, *call) || error->line == error->statement))
			return true;
	return false;
}

/* Whether a log that was cut off has the error's type, and the statement that raised it. */
static bool is_in_cut_log(const struct event *error, const struct hearing *hearing)
{
	auto_free char *code = script_statement_at(hearing->script, error->line);

	passages_foreach(passage, &hearing->claim->passages)
		if (passage->kind == PASSAGE_OUTPUT && *code && strstr(passage->text, code) &&
		    strstr(passage->text, error->type))
			return true;
	return false;
}

/* The issue says little more than that this call fails, or has the error only in a picture. */
static bool fails_in_named_call(const struct event *error, const struct hearing *hearing)
{
	const struct claim *claim = hearing->claim;
	bool complains = claim->symptom == SYMPTOM_SOME_ERROR ||
			 (claim->symptom == SYMPTOM_NONE && claim->has_picture);

	return complains && (is_in_named_call(error, hearing) || is_in_cut_log(error, hearing)) &&
	       !claim->wants_error &&
	       (hearing->is_claimed || !is_error_of_absence(error->type, error->text));
}

/* A release that stands in may word the error anew. It still refuses the type that the title names.
 */
static bool refuses_named_type(const struct event *error, const struct hearing *hearing)
{
	static struct pattern type = {
		.source = "(?<![a-z])(?:bool|(?:u?int|b?float|complex)\\d+)(?![a-z\\d])"
	};
	static struct pattern refusal = { .source = "(?i)not (?:registered|implemented|support)" };
	const struct claim *claim = hearing->claim;
	auto_strv struct strv groups = { 0 };
	auto_free char *first_words = xstrndup(error->text, strcspn(error->text, "."));

	return claim->symptom == SYMPTOM_EXCEPTION && !claim->wants_error && hearing->is_near &&
	       !hearing->is_claimed && !hearing->was_moved && !error->is_import &&
	       pattern_capture(&groups, &type, claim->title) &&
	       strstr(first_words, groups.items[0]) && pattern_matches(&refusal, first_words) &&
	       error->named_call && is_in_named_call(error, hearing);
}

/* Whether two messages have enough long words in common to be about one thing. */
static bool share_words(const char *one, const char *other)
{
	auto_free char *words = plain_words(one), *other_words = plain_words(other);
	auto_strv struct strv list = { 0 }, shared = { 0 };

	strv_add_split(&list, words, " ");
	for (size_t i = 0; i < MIN(list.len, MOST_COMPARED); i++)
		if (strlen(list.items[i]) >= LONG_WORD && strstr(other_words, list.items[i]) &&
		    !strv_has(&shared, list.items[i]))
			strv_add(&shared, list.items[i]);
	return shared.len >= FEWEST_SHARED;
}

/* It may also keep only the error's type, its line and a few words. A fix keeps the first two. */
static bool fails_at_logged_line(const struct event *error, const struct hearing *hearing)
{
	const struct claim *claim = hearing->claim;
	const struct signature *logged = claim_logged_failure(claim);
	auto_free char *code = script_statement_at(hearing->script, error->line);

	if (!logged || !streq(logged->type, error->type) || !hearing->is_near ||
	    hearing->is_claimed || claim->hardware > DEVICE_CPU || claim->viewpoint.compiles ||
	    is_error_of_absence(error->type, error->text))
		return false;
	if (pattern_matches(frameworks_pattern(WORDS_INTERNAL_ERROR), logged->message) ||
	    !share_words(logged->message, error->text))
		return false;
	for (size_t i = 0; i < logged->frame_count; i++)
		if (streq(logged->frames[i].source, code))
			return is_in_named_call(error, hearing);
	return false;
}

static bool crash_fits_claim(const struct hearing *hearing)
{
	const struct account *account = hearing->account;
	enum symptom symptom = hearing->claim->symptom;

	if (!account->signal || account->is_obstructed || !account->count ||
	    account->items[account->count - 1].is_import ||
	    account->items[account->count - 1].is_reference)
		return false;
	if (symptom == SYMPTOM_SIGNAL)
		return true;
	return !hearing->script->undefined.len && !claim_names_failure(hearing->claim) &&
	       (hearing->is_near || symptom <= SYMPTOM_SOME_ERROR);
}

bool find_telling_failure(struct recognition *out, const struct hearing *hearing)
{
	const struct claim *claim = hearing->claim;
	const struct event *error = account_first_error(hearing->account);

	if (crash_fits_claim(hearing))
		return bug_is_crash(out, hearing);
	if (error && refuses_named_type(error, hearing))
		return bug_is_error(out, BASIS_NAMED_CALL, hearing, error);
	if (!error || error_may_be_ours(error, hearing) || !error_fits_claim(error, claim))
		return false;
	if (is_own_check(error, hearing))
		return bug_is_error(out, BASIS_OWN_CHECK, hearing, error);
	if (is_internal(error) && hearing->is_near && claim->symptom <= SYMPTOM_SIGNAL)
		return bug_is_error(out, BASIS_INTERNAL_ERROR, hearing, error);
	if (fails_in_named_call(error, hearing) || fails_at_logged_line(error, hearing))
		return bug_is_error(out, BASIS_NAMED_CALL, hearing, error);
	return false;
}
