/* What a sweep has seen of its seeds, and the cell that they make together. */
#include "runner/sweep.h"

#define MOST_KINDS_NOTED 5

int64_t sweep_seed(const struct sweep *sweep, size_t index)
{
	return sweep->seeds.first == NO_SEED ? NO_SEED : sweep->seeds.first + (int64_t)index;
}

static enum verdict verdict_of_seed(const struct sweep *sweep, size_t index)
{
	return sweep->outcomes[sweep->results[index].outcome].verdict;
}

void sweep_set_result(struct sweep *sweep, size_t index, struct seed_result result)
{
	if (index < sweep->result_count)
		sweep->reproduced -= verdict_of_seed(sweep, index) == VERDICT_REPRODUCED;
	else
		(void)APPEND(sweep->results, sweep->result_count);
	sweep->results[index] = result;
	sweep->reproduced += verdict_of_seed(sweep, index) == VERDICT_REPRODUCED;
	sweep->done = (int64_t)sweep->result_count;
}

const struct outcome *sweep_first_with(const struct sweep *sweep, enum verdict verdict)
{
	for (size_t i = 0; i < sweep->outcome_count; i++)
		if (sweep->outcomes[i].verdict == verdict)
			return &sweep->outcomes[i];
	return NULL;
}

int64_t sweep_clean_runs(const struct sweep *sweep)
{
	int64_t count = 0;

	for (size_t i = 0; i < sweep->result_count; i++)
		count += verdict_of_seed(sweep, i) == VERDICT_NOT_REPRODUCED;
	return count;
}

enum verdict sweep_verdict(const struct sweep *sweep)
{
	enum verdict verdict = sweep->outcomes[0].verdict;

	for (size_t i = 1; i < sweep->outcome_count; i++)
		verdict = verdict_of_both(verdict, sweep->outcomes[i].verdict);
	return verdict;
}

static void count_seeds(struct cell *cell, const struct sweep *sweep)
{
	cell->runs = cell->reproduced = cell->warm_runs = 0;
	free(TAKE(cell->failing_seeds));
	cell->failing_seed_count = 0;
	for (size_t i = 0; i < sweep->result_count; i++) {
		const struct seed_result *result = &sweep->results[i];

		cell->runs += result->ran;
		cell->warm_runs += result->warm;
		if (!result->ran || verdict_of_seed(sweep, i) != VERDICT_REPRODUCED)
			continue;
		cell->reproduced++;
		if (sweep->outcomes[result->outcome].seed != NO_SEED)
			*APPEND(cell->failing_seeds, cell->failing_seed_count) =
				sweep_seed(sweep, i);
	}
}

static struct seed_outcomes *list_outcomes(const struct sweep *sweep)
{
	auto_free int64_t *counts = xcalloc(sweep->outcome_count, sizeof(*counts));
	struct seed_outcomes *list = xcalloc(1, sizeof(*list));

	for (size_t i = 0; i < sweep->result_count; i++)
		counts[sweep->results[i].outcome] += sweep->results[i].ran;
	for (size_t i = 0; i < sweep->outcome_count; i++) {
		const struct outcome *outcome = &sweep->outcomes[i];

		if (!counts[i] &&
		    (sweep->interrupted || outcome->verdict == VERDICT_NOT_REPRODUCED))
			continue;
		*APPEND(list->items, list->count) = (struct seed_outcome){
			.verdict = outcome->verdict,
			.summary = *outcome->line ? xstrdup(outcome->line) : NULL,
			.count = counts[i],
			.seed = outcome->seed,
		};
	}
	return list;
}

/* A cell shows one failure, and its count is of all the seeds that have its verdict. */
static void note_other_failures(struct cell *cell)
{
	auto_strv struct strv kinds = { 0 };

	for (size_t i = 0; i < cell->outcomes->count && kinds.len < MOST_KINDS_NOTED; i++) {
		const struct seed_outcome *outcome = &cell->outcomes->items[i];

		if (outcome->verdict != VERDICT_NOT_REPRODUCED)
			strv_add_format(&kinds, "%lld x %.120s", (long long)outcome->count,
					outcome->summary ? outcome->summary : "");
	}

	auto_free char *list = strv_join(&kinds, "; ");

	if (kinds.len > 1)
		strv_add_format(&cell->notes, _("the seeds failed in several ways: %s"), list);
}

static void note_early_end(struct cell *cell, const struct sweep *sweep)
{
	if (!sweep->stopped || !cell->runs || cell->runs >= sweep->seeds.count)
		return;
	if (sweep->why_not_started)
		strv_add_format(&cell->notes, _("stopped after %lld seeds: %s"),
				(long long)cell->runs, sweep->why_not_started);
	else
		strv_add_format(&cell->notes, _("stopped after %lld seeds"), (long long)cell->runs);
}

static const char *advice_after_clean_runs(const struct cell *cell)
{
	if (cell->warm_runs)
		return _(
			"compare the versions with the reporter's; most of these trials were forks, and --cold makes each a new process");
	return _("compare the versions with the reporter's, or try more seeds");
}

void sweep_make_cell(struct cell *out, const struct sweep *sweep)
{
	*out = (struct cell){ 0 };
	cell_copy(out, sweep_first_with(sweep, sweep_verdict(sweep))->cell);
	count_seeds(out, sweep);
	out->trials = sweep->trials;
	out->resumed = sweep->is_resumed;
	out->outcomes = list_outcomes(sweep);
	note_other_failures(out);
	if (out->verdict == VERDICT_NOT_REPRODUCED && out->runs > 1)
		set_owned(&out->next, xstrdup(advice_after_clean_runs(out)));
	if (sweep->why_cold && !sweep->interrupted)
		strv_add_format(&out->notes, _("trials went cold: %s"), sweep->why_cold);
	note_early_end(out, sweep);
}

void sweep_clear(struct sweep *sweep)
{
	for (size_t i = 0; i < sweep->outcome_count; i++) {
		struct outcome *outcome = &sweep->outcomes[i];

		free(outcome->key);
		free(outcome->line);
		if (outcome->cell)
			cell_clear(outcome->cell);
		free(outcome->cell);
	}
	free(sweep->outcomes);
	free(sweep->results);
	free(sweep->why_cold);
	free(sweep->why_not_started);
	free(sweep->engine_address);
	error_clear(&sweep->no_engine);
	error_clear(&sweep->unsaved);
	holdings_clear(&sweep->holdings);
	*sweep = (struct sweep){ 0 };
}
