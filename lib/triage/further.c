#include "triage/further.h"

#include <sys/param.h>

#include "reduce/minimize.h"
#include "triage/bisection.h"
#include "triage/place.h"

/* A script of no more lines gains little, and minimizing takes longer than all else. */
#define LONGEST_LEFT_ALONE 8

/* `budget_ms` is 0 for no limit. Returns the trials that it took. */
static int64_t minimize(struct record *record, const struct inquiry *inquiry, int64_t budget_ms)
{
	const struct triage_case *reported = &inquiry->outcome->reported;
	const struct weighed_cell *bad = evidence_of_bug(&inquiry->evidence);
	const struct weighed_cell *good = evidence_clean(&inquiry->evidence);
	const struct trial_settings bad_settings = target_settings(reported, &bad->target);
	struct trial_settings good_settings;
	auto_record struct record found = { 0 };
	auto_error struct error err = { 0 };
	struct minimizer_spec search = {
		.bug = inquiry->outcome->bug,
		.bad = { .environment = bad->environment, .settings = &bad_settings },
		.guest = reported->spec->reducer,
		.seeds = { .first = bad->cell->seed, .count = 1 },
		.budget_ms = budget_ms,
		.output = "minimal.py",
	};

	if (good && !good->ruling) {
		good_settings = target_settings(reported, &good->target);
		search.good.environment = good->environment;
		search.good.settings = &good_settings;
	}
	/* An empty script ends cleanly too, and any can print a text. */
	if (inquiry->outcome->bug->expect.has_exit ||
	    (inquiry->outcome->recognition.is_printed && !search.good.environment)) {
		record_note(record, "it was not minimized: %s",
			    _("nothing would tell a smaller script's bug from a right result"));
		return 0;
	}
	minimize_script(&found, inquiry->sites.runner, &search, &err);
	record->triage->minimal = TAKE(found.minimized);
	if (!record->triage->minimal)
		record_note(record, "it was not minimized: %s",
			    err.message ? err.message : _("the bug did not show again"));
	return found.trials;
}

static bool is_worth_minimizing(const struct inquiry *inquiry)
{
	static struct pattern line_of_code = { .source = "(?m)^\\h*[^#\\s]" };
	const struct str *text = &inquiry->outcome->reported.script->text;
	const struct cell *bad = evidence_of_bug(&inquiry->evidence)->cell;
	struct span found = { 0 };
	size_t lines = 0;

	while (pattern_search(&found, &line_of_code, str_text(text), text->len, found.end) ==
	       SEARCH_FOUND)
		lines++;
	/* Each trial of a hang takes the whole timeout. */
	return lines > LONGEST_LEFT_ALONE && bad->seed != NO_SEED &&
	       !inquiry->outcome->bug->expect.hang;
}

int64_t triage_go_further(struct record *record, struct record *bisection, struct inquiry *inquiry)
{
	const struct triage_spec *spec = inquiry->sites.reported.spec;
	struct triage_part *part = record->triage;
	int64_t deadline = now_ms() + triage_budget_ms(spec);
	int64_t trials = 0;

	if (spec->bisect || !spec->is_quick)
		triage_bisect(record, bisection, inquiry, spec->bisect ? 0 : deadline);
	if (!spec->is_quick && now_ms() < deadline)
		part->place = place_by_running(&trials, inquiry);
	if (!part->place)
		part->place = place_of_failure(inquiry);
	if (spec->minimize)
		trials += minimize(record, inquiry, spec->budget_ms);
	else if (!spec->is_quick && now_ms() < deadline && is_worth_minimizing(inquiry))
		trials += minimize(record, inquiry, MAX(deadline - now_ms(), 1));
	return trials + bisection->trials;
}
