/* Work on a thread of its own, which the thread that started it watches. */
#pragma once

#include "base/progress.h"
#include "base/str.h"
#include "base/thread.h"

/* A task must stay where it is. */
struct task {
	struct progress progress; /* for the work to report to */
	void (*work)(struct task *);
	int wake; /* an eventfd, written to at the end */
	struct thread thread;
	_Atomic bool ended;
	pthread_mutex_t lock; /* for these: */
	char *activity;
	struct strv notices;
};

/* Start the work. If the machine has no thread to give, this does the work itself. */
void task_start(struct task *task, void (*work)(struct task *), int wake);
/* What the task last said it was doing, or NULL. Its notices move to `notices`. */
char *task_listen(struct task *task, struct strv *notices);
/* Wait for the task to end, and free what it holds. */
void task_join(struct task *task);
