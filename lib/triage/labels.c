#include "triage/labels.h"

static const char *kind_of_bug(const struct recognition *recognition, const struct cell *bad)
{
	if (bad->failure && bad->failure->kind == FAILURE_TIMEOUT)
		return "hang";
	if (bad->failure && bad->failure->signal)
		return "crash";
	if (recognition->basis == BASIS_NO_ERROR || recognition->expect.has_exit)
		return "missing-error";
	if (recognition_is_of_nan(recognition))
		return "nan";
	if (recognition->basis == BASIS_OWN_CHECK || recognition->wrong.count)
		return "wrong-result";
	return NULL;
}

void labels_suggest(struct strv *out, const struct triage_finding *finding,
		    const struct claim *claim, const struct evidence *evidence)
{
	const struct weighed_cell *bad = evidence_of_bug(evidence);

	if (finding->id == CONCLUSION_UNKNOWN)
		return;
	strv_add(out, conclusion_name(finding->id));
	if (!bad)
		return;

	const char *kind = kind_of_bug(evidence->recognition, bad->cell);

	if (kind)
		strv_add(out, kind);
	if (claim->viewpoint.compiles)
		strv_add(out, "compiler");
}
