/*
 * There is a thread for each fetch and each cell. A worker touches only its own job; everything
 * else, the journal and the watcher too, belongs to the caller's thread.
 */
#include "runner/schedule.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/param.h>

#include "policy/gpu.h"
#include "runner/task.h"

#define TICK_MS 100
#define FETCHERS 2
/* How far past a cell that must wait we look for one that need not. */
#define LOOK_AHEAD 256
#define NO_GPU_SLOT (-1)

struct job {
	struct task task; /* first */
	bool in_use, is_fetch;
	struct batch_cell *cell; /* for a fetch, the one that shows its activity */
	struct attempt attempt;

	/* For a cell. */
	int gpu_slot;
	struct strv devices;

	/* For a fetch. */
	struct holdings holdings;
	struct error failure;
};

struct scheduler {
	struct batch *batch;
	struct slots slots;
	struct job *jobs;
	size_t job_count;
	int64_t running, fetching;
	bool is_alone; /* the cell that runs has all the memory */
	bool gpu_busy[MOST_JOBS];
	size_t first_waiting, first_unfetched; /* no cell before these is */
	int wake;
};

static bool wants_gpu(const struct batch_cell *cell)
{
	return gpus_wanted(&cell->request->settings->gpus);
}

static struct job *new_job(struct scheduler *scheduler, struct batch_cell *cell)
{
	struct job *job = scheduler->jobs;

	while (job->in_use)
		job++;
	*job = (struct job){ .in_use = true, .cell = cell, .gpu_slot = NO_GPU_SLOT };
	attempt_init(&job->attempt, scheduler->batch, cell);
	job->attempt.plan.progress = &job->task.progress;
	return job;
}

static void do_fetch(struct task *task)
{
	struct job *job = (struct job *)task;

	fetch_run(&job->holdings, &job->attempt.plan, &job->failure);
}

/*
 * A fetch for a GPU that is not there is refused, so it is made for a cell that needs none, if any.
 */
static struct batch_cell *least_demanding(const struct batch *batch, struct batch_cell *first)
{
	for (struct batch_cell *cell = first; cell < batch->cells + batch->count; cell++)
		if (cell->fetch == first->fetch && cell->state == CELL_WAITING && !wants_gpu(cell))
			return cell;
	return first;
}

/* Fetching runs only a little ahead of the cells, so that --drop can bound the disk's use. */
static bool has_room_to_fetch(const struct scheduler *scheduler)
{
	const struct fetches *fetches = &scheduler->batch->runner->fetches;
	int64_t in_use = 0;

	if (scheduler->fetching >= MIN(FETCHERS, scheduler->slots.jobs))
		return false;
	for (size_t i = 0; i < fetches->count; i++)
		in_use += fetches->items[i]->state != FETCH_NEEDED && fetches->items[i]->cells_left;
	return in_use <= scheduler->slots.jobs || (!scheduler->running && !scheduler->fetching);
}

static void start_fetches(struct scheduler *scheduler)
{
	struct batch *batch = scheduler->batch;

	for (; scheduler->first_unfetched < batch->count; scheduler->first_unfetched++) {
		struct batch_cell *cell = &batch->cells[scheduler->first_unfetched];

		if (cell->state != CELL_WAITING || cell->fetch->state != FETCH_NEEDED)
			continue;
		if (!has_room_to_fetch(scheduler))
			return;

		struct job *job = new_job(scheduler, least_demanding(batch, cell));

		job->is_fetch = true;
		job->cell = cell;
		cell->fetch->state = FETCH_RUNNING;
		scheduler->fetching++;
		task_start(&job->task, do_fetch, scheduler->wake);
	}
}

static void do_cell(struct task *task)
{
	attempt_run(&((struct job *)task)->attempt);
}

static void start_cell(struct scheduler *scheduler, struct batch_cell *cell, int gpu_slot)
{
	struct job *job = new_job(scheduler, cell);
	struct trial_settings *settings = &job->attempt.settings;
	bool shares_memory = !cell->needs_all_memory && !scheduler->slots.is_elastic;

	settings->limits.sharers = shares_memory ? scheduler->slots.jobs : 1;
	if (wants_gpu(cell)) {
		job->gpu_slot = gpu_slot;
		scheduler->gpu_busy[gpu_slot] = true;
		slots_devices(&job->devices, &scheduler->slots, gpu_slot);
	}
	if (job->devices.len)
		settings->gpus = (struct gpu_request){ .devices = job->devices };
	cell->state = CELL_RUNNING;
	scheduler->is_alone = cell->needs_all_memory;
	scheduler->running++;
	task_start(&job->task, do_cell, scheduler->wake);
}

static int free_gpu_slot(const struct scheduler *scheduler)
{
	for (int slot = 0; slot < scheduler->slots.gpu_jobs; slot++)
		if (!scheduler->gpu_busy[slot])
			return slot;
	return NO_GPU_SLOT;
}

static void start_cells(struct scheduler *scheduler)
{
	struct batch *batch = scheduler->batch;

	while (scheduler->first_waiting < batch->count &&
	       batch->cells[scheduler->first_waiting].state != CELL_WAITING)
		scheduler->first_waiting++;

	size_t end = MIN(batch->count, scheduler->first_waiting + LOOK_AHEAD);

	for (size_t i = scheduler->first_waiting; i < end; i++) {
		struct batch_cell *cell = &batch->cells[i];

		if (cell->state != CELL_WAITING || cell->fetch->state != FETCH_DONE)
			continue;
		if (scheduler->running == scheduler->slots.jobs ||
		    (scheduler->running && (scheduler->is_alone || cell->needs_all_memory)))
			return;

		int gpu_slot = free_gpu_slot(scheduler);

		if (!wants_gpu(cell) || gpu_slot != NO_GPU_SLOT)
			start_cell(scheduler, cell, gpu_slot);
	}
}

/* The cell's share of memory was our choice, and so must not decide its verdict. */
static bool deserves_all_memory(const struct attempt *attempt)
{
	const struct limits *limits = &attempt->settings.limits;

	return limits->sharers > 1 && !limits->memory && !attempt->sweep->interrupted &&
	       attempt->sweep->met_limit;
}

static void end_cell(struct scheduler *scheduler, struct job *job)
{
	struct batch *batch = scheduler->batch;
	struct batch_cell *cell = job->cell;

	scheduler->running--;
	if (job->gpu_slot != NO_GPU_SLOT)
		scheduler->gpu_busy[job->gpu_slot] = false;
	if (!deserves_all_memory(&job->attempt)) {
		batch_finish_cell(batch, cell, job->attempt.sweep);
		return;
	}
	fetch_hold(cell->fetch, &job->attempt.sweep->holdings);
	cell->state = CELL_WAITING;
	cell->needs_all_memory = true;
	scheduler->first_waiting = MIN(scheduler->first_waiting, (size_t)(cell - batch->cells));
}

static void end_fetch(struct scheduler *scheduler, struct job *job)
{
	struct fetch *fetch = job->cell->fetch;

	scheduler->fetching--;
	fetch->state = FETCH_DONE;
	fetch_hold(fetch, &job->holdings);
	error_move(&fetch->failure, &job->failure);
}

static void end_job(struct scheduler *scheduler, struct job *job)
{
	task_join(&job->task);
	batch_set_activity(scheduler->batch, job->cell, NULL);
	if (job->is_fetch)
		end_fetch(scheduler, job);
	else
		end_cell(scheduler, job);
	attempt_clear(&job->attempt);
	strv_clear(&job->devices);
	job->in_use = false;
}

/* What a job is doing when it has not said so itself. */
static char *usual_activity(const struct job *job)
{
	if (job->is_fetch)
		return xstrdup(_("fetching"));

	char *seeds = describe_seeds_so_far(job->attempt.sweep);

	return seeds ? seeds : xstrdup(_("running"));
}

static void attend(struct scheduler *scheduler, struct job *job)
{
	struct progress *progress = scheduler->batch->runner->options.progress;
	auto_strv struct strv notices = { 0 };
	bool has_ended = job->task.ended; /* read first, so that no notice comes after */
	char *activity = task_listen(&job->task, &notices);

	strv_foreach(notice, &notices)
		progress->notice(progress, *notice);
	batch_set_activity(scheduler->batch, job->cell, activity ? activity : usual_activity(job));
	if (has_ended)
		end_job(scheduler, job);
}

static void wait_for_news(struct scheduler *scheduler)
{
	const struct runner *runner = scheduler->batch->runner;
	struct pollfd fds[] = {
		{ .fd = scheduler->wake, .events = POLLIN },
		{ .fd = runner->stopped ? -1 : runner->options.cancel, .events = POLLIN },
	};
	eventfd_t count;

	poll(fds, COUNT(fds), TICK_MS);
	eventfd_read(scheduler->wake, &count);
	if (fds[1].revents)
		batch_interrupt(scheduler->batch);
	for (size_t i = 0; i < scheduler->job_count; i++)
		if (scheduler->jobs[i].in_use)
			attend(scheduler, &scheduler->jobs[i]);
	batch_tick(scheduler->batch);
}

void schedule_run(struct batch *batch, struct slots slots)
{
	struct scheduler scheduler = { .batch = batch,
				       .slots = slots,
				       .wake = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK) };

	scheduler.slots.jobs = MIN(slots.jobs, (int64_t)batch->count);
	scheduler.job_count = (size_t)scheduler.slots.jobs + FETCHERS;
	scheduler.jobs = xcalloc(scheduler.job_count, sizeof(*scheduler.jobs));
	while (scheduler.running || scheduler.fetching ||
	       (batch->finished < batch->count && !batch->runner->stopped)) {
		if (!batch->runner->stopped) {
			start_cells(&scheduler);
			start_fetches(&scheduler);
		}
		wait_for_news(&scheduler);
	}
	free(scheduler.jobs);
	close_fd(&scheduler.wake);
}
