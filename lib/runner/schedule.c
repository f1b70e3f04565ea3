/*
 * Runs a matrix: a thread for each fetch and each cell, within the slots. Workers touch only their
 * own job and station; everything else, the journal and the watcher too, is this thread's.
 */
#include <inttypes.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/param.h>

#include "runner/task.h"
#include "survey/matrix.h"

#define TICK_MS 100
#define FETCHERS 2
/* How far past a cell that must wait we look for one that need not. */
#define LOOK_AHEAD 256

struct job {
	struct task task; /* first */
	bool in_use;
	struct stop *stop;
	struct planned_cell *cell; /* NULL for a fetch */
	int gpu_slot;		   /* -1 for none */
	struct variant variant;
	struct strv devices;
	struct trial_plan plan;
	struct sweep sweep;
};

struct scheduler {
	struct matrix *matrix;
	const struct matrix_watcher *watcher;
	struct slots slots;
	struct job *jobs;
	size_t job_count;
	int64_t running, fetching;
	int64_t stops_in_use; /* fetched or being fetched, with cells still to finish */
	bool alone;	      /* what runs has all the memory */
	bool gpu_busy[MOST_JOBS];
	size_t first_waiting, next_stop;
	int wake;
};

static struct job *new_job(struct scheduler *at, const struct planned_cell *like)
{
	const struct matrix_spec *spec = at->matrix->spec;
	struct job *job = at->jobs;

	while (job->in_use)
		job++;
	*job = (struct job){
		.in_use = true, .stop = like->stop, .gpu_slot = -1, .plan = *spec->plan
	};
	matrix_variant(&job->variant, at->matrix, like);
	job->plan.bug = &spec->cases[like->bug];
	job->plan.settings = &job->variant.settings;
	job->plan.progress = &job->task.progress;
	return job;
}

static void fetch(struct task *task)
{
	struct job *job = (struct job *)task;

	station_fetch(&job->stop->station, &job->plan);
}

/* A fetch for a GPU that is not there is refused, so it is made for a cell that needs none, if any.
 */
static const struct planned_cell *least_demanding(const struct matrix *matrix,
						  const struct stop *stop)
{
	const struct planned_cell *first = &matrix->cells[stop->first_cell];

	for (const struct planned_cell *cell = first;
	     cell < matrix->cells + matrix->cell_count && cell->stop == stop; cell++)
		if (!cell->wants_gpu)
			return cell;
	return first;
}

static void start_fetches(struct scheduler *at)
{
	struct matrix *matrix = at->matrix;

	while (at->next_stop < matrix->stop_count && at->fetching < MIN(FETCHERS, at->slots.jobs) &&
	       at->stops_in_use <= at->slots.jobs) {
		struct stop *stop = &matrix->stops[at->next_stop++];

		if (!stop->cells_left)
			continue;
		stop->stage = WORKING;
		at->fetching++;
		at->stops_in_use++;
		task_start(&new_job(at, least_demanding(matrix, stop))->task, fetch, at->wake);
	}
}

static void sweep_all(struct task *task)
{
	struct sweep *sweep = &((struct job *)task)->sweep;

	sweep_run(sweep, sweep->seeds.count, false);
}

static struct job *new_cell_job(struct scheduler *at, struct planned_cell *cell)
{
	const struct matrix_spec *spec = at->matrix->spec;
	struct job *job = new_job(at, cell);

	job->cell = cell;
	job->plan = station_plan(&cell->stop->station, &job->plan);
	job->variant.settings.limits.sharers =
		cell->needs_all_memory || at->slots.is_elastic ? 1 : at->slots.jobs;
	job->sweep =
		(struct sweep){ .plan = &job->plan, .seeds = spec->seeds, .cold_only = spec->cold };
	cell->stage = WORKING;
	at->running++;
	return job;
}

static void start_cell(struct scheduler *at, struct planned_cell *cell, int gpu_slot)
{
	struct job *job = new_cell_job(at, cell);

	at->alone = cell->needs_all_memory;
	if (cell->wants_gpu) {
		at->gpu_busy[job->gpu_slot = gpu_slot] = true;
		slots_devices(&job->devices, &at->slots, gpu_slot);
	}
	if (job->devices.len)
		job->variant.settings.gpus = (struct gpu_request){ .devices = job->devices };
	task_start(&job->task, sweep_all, at->wake);
}

static void start_cells(struct scheduler *at)
{
	struct matrix *matrix = at->matrix;

	while (at->first_waiting < matrix->cell_count &&
	       matrix->cells[at->first_waiting].stage != WAITING)
		at->first_waiting++;
	for (size_t i = at->first_waiting;
	     i < MIN(matrix->cell_count, at->first_waiting + LOOK_AHEAD); i++) {
		struct planned_cell *cell = &matrix->cells[i];
		int gpu_slot = 0;

		if (cell->stage != WAITING || cell->stop->stage != FINISHED)
			continue;
		if (at->running == at->slots.jobs ||
		    (at->running && (at->alone || cell->needs_all_memory)))
			return;
		while (gpu_slot < at->slots.gpu_jobs && at->gpu_busy[gpu_slot])
			gpu_slot++;
		if (!cell->wants_gpu || gpu_slot < at->slots.gpu_jobs)
			start_cell(at, cell, gpu_slot);
	}
}

/* An image stays until the last stop that uses it is done. */
static void drop(struct matrix *matrix, struct stop *stop)
{
	bool in_use = false;

	for (const struct stop *other = matrix->stops; other < matrix->stops + matrix->stop_count;
	     other++)
		in_use |= other->cells_left && other->site->entry == stop->site->entry;
	station_drop(&stop->station, matrix->spec->plan, in_use);
	for (struct stop *other = matrix->stops;
	     !in_use && other < matrix->stops + matrix->stop_count; other++)
		if (other->site->entry == stop->site->entry)
			station_drop(&other->station, matrix->spec->plan, false);
}

/* Its share of memory was our choice, and so must not decide its verdict. */
static bool deserves_all_memory(const struct job *job)
{
	const struct limits *limits = &job->variant.settings.limits;

	return limits->sharers > 1 && !limits->memory && !job->sweep.interrupted &&
	       job->sweep.met_limit;
}

static void end_cell(struct scheduler *at, struct job *job)
{
	struct matrix *matrix = at->matrix;
	struct planned_cell *cell = job->cell;

	at->running--;
	if (job->gpu_slot >= 0)
		at->gpu_busy[job->gpu_slot] = false;
	if (deserves_all_memory(job)) {
		cell->stage = WAITING;
		cell->needs_all_memory = true;
		at->first_waiting = MIN(at->first_waiting, (size_t)(cell - matrix->cells));
		return;
	}
	matrix->interrupted |= job->sweep.interrupted;
	matrix_finish_cell(matrix, cell, sweep_cell(&job->sweep), !job->sweep.stopped);
	if (!matrix->interrupted && job->sweep.no_engine.message) {
		error_copy(&matrix->no_engine, &job->sweep.no_engine);
		matrix->no_engine.code = ERROR_CANCELLED;
		matrix->interrupted = true;
	}
	at->stops_in_use -= !cell->stop->cells_left;
	if (matrix->interrupted)
		return;
	if (at->watcher->on_cell)
		at->watcher->on_cell(matrix, cell);
	if (!cell->stop->cells_left && matrix->spec->drop)
		drop(matrix, cell->stop);
}

static void end_job(struct scheduler *at, struct job *job)
{
	if (job->cell) {
		end_cell(at, job);
	} else {
		job->stop->stage = FINISHED;
		at->fetching--;
	}
	sweep_clear(&job->sweep);
	variant_clear(&job->variant);
	strv_clear(&job->devices);
	job->in_use = false;
}

static void attend(struct scheduler *at, struct job *job)
{
	struct progress *progress = at->matrix->spec->plan->progress;
	struct planned_cell *cell =
		job->cell ? job->cell : &at->matrix->cells[job->stop->first_cell];
	auto_strv struct strv notices = { 0 };
	bool ended = job->task.ended;
	auto_free char *activity = task_listen(&job->task, &notices);

	strv_foreach(notice, &notices)
		progress->notice(progress, *notice);
	if (!activity && job->cell && job->sweep.seeds.count > 1)
		activity = xformat("%" PRId64 " of %" PRId64 " so far",
				   (int64_t)job->sweep.reproduced, (int64_t)job->sweep.done);
	set_owned(&cell->activity, ended      ? NULL
				   : activity ? TAKE(activity)
					      : xstrdup(job->cell ? "running" : "fetching"));
	if (ended) {
		task_join(&job->task);
		end_job(at, job);
	}
}

static void wait_for_news(struct scheduler *at)
{
	struct pollfd fds[] = { { .fd = at->wake, .events = POLLIN },
				{ .fd = at->matrix->interrupted ? -1
								: at->matrix->spec->plan->cancel,
				  .events = POLLIN } };
	eventfd_t count;

	poll(fds, COUNT(fds), TICK_MS);
	eventfd_read(at->wake, &count);
	at->matrix->interrupted |= fds[1].revents != 0;
	for (size_t i = 0; i < at->job_count; i++)
		if (at->jobs[i].in_use)
			attend(at, &at->jobs[i]);
	if (at->watcher->on_tick)
		at->watcher->on_tick(at->matrix);
}

static void abandon(struct scheduler *at, struct planned_cell *cell)
{
	static const struct error interrupt = { ERROR_CANCELLED, CAUSE_INTERRUPTED, "interrupted",
						NULL };
	struct job *job = new_cell_job(at, cell);

	job->plan.unavailable = at->matrix->no_engine.message ? &at->matrix->no_engine : &interrupt;
	sweep_all(&job->task);
	end_job(at, job);
}

void matrix_run(struct matrix *matrix, const struct matrix_watcher *watcher)
{
	struct scheduler at = { matrix, watcher,
				station_slots(matrix->spec->plan, matrix->spec->jobs),
				.wake = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK) };

	at.slots.jobs = MIN(at.slots.jobs, (int64_t)matrix->cell_count);
	at.job_count = (size_t)at.slots.jobs + FETCHERS;
	at.jobs = xcalloc(at.job_count, sizeof(*at.jobs));
	while (at.running || at.fetching ||
	       (matrix->finished < matrix->cell_count && !matrix->interrupted)) {
		if (!matrix->interrupted) {
			start_fetches(&at);
			start_cells(&at);
		}
		wait_for_news(&at);
	}
	for (size_t i = 0; i < matrix->cell_count; i++)
		if (matrix->cells[i].stage == WAITING)
			abandon(&at, &matrix->cells[i]);
	free(at.jobs);
	close_fd(&at.wake);
}
