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

/* `cell` is NULL if there was nothing to run. */
static void give_up(struct triage_answer *out, const struct cell *cell)
{
	const char *why = *cell_line(cell) ? cell_line(cell) : _("the index has no release to try");

	out->finding.id = CONCLUSION_UNKNOWN;
	out->finding.text = xformat(_("could not be run: %s"), why);
	if (cell)
		out->next = copy_or_null(cell->next);
}

static void dismiss(struct triage_answer *out, const struct triage_case *reported,
		    const struct evidence *evidence)
{
	auto_free char *tried = strv_join(&evidence->tried, ", ");

	out->finding.id = CONCLUSION_NOT_REPRODUCED;
	if (evidence_nearest(evidence)->target.role == CELL_ROLE_CLAIMED ||
	    targets_are_given(reported) || !evidence->tried.len)
		out->finding.text = xstrdup(_("does not reproduce in a clean environment"));
	else
		out->finding.text = xformat(_("does not reproduce in %s %s"),
					    reported->claim->subject->package, tried);
}

static void conclude_without_bug(struct triage_answer *out, const struct triage_case *reported,
				 const struct evidence *evidence)
{
	const struct claim *claim = reported->claim;
	const struct weighed_cell *run = evidence_nearest(evidence);
	bool lacked_device =
		lacked_reported_device(run->cell, claim) || weighed_cause(run) == CAUSE_GPU;

	ask_about_text(&out->missing, reported, evidence);
	if (reported->script->undefined.len) {
		need_information(out);
		return;
	}
	/* Whatever stopped such a script here may only be for want of its device. */
	if (lacked_device && claim->needs_device) {
		need_device(out, claim->hardware);
		return;
	}
	if (!ask_about_obstacle(&out->missing, reported, run) && lacked_device) {
		need_device(out, claim->hardware);
		return;
	}
	ask_about_differences(&out->missing, reported, evidence);
	if (out->missing.count)
		need_information(out);
	else if (weighed_verdict(run) == VERDICT_NOT_REPRODUCED)
		dismiss(out, reported, evidence);
	else
		conclude_as(out, CONCLUSION_FAILS_DIFFERENTLY, _("fails differently"));
}

void triage_conclude(struct triage_answer *out, const struct triage_case *reported,
		     const struct evidence *evidence)
{
	const struct weighed_cell *bad = evidence_of_bug(evidence);
	const struct weighed_cell *nearest = evidence_nearest(evidence);

	if (bad) {
		find_extent(&out->finding, reported, evidence, bad->cell);
	} else if (!is_worth_running(reported)) {
		ask_about_text(&out->missing, reported, evidence);
		need_information(out);
	} else if (!nearest) {
		give_up(out, NULL);
	} else if (cell_is_our_trouble(nearest->cell)) {
		give_up(out, nearest->cell);
	} else {
		conclude_without_bug(out, reported, evidence);
	}
}

void triage_answer_clear(struct triage_answer *answer)
{
	value_clear(&triage_finding_type, &answer->finding);
	value_clear(&missing_list_type, &answer->missing);
	free(TAKE(answer->next));
}

enum ruling final_ruling(const struct weighed_cell *weighed, const struct claim *claim,
			 enum conclusion conclusion)
{
	if (conclusion == CONCLUSION_NEEDS_GPU && lacked_reported_device(weighed->cell, claim) &&
	    (weighed->cell->verdict != VERDICT_INCONCLUSIVE))
		return RULING_NO_DEVICE;
	return weighed->ruling;
}
