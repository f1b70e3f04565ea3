/*
 * The formats in which a record's grid is written to a file. Such files get passed on, so a format
 * takes only a public record.
 *
 * A new format is a file beside junit.c, a value here, a row in format.c, and the option that names
 * its file. grid.h and summary.h have the table and the words around it.
 */
#pragma once

#include "record/public.h"

enum format {
	FORMAT_MARKDOWN,
	FORMAT_JUNIT,
	FORMAT_HTML,
	FORMAT_COUNT
};

/* Append the record in that format, in the operator's language. */
void format_render(struct str *out, enum format format, const struct public_record *public);
