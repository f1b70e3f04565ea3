#include "record/hinting.h"
#include "record/old.h"
#include "record/owner.h"
#include "record/public.h"
#include "record/restore.h"

json_t *old_record_signature(const struct signature *signature)
{
	return value_to_json(&signature_type, signature);
}

json_t *old_record_failure(const struct failure *failure, const struct observation *seen)
{
	struct recorded_failure *typed = recorded_failure_of(failure, seen);
	json_t *json = value_to_json(POINTER_TO(&recorded_failure_type), &typed);

	value_clear(POINTER_TO(&recorded_failure_type), &typed);
	return json;
}

json_t *old_record_variables(const struct strv *env)
{
	auto_map struct map map = { 0 };

	record_variables(&map, env);
	return value_to_json(&map_type, &map);
}

json_t *old_record_output(const struct capture *capture)
{
	auto_str struct str text = { 0 };

	record_output(&text, capture);
	return value_to_json(&bytes_type, &text);
}

json_t *old_record_cell(const struct trial_plan *plan, const struct trial *trial,
			const struct judgement *judgement)
{
	auto_cell struct cell cell = { 0 };

	cell_from_trial(&cell, plan, trial, judgement);
	return cell_to_json(&cell);
}

void old_record_add_hints(json_t *json, const struct hint_rules *rules,
			  const struct catalog *catalog)
{
	auto_record struct record record = { 0 };

	record_from_json(&record, json);
	record_add_hints(&record, rules, catalog);
	json_object_set_new(json, "hints", value_to_json(LIST_OF(&hint_type), &record.hints));
}

void old_record_teach(struct scrubber *scrubber, const json_t *json)
{
	auto_record struct record record = { 0 };

	record_from_json(&record, json);
	record_teach(scrubber, &record);
}

int old_record_restore_kept(json_t *json, struct strv *kept, struct error *err)
{
	auto_record struct record record = { 0 };

	record_from_json(&record, json);
	if (record_restore_kept(&record, kept, err) < 0)
		return -1;
	if (record.cells.count)
		json_object_set_new((json_t *)old_record_shown_cell(json), "env",
				    value_to_json(&map_type, &record_shown_cell(&record)->env));
	return 0;
}

const struct project *old_failure_owner(const json_t *json, const char *script)
{
	struct recorded_failure *failure = NULL;

	value_from_json(&failure, POINTER_TO(&recorded_failure_type), json);

	const struct project *owner = failure_owner(failure, script);

	value_clear(POINTER_TO(&recorded_failure_type), &failure);
	return owner;
}

int old_restore_expectation(struct expectation *out, const json_t *expect, struct error *err)
{
	struct recorded_expectation recorded = { 0 };

	value_from_json(&recorded, &recorded_expectation_type, expect);

	int result = restore_expectation(out, &recorded, err);

	value_clear(&recorded_expectation_type, &recorded);
	return result;
}

int old_expect_failure_of(struct expectation *out, const json_t *run, struct error *err)
{
	auto_cell struct cell cell = { 0 };

	cell_from_json(&cell, run);
	return expect_failure(out, cell.failure, &cell.output, &cell.errors, err);
}

void old_restore_variables(struct strv *env, const json_t *json)
{
	auto_cell struct cell cell = { 0 };
	struct trial_settings settings = { .env = *env };

	cell_from_json(&cell, json);
	restore_settings_of(&settings, &cell, true, 0);
	*env = settings.env;
}
