#include "search/task.h"

#include <sys/eventfd.h>

#include "base/units.h"

/* A folder's depth and a block of a file are on the stack. */
#define STACK_SIZE (8 * MIB)

static void on_update(struct progress *progress, const char *doing, int64_t done, int64_t total)
{
	struct task *task = (struct task *)progress;
	char *text =
		!doing	? NULL
		: total ? xformat("%s %s of %s", doing, size_text(done).text, size_text(total).text)
			: xstrdup(doing);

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
	pthread_attr_t attributes;

	*task = (struct task){
		{ on_update, on_notice }, work, wake, .lock = PTHREAD_MUTEX_INITIALIZER
	};
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_SIZE);
	task->has_thread = pthread_create(&task->thread, &attributes, run, task) == 0;
	pthread_attr_destroy(&attributes);
	if (!task->has_thread)
		run(task);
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
	if (task->has_thread)
		pthread_join(task->thread, NULL);
	free(task->activity);
	strv_clear(&task->notices);
}
