/* Records as structs, and back to JSON. */
#include <glob.h>

#include "record/record.h"
#include "unit.h"

/* Fails, with the path, unless `written` has every member and item of `stored`. */
static void assert_keeps(const json_t *written, const json_t *stored, const char *path)
{
	const char *key;
	json_t *part;
	size_t i;

	if (!written || json_typeof(written) != json_typeof(stored) ||
	    json_array_size(written) != json_array_size(stored))
		fail_msg("%s was lost or changed", path);
	if (!json_is_object(stored) && !json_is_array(stored) && !json_equal(written, stored))
		fail_msg("%s has another value", path);
	json_object_foreach((json_t *)stored, key, part) {
		auto_free char *deeper = xformat("%s.%s", path, key);

		assert_keeps(json_object_get(written, key), part, deeper);
	}
	json_array_foreach(stored, i, part)
		assert_keeps(json_array_get(written, i), part, path);
}

TEST(the_structs_hold_all_of_each_released_record)
{
	glob_t files = { 0 };

	assert_int_equal(glob("tests/formats/1/records/*.json", 0, NULL, &files), 0);
	for (size_t i = 0; i < files.gl_pathc; i++) {
		auto_json json_t *stored = json_load_file(files.gl_pathv[i], JSON_ALLOW_NUL, NULL);
		auto_record struct record record = { 0 };

		record_from_json(&record, stored);

		auto_json json_t *written = record_to_json(&record);

		assert_keeps(written, stored, files.gl_pathv[i]);
	}
	globfree(&files);
}

TEST(members_of_the_wrong_type_read_as_empty)
{
	auto_json json_t *json = json_loads(
		"{\"verdict\": \"maybe\", \"seed\": \"7\", \"failure\": 3, \"notes\": [1, \"a\"], \"environment\": [], \"env\": {\"A\": 1}, \"cause\": {\"id\": \"new\"}}",
		0, NULL);
	auto_cell struct cell cell = { 0 };

	cell_from_json(&cell, json);
	assert_int_equal(cell.verdict, VERDICT_INCONCLUSIVE);
	assert_int_equal(cell.seed, -1);
	assert_null(cell.failure);
	assert_null(cell.sandbox);
	assert_text(strv_join(&cell.notes, ","), "a");
	assert_string_equal(cell.environment.name, "");
	assert_true(map_has(&cell.env, "A") && !map_get(&cell.env, "A"));
	assert_int_equal(cell_cause(&cell), CAUSE_NONE);
	assert_string_equal(cell_line(&cell), "");
}

TEST(a_copy_of_a_cell_keeps_output_with_nul_and_can_grow)
{
	auto_cell struct cell cell = { 0 }, copy = { 0 };

	str_add(&cell.output, "a\0b", 3);
	for (int64_t seed = 0; seed < 3; seed++)
		*APPEND(cell.failing_seeds, cell.failing_seed_count) = seed;
	cell_copy(&copy, &cell);
	*APPEND(copy.failing_seeds, copy.failing_seed_count) = 9;
	assert_int_equal(copy.output.len, 3);
	assert_memory_equal(copy.output.data, "a\0b", 3);
	assert_memory_equal(copy.failing_seeds, ((int64_t[]){ 0, 1, 2, 9 }), 4 * sizeof(int64_t));
}

TEST(one_reproduced_cell_decides_the_record)
{
	auto_record struct record record = { 0 };

	record_init(&record, RECORD_MATRIX, &(struct bug_case){ 0 });
	assert_null(record_main_cell(&record));
	record_add_cell(&record, &(struct cell){ .verdict = VERDICT_NOT_REPRODUCED, .trials = 2 });
	assert_int_equal(record.verdict, VERDICT_NOT_REPRODUCED);
	record_add_cell(&record, &(struct cell){ .verdict = VERDICT_REPRODUCED, .trials = 3 });
	record_add_cell(&record, &(struct cell){ .verdict = VERDICT_INCONCLUSIVE });
	assert_int_equal(record.verdict, VERDICT_REPRODUCED);
	assert_int_equal(record.trials, 5);
	assert_ptr_equal(record_main_cell(&record), &record.cells.items[1]);
}
