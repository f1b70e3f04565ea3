#include "survey/matrix.h"

#include <inttypes.h>

#include "base/hash.h"
#include "policy/gpu.h"

#define MOST_CELLS 100000

void matrix_variant(struct variant *out, const struct matrix *matrix,
		    const struct planned_cell *cell)
{
	const struct matrix_spec *spec = matrix->spec;

	variant_init(out, spec->axes, cell->variant, spec->plan->settings, spec->gpus_given,
		     cell->stop->site->entry);
}

/* Scripts share a stop unless their headers ask for different packages. */
static int find_stop(struct stop **out, struct matrix *matrix, const struct site *site,
		     const struct bug_case *bug, struct error *err)
{
	struct stop *stop = &matrix->stops[matrix->stop_count++];

	*stop = (struct stop){ .site = site, .first_cell = matrix->cell_count };
	if (station_init(&stop->station, site, matrix->spec->catalog, matrix->spec->recipe, bug,
			 err) < 0)
		return -1;
	if (stop > matrix->stops && station_equals(&stop->station, &stop[-1].station)) {
		station_clear(&stop->station);
		matrix->stop_count--;
	}
	*out = &matrix->stops[matrix->stop_count - 1];
	return 0;
}

static int add_cells(struct matrix *matrix, const struct site *site, size_t bug, struct error *err)
{
	struct stop *stop;

	if (find_stop(&stop, matrix, site, &matrix->spec->cases[bug], err) < 0)
		return -1;
	for (size_t i = 0; i < axes_variants(matrix->spec->axes); i++) {
		CLEANUP(variant_clear) struct variant variant = { 0 };
		struct planned_cell *cell = APPEND(matrix->cells, matrix->cell_count);

		*cell = (struct planned_cell){ .stop = stop, .bug = bug, .variant = i };
		matrix_variant(&variant, matrix, cell);
		cell->wants_gpu = gpus_wanted(&variant.settings.gpus);
		stop->cells_left++;
	}
	return 0;
}

/* What a cell's result depends on, beyond the journal's identity. */
static struct hash cell_key(const struct matrix *matrix, const struct planned_cell *cell)
{
	CLEANUP(variant_clear) struct variant variant = { 0 };
	const struct site *site = cell->stop->site;

	matrix_variant(&variant, matrix, cell);

	auto_free char *env = strv_join(&variant.settings.env, "\n"),
		       *gpus = gpu_request_text(&variant.settings.gpus);
	auto_free char *packages = recipe_identity(&cell->stop->station.request.recipe);
	auto_free char *text = xformat("%s\n%s\n%s\n%zu %zu\n%s\n%s", site->name ? site->name : "",
				       site->entry ? site->entry->image : "", packages, cell->bug,
				       cell->variant, gpus, env);
	return hash_text(text);
}

static void open_journal(struct matrix *matrix)
{
	const struct matrix_spec *spec = matrix->spec;
	const struct trial_settings *settings = spec->plan->settings;
	auto_free char *chosen = settings_identity(settings);
	auto_strv struct strv inputs = { 0 };
	auto_str struct str identity = { 0 };

	str_add_format(&identity, "%s %s %" PRId64 " %" PRId64 " %d", chosen,
		       env_value("DOCKER_HOST") ? env_value("DOCKER_HOST") : "", spec->seeds.first,
		       spec->seeds.count, spec->cold);
	for (size_t i = 0; i < spec->case_count; i++) {
		auto_json json_t *bug = old_record_describe_case(&spec->cases[i]);
		auto_free char *text = must(json_dumps(bug, 0));

		str_add_text(&identity, text);
		if (spec->cases[i].folder && !strv_has(&inputs, spec->cases[i].folder))
			strv_add(&inputs, spec->cases[i].folder);
	}
	for (size_t i = 0; i < settings->mounts.count; i++)
		strv_add(&inputs, settings->mounts.items[i].source);
	for (size_t i = 0; i < matrix->cell_count; i++)
		str_add_text(&identity, cell_key(matrix, &matrix->cells[i]).hex);
	journal_open(&matrix->journal,
		     &(struct journal_spec){ identity.data, &inputs, spec->outputs,
					     spec->fresh || spec->recipe->reinstall });
}

/* The engine may be another by now, and the image updated or rebuilt. */
static bool is_current(const json_t *result, const struct planned_cell *cell, struct engine *engine)
{
	const struct env_spec *request = &cell->stop->station.request;
	const json_t *then = json_object_get(result, "environment");
	auto_error struct error ignored = { 0 };
	auto_image struct image local = { 0 };
	auto_pin struct pin pin = { 0 };

	if (!streq(json_get_string(then, "engine"), engine->name))
		return false;
	if (!request->entry || !engine->has_images)
		return true;
	if (pin_load(&pin, request->catalog, request->entry, &ignored) < 0)
		return false;
	if (pin.ref.digest)
		return streq(pin.ref.digest, json_get_string(then, "digest"));
	return pin_find(&local, &pin, engine, &ignored) == 0 &&
	       streq(local.id, json_get_string(then, "image_id"));
}

static void settle(struct matrix *matrix, struct planned_cell *cell, json_t *result)
{
	cell->result = result;
	cell->stage = FINISHED;
	cell->stop->cells_left--;
	matrix->finished++;
	set_owned(&cell->activity, NULL);
}

static void resume(struct matrix *matrix)
{
	const struct trial_plan *plan = matrix->spec->plan;
	auto_error struct error ignored = { 0 }; /* each cell will report it */
	auto_engine struct engine *engine = NULL;

	if (!json_object_size(matrix->journal.cells) ||
	    engine_open(&engine, plan->settings->engine, plan->cancel, &ignored) < 0)
		return;
	for (size_t i = 0; i < matrix->cell_count; i++) {
		struct planned_cell *cell = &matrix->cells[i];
		json_t *result = json_object_get(matrix->journal.cells, cell_key(matrix, cell).hex);

		if (json_is_object(result) && is_current(result, cell, engine)) {
			json_object_set_new(result, "resumed", json_true());
			json_object_set_new(result, "trials", json_integer(0));
			settle(matrix, cell, json_incref(result));
			matrix->resumed++;
		}
	}
}

int matrix_plan(struct matrix *out, const struct matrix_spec *spec, struct error *err)
{
	size_t pairs = spec->sites->count * spec->case_count, variants = axes_variants(spec->axes);

	*out = (struct matrix){ .spec = spec };
	if (variants > MOST_CELLS || pairs * variants > MOST_CELLS)
		return error_usage(err, "that makes more than %d cells; split the matrix",
				   MOST_CELLS);
	out->stops = xcalloc(pairs, sizeof(*out->stops));
	for (size_t i = 0; i < pairs; i++)
		if (add_cells(out, &spec->sites->items[i / spec->case_count], i % spec->case_count,
			      err) < 0)
			return -1;
	open_journal(out);
	resume(out);
	return 0;
}

void matrix_finish_cell(struct matrix *matrix, struct planned_cell *cell, json_t *result,
			bool is_whole)
{
	CLEANUP(variant_clear) struct variant variant = { 0 };

	matrix_variant(&variant, matrix, cell);
	json_object_set(result, "vary", variant.vary);
	if (matrix->spec->case_count > 1) {
		json_object_set_new(result, "script",
				    json_text(matrix->spec->scripts->items[cell->bug]));
		json_object_set_new(result, "case", json_integer((json_int_t)cell->bug));
	}
	/* Whatever made a cell inconclusive may have been mended by the next attempt. */
	if (is_whole && old_record_verdict(result) != VERDICT_INCONCLUSIVE)
		journal_add(&matrix->journal, cell_key(matrix, cell).hex, result);
	settle(matrix, cell, result);
}

char *matrix_cell_name(const struct matrix *matrix, const struct planned_cell *cell)
{
	CLEANUP(variant_clear) struct variant variant = { 0 };
	auto_strv struct strv parts = { 0 };

	matrix_variant(&variant, matrix, cell);
	strv_add(&parts, cell->stop->site->name ? cell->stop->site->name : "python");
	if (matrix->spec->case_count > 1)
		strv_add(&parts, matrix->spec->scripts->items[cell->bug]);
	old_record_name_variant(&parts, variant.vary);
	return strv_join(&parts, ", ");
}

static bool was_cut_short(const struct matrix *matrix)
{
	for (size_t i = 0; i < matrix->cell_count; i++)
		if (old_record_cell_was_cut_short(matrix->cells[i].result))
			return true;
	return matrix->interrupted;
}

void matrix_retire(struct matrix *matrix)
{
	if (!was_cut_short(matrix))
		journal_discard(&matrix->journal);
}

json_t *matrix_record(const struct matrix *matrix, const char *command)
{
	const struct matrix_spec *spec = matrix->spec;
	json_t *record = old_record_new(command, &spec->cases[0]);

	for (size_t i = 0; spec->case_count > 1 && i < spec->case_count; i++)
		old_record_add_case(record, &spec->cases[i]);
	for (size_t i = 0; i < matrix->cell_count; i++)
		old_record_add_cell(record, json_incref(matrix->cells[i].result));
	json_object_set_new(record, "notes", json_texts(&spec->sites->notes));
	if (matrix->no_engine.message && matrix->cell_count > 1)
		old_record_note(record, "stopped early: %s", matrix->no_engine.message);
	if (matrix->no_engine.advice)
		json_object_set_new(record, "next",
				    json_sprintf("%s; the same command then goes on from here",
						 matrix->no_engine.advice));
	else if (matrix->interrupted)
		json_object_set_new(record, "next",
				    json_string("run the same command again to go on from here"));
	return record;
}

void matrix_clear(struct matrix *matrix)
{
	for (size_t i = 0; i < matrix->stop_count; i++)
		station_clear(&matrix->stops[i].station);
	for (size_t i = 0; i < matrix->cell_count; i++) {
		json_decref(matrix->cells[i].result);
		free(matrix->cells[i].activity);
	}
	free(matrix->stops);
	free(matrix->cells);
	error_clear(&matrix->no_engine);
	journal_close(&matrix->journal);
}
