#include "diagnose/culprits.h"

#include "search/culprit.h"

/* A set of differences is an array with a flag for each. */
struct search {
	const struct culprit_question *question;
	const struct difference *differences;
	size_t count;
	struct map verdicts; /* the verdict's name for each set that was tested */
};

/* A copy of `set`, or an empty set for NULL. */
static bool *new_set(const struct search *search, const bool *set)
{
	bool *copy = xcalloc(search->count + 1, sizeof(*copy));

	if (set)
		memcpy(copy, set, search->count * sizeof(*copy));
	return copy;
}

/* A package comes with what it needs, where the clean environment has no version of that at all. */
static void add_requirements(bool *set, const struct search *search,
			     const struct difference *package)
{
	auto_strv struct strv needed = { 0 };

	if (!package->requirements)
		return;
	strv_add_split(&needed, package->requirements, " ");
	for (size_t i = 0; i < search->count; i++) {
		const struct difference *other = &search->differences[i];

		if (!set[i] && !other->clean && !other->hindrance &&
		    strv_has(&needed, other->name)) {
			set[i] = true;
			add_requirements(set, search, other);
		}
	}
}

static bool *with_requirements(const struct search *search, const bool *chosen)
{
	bool *set = new_set(search, chosen);

	for (size_t i = 0; i < search->count; i++)
		if (chosen[i])
			add_requirements(set, search, &search->differences[i]);
	return set;
}

/* The verdict with the `chosen` differences and what they need. No set is tested twice unasked. */
static enum verdict test(struct search *search, const bool *chosen, enum test_purpose purpose)
{
	const struct culprit_question *question = search->question;
	auto_free bool *moved = with_requirements(search, chosen);
	auto_str struct str key = { 0 };

	for (size_t i = 0; i < search->count; i++)
		if (moved[i])
			str_add_format(&key, "%zu ", i);
	if (!key.len)
		return question->clean;
	if (purpose == TEST_CONFIRM)
		return question->test(question->context, moved, purpose);
	if (purpose == TEST_AGAIN)
		map_clear(&search->verdicts);
	if (!map_has(&search->verdicts, key.data))
		map_set(&search->verdicts, key.data,
			verdict_name(question->test(question->context, moved, purpose)));
	return verdict_named(map_get(&search->verdicts, key.data));
}

static bool shows_bug(void *search, const bool *chosen)
{
	return test(search, chosen, TEST_PART) == VERDICT_REPRODUCED;
}

/* Add the movable differences down to rank `last`. Returns whether the set gained any. */
static bool widen(bool *set, const struct search *search, enum difference_rank last)
{
	bool gained = false;

	for (size_t i = 0; i < search->count && i < MOST_MOVED; i++) {
		const struct difference *one = &search->differences[i];

		if (!set[i] && one->rank <= last && !one->hindrance)
			set[i] = gained = true;
	}
	return gained;
}

/* Move what the script imported, and then the rest too, for as long as the script ends cleanly. */
static enum verdict move_in_rounds(bool *moved, struct search *search)
{
	static const enum difference_rank last_ranks[] = { RANK_ONLY_ON_HOST, RANK_UNUSED };
	enum verdict verdict = VERDICT_NOT_REPRODUCED;

	for (size_t round = 0; round < COUNT(last_ranks) && verdict == VERDICT_NOT_REPRODUCED;
	     round++) {
		if (!widen(moved, search, last_ranks[round]))
			continue;
		verdict = test(search, moved, TEST_ROUND);
		for (size_t i = 0; i < search->count; i++)
			if (search->differences[i].hindrance)
				moved[i] = false;
	}
	return verdict;
}

/*
 * Give the number `cause` to the culprits among the `needed` differences. One that others only need
 * in order to load is no culprit: without it, the script fails in another way.
 */
static void mark_culprits(int *cause_of, int cause, struct search *search, bool *needed)
{
	auto_free bool *decisive = new_set(search, NULL);
	bool has_decisive = false;

	for (size_t i = 0; i < search->count; i++) {
		if (!needed[i])
			continue;
		needed[i] = false;
		decisive[i] = test(search, needed, TEST_PART) == search->question->clean;
		needed[i] = true;
		has_decisive |= decisive[i];
	}
	for (size_t i = 0; i < search->count; i++)
		if (has_decisive ? decisive[i] : needed[i])
			cause_of[i] = cause;
}

/* The bug shows with `moved`. Take one cause after another out of that set, until it does not. */
static enum culprit_outcome find_causes(struct culprit_answer *answer, struct search *search,
					bool *moved)
{
	const struct culprit_search narrowing = { .count = search->count,
						  .test = shows_bug,
						  .context = search };
	enum verdict without = VERDICT_REPRODUCED;

	for (int cause = 1; cause <= MOST_CAUSES && without == VERDICT_REPRODUCED; cause++) {
		auto_free bool *needed = new_set(search, moved);

		culprit_narrow(needed, &narrowing);

		/* A later cause is not installed for real, but must show twice. */
		enum verdict check = test(search, needed, cause == 1 ? TEST_CONFIRM : TEST_AGAIN);

		if (check != VERDICT_REPRODUCED && cause > 1)
			break;
		if (check == VERDICT_INCONCLUSIVE)
			return CULPRITS_UNCONFIRMED;
		if (check != VERDICT_REPRODUCED)
			return CULPRITS_REFUTED;
		mark_culprits(answer->cause_of, cause, search, needed);
		for (size_t i = 0; i < search->count; i++)
			if (answer->cause_of[i])
				moved[i] = false;
		without = test(search, moved, TEST_PART);
	}
	answer->is_cured = without == VERDICT_NOT_REPRODUCED;
	return CULPRITS_FOUND;
}

struct culprit_answer culprits_find(const struct culprit_question *question)
{
	struct search search = {
		.question = question,
		.differences = question->differences->items,
		.count = question->differences->count,
	};
	struct culprit_answer answer = { .cause_of = xcalloc(search.count + 1, sizeof(int)) };
	auto_free bool *moved = new_set(&search, NULL);
	enum verdict verdict = move_in_rounds(moved, &search);

	for (size_t i = 0; i < search.count; i++) {
		if (moved[i])
			answer.tried++;
		else if (search.differences[i].rank >= RANK_NOT_IMPORTED)
			answer.skipped++;
	}
	if (verdict == VERDICT_REPRODUCED)
		answer.outcome = find_causes(&answer, &search, moved);
	else if (verdict == VERDICT_NOT_REPRODUCED)
		answer.outcome = CULPRITS_NONE;
	else
		answer.outcome = CULPRITS_UNTESTABLE;
	map_clear(&search.verdicts);
	return answer;
}
