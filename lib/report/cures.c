#include "report/cures.h"

#include "base/message.h"
#include "base/str.h"

/* The names are those of the reducer's cures.py. */
static const struct {
	const char *name, *phrase;
} cures[] = {
	{ "precision", N_("with 64-bit types") },
	{ "epsilon", N_("with 0.1 for the tiny constants") },
	{ "in-place", N_("without the in-place operators") },
	{ "workers", N_("with num_workers=0") },
	{ "values", N_("with other values of the same shape") },
};

const char *cure_phrase(const char *name)
{
	for (size_t i = 0; i < COUNT(cures); i++)
		if (streq(cures[i].name, name))
			return cures[i].phrase;
	return NULL;
}
