#include "record/old.h"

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

json_t *old_record_cell(const struct trial_plan *plan, const struct trial *trial, const struct judgement *judgement)
{
	auto_cell struct cell cell = { 0 };

	cell_from_trial(&cell, plan, trial, judgement);
	return cell_to_json(&cell);
}
