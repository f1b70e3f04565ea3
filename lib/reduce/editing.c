#include "reduce/editing.h"

#include <sys/param.h>

#include "base/file.h"
#include "reduce/lines.h"
#include "reduce/oracle.h"
#include "reduce/pairs.h"

/* Tracing slows plain Python about tenfold, and a trial's deadline allows for threefold already. */
#define TRACING_PATIENCE 3
#define HANG_TRACING_PATIENCE 2
/* How often a marked program is run to see the bug, without and with --seeds. */
#define STEADY_TRIALS 4
#define RACY_TRIALS 30
#define SLOW_SCRIPT_MS (5 * SECONDS)
#define SEEDS_OFFERED 16
#define SEEDS_IGNORED 4
#define MOST_NOTES 4

/* The name of a pass, of reducer/passes.py or of lines.c, in the operator's language. */
static const char *pass_label(const struct pass *pass)
{
	static const char *const names[] = {
		N_("flatten"),	     N_("workers"),    N_("data sets"),	      N_("unrun"),
		N_("unused"),	     N_("statements"), N_("elements"),	      N_("settings"),
		N_("made values"),   N_("trimmings"),  N_("blocks"),	      N_("iterations"),
		N_("functions"),     N_("classes"),    N_("file contents"),   N_("columns"),
		N_("literal items"), N_("bypass"),     N_("parameters"),      N_("variables"),
		N_("arguments"),     N_("numbers"),    N_("lone statements"), N_("imports"),
		N_("lines"),	     N_("repeats"),    N_("rounds"),
	};

	for (size_t i = 0; i < COUNT(names); i++)
		if (streq(names[i], pass->name))
			return translate(names[i]);
	return pass->name;
}

static void preload(struct minimizer *minimizer, const struct candidate *candidate)
{
	pool_preload(&minimizer->bad, candidate->imports);
	if (has_good(minimizer))
		pool_preload(&minimizer->good, candidate->imports);
}

/* If the editor could not handle its last request, say so among the notes. */
static void note_complaint(struct minimizer *minimizer)
{
	if (!minimizer->editor.complaint || minimizer->notes.len >= MOST_NOTES)
		return;

	auto_free char *note = xformat(_("a step was passed over (%s): %s"), minimizer->step,
				       minimizer->editor.complaint);

	if (!strv_has(&minimizer->notes, note))
		strv_add(&minimizer->notes, note);
}

/* Run an instrumented program for its log. A race is run again until it fails as it should. */
static int run_instrumented(struct str *log, struct minimizer *minimizer, const char *program,
			    struct error *err)
{
	struct pool_trial trial = warm_trial(minimizer, program, minimizer->seed);
	int64_t patience = bug_is_hang(minimizer) ? HANG_TRACING_PATIENCE : TRACING_PATIENCE;
	int64_t chances = minimizer->is_racy ? minimizer->tries : 1;
	/* Values diverge on either side, and the reference is the one that compiles nothing. */
	struct pool *pool = minimizer->divergence ? &minimizer->good : &minimizer->bad;

	trial.output = log;
	trial.warm_ms *= patience;
	trial.cold_ms *= patience;
	do {
		str_truncate(log, 0);
		if (pool_run(pool, &trial, 1, err) < 0)
			return -1;
	} while (trial.seen.kind != minimizer->original.kind && --chances > 0);
	return 0;
}

/* Let the editor know what the current candidate does. */
static int trace(struct minimizer *minimizer, struct error *err)
{
	const char *program = minimizer->search.current->program;
	auto_free char *instrumented = NULL;
	auto_str struct str log = { 0 };

	if (streq(minimizer->traced, program))
		return 0;
	set_owned(&minimizer->traced, xstrdup(program));
	if (editor_instrument(&instrumented, &minimizer->editor, program,
			      minimizer->original.kind == FAILURE_SIGNAL, err) < 0)
		return -1;
	note_complaint(minimizer);
	if (run_instrumented(&log, minimizer, instrumented, err) < 0 ||
	    editor_learn(&minimizer->editor, program, str_text(&log), err) < 0)
		return -1;
	note_complaint(minimizer);
	return 0;
}

static int start_pass(struct minimizer *minimizer, const struct pass *pass, struct error *err)
{
	/* The first pass is run twice, before and after cures are sought, from the same trace. */
	bool is_repeated = pass == minimizer->pass;

	minimizer->pass = pass;
	minimizer->step = pass_label(pass);
	return pass->needs_trace && !is_repeated ? trace(minimizer, err) : 0;
}

/* The `edit` of struct reduction. */
static int edit(struct edits *out, void *context, const struct edits_request *request,
		struct error *err)
{
	struct minimizer *minimizer = context;

	if (budget_is_spent(minimizer))
		return error_set_code(err, ERROR_TIMEOUT, "the time budget was spent");
	if (pause_for(0, minimizer->bad.plan.cancel, err) < 0)
		return -1;
	if (minimizer->edits_python)
		preload(minimizer, request->candidate);
	if (request->starts_pass && start_pass(minimizer, request->pass, err) < 0)
		return -1;
	if (!minimizer->edits_python) {
		lines_edit(out, request);
		return 0;
	}
	if (editor_edit(out, &minimizer->editor, request, err) < 0)
		return -1;
	note_complaint(minimizer);
	return 0;
}

static void use_passes(struct minimizer *minimizer, struct passes passes)
{
	minimizer->search = (struct reduction){ .current = minimizer->search.current,
						.passes = passes,
						.width = (int64_t)minimizer->bad.size,
						.context = minimizer,
						.edit = edit,
						.test = oracle_test };
}

void editing_use_lines(struct minimizer *minimizer, const char *text)
{
	auto_candidate struct candidate *candidate = lines_candidate(text);

	minimizer->edits_python = false;
	minimizer->target = minimizer->original;
	minimizer->target.arrival_ms = 0;
	minimizer->usual_ms = minimizer->original.duration_ms;
	minimizer->hang_ms = 0;
	minimizer->bad.is_cold_only = minimizer->good.is_cold_only = true;
	use_passes(minimizer, lines_passes());
	candidate_assign(&minimizer->search.current, candidate);
}

/* Whether a marked program failed as the script did, and reached each mark that it has. */
static bool fails_at_its_marks(const struct minimizer *minimizer, const struct pool_trial *trial)
{
	const struct fingerprint *seen = &trial->seen;

	if (!has_same_error(&minimizer->original, seen))
		return false;
	if (strstr(trial->text, "__fails__") && seen->state == MARK_UNREACHED)
		return false;
	if (strstr(trial->text, "__spoils__") && !seen->spoiled)
		return false;
	return !bug_is_hang(minimizer) ||
	       (seen->state == MARK_INSIDE && !has_only_just_reached_mark(seen));
}

/* Make the first candidate that fails at its marks the current one. Returns 1 if there is one. */
static int adopt(struct minimizer *minimizer, const struct candidates *candidates, int64_t repeat,
		 struct error *err)
{
	for (size_t i = 0; i < candidates->count; i++) {
		struct candidate *candidate = candidates->items[i];
		struct pool_trial trial =
			warm_trial(minimizer, candidate->program, minimizer->seed);

		trial.repeat = repeat;
		preload(minimizer, candidate);
		if (trials_for_bug(minimizer, &trial, 1, err) < 0)
			return -1;
		if (fails_at_its_marks(minimizer, &trial)) {
			minimizer->target = trial.seen;
			minimizer->usual_ms = trial.seen.duration_ms;
			candidate_assign(&minimizer->search.current, candidate);
			return 1;
		}
	}
	return 0;
}

/* Adopt a candidate that hangs. Each round allows twice the time, up to the script's own. */
static int adopt_hanging(struct minimizer *minimizer, const struct candidates *candidates,
			 struct error *err)
{
	int result = 0;

	minimizer->hang_ms = SHORTEST_HANG_MS / 2;
	for (int64_t round = 0; !result && minimizer->hang_ms < minimizer->original.duration_ms;
	     round++) {
		minimizer->hang_ms *= 2;
		result = adopt(minimizer, candidates, round, err);
	}
	return result;
}

/* Adopt a candidate that fails. If that takes more than one round, the bug is a race. */
static int adopt_failing(struct minimizer *minimizer, const struct candidates *candidates,
			 struct error *err)
{
	int64_t rounds = minimizer->spec->seeds.count > 1 ? RACY_TRIALS : STEADY_TRIALS;
	int result = 0;

	if (minimizer->divergence)
		rounds = 1;
	for (int64_t round = 0; !result && round < rounds; round++) {
		minimizer->is_racy = round > 0;
		result = adopt(minimizer, candidates, round, err);
	}
	return result;
}

/* Run the current candidate a few times under one seed, to see whether it always shows the bug. */
static int notice_race(struct minimizer *minimizer, struct error *err)
{
	struct pool_trial trials[STEADY_TRIALS];

	/* A slow script is not run again for this, unless it is said to be flaky. */
	if (bug_is_hang(minimizer) ||
	    (minimizer->usual_ms > SLOW_SCRIPT_MS && minimizer->spec->seeds.count == 1))
		return 0;
	for (size_t i = 0; i < COUNT(trials); i++) {
		trials[i] =
			warm_trial(minimizer, minimizer->search.current->program, minimizer->seed);
		trials[i].repeat = (int64_t)i;
	}
	if (trials_for_bug(minimizer, trials, COUNT(trials), err) < 0)
		return -1;
	for (size_t i = 0; i < COUNT(trials); i++)
		minimizer->is_racy |= !has_same_error(&minimizer->original, &trials[i].seen);
	if (!minimizer->is_racy)
		return 0;
	if (oracle_measure(minimizer, err) < 0)
		return -1;
	minimizer->tries = MAX(minimizer->tries, 2);
	return 0;
}

static int open_script(struct minimizer *minimizer, const struct cell *first, struct error *err)
{
	enum failure_kind kind = minimizer->original.kind;
	auto_free char *script = path_join(GUEST_WORKSPACE, minimizer->bug.script);
	/* A mark would be one more operation, and would break a compiled graph. */
	bool has_frames = first->failure && !minimizer->divergence;
	auto_free struct script_line *frames = NULL;
	struct opening_request request = { .script = script,
					   .evidence = "",
					   .exception = "",
					   .message = "",
					   .hangs = bug_is_hang(minimizer),
					   .is_error = kind != FAILURE_NONE && kind != FAILURE_EXIT,
					   .has_good = has_good(minimizer) };

	for (size_t i = has_frames ? first->failure->frame_count : 0; i--;)
		*APPEND(frames, request.frame_count) =
			(struct script_line){ .file = first->failure->frames[i].file,
					      .number = first->failure->frames[i].line };
	request.frames = frames;
	if (first->failure && first->failure->type && first->failure->message) {
		request.exception = first->failure->type;
		request.message = first->failure->message;
	}
	if (!request.frame_count && first->evidence.len)
		request.evidence = first->evidence.items[0];
	if (editor_open(&minimizer->opening, &minimizer->editor, &request, err) < 0)
		return -1;
	note_complaint(minimizer);
	return 0;
}

/* Refuse a script that the editor cannot read, or whose own module the result would replace. */
static int check_opening(const struct minimizer *minimizer, struct error *err)
{
	const char *folder = minimizer->bug.folder;
	auto_free char *output = realpath(minimizer->spec->output, NULL);
	const char *inside = output && folder ? path_within(output, folder) : NULL;

	if (inside && strv_has(&minimizer->opening.modules, inside))
		return error_usage(err,
				   "the result cannot be written to '%s', which the script imports",
				   minimizer->spec->output);
	if (!minimizer->opening.is_invalid)
		return 0;
	error_fill(err, ERROR_OTHER,
		   "the script is not valid in this image's Python, so none of it ran");
	return error_advise(err, "'repro run' shows where; mend it, or choose a newer image");
}

/* Move the marks from a statement to the operation that the trace blames, if the bug stays. */
static int refine_marks(struct minimizer *minimizer, struct error *err)
{
	auto_candidates struct candidates refined = { 0 };
	int result = 0;

	if (trace(minimizer, err) < 0 ||
	    editor_refine(&refined, &minimizer->editor, minimizer->original.kind != FAILURE_NONE,
			  err) < 0)
		return -1;
	note_complaint(minimizer);
	for (int64_t round = 0; !result && round < minimizer->tries; round++)
		result = adopt(minimizer, &refined, round, err);
	return MIN(result, 0);
}

/* Returns 1 if the script can be edited as Python. */
static int begin_python(struct minimizer *minimizer, const struct cell *first, struct error *err)
{
	const struct opening *opening = &minimizer->opening;

	if (open_script(minimizer, first, err) < 0 || check_opening(minimizer, err) < 0)
		return -1;
	if (opening->tokens)
		minimizer->original_tokens = minimizer->best->tokens = opening->tokens;
	minimizer->usual_ms = minimizer->original.duration_ms;

	int result = bug_is_hang(minimizer) ? adopt_hanging(minimizer, &opening->candidates, err)
					    : adopt_failing(minimizer, &opening->candidates, err);

	if (result <= 0)
		return result;
	/* The editor weighs in tokens, where lines are weighed in bytes. */
	minimizer->best->weight = opening->weight;
	minimizer->edits_python = true;
	use_passes(minimizer,
		   (struct passes){ .items = opening->passes, .count = opening->pass_names.len });
	/* A comparison has checked that the script agrees with itself, and needs no marks. */
	if (minimizer->divergence)
		return 1;
	if (notice_race(minimizer, err) < 0 || refine_marks(minimizer, err) < 0)
		return -1;
	return 1;
}

int editing_begin(struct minimizer *minimizer, const struct cell *first, struct error *err)
{
	enum failure_kind kind = minimizer->original.kind;

	if (case_runs_python(&minimizer->bug)) {
		int result = begin_python(minimizer, first, err);

		if (result != 0)
			return MIN(result, 0);
		strv_add(
			&minimizer->notes,
			_("the script does not fail in the same way once it is parsed and printed, so only whole lines were removed"));
	}
	if (!has_good(minimizer) && kind != FAILURE_EXCEPTION && kind != FAILURE_SIGNAL)
		strv_add(
			&minimizer->notes,
			_("only the symptom guided the removal of lines, so the cause may now be another; --good IMAGE guards against that"));
	minimizer->is_racy = false;
	editing_use_lines(minimizer, str_text(&minimizer->bug.text));
	return notice_race(minimizer, err);
}

/* Returns 1 if a program that sets its own seed shows the bug whatever the sandbox's seed is. */
static int ignores_sandbox_seed(struct minimizer *minimizer, const char *program, struct error *err)
{
	for (int64_t i = 1; i <= SEEDS_IGNORED; i++) {
		struct pool_trial trial = warm_trial(minimizer, program, minimizer->seed ^ i);

		if (trials_for_bug(minimizer, &trial, 1, err) < 0)
			return -1;
		if (!has_same_cause(&minimizer->target, &trial.seen))
			return 0;
	}
	return 1;
}

int editing_add_seed(struct minimizer *minimizer, struct error *err)
{
	auto_candidates struct candidates seeded = { 0 };
	int64_t seeds[1 + SEEDS_OFFERED] = { minimizer->seed };

	for (int64_t seed = 0; seed < SEEDS_OFFERED; seed++)
		seeds[1 + seed] = seed;
	if (editor_seed(&seeded, &minimizer->editor, minimizer->search.current->program, seeds,
			COUNT(seeds), err) < 0)
		return -1;
	note_complaint(minimizer);
	for (size_t i = 0; i < seeded.count; i++) {
		int result = ignores_sandbox_seed(minimizer, seeded.items[i]->program, err);

		if (result > 0) {
			seeded.items[i]->number_cure =
				copy_or_null(minimizer->search.current->number_cure);
			candidate_assign(&minimizer->search.current, seeded.items[i]);
		}
		if (result != 0)
			return result;
	}
	return 0;
}
