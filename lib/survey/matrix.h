/* Every script in every environment under every variant: what there is to run, and the results. */
#pragma once

#include "runner/journal.h"
#include "runner/station.h"
#include "runner/sweep.h"
#include "survey/vary.h"

/* All of it is the caller's, and must outlive the matrix. */
struct matrix_spec {
	const struct trial_plan *plan; /* but for its case and environment */
	const struct catalog *catalog;
	const struct recipe *recipe;
	const struct sites *sites;
	const struct bug_case *cases;
	size_t case_count;
	const struct strv *scripts; /* the cases' names, as they were typed */
	const struct axes *axes;
	struct seeds seeds;
	const struct strv *outputs; /* files that the command will write */
	int64_t jobs;		    /* 0 for the default */
	bool gpus_given, cold, drop, fresh;
};

enum stage {
	WAITING,
	WORKING,
	FINISHED
};

struct stop {
	struct station station;
	const struct site *site;
	enum stage stage; /* of its fetch */
	size_t first_cell, cells_left;
};

struct planned_cell {
	struct stop *stop;
	size_t bug, variant;
	enum stage stage;
	bool wants_gpu, needs_all_memory;
	json_t *result;
	char *activity; /* what it is doing or waiting for; may be NULL */
};

struct matrix {
	const struct matrix_spec *spec;
	struct stop *stops;
	size_t stop_count;
	struct planned_cell *cells; /* in the order of their stops */
	size_t cell_count, finished, resumed;
	struct journal journal;
	bool interrupted;
	struct error no_engine; /* has a message if what interrupted it is the loss of the engine */
};

/* Lay the cells out, and take those that an interrupted attempt finished. */
int matrix_plan(struct matrix *out, const struct matrix_spec *spec, struct error *err);
/* For the scheduler. */
void matrix_variant(struct variant *out, const struct matrix *, const struct planned_cell *);
/* Takes the result. */
void matrix_finish_cell(struct matrix *, struct planned_cell *, json_t *result, bool is_whole);
/* "numpy==2.0.0, bug.py, device=cpu", with only the parts that vary. */
char *matrix_cell_name(const struct matrix *, const struct planned_cell *);
json_t *matrix_record(const struct matrix *, const char *command);
/* Once the record is saved: forget the finished cells, unless a next attempt would want them. */
void matrix_retire(struct matrix *matrix);
void matrix_clear(struct matrix *matrix);

/* schedule.c */
struct matrix_watcher {
	/* On the caller's thread, when a cell finishes and often. Each may be NULL. */
	void (*on_cell)(const struct matrix *, const struct planned_cell *);
	void (*on_tick)(const struct matrix *);
};

/* Give every cell a result, whatever happens. */
void matrix_run(struct matrix *, const struct matrix_watcher *);
