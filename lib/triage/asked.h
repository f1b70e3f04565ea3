/* The cells that one triage has asked for, whether or not its conclusion rests on them. */
#pragma once

#include "runner/runner.h"

/* One cell that was asked for. */
struct asked_cell {
	struct cell_request request; /* it points to the next two members */
	struct env_spec environment;
	struct trial_settings settings; /* it owns only its `env` */
	bool keeps_environment;		/* the next issue is likely to want it too */
	struct cell cell;
};

/* A zeroed one is empty. */
struct asked_cells {
	struct asked_cell **items; /* each stays where it is */
	size_t count;
	size_t finished; /* so many of the first have their cell */
};

/*
 * The finished cell that answers a request. If there is none, this returns NULL and puts the
 * request into the next batch. The request's case must outlive the list.
 */
const struct asked_cell *asked_cells_find_or_add(struct asked_cells *all,
						 const struct cell_request *request,
						 bool keeps_environment);
/* Run all that was asked for since the last batch, side by side. Returns false if nothing was. */
bool asked_cells_run(struct asked_cells *all, struct runner *runner);
/* How many times the cells started a script. */
int64_t asked_cells_trials(const struct asked_cells *all);
/* Tell the runner which environments are not needed again, for --drop. */
void asked_cells_release(const struct asked_cells *all, struct runner *runner);
/* Free the list and its cells. */
void asked_cells_clear(struct asked_cells *all);
