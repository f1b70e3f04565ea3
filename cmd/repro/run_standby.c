#include <poll.h>
#include <pthread.h>

#include "conclude.h"
#include "console.h"
#include "report/terminal.h"
#include "run.h"
#include "runner/standby.h"

#define LONGEST_WAIT_MS (600 * SECONDS)

struct first_run {
	const struct setup *setup;
	struct cell_options *options;
	struct error *err;
	int status;
};

static void *make_first_run(void *context)
{
	struct first_run *run = context;

	run->status = run_once(run->setup, run->options, run->err);
	return NULL;
}

static void ignore_update(struct progress *progress, const char *task, int64_t done, int64_t total)
{
	(void)progress, (void)task, (void)done, (void)total;
}

static void ignore_notice(struct progress *progress, const char *text)
{
	(void)progress, (void)text;
}

static bool is_asked_again(void)
{
	auto_error struct error ignored = { 0 };
	char line;

	return wait_for_fd(STDIN_FILENO, POLLIN, patience_for(LONGEST_WAIT_MS, interrupts_fd()),
			   &ignored) == 0 &&
	       read(STDIN_FILENO, &line, 1) == 1;
}

static int reload_script(struct bug_case *bug, const struct cell_options *options,
			 struct error *err)
{
	CLEANUP(case_clear) struct bug_case now = { 0 };

	if (case_load(&now, options->line.operands.items[0], NULL, &options->line.after_dashes,
		      err) < 0)
		return -1;
	str_truncate(&bug->text, 0);
	str_add(&bug->text, str_text(&now.text), now.text.len);
	strv_clear(&bug->repairs);
	strv_add_all(&bug->repairs, &now.repairs);
	return 0;
}

static int run_again(struct standby *standby, struct setup *setup, struct cell_options *options,
		     struct error *err)
{
	auto_record struct record record = { 0 };
	struct cell cell = { 0 };

	if (reload_script(&setup->bug, options, err) < 0)
		return -1;
	if (!standby_try(&cell, standby))
		return run_once(setup, options, err);
	record_init(&record, RECORD_RUN, &setup->bug);
	record_add_cell(&record, &cell);
	return conclude(&record, run_render, &setup->catalog, options, err);
}

int run_on_standby(struct setup *setup, struct cell_options *options, struct error *err)
{
	struct progress silence = { ignore_update, ignore_notice };
	struct first_run first = { .setup = setup, .options = options, .err = err };
	CLEANUP(standby_clear) struct standby standby = { 0 };
	struct trial_plan plan = setup->plan;
	pthread_t thread;

	/* A sandbox may end with the thread that started it, so this one has those that stay. */
	if (pthread_create(&thread, NULL, make_first_run, &first) != 0)
		return run_once(setup, options, err);
	plan.progress = &silence;
	standby_start(&standby, &plan);
	pthread_join(thread, NULL);

	int status = first.status;

	while (status >= 0 && is_asked_again())
		status = run_again(&standby, setup, options, err);
	return status;
}
