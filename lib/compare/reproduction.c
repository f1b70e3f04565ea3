#include "compare/reproduction.h"

#include "base/text.h"
#include "compare/conclude.h"

#define SCRIPT_NAME "minimal.py"
#define LONGEST_SHOWN 400

/* What a run printed, or else how it failed. */
static char *describe_run(const struct cell *cell)
{
	auto_free char *printed = trimmed(str_text(&cell->output));

	return text_one_line(cell->failure ? cell_line(cell) : printed, LONGEST_SHOWN);
}

static bool shows_divergence(const struct cell *cells, enum divergence_kind kind)
{
	const struct cell *reference = &cells[SIDE_REFERENCE], *other = &cells[SIDE_OTHER];

	if (cell_cause(reference) || cell_cause(other))
		return false;
	if (kind == DIVERGENCE_EXCEPTION)
		return !ended_alike(reference, other);
	return !reference->failure && !other->failure &&
	       !streq(str_text(&reference->output), str_text(&other->output));
}

static void run_script(struct cell *out, struct passes *passes, const char *script)
{
	CLEANUP(case_clear) struct bug_case bug = { .script = xstrdup(SCRIPT_NAME) };
	struct cell_request requests[SIDE_COUNT];

	str_add_text(&bug.text, script);
	strv_add_each(&bug.command, "python", SCRIPT_NAME, NULL);
	for (enum side side = 0; side < SIDE_COUNT; side++) {
		requests[side] = passes->spec->sides[side];
		requests[side].bug = &bug;
	}
	runner_run(out, passes->runner, requests, SIDE_COUNT);
	passes->trials += out[SIDE_REFERENCE].trials + out[SIDE_OTHER].trials;
}

void reproduction_confirm(struct comparison *out, struct passes *passes,
			  const struct recorder_report *report)
{
	struct cell cells[SIDE_COUNT] = { 0 };

	/* A compiled function is narrowed down by reduction. */
	if (!report->reproduction && out->found.divergence->is_compiled)
		return;
	if (!report->reproduction) {
		strv_add(
			&out->notes,
			_("no reproduction was written: the operation alone, on inputs that fit a few lines, does not show it"));
		return;
	}
	run_script(cells, passes, report->reproduction);
	if (shows_divergence(cells, out->found.divergence->kind)) {
		out->found.reproduction = xcalloc(1, sizeof(*out->found.reproduction));
		*out->found.reproduction = (struct reproduction){
			.script = xstrdup(report->reproduction),
			.tokens = report->tokens,
			.reference = describe_run(&cells[SIDE_REFERENCE]),
			.other = describe_run(&cells[SIDE_OTHER]),
		};
	} else {
		strv_add(
			&out->notes,
			_("no reproduction was written: cold runs of the operation alone did not confirm it"));
	}
	for (enum side side = 0; side < SIDE_COUNT; side++)
		cell_clear(&cells[side]);
}
