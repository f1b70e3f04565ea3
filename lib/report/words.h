/* The words for a verdict, a cell and a hint, which every format shares. */
#pragma once

#include "record/record.h"

/* A verdict in the operator's language. In English this is its id. */
const char *verdict_word(enum verdict verdict);
/* How many of a cell's seeds ended with the cell's own verdict. */
int64_t count_agreeing_seeds(const struct cell *cell);
/* A cell's --vary setting, after its script if the record has several; "" if it has neither. */
char *cell_variant_name(const struct record *record, const struct cell *cell,
			enum language language);
/* The name that tells a cell from the record's others: its environment, and then its variant. */
char *cell_full_name(const struct record *record, const struct cell *cell, enum language language);
/* A hint's text in `language`, or in English if its rule has no other. */
const char *hint_words(const struct hint *hint, enum language language);
