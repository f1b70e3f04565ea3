/* Running the cells of a batch side by side. */
#pragma once

#include "runner/batch.h"

/* Fetch for and run the waiting cells, within the slots, until all are done or the batch is
 * stopped. */
void schedule_run(struct batch *batch, struct slots slots);
