/* Where candidates come from: the editor of Python, with marks and traces, or else whole lines. */
#include <sys/param.h>

#include "base/file.h"
#include "reduce/internal.h"
#include "reduce/lines.h"

/* Tracing slows plain Python about this much. */
#define TRACING_COST 10
#define STEADY_RUNS 4
#define RACY_RUNS 30
#define SEEDS_OFFERED 16
#define SEEDS_IGNORED 4

static void preload(struct minimizer *m, const json_t *candidate)
{
	runners_preload(&m->runners, json_get_text(candidate, "imports"));
	if (m->spec->good)
		runners_preload(&m->good, json_get_text(candidate, "imports"));
}

static int ask(json_t **answer, struct minimizer *m, json_t *request, struct error *err)
{
	if (python_ask(answer, &m->editor, request, err) < 0)
		return -1;

	auto_free char *note = xformat("a step was passed over (%s): %s", m->doing,
				       json_get_text(*answer, "error"));
	if (json_object_get(*answer, "error") && !strv_has(&m->notes, note) && m->notes.len < 4)
		strv_add(&m->notes, note);
	return 0;
}

/* Let the editor know what the current candidate does. */
static int trace(struct minimizer *m, struct error *err)
{
	const char *program = json_get_text(m->search.current, "program");
	auto_json json_t *instrumented = NULL, *answer = NULL;
	auto_str struct str log = { 0 };

	if (streq(m->traced, program))
		return 0;
	set_owned(&m->traced, xstrdup(program));
	if (ask(&instrumented, m,
		json_pack("{ss ss sb}", "ask", "instrument", "program", program, "crashes",
			  m->original.kind == FAILURE_SIGNAL),
		err) < 0)
		return -1;

	struct run run = warm_run_of(m, json_get_text(instrumented, "program"), m->seed);
	run.output = &log;
	run.warm_ms *= bug_is_hang(m) ? 2 : TRACING_COST / 3;
	run.cold_ms *= bug_is_hang(m) ? 2 : TRACING_COST / 3;
	for (int64_t i = 0;
	     i < (m->racy ? m->tries : 1) && (!i || run.seen.kind != m->original.kind); i++) {
		str_truncate(&log, 0);
		if (runners_run(&m->runners, &run, 1, err) < 0)
			return -1;
	}
	return ask(&answer, m,
		   json_pack("{ss ss so}", "ask", "learn", "program", program, "log",
			     json_text(str_text(&log))),
		   err);
}

static int edits(json_t **out, void *context, const struct edits_request *request,
		 struct error *err)
{
	struct minimizer *m = context;
	bool begins = !request->at && (request->chunk == INT32_MAX ||
				       !json_is_true(json_object_get(request->pass, "chunked")));
	bool is_new_pass = !streq(m->doing, json_get_text(request->pass, "name"));

	if (budget_is_spent(m))
		return error_set_code(err, ERROR_TIMEOUT, "the time budget was spent");
	if (pause_for(0, m->plan.cancel, err) < 0)
		return -1;
	m->doing = json_get_text(request->pass, "name");
	if (!m->is_python) {
		*out = lines_edits(request);
		return 0;
	}
	preload(m, request->candidate);
	if (begins && is_new_pass && json_is_true(json_object_get(request->pass, "traced")) &&
	    trace(m, err) < 0)
		return -1;
	return ask(out, m,
		   json_pack("{ss sO sO sI sI sI}", "ask", "edit", "program",
			     json_object_get(request->candidate, "program"), "pass",
			     json_object_get(request->pass, "name"), "at", (json_int_t)request->at,
			     "chunk", (json_int_t)request->chunk, "wanted",
			     (json_int_t)request->wanted),
		   err);
}

static void use_passes(struct minimizer *m, json_t *passes)
{
	m->doing = "starting";
	json_decref(m->passes);
	m->search.passes = m->passes = passes;
	m->search.width = (int64_t)m->runners.count;
	m->search.context = m;
	m->search.edits = edits;
	m->search.test = oracle_test;
}

void editing_by_lines(struct minimizer *m, const char *text)
{
	auto_json json_t *candidate = lines_candidate(text);

	m->is_python = false;
	m->target = m->original;
	m->target.arrival_ms = 0;
	m->usual_ms = m->original.duration_ms;
	m->hang_ms = 0;
	m->runners.cold_only = m->good.cold_only = true;
	use_passes(m, lines_passes());
	json_assign(&m->search.current, candidate);
}

/* Returns 1 if one of them fails as the script did, at its marks. It becomes the current one. */
static int adopt(struct minimizer *m, const json_t *candidates, int64_t repeat, struct error *err)
{
	json_t *candidate;
	size_t i;

	json_array_foreach(candidates, i, candidate) {
		struct run run = warm_run_of(m, json_get_text(candidate, "program"), m->seed);

		run.repeat = repeat;
		preload(m, candidate);
		if (runners_run(&m->runners, &run, 1, err) < 0)
			return -1;
		if (has_same_error(&m->original, &run.seen) &&
		    has_same_cause(&run.seen, &run.seen) &&
		    (run.seen.state || !strstr(run.text, "__fails__")) &&
		    (run.seen.spoiled || !strstr(run.text, "__spoils__")) &&
		    (!bug_is_hang(m) || run.seen.state == MARK_INSIDE)) {
			m->target = run.seen;
			m->usual_ms = run.seen.duration_ms;
			json_assign(&m->search.current, candidate);
			return 1;
		}
	}
	return 0;
}

/* A hang gets twice the time until it shows, and a race more runs. */
static int adopt_patiently(struct minimizer *m, const json_t *candidates, struct error *err)
{
	int64_t most = m->spec->seeds.count > 1 ? RACY_RUNS : STEADY_RUNS;
	int result = 0;

	m->hang_ms = SHORTEST_HANG_MS / 2;
	for (int64_t i = 0;
	     result == 0 && (bug_is_hang(m) ? m->hang_ms < m->original.duration_ms : i < most);
	     i++) {
		m->hang_ms *= 2;
		m->racy = i && !bug_is_hang(m);
		result = adopt(m, candidates, i, err);
	}
	return result;
}

static int notice_race(struct minimizer *m, struct error *err)
{
	struct run runs[STEADY_RUNS];

	for (size_t i = 0; i < STEADY_RUNS; i++) {
		runs[i] = warm_run_of(m, json_get_text(m->search.current, "program"), m->seed);
		runs[i].repeat = (int64_t)i;
	}
	/* A slow script is not run again for this, unless it is said to be flaky. */
	if (bug_is_hang(m) || (m->usual_ms > 5 * SECONDS && m->spec->seeds.count == 1))
		return 0;
	if (runners_run(&m->runners, runs, STEADY_RUNS, err) < 0)
		return -1;
	for (size_t i = 0; i < STEADY_RUNS; i++)
		m->racy |= !has_same_error(&m->original, &runs[i].seen);
	if (m->racy && oracle_measure(m, err) < 0)
		return -1;
	m->tries = MAX(m->tries, m->racy ? 2 : 1);
	return 0;
}

static json_t *opening(const struct minimizer *m, const json_t *first)
{
	const json_t *frames = json_object_get(json_object_get(first, "failure"), "frames");
	const char *evidence =
		json_string_value(json_array_get(json_object_get(first, "evidence"), 0));
	auto_free char *script = path_join(GUEST_WORKSPACE, m->bug.script);
	json_t *places = must(json_array());

	for (size_t i = json_array_size(frames); i--;)
		json_array_append_new(
			places,
			json_pack("[OO]", json_object_get(json_array_get(frames, i), "file"),
				  json_object_get(json_array_get(frames, i), "line")));
	return json_pack("{ss so so sb sb sb ss}", "ask", "open", "script", json_text(script),
			 "frames", places, "hangs", bug_is_hang(m), "is_error",
			 m->original.kind != FAILURE_NONE && m->original.kind != FAILURE_EXIT,
			 "has_good", m->spec->good != NULL, "evidence",
			 evidence && !json_array_size(frames) ? evidence : "");
}

static int check_output_is_no_module(const struct minimizer *m, const json_t *answer,
				     struct error *err)
{
	auto_free char *output = realpath(m->spec->output, NULL);
	const char *inside = output && m->bug.folder ? path_within(output, m->bug.folder) : NULL;
	auto_strv struct strv modules = { 0 };

	json_get_texts(&modules, answer, "modules");
	return inside && strv_has(&modules, inside)
		       ? error_usage(
				 err,
				 "the result cannot be written to '%s', which the script imports",
				 m->spec->output)
		       : 0;
}

static int begin_python(struct minimizer *m, const json_t *first, struct error *err)
{
	auto_json json_t *opened = NULL, *refined = NULL;

	if (ask(&opened, m, opening(m, first), err) < 0 ||
	    check_output_is_no_module(m, opened, err) < 0)
		return -1;
	if (starts_with(json_get_text(opened, "error"), "SyntaxError") ||
	    starts_with(json_get_text(opened, "error"), "IndentationError")) {
		error_fill(err, ERROR_OTHER,
			   "the script is not valid in this image's Python, so none of it ran");
		return error_advise(err,
				    "'repro run' shows where; mend it, or choose a newer image");
	}
	json_object_set(m->best, "tokens", json_object_get(opened, "tokens"));
	json_object_set(m->best, "weight", json_object_get(opened, "weight"));
	m->usual_ms = m->original.duration_ms;

	int result = adopt_patiently(m, json_object_get(opened, "candidates"), err);
	if (result <= 0)
		return result;
	m->is_python = true;
	use_passes(m, json_incref(json_object_get(opened, "passes")));
	if (notice_race(m, err) < 0 || trace(m, err) < 0 ||
	    ask(&refined, m,
		json_pack("{ss sb}", "ask", "refine", "fails", m->original.kind != FAILURE_NONE),
		err) < 0)
		return -1;
	for (int64_t i = result = 0; result == 0 && i < m->tries; i++)
		result = adopt(m, json_object_get(refined, "candidates"), i, err);
	return result < 0 ? -1 : 1;
}

int editing_begin(struct minimizer *m, const json_t *first, struct error *err)
{
	int result = case_runs_python(&m->bug) ? begin_python(m, first, err) : 0;

	if (result != 0)
		return MIN(result, 0);
	if (case_runs_python(&m->bug))
		strv_add(
			&m->notes,
			"the script does not fail in the same way once it is parsed and printed, so only whole lines were removed");
	if (!m->spec->good && m->original.kind != FAILURE_EXCEPTION &&
	    m->original.kind != FAILURE_SIGNAL)
		strv_add(
			&m->notes,
			"only the symptom guided the removal of lines, so the cause may now be another; --good IMAGE guards against that");
	m->racy = false;
	editing_by_lines(m, str_text(&m->bug.text));
	return notice_race(m, err);
}

int editing_add_seed(struct minimizer *m, struct error *err)
{
	json_t *seeds = must(json_pack("[I]", (json_int_t)m->seed)), *candidate;
	auto_json json_t *answer = NULL;
	size_t i;

	for (int seed = 0; seed < SEEDS_OFFERED; seed++)
		json_array_append_new(seeds, json_integer(seed));
	if (ask(&answer, m,
		json_pack("{ss sO so}", "ask", "seed", "program",
			  json_object_get(m->search.current, "program"), "seeds", seeds),
		err) < 0)
		return -1;
	json_array_foreach(json_object_get(answer, "candidates"), i, candidate) {
		bool shows = true;

		/* It must not matter what the sandbox's own seed is. */
		for (int64_t seed = 1; shows && seed <= SEEDS_IGNORED; seed++) {
			struct run run =
				warm_run_of(m, json_get_text(candidate, "program"), m->seed ^ seed);

			if (runners_run(&m->runners, &run, 1, err) < 0)
				return -1;
			shows = has_same_cause(&m->target, &run.seen);
		}
		if (shows) {
			json_assign(&m->search.current, candidate);
			return 1;
		}
	}
	return 0;
}
