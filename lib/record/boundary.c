#include "record/boundary.h"

const char *boundary_change_name(enum boundary_change value)
{
	static const char *const names[CHANGE_COUNT] = {
		[CHANGE_INTRODUCED] = "introduced",
		[CHANGE_FIXED] = "fixed",
	};

	return names[value];
}

static const char *name_boundary_change(int value)
{
	return boundary_change_name(value);
}

static const struct type boundary_change_type =
	ENUM_TYPE(name_boundary_change, CHANGE_COUNT, CHANGE_NONE);

const char *bisect_finding_id_name(enum bisect_finding_id value)
{
	static const char *const names[BISECTION_COUNT] = {
		[BISECTION_FOUND] = "found",	       [BISECTION_ALWAYS] = "always",
		[BISECTION_NEVER] = "never",	       [BISECTION_UNKNOWN] = "unknown",
		[BISECTION_GOOD_FAILS] = "good-fails", [BISECTION_BAD_PASSES] = "bad-passes",
		[BISECTION_STOPPED] = "stopped",
	};

	return names[value];
}

static const char *name_bisect_finding_id(int value)
{
	return bisect_finding_id_name(value);
}

static const struct type bisect_finding_id_type =
	ENUM_TYPE(name_bisect_finding_id, BISECTION_COUNT, BISECTION_NONE);

/* clang-format off */
static const struct type boundary_neighbour_type = STRUCT_TYPE(struct boundary_neighbour,
	FIELD(struct boundary_neighbour, name, 0),
	FIELD_OF("verdict", struct boundary_neighbour, verdict, &verdict_type, 0),
	FIELD(struct boundary_neighbour, summary, 0));

const struct type recorded_boundary_type = STRUCT_TYPE(struct recorded_boundary,
	FIELD_OF("change", struct recorded_boundary, change, &boundary_change_type, 0),
	FIELD(struct recorded_boundary, before, NULLABLE),
	FIELD(struct recorded_boundary, after, NULLABLE),
	FIELD(struct recorded_boundary, skipped, 0),
	FIELD(struct recorded_boundary, untested, 0),
	FIELD_OF("neighbour", struct recorded_boundary, neighbour, POINTER_TO(&boundary_neighbour_type), 0),
	FIELD(struct recorded_boundary, subject, NULLABLE | OPTIONAL),
	FIELD(struct recorded_boundary, compare, NULLABLE));

static const struct type bisect_finding_type = STRUCT_TYPE(struct bisect_finding,
	FIELD_OF("id", struct bisect_finding, id, &bisect_finding_id_type, 0),
	FIELD(struct bisect_finding, text, 0));

const struct type bisect_part_type = STRUCT_TYPE(struct bisect_part,
	FIELD_OF("finding", struct bisect_part, finding, &bisect_finding_type, 0),
	FIELD(struct bisect_part, untested, 0),
	FIELD(struct bisect_part, confidence, NULLABLE));
/* clang-format on */
