/* Checks of this machine. Each appends {name, status, text, fix} to a JSON array. */
#pragma once

#include "base/json.h"

/* `status` is "ok", "warning" (something is out of reach) or "problem" (runs will fail). */
void doctor_examine(json_t *findings, const char *engine, const json_t *mirrors, int cancel);

/* index.c: whether the package index answers, by pip's settings. *where is safe to show. */
int doctor_try_index(char **where, int cancel, struct error *err);
