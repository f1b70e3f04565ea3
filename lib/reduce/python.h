/* The editor of Python: cmd/guest/python/reducer, in a sandbox in which no script runs. */
#pragma once

#include "base/json.h"
#include "trial/trial.h"

/* It must stay where it is. */
struct python_editor {
	struct trial_settings settings;
	struct trial_plan plan;
	struct trial trial;
	bool serving;
	json_t *lasting; /* the requests that a new server must be told again */
};

void python_editor_init(struct python_editor *out, const struct trial_plan *plan);
/* Takes the request; reducer/server.py has the kinds. What it could not do is an `error` in the
 * answer. */
int python_ask(json_t **answer, struct python_editor *, json_t *request, struct error *err);
void python_editor_clear(struct python_editor *editor);
