/* The comment that answers an issue, from a record of `repro triage`. */
#pragma once

#include "report/sheet.h"

/* The reply as Markdown in `language`, whatever the operator's is. It starts with `mark`. */
char *reply_write(const struct public_record *public, enum language language, const char *mark);
/* Append the sentence that asks for one missing thing. */
void reply_add_request(struct sheet *sheet, const struct missing_item *missing);
/* Append the sentence that says what shows the bug. */
void reply_add_evidence(struct sheet *sheet, const struct triage_evidence *evidence);
/* Append the sentences that say where it goes wrong. */
void reply_add_place(struct sheet *sheet, const struct triage_place *place);
