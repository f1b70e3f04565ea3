/* The steps of a minimisation, in order, and its record. */
#include <sys/param.h>

#include "base/file.h"
#include "base/text.h"
#include "policy/gpu.h"
#include "reduce/internal.h"
#include "reduce/lines.h"

/* What is learnt of the result after the search. */
struct findings {
	struct error stop; /* has a message if the steps were cut short */
	struct strv files;
	json_t *reduced_files; /* path: text */
	bool files_known, is_flaky, is_seeded;
	int plain; /* 1 if plain Python shows the bug, 0 if not, -1 if it is not known */
};

static void findings_clear(struct findings *end)
{
	error_clear(&end->stop);
	strv_clear(&end->files);
	json_decref(end->reduced_files);
}

static void minimizer_init(struct minimizer *m, const struct minimize_spec *spec)
{
	const struct bug_case *bug = spec->plan->bug;
	auto_free char *output = realpath(spec->output, NULL), *parent = path_parent(spec->output);
	auto_free char *folder = realpath(parent, NULL);
	auto_free char *place = folder ? path_join(folder, path_name(spec->output)) : NULL;
	const char *inside = place && bug->folder ? path_within(place, bug->folder) : NULL;
	size_t jobs = gpus_wanted(&spec->plan->settings->gpus)
			      ? 1
			      : (size_t)station_slots(spec->plan, spec->jobs).jobs;

	*m = (struct minimizer){ spec,
				 *bug,
				 *spec->plan,
				 .tries = 1,
				 .seed = spec->seeds.first,
				 .began = now_ms(),
				 .doing = "starting" };
	m->bug.command = (struct strv){ 0 };
	strv_add_all(&m->bug.command, &bug->command);
	m->bug.overlay = must(json_object());
	/* The result appears in mid-search, and must not change what the script sees. */
	if (inside && !output)
		json_object_set_new_nocheck(m->bug.overlay, inside, json_null());
	m->plan.bug = &m->bug;
	runners_init(&m->runners, &m->plan, jobs, spec->cold);
	python_editor_init(&m->editor, &m->plan);
	if (spec->good) {
		m->good_plan = *spec->good;
		m->good_plan.bug = &m->bug;
		runners_init(&m->good, &m->good_plan, jobs, spec->cold);
	}
}

static void minimizer_clear(struct minimizer *m)
{
	json_t *owned[] = { m->bug.overlay, m->search.current, m->passes,    m->fallback,
			    m->lightest,    m->best,	       m->best_cell, m->good_cell };

	runners_clear(&m->runners);
	runners_clear(&m->good);
	python_editor_clear(&m->editor);
	for (size_t i = 0; i < COUNT(owned); i++)
		json_decref(owned[i]);
	strv_clear(&m->bug.command);
	strv_clear(&m->cures);
	strv_clear(&m->notes);
	free(m->traced);
}

/* With several seeds, the first that shows the bug. Whatever happens is in the cell. */
static json_t *run_original(struct minimizer *m)
{
	CLEANUP(sweep_clear)
	struct sweep sweep = { &m->plan, m->spec->seeds, .cold_only = m->spec->cold };

	sweep_run(&sweep, sweep.seeds.count, true);
	m->earlier_trials = sweep.trials;
	m->original = sweep.shown;

	json_t *cell = sweep_cell(&sweep);
	m->seed = json_get_integer(cell, "seed");
	m->confirmed_at = now_ms();
	m->confirming_ms = bug_is_hang(m) ? m->original.duration_ms : 0;
	return cell;
}

/* Returns whether the original is clean there. */
static bool run_original_on_good(struct minimizer *m)
{
	struct run run = { str_text(&m->bug.text), NULL, WAY_COLD, m->seed, .cell = &m->good_cell };
	auto_error struct error in_the_cell = { 0 };

	return runners_run(&m->good, &run, 1, &in_the_cell) == 0 &&
	       run.seen.verdict == VERDICT_NOT_REPRODUCED;
}

static void fall_back(struct minimizer *m)
{
	json_assign(&m->search.current, m->fallback);
	json_assign(&m->lightest, m->fallback);
	m->seed = json_get_integer(m->fallback, "seed");
	m->hang_ms *= 4;
	if (!m->is_strict)
		strv_add(&m->notes,
			 "warm and cold trials disagreed, so each later step was confirmed cold");
	m->is_strict = true;
}

static int confirm_lightest(struct minimizer *m, struct error *err)
{
	json_assign(&m->search.current, m->lightest);
	m->seed = json_get_integer(m->lightest, "seed");
	return m->lightest == m->fallback ? 1 : confirm(m, m->lightest, err);
}

/* Run a search to its end, with its result confirmed. */
static int settle(struct minimizer *m, struct error *err)
{
	for (;;) {
		int result = reduce(&m->search, err) < 0 ? -1 : confirm_lightest(m, err);

		if (result > 0 || (result < 0 && (err->code != ERROR_PASSING || m->is_strict)))
			return MIN(result, 0);
		fall_back(m);
	}
}

/* Cures are sought once the scaffolding is gone, when no change can turn the run another way. */
static int begin(struct minimizer *m, const json_t *first, struct error *err)
{
	if (editing_begin(m, first, err) < 0)
		return -1;
	m->fallback = json_incref(m->search.current);
	m->lightest = json_incref(m->search.current);
	json_object_set_new(m->fallback, "seed", json_integer(m->seed));
	if (!m->is_python)
		return 0;
	if (reduce_by(&m->search, json_array_get(m->passes, 0), err) < 0) {
		if (err->code != ERROR_PASSING)
			return -1;
		fall_back(m);
	}
	return oracle_find_cures(m, err);
}

static int make_steady(struct findings *end, struct minimizer *m, struct error *err)
{
	int result = m->racy ? 1 : m->is_python ? oracle_measure(m, err) : 0;

	end->is_flaky = result > 0;
	if (result <= 0 || m->racy)
		return MIN(result, 0);
	/* An edit shifts the random numbers, so now each candidate gets several seeds. */
	if (settle(m, err) < 0 || (result = oracle_measure(m, err)) < 0)
		return -1;
	end->is_flaky = result;
	m->doing = "seeding";
	if (!result || (result = editing_add_seed(m, err)) <= 0)
		return result;
	json_object_set_new(m->search.current, "weight", json_integer(0));
	result = confirm(m, m->search.current, err);
	end->is_seeded = result > 0;
	return MIN(result, 0);
}

static int reduce_companion(struct findings *end, struct minimizer *m, const char *file,
			    struct error *err)
{
	static struct pattern source = { .source =
						 "(?i)\\.(?:c|cc|cpp|cxx|cu|cuh|h|hpp|sh|bash)$" };
	auto_free char *path = path_join(m->bug.folder, file);
	auto_str struct str text = { 0 };
	auto_error struct error unread = { 0 };
	struct stat status;

	if (!pattern_matches(&source, file) || lstat(path, &status) < 0 ||
	    !S_ISREG(status.st_mode) || text_read_file(&text, path, LARGEST_REDUCIBLE, &unread) < 0)
		return 0;
	m->companion = file;
	editing_by_lines(m, str_text(&text));

	int result = reduce(&m->search, err);
	const char *reduced = json_get_text(m->search.current, "text");

	if (strlen(reduced) < text.len) {
		json_object_set_new(m->bug.overlay, file, json_string(reduced));
		json_object_set_new(end->reduced_files, file, json_string(reduced));
	}
	return result;
}

static int reduce_companions(struct findings *end, struct minimizer *m, struct error *err)
{
	strv_foreach(file, &end->files)
		if (reduce_companion(end, m, *file, err) < 0 && err->code != ERROR_TIMEOUT)
			return -1;
	return 0;
}

static int finish(struct findings *end, struct minimizer *m, struct error *err)
{
	struct run plain = cold_run_of(m, json_get_text(m->best, "text"), &m->bug, NULL);

	plain.way = WAY_PLAIN;
	m->seed = json_object_get(m->best, "seed") ? json_get_integer(m->best, "seed") : m->seed;
	m->doing = "files";
	minimizer_report(m);
	if (needs_find(&end->files, m, err) < 0)
		return -1;
	end->files_known = true;
	/* With the files that the user has, and so before any of them is reduced. */
	for (int64_t i = 0; end->plain < 1 && i < (m->racy ? 3 * m->tries : 1); i++) {
		if (runners_run(&m->runners, &plain, 1, err) < 0)
			return -1;
		end->plain = has_same_error(&m->original, &plain.seen);
	}
	return reduce_companions(end, m, err);
}

/* Whatever cuts them short is left in `end`. */
static void run_steps(struct findings *end, struct minimizer *m, const json_t *first)
{
	auto_error struct error err = { 0 };

	if (begin(m, first, &err) < 0 || settle(m, &err) < 0 || make_steady(end, m, &err) < 0) {
		error_move(&end->stop, &err);
		if (end->stop.code != ERROR_TIMEOUT || !m->lightest ||
		    confirm_lightest(m, &err) < 0)
			return;
	}

	const char *text = json_get_text(m->best, "text");
	m->bug.text = (struct str){ (char *)text, strlen(text), 0 };
	if (finish(end, m, &err) < 0 || err.code == ERROR_TIMEOUT)
		error_move(&end->stop, &err);
}

static int64_t count_lines(const char *text)
{
	int64_t count = 0;

	for (; *text; text++)
		count += *text != '\n' && (text[1] == '\n' || !text[1]);
	return count;
}

static json_t *describe(const struct minimizer *m, const struct findings *end,
			const json_t *original)
{
	const struct strv *command = &m->bug.command;
	size_t own = m->spec->plan->bug->command.len - m->spec->argument_count;
	const struct strv arguments = { command->items + own, command->len - own, 0 };
	const struct error *stop = &end->stop;

	return must(
		json_pack("{sO so sI sI sI so so sO so sb sb sb so so sI}", "script",
			  json_object_get(m->best, "text"), "path", json_text(m->spec->output),
			  "tokens", (json_int_t)json_get_integer(m->best, "tokens"), "lines",
			  (json_int_t)count_lines(json_get_text(m->best, "text")),
			  "original_tokens", (json_int_t)json_get_integer(original, "tokens"),
			  "arguments", json_texts(&arguments), "files",
			  end->files_known ? json_texts(&end->files) : json_null(), "reduced_files",
			  end->reduced_files, "cures", json_texts(&m->cures), "careful",
			  json_is_true(json_object_get(m->best, "careful")), "flaky",
			  end->is_flaky && !end->is_seeded, "seeded", end->is_seeded, "plain",
			  end->plain < 0 ? json_null() : json_boolean(end->plain), "stopped",
			  json_text(stop->code == ERROR_CANCELLED ? "interrupted" : stop->message),
			  "duration_ms", (json_int_t)(now_ms() - m->began)));
}

/* The original is the record's first case, and the result its second. */
static void add_result(json_t *record, const struct minimizer *m)
{
	struct bug_case result = m->bug;
	const char *text = json_get_text(m->best, "text");
	json_t *cells[] = { m->best_cell, m->good_cell };

	result.text = (struct str){ (char *)text, strlen(text), 0 };
	old_record_add_case(record, m->spec->plan->bug);
	old_record_add_case(record, &result);
	for (size_t i = 0; m->best_cell && i < COUNT(cells) && cells[i]; i++) {
		json_object_set_new(cells[i], "case", json_integer(1));
		old_record_add_cell(record, json_incref(cells[i]));
	}
}

int minimize(json_t **record, const struct minimize_spec *spec, struct error *err)
{
	CLEANUP(minimizer_clear) struct minimizer m;
	CLEANUP(findings_clear)
	struct findings end = { .reduced_files = must(json_object()), .plain = -1 };
	auto_json json_t *original = lines_candidate(str_text(&spec->plan->bug->text));
	minimizer_init(&m, spec);

	json_t *first = run_original(&m);
	*record = old_record_new("minimize", spec->plan->bug);
	old_record_add_cell(*record, first);
	if (old_record_verdict(first) != VERDICT_REPRODUCED)
		return 0;
	if (spec->good && !run_original_on_good(&m)) {
		old_record_add_cell(*record, json_incref(m.good_cell));
		return 0;
	}
	m.best = json_incref(original);
	run_steps(&end, &m, first);
	if (end.stop.message && !m.fallback)
		return error_move(err, &end.stop);
	/* Again, as an earlier write may have failed. */
	if (spec->on_result)
		spec->on_result(spec->context, json_get_text(m.best, "text"));
	add_result(*record, &m);
	json_object_set_new(*record, "minimized", describe(&m, &end, original));
	json_object_set_new(*record, "notes", json_texts(&m.notes));
	json_object_set_new(*record, "trials", json_integer(minimizer_trials(&m)));
	return 0;
}
