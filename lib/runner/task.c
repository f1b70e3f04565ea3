#include "runner/task.h"

#include <sys/eventfd.h>

#include "base/message.h"
#include "base/units.h"

static void on_update(struct progress *progress, const char *doing, int64_t done, int64_t total)
{
	struct task *task = (struct task *)progress;
	char *text = NULL;

	if (doing && total)
		text = xformat(_("%s %s of %s"), doing, size_text(done).text,
			       size_text(total).text);
	else if (doing)
		text = xstrdup(doing);
	pthread_mutex_lock(&task->lock);
	set_owned(&task->activity, text);
	pthread_mutex_unlock(&task->lock);
}

static void on_notice(struct progress *progress, const char *text)
{
	struct task *task = (struct task *)progress;

	pthread_mutex_lock(&task->lock);
	strv_add(&task->notices, text);
	pthread_mutex_unlock(&task->lock);
}

static void *run(void *context)
{
	struct task *task = context;

	task->work(task);
	task->ended = true;
	eventfd_write(task->wake, 1);
	return NULL;
}

void task_start(struct task *task, void (*work)(struct task *), int wake)
{
	*task = (struct task){ .progress = { .update = on_update, .notice = on_notice },
			       .work = work,
			       .wake = wake,
			       .lock = PTHREAD_MUTEX_INITIALIZER };
	thread_start(&task->thread, run, task);
}

char *task_listen(struct task *task, struct strv *notices)
{
	pthread_mutex_lock(&task->lock);

	char *activity = task->activity ? xstrdup(task->activity) : NULL;

	strv_add_all(notices, &task->notices);
	strv_clear(&task->notices);
	pthread_mutex_unlock(&task->lock);
	return activity;
}

void task_join(struct task *task)
{
	thread_join(&task->thread);
	free(task->activity);
	strv_clear(&task->notices);
}
