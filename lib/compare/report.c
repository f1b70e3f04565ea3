#include "compare/report.h"

#include "base/file.h"
#include "base/json.h"

#define LARGEST_REPORT MIB

static const char *name_doubt(int value)
{
	static const char *const names[DOUBT_COUNT] = {
		[DOUBT_UNOBSERVED] = "unobserved",
		[DOUBT_NO_NUMPY] = "no-numpy",
		[DOUBT_ONLY_REFERENCE] = "only-reference",
		[DOUBT_ONLY_OTHER] = "only-other",
		[DOUBT_RAISED] = "raised",
		[DOUBT_UNEXPLAINED] = "unexplained",
		[DOUBT_MANY_STEPS] = "many-steps",
		[DOUBT_TOO_LARGE] = "too-large",
		[DOUBT_TOO_LONG] = "too-long",
	};

	return names[value];
}

static const struct type doubt_id_type = ENUM_TYPE(name_doubt, DOUBT_COUNT, DOUBT_UNOBSERVED);

/* clang-format off */
static const struct type doubt_type = STRUCT_TYPE(struct doubt,
	FIELD_OF("id", struct doubt, id, &doubt_id_type, 0),
	FIELD(struct doubt, file, 0),
	FIELD(struct doubt, line, 0),
	FIELD(struct doubt, operation, 0),
	FIELD(struct doubt, detail, 0));

static const struct type key_type = STRUCT_TYPE(struct operation_key,
	FIELD(struct operation_key, track, 0),
	FIELD(struct operation_key, turn, 0));

static const struct type report_type = STRUCT_TYPE(struct recorder_report,
	FIELD_OF("course", struct recorder_report, course, &comparison_course_type, 0),
	FIELD_OF("divergence", struct recorder_report, divergence, POINTER_TO(&divergence_type), 0),
	FIELD_OF("difference", struct recorder_report, difference, POINTER_TO(&divergence_type), 0),
	FIELD_OF("stop", struct recorder_report, stop, POINTER_TO(&key_type), 0),
	FIELD_OF("doubt", struct recorder_report, doubt, POINTER_TO(&doubt_type), 0),
	FIELD(struct recorder_report, rerun_from, NULLABLE),
	FIELD(struct recorder_report, reproduction, NULLABLE),
	FIELD(struct recorder_report, tokens, 0));
/* clang-format on */

bool recorder_report_read(struct recorder_report *out, const char *folder)
{
	auto_free char *path = path_join(folder, "report.json");
	auto_error struct error ignored = { 0 };
	auto_json json_t *json = NULL;
	bool is_there = json_read_file(&json, path, LARGEST_REPORT, &ignored) == 0;

	value_from_json(out, &report_type, json);
	return is_there;
}

void recorder_report_clear(struct recorder_report *report)
{
	value_clear(&report_type, report);
}
