/* The grid as Markdown, to paste into an issue. */
#pragma once

#include "report/sheet.h"

/* Append the grid with the summary around it. */
void markdown_render(struct str *out, const struct public_record *public);
/* Append at most that many rows of the record's grid to a sheet, and then a list of the failures.
 */
void markdown_add_grid(struct sheet *sheet, const struct record *record, size_t most_rows);
