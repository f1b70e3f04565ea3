/* What a comparison of two cells adds to its record. */
#pragma once

#include "record/fields.h"

enum compare_finding_id {
	COMPARED_UNKNOWN,
	COMPARED_SAME,
	COMPARED_ROUNDING,
	COMPARED_DIVERGES,
	COMPARED_COUNT
};

/* The id that a record has for it. */
const char *compare_finding_id_name(enum compare_finding_id value);

struct compare_finding {
	enum compare_finding_id id;
	char *text;
};

enum divergence_kind {
	DIVERGENCE_VALUE,
	DIVERGENCE_SHAPE,
	DIVERGENCE_DTYPE,
	DIVERGENCE_EXCEPTION,
	DIVERGENCE_KIND_COUNT
};

enum phase {
	PHASE_FORWARD,
	PHASE_BACKWARD,
	PHASE_COUNT
};

/* The first operation whose inputs agree and whose output does not. */
struct divergence {
	char *file;
	int64_t line;
	char *operation;
	int64_t occurrence; /* from 1 */
	enum phase phase;
	enum divergence_kind kind;
	char *reference, *other; /* what each cell has; "" for no exception */
	/* If those are elements of two arrays: */
	int64_t *index;
	size_t index_count;
	int64_t differing, elements;
	bool is_compiled;	  /* the operation is a whole compiled function */
	bool has_other_arguments; /* its tensors agree, but a plain number among its arguments not
				   */
};

/* Why values were taken from the reference, and not compared. */
enum carried_id {
	CARRIED_GENERATOR,
	CARRIED_CLOCK,
	CARRIED_EMPTY,
	CARRIED_ORDER,
	CARRIED_COUNT
};

/* The first operation with such values. */
struct carried {
	enum carried_id id;
	char *file;
	int64_t line;
	char *operation;
};

/* The first operation that gave another float type, with values that agree. */
struct retyped {
	char *file;
	int64_t line;
	char *operation;
	char *reference, *other; /* each cell's type */
};

/* How much was compared, and how the error went along the run. */
struct comparison_course {
	int64_t operations;
	int64_t rounded;   /* those that differ by rounding */
	int64_t by_digest; /* those past the trace's limit */
	bool has_drifted;  /* there, rounding was left to build up */
	double largest_error;
	double *curve; /* the greatest error of each `curve_step` operations */
	size_t curve_count;
	int64_t curve_step;
	int64_t divergence_at; /* its place among the operations, from 1; 0 if there is none */
	struct carried *carried;
	size_t carried_count;
	struct retyped *retyped; /* may be NULL */
};

/* The divergence as a script of a few lines, which both cells have run cold. */
struct reproduction {
	char *script;
	char *path; /* where it was written; NULL if it was not */
	int64_t tokens;
	char *reference, *other; /* what each cell printed, or how it failed */
};

/* The part of a compiler that causes a divergence, by the modes in which that shows. */
struct compiler_stage {
	char *name; /* NULL if those modes do not tell */
	struct strv with, without;
};

struct comparison_part {
	struct compare_finding finding;
	struct divergence *divergence; /* NULL unless it diverges */
	struct compiler_stage *stage;  /* NULL unless one was sought */
	struct comparison_course course;
	struct reproduction *reproduction; /* may be NULL */
};

extern const struct type comparison_part_type, comparison_course_type, divergence_type;

/* Whether values were carried for that reason. */
bool course_has_carried(const struct comparison_course *course, enum carried_id id);
/* Whether two divergences are of one operation and kind. An edit may move it, or rename a function.
 */
bool divergences_are_alike(const struct divergence *one, const struct divergence *other);
