#include "bundle/old.h"

void list_case_changes(struct strv *out, const json_t *record,
		       const struct old_public_record *public)
{
	auto_record struct record typed = { 0 };
	auto_public_record struct public_record shown = { 0 };

	record_from_json(&typed, record);
	record_from_json(&shown.record, public->json);
	check_list_changes(out, &typed, &shown);
}

void check_public_script(struct check *out, const json_t *record,
			 const struct old_public_record *public, const struct checker *checker)
{
	auto_record struct record typed = { 0 };
	auto_public_record struct public_record shown = { 0 };

	record_from_json(&typed, record);
	record_from_json(&shown.record, public->json);
	check_shown_script(out, &typed, &shown, checker);
}
