#include "triage/conclude.h"

#include "triage/extent.h"
#include "triage/missing.h"

static void conclude_as(struct triage_answer *out, enum conclusion id, const char *text)
{
	out->finding.id = id;
	out->finding.text = xstrdup(text);
}

static void need_information(struct triage_answer *out)
{
	conclude_as(out, CONCLUSION_NEEDS_INFORMATION, _("needs information"));
}

static void need_device(struct triage_answer *out, enum device device)
{
	if (device == DEVICE_UNSTATED || device == DEVICE_CPU || device == DEVICE_GPU) {
		conclude_as(out, CONCLUSION_NEEDS_GPU, _("needs a GPU"));
		out->next = xstrdup(_("run this with --gpus all on a machine that has one"));
		return;
	}
	out->finding.id = CONCLUSION_NEEDS_GPU;
	out->finding.text = xformat(_("needs an accelerator: %s"), device_name(device));
	out->next = xstrdup(_("run the script on a machine that has that device"));
}

/* Whether the trouble is on the operator's side, as when the image has no compiler. */
static bool is_our_trouble(const struct cell *cell)
{
	if (!cell->runs || cell_was_cut_short(cell))
		return true;
	switch (cell_cause(cell)) {
	case CAUSE_PULL:
	case CAUSE_INSTALL:
	case CAUSE_IMPORT:
	case CAUSE_WORKSPACE:
	case CAUSE_MISSING_COMMAND:
	case CAUSE_MISSING_LIBRARY:
		return true;
	default:
		return false;
	}
}

/* `cell` is NULL if there was nothing to run. */
static void give_up(struct triage_answer *out, const struct cell *cell)
{
	const char *why = *cell_line(cell) ? cell_line(cell) : _("the index has no release to try");

	out->finding.id = CONCLUSION_UNKNOWN;
	out->finding.text = xformat(_("could not be run: %s"), why);
	if (cell)
		out->next = copy_or_null(cell->next);
}

static void conclude_without_bug(struct triage_answer *out, const struct triage_case *reported,
				 const struct weighed_cell *run)
{
	ask_about_text(&out->missing, reported);

	bool script_is_at_fault = ask_about_obstacle(&out->missing, reported, run);

	if (!script_is_at_fault && (lacked_reported_device(run->cell, reported->claim) ||
				    weighed_cause(run) == CAUSE_GPU)) {
		need_device(out, reported->claim->hardware);
		return;
	}
	ask_about_differences(&out->missing, reported, run);
	if (out->missing.count)
		need_information(out);
	else if (weighed_verdict(run) == VERDICT_NOT_REPRODUCED)
		conclude_as(out, CONCLUSION_NOT_REPRODUCED,
			    _("does not reproduce in a clean environment"));
	else
		conclude_as(out, CONCLUSION_FAILS_DIFFERENTLY, _("fails differently"));
}

void triage_conclude(struct triage_answer *out, const struct triage_case *reported,
		     const struct evidence *evidence)
{
	enum conclusion without_running = reason_not_to_run(reported);
	const struct weighed_cell *bad = evidence_of_bug(evidence, reported->claim);
	const struct weighed_cell *nearest = evidence_nearest(evidence);

	if (without_running != CONCLUSION_NONE)
		ask_about_text(&out->missing, reported);
	if (without_running == CONCLUSION_NEEDS_GPU)
		need_device(out, reported->claim->hardware);
	else if (without_running == CONCLUSION_NEEDS_INFORMATION)
		need_information(out);
	else if (bad)
		find_extent(&out->finding, reported, evidence, bad->cell);
	else if (!nearest)
		give_up(out, NULL);
	else if (is_our_trouble(nearest->cell))
		give_up(out, nearest->cell);
	else
		conclude_without_bug(out, reported, nearest);
}

void triage_answer_clear(struct triage_answer *answer)
{
	value_clear(&triage_finding_type, &answer->finding);
	value_clear(&missing_list_type, &answer->missing);
	free(TAKE(answer->next));
}

enum doubt final_doubt(const struct weighed_cell *weighed, const struct claim *claim,
		       enum conclusion conclusion)
{
	if (conclusion == CONCLUSION_NEEDS_GPU &&
	    weighed_verdict(weighed) == VERDICT_NOT_REPRODUCED &&
	    lacked_reported_device(weighed->cell, claim))
		return DOUBT_NO_DEVICE;
	return weighed->doubt;
}
