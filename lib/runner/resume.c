#include "runner/resume.h"

void resume_check_clear(struct resume_check *check)
{
	engine_close(&check->engine);
	free(check->pinned_digest);
	free(check->image_id);
}

static json_t *outcome_to_json(const struct outcome *outcome)
{
	return json_pack("{so so ss sI so}", "key", json_text(outcome->key), "line",
			 json_text(outcome->line), "verdict", verdict_name(outcome->verdict),
			 "seed", (json_int_t)outcome->seed, "cell",
			 outcome->cell ? cell_to_json(outcome->cell) : json_null());
}

static void outcome_from_json(struct outcome *out, const json_t *object)
{
	const json_t *cell = json_object_get(object, "cell");

	*out = (struct outcome){ .key = xstrdup(json_get_text(object, "key")),
				 .line = xstrdup(json_get_text(object, "line")),
				 .verdict = verdict_named(json_get_string(object, "verdict")),
				 .seed = json_get_integer(object, "seed") };
	if (json_is_object(cell)) {
		out->cell = xcalloc(1, sizeof(*out->cell));
		cell_from_json(out->cell, cell);
	}
}

/* Each seed is [outcome, warm]. A sweep that was not stopped has run them all. */
static json_t *sweep_to_json(const struct sweep *sweep)
{
	json_t *outcomes = must(json_array()), *seeds = must(json_array());

	for (size_t i = 0; i < sweep->outcome_count; i++)
		json_array_append_new(outcomes, outcome_to_json(&sweep->outcomes[i]));
	for (size_t i = 0; i < sweep->result_count; i++)
		json_array_append_new(seeds,
				      json_pack("[Ib]", (json_int_t)sweep->results[i].outcome,
						sweep->results[i].warm));
	return must(json_pack("{so so sI so so}", "outcomes", outcomes, "seeds", seeds,
			      "longest_cold_ms", (json_int_t)sweep->longest_cold_ms, "why_cold",
			      json_text(sweep->why_cold), "engine",
			      json_text(sweep->engine_address)));
}

/* Returns false if the entry makes no sense. Clear `out` either way. */
static bool sweep_from_json(struct sweep *out, const json_t *entry)
{
	const json_t *item;
	size_t i;

	*out = (struct sweep){ .longest_cold_ms = json_get_integer(entry, "longest_cold_ms"),
			       .why_cold = copy_or_null(json_get_string(entry, "why_cold")),
			       .engine_address = xstrdup(json_get_text(entry, "engine")),
			       .is_resumed = true };
	json_array_foreach(json_object_get(entry, "outcomes"), i, item) {
		struct outcome *outcome = APPEND(out->outcomes, out->outcome_count);

		outcome_from_json(outcome, item);
		if (!sweep_first_with(out, outcome->verdict)->cell)
			return false;
	}
	json_array_foreach(json_object_get(entry, "seeds"), i, item) {
		size_t outcome = (size_t)json_integer_value(json_array_get(item, 0));

		if (outcome >= out->outcome_count)
			return false;
		sweep_set_result(
			out, i,
			(struct seed_result){ .outcome = outcome,
					      .ran = true,
					      .warm = json_is_true(json_array_get(item, 1)) });
	}
	return out->result_count > 0;
}

void resume_save(struct journal *journal, const char *key, const struct sweep *sweep)
{
	/* Whatever made a cell inconclusive may have been mended by the next attempt. */
	if (sweep->stopped || sweep_verdict(sweep) == VERDICT_INCONCLUSIVE)
		return;

	auto_json json_t *entry = sweep_to_json(sweep);

	journal_add(journal, key, entry);
}

static void look_up_image(struct resume_check *check, const struct catalog *catalog,
			  const struct catalog_entry *entry)
{
	auto_error struct error ignored = { 0 }; /* the cell runs again, and reports it */
	auto_image struct image local = { 0 };
	auto_pin struct pin pin = { 0 };

	check->entry = entry;
	set_owned(&check->pinned_digest, NULL);
	set_owned(&check->image_id, NULL);
	if (pin_load(&pin, catalog, entry, &ignored) < 0)
		return;
	if (pin.ref.digest)
		check->pinned_digest = xstrdup(pin.ref.digest);
	else if (pin_find(&local, &pin, check->engine, &ignored) == 0)
		check->image_id = TAKE(local.id);
}

/* The image may have been updated or rebuilt since the cell ran. */
static bool has_same_image(const struct cell *cell, const struct env_spec *spec,
			   struct resume_check *check)
{
	const struct catalog_entry *entry =
		env_spec_image_of_run(spec, cell->environment.base, cell->environment.python);

	if (!check->engine->has_images || streq(spec->image_id, cell->environment.image_id) ||
	    streq(spec->digest, cell->environment.digest))
		return true;
	if (!entry)
		return false;
	if (entry != check->entry)
		look_up_image(check, spec->catalog, entry);
	return streq(check->pinned_digest, cell->environment.digest) ||
	       streq(check->image_id, cell->environment.image_id);
}

static bool is_current(const struct sweep *sweep, const struct cell_request *request,
		       struct resume_check *check)
{
	auto_error struct error ignored = { 0 }; /* the cell runs again, and reports it */

	if (!check->engine_was_tried)
		engine_open(&check->engine, request->settings->engine, check->cancel, &ignored);
	check->engine_was_tried = true;
	return check->engine && streq(check->engine->address, sweep->engine_address) &&
	       has_same_image(sweep->outcomes[0].cell, request->environment, check);
}

bool resume_load(struct sweep *sweep, const struct journal *journal, const char *key,
		 const struct cell_request *request, struct resume_check *check)
{
	const json_t *entry = journal_find(journal, key);
	struct sweep earlier = { 0 };

	if (!entry || !sweep_from_json(&earlier, entry) || !is_current(&earlier, request, check)) {
		sweep_clear(&earlier);
		return false;
	}
	sweep_clear(sweep);
	*sweep = earlier;
	return true;
}
