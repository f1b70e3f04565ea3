/* A record as the few calm lines that follow a run. */
#pragma once

#include "base/json.h"

/* `saved_at` may be NULL. Whatever the record holds, the result is safe to print. */
void terminal_render(struct str *out, const json_t *record, const char *saved_at, bool colour);
