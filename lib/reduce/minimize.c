#include "reduce/minimize.h"

#include <sys/param.h>

#include "base/file.h"
#include "base/text.h"
#include "policy/gpu.h"
#include "reduce/confirm.h"
#include "reduce/diverging.h"
#include "reduce/editing.h"
#include "reduce/needs.h"
#include "reduce/oracle.h"
#include "reduce/pairs.h"

/* How much longer a hang must last, once warm trials have misled the search. */
#define STRICT_HANG_FACTOR 4

static struct cell_request request_for(const struct minimizer *minimizer,
				       const struct minimize_side *side)
{
	return (struct cell_request){ .bug = &minimizer->bug,
				      .environment = side->environment,
				      .settings = side->settings,
				      .vary = side->vary,
				      .is_unannounced = true,
				      .always_runs = true };
}

/* Run the script itself, under each seed until one shows the bug. */
static void run_original(struct cell *out, struct minimizer *minimizer, struct runner *runner)
{
	struct cell_request request = request_for(minimizer, &minimizer->spec->bad);

	request.seeds = minimizer->spec->seeds;
	request.until_reproduced = true;
	request.fingerprint = &minimizer->original;
	runner_run(out, runner, &request, 1);
	minimizer->first_trials += out->trials;
	minimizer->seed = MAX(out->seed, 0);
	minimizer->confirmed_at = now_ms();
	if (bug_is_hang(minimizer))
		minimizer->confirming_ms = minimizer->original.duration_ms;
}

/* Run the script itself on --good, under the seed that showed the bug. */
static void run_original_on_good(struct cell *out, struct minimizer *minimizer,
				 struct runner *runner)
{
	struct cell_request request = request_for(minimizer, &minimizer->spec->good);
	struct trial_settings settings = *request.settings;

	settings.seed = minimizer->seed;
	request.settings = &settings;
	runner_run(out, runner, &request, 1);
	minimizer->first_trials += out->trials;
	minimizer->good_ms = out->duration_ms;
}

/* The plan of a candidate's trials on one side. `environment` gets the spec that the plan uses. */
static struct trial_plan plan_for(struct env_spec *environment, const struct minimizer *minimizer,
				  const struct minimize_side *side, const struct runner *runner)
{
	struct cell_request request = request_for(minimizer, side);

	env_spec_copy(environment, side->environment);
	/* The script's own cell has done that. */
	environment->recipe.reinstall = false;
	request.environment = environment;

	struct trial_plan plan = runner_trial_plan(runner, &request);

	plan.guest = minimizer->spec->guest;
	return plan;
}

/* Set up the pools and the editor, in the environments that the runner has fetched. */
static void open_sandboxes(struct minimizer *minimizer, struct runner *runner)
{
	const struct minimizer_spec *spec = minimizer->spec;
	struct trial_plan plan =
		plan_for(&minimizer->bad_environment, minimizer, &spec->bad, runner);
	size_t size = 1;

	/* The two runs of a pair take turns, and only one pair is under way at a time. */
	if (!gpus_wanted(&spec->bad.settings->gpus) && !minimizer->divergence)
		size = (size_t)runner_jobs(runner, spec->bad.settings);
	pool_init(&minimizer->bad, &plan, size, spec->is_cold);
	editor_init(&minimizer->editor, &plan);
	if (has_good(minimizer)) {
		plan = plan_for(&minimizer->good_environment, minimizer, &spec->good, runner);
		pool_init(&minimizer->good, &plan, size, spec->is_cold);
	}
}

/* Warm trials have misled the search: go back to what was confirmed, and confirm each step. */
static void fall_back(struct minimizer *minimizer)
{
	candidate_assign(&minimizer->search.current, minimizer->fallback);
	candidate_assign(&minimizer->lightest, minimizer->fallback);
	minimizer->seed = minimizer->fallback->seed;
	minimizer->hang_ms *= STRICT_HANG_FACTOR;
	if (!minimizer->is_strict)
		strv_add(
			&minimizer->notes,
			_("warm and cold trials disagreed, so each later step was confirmed cold"));
	minimizer->is_strict = true;
}

/* Go on from the lightest candidate that passed. Returns 1 if that holds cold. */
static int confirm_lightest(struct minimizer *minimizer, struct error *err)
{
	candidate_assign(&minimizer->search.current, minimizer->lightest);
	minimizer->seed = minimizer->lightest->seed;
	if (minimizer->lightest == minimizer->fallback)
		return 1;
	return confirm_candidate(minimizer, minimizer->lightest, err);
}

/* Run the search to its end, and again from the fallback until its result is confirmed. */
static int search_and_confirm(struct minimizer *minimizer, struct error *err)
{
	for (;;) {
		int result = reduce(&minimizer->search, err);

		if (result == 0)
			result = confirm_lightest(minimizer, err);
		if (result > 0)
			return 0;
		if (result < 0 && (err->code != ERROR_PASSING || minimizer->is_strict))
			return -1;
		fall_back(minimizer);
	}
}

/* Choose the first candidate, flatten it, and find its cures. */
static int begin_search(struct minimizer *minimizer, const struct cell *first, struct error *err)
{
	struct reduction *search = &minimizer->search;

	if (editing_begin(minimizer, first, err) < 0)
		return -1;
	search->current->seed = minimizer->seed;
	candidate_assign(&minimizer->fallback, search->current);
	candidate_assign(&minimizer->lightest, search->current);
	if (!minimizer->edits_python)
		return 0;
	/* Cures are sought once the scaffolding is gone, when no change can turn the run another
	 * way. */
	if (search->passes.count && reduce_by(search, &search->passes.items[0], err) < 0) {
		if (err->code != ERROR_PASSING)
			return -1;
		fall_back(minimizer);
	}
	return oracle_find_cures(minimizer, err);
}

/* Write a seed into a flaky result, if there is one under which the bug always shows. */
static int add_seed(struct minimal_script *out, struct minimizer *minimizer, struct error *err)
{
	minimizer->step = _("seeding");

	int result = editing_add_seed(minimizer, err);

	if (result <= 0)
		return result;
	/* It is to be the result, though the seed has made it longer. */
	minimizer->search.current->weight = 0;
	result = confirm_candidate(minimizer, minimizer->search.current, err);
	if (result > 0) {
		out->seeded = true;
		out->flaky = false;
	}
	return MIN(result, 0);
}

/* Find out whether the result shows the bug only sometimes, and mend that if a seed can. */
static int make_steady(struct minimal_script *out, struct minimizer *minimizer, struct error *err)
{
	out->flaky = minimizer->is_racy;
	if (minimizer->is_racy || !minimizer->edits_python)
		return 0;

	int misses = oracle_measure(minimizer, err);

	if (misses <= 0)
		return misses;
	out->flaky = true;
	/* An edit shifts the random numbers, so now each candidate gets several seeds. */
	if (search_and_confirm(minimizer, err) < 0)
		return -1;
	misses = oracle_measure(minimizer, err);
	if (misses < 0)
		return -1;
	out->flaky = misses > 0;
	return out->flaky ? add_seed(out, minimizer, err) : 0;
}

/* Remove lines from a file that the result needs, if it is a source of C, CUDA or the shell. */
static int reduce_companion(struct minimal_script *out, struct minimizer *minimizer,
			    const char *file, struct error *err)
{
	static struct pattern source = { .source =
						 "(?i)\\.(?:c|cc|cpp|cxx|cu|cuh|h|hpp|sh|bash)$" };
	auto_free char *path = path_join(minimizer->bug.folder, file);
	auto_str struct str text = { 0 };

	if (!pattern_matches(&source, file) ||
	    !text_read_plain_file(&text, path, LARGEST_REDUCIBLE))
		return 0;
	minimizer->companion = file;
	editing_use_lines(minimizer, str_text(&text));

	int result = reduce(&minimizer->search, err);
	const char *reduced = minimizer->search.current->text;

	if (strlen(reduced) < text.len) {
		map_set(&minimizer->bug.changed_files, file, reduced);
		map_set(&out->reduced_files, file, reduced);
	}
	return result;
}

static int run_plainly(struct minimal_script *out, struct minimizer *minimizer, struct error *err)
{
	int shows_plainly = confirm_result_plainly(minimizer, err);

	if (shows_plainly < 0)
		return -1;
	out->plain = shows_plainly ? MAYBE_YES : MAYBE_NO;
	return 0;
}

/* With the script settled: find what it needs, run it plainly, and reduce the sources it needs. */
static int examine_result(struct minimal_script *out, struct minimizer *minimizer,
			  struct error *err)
{
	struct candidate *best = minimizer->best;
	auto_strv struct strv files = { 0 };

	minimizer->bug.text = (struct str){ .data = best->text, .len = strlen(best->text) };
	if (minimizer->has_best_cells)
		minimizer->seed = best->seed;
	minimizer->step = _("files");
	minimizer_report(minimizer);
	if (needs_find(&files, minimizer, err) < 0)
		return -1;
	out->files = xcalloc(1, sizeof(*out->files));
	strv_add_all(out->files, &files);

	/* With the files that the user has, and so before any of them is reduced. */
	if (!minimizer->divergence && run_plainly(out, minimizer, err) < 0)
		return -1;
	strv_foreach(file, out->files)
		if (reduce_companion(out, minimizer, *file, err) < 0)
			return -1;
	return 0;
}

/* `compared` is the script's comparison, which may have come with a result. */
static int find_result(struct minimal_script *out, struct minimizer *minimizer,
		       const struct cell *first, const struct comparison *compared,
		       struct error *err)
{
	int found = minimizer->divergence ? diverging_try_operation(minimizer, compared, err) : 0;

	if (found != 0)
		return MIN(found, 0);
	if (begin_search(minimizer, first, err) < 0 || search_and_confirm(minimizer, err) < 0)
		return -1;
	return make_steady(out, minimizer, err);
}

/* Take every step after the script's own cells. If they are cut short, `stop` says why. */
static void run_steps(struct minimal_script *out, struct minimizer *minimizer,
		      const struct cell *first, const struct comparison *compared,
		      struct error *stop)
{
	auto_error struct error err = { 0 };

	if (find_result(out, minimizer, first, compared, &err) < 0) {
		error_move(stop, &err);
		/* When the budget is spent, what the search has found is still worth finishing. */
		if (stop->code != ERROR_TIMEOUT || !minimizer->lightest ||
		    confirm_lightest(minimizer, &err) < 0)
			return;
	}
	if ((minimizer->divergence && diverging_add_print(minimizer, &err) < 0) ||
	    examine_result(out, minimizer, &err) < 0)
		error_move(stop, &err);
}

/* Empty lines do not count. */
static int64_t count_lines(const char *text)
{
	auto_strv struct strv lines = { 0 };

	strv_add_split(&lines, text, "\n");
	return (int64_t)lines.len;
}

/* Fill in what the steps have not. */
static void describe_result(struct minimal_script *out, const struct minimizer *minimizer,
			    const struct error *stop)
{
	const struct minimizer_spec *spec = minimizer->spec;
	const struct strv *command = &minimizer->bug.command;

	str_add_text(&out->script, minimizer->best->text);
	out->path = xstrdup(spec->output);
	out->tokens = minimizer->best->tokens;
	out->lines = count_lines(minimizer->best->text);
	out->original_tokens = minimizer->original_tokens;
	for (size_t i = spec->bug->command.len - spec->argument_count; i < command->len; i++)
		strv_add(&out->arguments, command->items[i]);
	oracle_cures_of(&out->cures, minimizer, minimizer->best);
	out->careful = minimizer->best->is_careful;
	out->stopped =
		copy_or_null(stop->code == ERROR_CANCELLED ? _("interrupted") : stop->message);
	out->duration_ms = now_ms() - minimizer->began;
}

/* A pool's cells know their settings, but not the option that gave those. */
static void name_variant(struct cell *cell, const struct minimize_side *side)
{
	if (side->vary)
		map_set_all(&cell->vary, side->vary);
}

/* The script is the record's first case, and the result its second. */
static void add_result(struct record *record, struct minimizer *minimizer)
{
	struct confirmation *cells = &minimizer->best_cells;
	struct bug_case result = minimizer->bug;

	result.text = record->minimized->script;
	if (minimizer->divergence)
		result.expect = minimizer->spec->bug->expect;
	if (minimizer->has_best_cells) {
		name_variant(&cells->bad, &minimizer->spec->bad);
		name_variant(&cells->good, &minimizer->spec->good);
	}
	record_add_case(record, minimizer->spec->bug);
	record_add_case(record, &result);
	if (minimizer->has_best_cells)
		record_add_cell(record, &cells->bad)->case_index = 1;
	if (minimizer->has_best_cells && has_good(minimizer))
		record_add_cell(record, &cells->good)->case_index = 1;
	strv_add_all(&record->notes, &minimizer->notes);
	record->trials = minimizer_trials(minimizer);
}

/* Returns whether the script shows the bug, and is clean on --good. The record gets the cells that
 * say. */
static bool run_script(struct record *record, struct minimizer *minimizer, struct runner *runner)
{
	auto_cell struct cell first = { 0 }, good = { 0 };

	run_original(&first, minimizer, runner);
	if (record_add_cell(record, &first)->verdict != VERDICT_REPRODUCED)
		return false;
	if (!has_good(minimizer))
		return true;
	run_original_on_good(&good, minimizer, runner);
	if (good.verdict == VERDICT_NOT_REPRODUCED)
		return true;
	record_add_cell(record, &good);
	return false;
}

/* As run_script(), for --expect-different. */
static bool take_comparison(struct record *record, struct minimizer *minimizer,
			    const struct comparison *compared)
{
	auto_cell struct cell first = { 0 };

	/* A single run is asked only how it ends. */
	minimizer->bug.expect = (struct expectation){ 0 };
	if (diverges_by_failing(compared))
		return run_script(record, minimizer, minimizer->runner);
	diverging_adopt(&first, minimizer, compared);
	return record_add_cell(record, &first)->verdict == VERDICT_REPRODUCED;
}

int minimize_script(struct record *out, struct runner *runner, const struct minimizer_spec *spec,
		    struct error *err)
{
	CLEANUP(minimizer_clear) struct minimizer minimizer;
	auto_error struct error stop = { 0 };
	auto_comparison struct comparison own = { 0 };
	const struct comparison *compared = spec->compared;

	minimizer_init(&minimizer, runner, spec);
	record_init(out, RECORD_MINIMIZE, spec->bug);
	if (spec->bug->expect.different && !compared) {
		pair_compare(&own, &minimizer, &minimizer.bug, true);
		compared = &own;
	}
	if (compared ? !take_comparison(out, &minimizer, compared)
		     : !run_script(out, &minimizer, runner))
		return 0;
	open_sandboxes(&minimizer, runner);
	out->minimized = xcalloc(1, sizeof(*out->minimized));
	run_steps(out->minimized, &minimizer, &out->cells.items[0], compared, &stop);
	if (stop.message && !minimizer.fallback) {
		value_clear(POINTER_TO(&minimal_type), &out->minimized);
		return error_move(err, &stop);
	}
	/* Again, as an earlier write may have failed. */
	if (spec->on_result)
		spec->on_result(spec->context, minimizer.best->text);
	describe_result(out->minimized, &minimizer, &stop);
	add_result(out, &minimizer);
	return 0;
}
