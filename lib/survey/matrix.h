/* Every script in every environment under every --vary setting: the cells, and their record. */
#pragma once

#include "record/record.h"
#include "survey/environments.h"
#include "survey/vary.h"

/* All that this points to must outlive the matrix. */
struct matrix_spec {
	const struct env_list *environments;
	const struct bug_case *cases;
	size_t case_count;
	const struct strv *scripts; /* the cases' names, as they were typed */
	const struct axes *axes;
	const struct trial_settings *settings;
	bool gpus_given; /* as for settings_suit_image() */
	struct seeds seeds;
};

/* The cells go by environment, then by script, then by variant. */
struct matrix {
	struct matrix_spec spec;
	struct env_spec
		*environments; /* for each environment and script, with the script's packages */
	size_t environment_count;
	size_t cell_count;
	/* For each cell: */
	struct cell_request *requests;
	struct variant *variants;
	struct strv names;
};

/* Lay the cells out. Nothing is fetched or run yet. Clear `out` either way. */
int matrix_plan(struct matrix *out, const struct matrix_spec *spec, struct error *err);
/* Run every cell, and fill `out` with the record of `command`. */
void matrix_run(struct record *out, enum record_command command, const struct matrix *matrix,
		struct runner *runner);
/* Free what matrix_plan() made. */
void matrix_clear(struct matrix *matrix);
