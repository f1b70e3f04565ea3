#include "record/difference.h"

/* clang-format off */
const struct type printed_difference_type = STRUCT_TYPE(struct printed_difference,
	FIELD(struct printed_difference, reference, 0),
	FIELD(struct printed_difference, other, 0),
	FIELD(struct printed_difference, script, NULLABLE),
	FIELD(struct printed_difference, reference_line, 0),
	FIELD(struct printed_difference, other_line, 0));
/* clang-format on */
