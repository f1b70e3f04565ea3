/* A record's cells explain themselves in the operator's language, and a reply may be in another. */
#pragma once

#include "record/record.h"

/*
 * Put into `language` each sentence of a triage's record that a reply quotes: the causes and the
 * evidence of cells, and the copies of those in boundaries and in what is missing.
 */
void record_retell(struct record *record, enum language language);
