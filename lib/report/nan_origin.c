#include "report/nan_origin.h"

#include "base/message.h"

/* "train.py:24, log (occurrence 18, forward pass)" */
static char *describe_place(const struct nan_place *place)
{
	const char *phase = place->phase == NAN_BACKWARD ? _("backward pass") : _("forward pass");

	return xformat(_("%s:%lld, %s (occurrence %lld, %s)"), place->file, (long long)place->line,
		       place->operation, (long long)place->occurrence, phase);
}

void nan_origin_lines(struct strv *out, const struct nan_origin *origin)
{
	auto_free char *place = describe_place(&origin->place);
	auto_free char *became = origin->became ? describe_place(origin->became) : NULL;

	if (origin->kind == NAN_DATA)
		strv_add_format(out, _("%s: it comes in with the data"), place);
	else if (origin->kind == NAN_COMPILED)
		strv_add_format(out, _("%s: somewhere inside this compiled code"), place);
	else if (became)
		strv_add_format(out, _("%s: it makes an infinity"), place);
	else
		strv_add(out, place);
	if (became)
		strv_add_format(out, _("%s: there that becomes NaN"), became);
}
