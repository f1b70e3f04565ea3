/* What the cells of a record found, for an issue or a reply. All is in the sheet's language. */
#pragma once

#include "report/sheet.h"

/* A cell's verdict and its count of seeds, such as "reproduced 43 of 100", as markup. */
char *findings_verdict(const struct sheet *sheet, const struct cell *cell);
/* Whether the sheet keeps quiet about a cell's obstacle, as it tells of the operator's engine or
 * index. */
bool findings_hides_obstacle(const struct sheet *sheet, const struct cell *cell);
/* The cell's line, or only the id of its cause if the sheet hides the obstacle. */
const char *findings_cell_line(const struct sheet *sheet, const struct cell *cell);

/* Append a list item for each boundary of the record. */
void findings_add_boundaries(struct sheet *sheet, const struct record *record);
/* Append a list item for each cell that has a role. `subject` is a package, or NULL. */
void findings_add_roles(struct sheet *sheet, const struct record *record, const char *subject);
/* Append a list item for each hint of the record. */
void findings_add_hints(struct sheet *sheet, const struct record *record);
