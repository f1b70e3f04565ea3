/* The seccomp programs, which are compiled while the engine starts the sandbox. */
#pragma once

#include "base/thread.h"
#include "trial/link.h"

/* The thread points to this struct, so it must not move. */
struct filters {
	bool cuts_network;
	struct thread thread;
	struct str programs[FILTER_COUNT];
	struct error failure;
};

/* Start compiling the programs, in a thread. */
void filters_begin(struct filters *);
/* Wait for the programs, and send them to the guest. */
int filters_send(struct filters *, struct link *, struct error *err);
/* Wait for the thread, and free the programs. */
void filters_clear(struct filters *);
