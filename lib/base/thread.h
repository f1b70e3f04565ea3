/* The one way to start a thread. */
#pragma once

#include <pthread.h>

#include "base/base.h"

struct thread {
	pthread_t id;
	bool is_joinable;
};

/* Run work(context) in a thread. If the machine has none to give, this does the work itself. */
void thread_start(struct thread *out, void *(*work)(void *), void *context);
/* Wait for the thread's end. Doing so again does nothing. */
void thread_join(struct thread *thread);
