#include "survey/matrix.h"

#define MOST_CELLS 100000

/* "numpy==2.0.0, bug.py, device=cpu", with only the parts that vary. */
static char *cell_name(const struct matrix_spec *spec, const struct env_spec *environment,
		       size_t case_index, const struct variant *variant)
{
	auto_strv struct strv parts = { 0 };

	strv_add(&parts, environment->label ? environment->label : "python");
	if (spec->case_count > 1)
		strv_add(&parts, spec->scripts->items[case_index]);
	vary_describe(&parts, &variant->vary);
	return strv_join(&parts, ", ");
}

static void add_cell(struct matrix *matrix, const struct env_spec *environment, size_t case_index,
		     size_t variant_index)
{
	const struct matrix_spec *spec = &matrix->spec;
	size_t index = matrix->cell_count++;
	struct variant *variant = &matrix->variants[index];

	variant_init(variant, spec->axes, variant_index, spec->settings, spec->gpus_given,
		     environment->entry);
	strv_add_owned(&matrix->names, cell_name(spec, environment, case_index, variant));
	matrix->requests[index] = (struct cell_request){ .bug = &spec->cases[case_index],
							 .environment = environment,
							 .settings = &variant->settings,
							 .vary = &variant->vary,
							 .seeds = spec->seeds,
							 .name = matrix->names.items[index],
							 .traces_nan = true,
							 .is_last_use = true };
}

int matrix_plan(struct matrix *out, const struct matrix_spec *spec, struct error *err)
{
	size_t pairs = spec->environments->count * spec->case_count;
	size_t variants = axes_variants(spec->axes);

	*out = (struct matrix){ .spec = *spec };
	if (variants > MOST_CELLS || pairs * variants > MOST_CELLS)
		return error_usage(err, "that makes more than %d cells; split the matrix",
				   MOST_CELLS);
	out->environments = xcalloc(pairs, sizeof(*out->environments));
	out->requests = xcalloc(pairs * variants, sizeof(*out->requests));
	out->variants = xcalloc(pairs * variants, sizeof(*out->variants));
	for (size_t pair = 0; pair < pairs; pair++) {
		struct env_spec *environment = &out->environments[out->environment_count++];
		size_t case_index = pair % spec->case_count;

		if (env_spec_for_case(environment,
				      &spec->environments->items[pair / spec->case_count],
				      &spec->cases[case_index], err) < 0)
			return -1;
		for (size_t variant = 0; variant < variants; variant++)
			add_cell(out, environment, case_index, variant);
	}
	out->requests[0].is_unannounced = out->cell_count == 1;
	return 0;
}

static void explain_stop(struct record *record, const struct runner *runner)
{
	const struct error *lost = runner_lost_engine(runner);

	if (lost && record->cells.count > 1)
		record_note(record, "stopped early: %s", lost->message);
	if (lost && lost->advice)
		record->next =
			xformat(_("%s; the same command then goes on from here"), lost->advice);
	else if (runner_was_stopped(runner))
		record->next = xstrdup(_("run the same command again to go on from here"));
}

void matrix_run(struct record *out, enum record_command command, const struct matrix *matrix,
		struct runner *runner)
{
	const struct matrix_spec *spec = &matrix->spec;
	auto_free struct cell *cells = xcalloc(matrix->cell_count, sizeof(*cells));

	runner_run(cells, runner, matrix->requests, matrix->cell_count);
	record_init(out, command, &spec->cases[0]);
	for (size_t i = 0; spec->case_count > 1 && i < spec->case_count; i++)
		record_add_case(out, &spec->cases[i]);
	for (size_t i = 0; i < matrix->cell_count; i++) {
		struct cell *cell = record_add_cell(out, &cells[i]);

		if (spec->case_count > 1) {
			cell->case_index = matrix->requests[i].bug - spec->cases;
			set_owned(&cell->script, xstrdup(spec->scripts->items[cell->case_index]));
		}
	}
	strv_add_all(&out->notes, &spec->environments->notes);
	explain_stop(out, runner);
}

void matrix_clear(struct matrix *matrix)
{
	for (size_t i = 0; i < matrix->environment_count; i++)
		env_spec_clear(&matrix->environments[i]);
	for (size_t i = 0; i < matrix->cell_count; i++)
		variant_clear(&matrix->variants[i]);
	free(matrix->environments);
	free(matrix->requests);
	free(matrix->variants);
	strv_clear(&matrix->names);
}
