#include "record/comparison.h"

const char *compare_finding_id_name(enum compare_finding_id value)
{
	static const char *const names[COMPARED_COUNT] = { "unknown", "same", "rounding",
							   "diverges" };

	return names[value];
}

static const char *name_finding(int value)
{
	return compare_finding_id_name(value);
}

static const char *name_kind(int value)
{
	static const char *const names[DIVERGENCE_KIND_COUNT] = { "value", "shape", "dtype",
								  "exception" };

	return names[value];
}

static const char *name_phase(int value)
{
	static const char *const names[PHASE_COUNT] = { "forward", "backward" };

	return names[value];
}

static const char *name_carried(int value)
{
	static const char *const names[CARRIED_COUNT] = { "generator", "clock", "empty", "order" };

	return names[value];
}

static const struct type finding_id_type =
	ENUM_TYPE(name_finding, COMPARED_COUNT, COMPARED_UNKNOWN);
static const struct type kind_type = ENUM_TYPE(name_kind, DIVERGENCE_KIND_COUNT, DIVERGENCE_VALUE);
static const struct type phase_type = ENUM_TYPE(name_phase, PHASE_COUNT, PHASE_FORWARD);
static const struct type carried_id_type =
	ENUM_TYPE(name_carried, CARRIED_COUNT, CARRIED_GENERATOR);

/* clang-format off */
static const struct type finding_type = STRUCT_TYPE(struct compare_finding,
	FIELD_OF("id", struct compare_finding, id, &finding_id_type, 0),
	FIELD(struct compare_finding, text, 0));

const struct type divergence_type = STRUCT_TYPE(struct divergence,
	FIELD(struct divergence, file, 0),
	FIELD(struct divergence, line, 0),
	FIELD(struct divergence, operation, 0),
	FIELD(struct divergence, occurrence, 0),
	FIELD_OF("phase", struct divergence, phase, &phase_type, 0),
	FIELD_OF("kind", struct divergence, kind, &kind_type, 0),
	FIELD(struct divergence, reference, 0),
	FIELD(struct divergence, other, 0),
	FIELD_OF("index", struct divergence, index, LIST_OF(&integer_type), 0),
	FIELD(struct divergence, differing, 0),
	FIELD(struct divergence, elements, 0),
	FIELD_AS("compiled", struct divergence, is_compiled, 0),
	FIELD_AS("other_arguments", struct divergence, has_other_arguments, 0));

static const struct type carried_type = STRUCT_TYPE(struct carried,
	FIELD_OF("id", struct carried, id, &carried_id_type, 0),
	FIELD(struct carried, file, 0),
	FIELD(struct carried, line, 0),
	FIELD(struct carried, operation, 0));

static const struct type retyped_type = STRUCT_TYPE(struct retyped,
	FIELD(struct retyped, file, 0),
	FIELD(struct retyped, line, 0),
	FIELD(struct retyped, operation, 0),
	FIELD(struct retyped, reference, 0),
	FIELD(struct retyped, other, 0));

const struct type comparison_course_type = STRUCT_TYPE(struct comparison_course,
	FIELD(struct comparison_course, operations, 0),
	FIELD(struct comparison_course, rounded, 0),
	FIELD(struct comparison_course, by_digest, 0),
	FIELD_AS("drifted", struct comparison_course, has_drifted, 0),
	FIELD(struct comparison_course, largest_error, 0),
	FIELD_OF("curve", struct comparison_course, curve, LIST_OF(&real_type), 0),
	FIELD(struct comparison_course, curve_step, 0),
	FIELD(struct comparison_course, divergence_at, 0),
	FIELD_OF("carried", struct comparison_course, carried, LIST_OF(&carried_type), 0),
	FIELD_OF("retyped", struct comparison_course, retyped, POINTER_TO(&retyped_type), OPTIONAL));

static const struct type reproduction_type = STRUCT_TYPE(struct reproduction,
	FIELD(struct reproduction, script, 0),
	FIELD(struct reproduction, path, NULLABLE),
	FIELD(struct reproduction, tokens, 0),
	FIELD(struct reproduction, reference, 0),
	FIELD(struct reproduction, other, 0));

static const struct type stage_type = STRUCT_TYPE(struct compiler_stage,
	FIELD(struct compiler_stage, name, NULLABLE),
	FIELD(struct compiler_stage, with, 0),
	FIELD(struct compiler_stage, without, 0));

const struct type comparison_part_type = STRUCT_TYPE(struct comparison_part,
	FIELD_OF("finding", struct comparison_part, finding, &finding_type, 0),
	FIELD_OF("divergence", struct comparison_part, divergence, POINTER_TO(&divergence_type), 0),
	FIELD_OF("stage", struct comparison_part, stage, POINTER_TO(&stage_type), OPTIONAL),
	FIELD_OF("compared", struct comparison_part, course, &comparison_course_type, 0),
	FIELD_OF("reproduction", struct comparison_part, reproduction, POINTER_TO(&reproduction_type), 0));
/* clang-format on */

bool course_has_carried(const struct comparison_course *course, enum carried_id id)
{
	for (size_t i = 0; i < course->carried_count; i++)
		if (course->carried[i].id == id)
			return true;
	return false;
}

bool divergences_are_alike(const struct divergence *one, const struct divergence *other)
{
	if (!one || !other || one->kind != other->kind || one->phase != other->phase)
		return false;
	return (one->is_compiled && other->is_compiled) || streq(one->operation, other->operation);
}
