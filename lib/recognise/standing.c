/* Whether a plain run has the bug that was recognised, where its expectation cannot tell. */
#include <sys/param.h>

#include "recognise/edits.h"
#include "recognise/likeness.h"
#include "recognise/recognition.h"

bool is_error_of_absence(const char *type, const char *message)
{
	static struct pattern absent = {
		.source = "^(?:\\w+\\.)*(?:Attribute|Import|ModuleNotFound|Name|Syntax)Error\\z"
	};

	return pattern_matches(&absent, type) || strstr(message, "unexpected keyword argument");
}

bool is_error_of_placeholder(const struct script *script, const char *message)
{
	return script->undefined.len && strstr(message, "None");
}

bool raises_cleanly(const struct cell *cell)
{
	const struct recorded_failure *failure = cell->failure;

	return cell->verdict == VERDICT_DIFFERENT_FAILURE && failure && failure->type &&
	       !is_error_of_absence(failure->type, failure->message) &&
	       !pattern_matches(frameworks_pattern(WORDS_INTERNAL_ERROR), failure->summary);
}

/* Whether a value that is printed now is the wrong one again. */
static bool is_again(const struct value *wrong, const struct value *now, bool is_random)
{
	if (!values_have_one_form(wrong, now) || !streq(wrong->label, now->label))
		return false;
	if (values_compare(wrong, now) >= VALUES_NEAR)
		return true;
	if (!is_random)
		return false;
	if (value_is_difference(wrong))
		return differences_are_alike(wrong, now);
	return value_character(wrong) && value_character(wrong) == value_character(now);
}

/* Whether all of the wrong values are printed, in their order. */
static bool prints_the_wrong(const struct recognition *recognition, const struct values *printed)
{
	const struct values *wrong = &recognition->wrong;
	size_t found = 0;

	values_foreach(value, printed)
		if (found < wrong->count &&
		    is_again(&wrong->items[found], value, recognition->is_random))
			found++;
	return wrong->count && found == wrong->count;
}

/* The right value may be another library's, whose types are its own. */
static size_t count_right(const struct values *printed, const struct value *right, bool by_numbers)
{
	size_t count = 0;

	if (!by_numbers)
		return values_count_near(printed, right);
	values_foreach(value, printed)
		count += values_have_one_form(value, right) && !numbers_diverge(value, right);
	return count;
}

/* How many values are the right one itself, and cannot be a wrong one with fewer digits. */
static size_t count_exact(const struct values *printed, const struct value *right,
			  const struct values *wrong)
{
	size_t count = 0;

	values_foreach(value, printed) {
		bool is_exact = values_compare(value, right) == VALUES_EQUAL;

		values_foreach(each, wrong)
			is_exact &= values_compare(value, each) != VALUES_EQUAL;
		count += is_exact;
	}
	return count;
}

/* Scripts often print the right value beside their own, and then the bad run has it too. */
static bool prints_the_right(const struct recognition *recognition, const struct values *printed,
			     const struct values *printed_by_bad)
{
	const struct values *wrong = &recognition->wrong;

	values_foreach(right, &recognition->right) {
		bool by_numbers = !count_right(wrong, right, true);

		if (count_right(printed, right, by_numbers) >
			    count_right(printed_by_bad, right, by_numbers) ||
		    count_exact(printed, right, wrong) > count_exact(printed_by_bad, right, wrong))
			return true;
	}
	return false;
}

static size_t count_of_size(const struct values *printed, const struct value *like)
{
	size_t count = 0;

	values_foreach(value, printed)
		count += values_have_one_form(value, like) &&
			 same_or_both_null(value->shape, like->shape);
	return count;
}

/* A tensor of the wrong size may show whatever was in memory, so only its size can come again. */
static bool prints_the_wrong_size(const struct recognition *recognition,
				  const struct values *printed, const struct values *printed_by_bad)
{
	const struct value *wrong = recognition->wrong.items;

	return recognition->wrong.count == 1 && recognition->right.count && wrong->wrapper &&
	       wrong->count != recognition->right.items[0].count &&
	       count_of_size(printed, wrong) >= MAX(count_of_size(printed_by_bad, wrong), 1);
}

static size_t count_phrase(const char *words, const char *phrase)
{
	size_t count = 0;

	for (const char *at = words; (at = strstr(at, phrase)); at++)
		count++;
	return count;
}

/* Whether two runs print the script's own sentences unequally often, and so took other branches. */
static bool took_another_branch(const struct script *script, const struct cell *one,
				const struct cell *other)
{
	auto_free char *words = plain_words(str_text(&one->output));
	auto_free char *other_words = plain_words(str_text(&other->output));
	auto_strv struct strv phrases = { 0 };

	script_list_phrases(&phrases, script);
	strv_foreach(phrase, &phrases)
		if (count_phrase(words, *phrase) != count_phrase(other_words, *phrase))
			return true;
	return false;
}

/* Whether the wrong values were of a kind that other random inputs would have given again. */
static bool would_recur(const struct recognition *recognition)
{
	values_foreach(wrong, &recognition->wrong)
		if (value_character(wrong) || value_is_boolean(wrong) ||
		    value_is_difference(wrong) || wrong->is_type ||
		    (wrong->is_list && wrong->count && !wrong->numbers[0].slack))
			return true;
	return !recognition->is_random;
}

/* The run ended cleanly, and did not print the bad run's very text. */
static enum ruling ruling_on_output(const struct cell *cell, const struct recognition *recognition,
				    const struct cell *bad)
{
	auto_values struct values printed = { 0 }, printed_by_bad = { 0 };

	values_read(&printed, str_text(&cell->output));
	values_read(&printed_by_bad, bad ? str_text(&bad->output) : "");
	if (bad && (prints_the_right(recognition, &printed, &printed_by_bad) ||
		    took_another_branch(&recognition->script, cell, bad)))
		return RULING_NONE;
	if (prints_the_wrong(recognition, &printed) ||
	    prints_the_wrong_size(recognition, &printed, &printed_by_bad))
		return RULING_SAME_VALUES;
	if (!recognition->wrong.count || recognition->right.count || !would_recur(recognition))
		return RULING_OTHER_OUTPUT;
	return RULING_NONE;
}

enum ruling ruling_on(const struct cell *cell, const struct recognition *recognition,
		      const struct cell *bad)
{
	if (recognition->raising_cures && raises_cleanly(cell))
		return RULING_RAISES;
	if (recognition->is_printed && cell->verdict == VERDICT_NOT_REPRODUCED)
		return ruling_on_output(cell, recognition, bad);
	return RULING_NONE;
}
