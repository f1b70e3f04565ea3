#include "record/minimal.h"

enum cure_kind cure_kind_of(const char *name)
{
	static const char *const names[CURE_KIND_COUNT] = {
		[CURE_PRECISION] = "precision", [CURE_EPSILON] = "epsilon",
		[CURE_IN_PLACE] = "in-place",	[CURE_WORKERS] = "workers",
		[CURE_VALUES] = "values",
	};

	for (enum cure_kind kind = 0; kind < CURE_KIND_COUNT; kind++)
		if (streq(names[kind], name))
			return kind;
	return CURE_NUMBER;
}

/* clang-format off */
const struct type minimal_type = STRUCT_TYPE(struct minimal_script,
	FIELD(struct minimal_script, script, 0),
	FIELD(struct minimal_script, path, NULLABLE),
	FIELD(struct minimal_script, tokens, 0),
	FIELD(struct minimal_script, lines, 0),
	FIELD(struct minimal_script, original_tokens, 0),
	FIELD(struct minimal_script, arguments, 0),
	FIELD_OF("files", struct minimal_script, files, POINTER_TO(&texts_type), 0),
	FIELD(struct minimal_script, reduced_files, 0),
	FIELD(struct minimal_script, cures, 0),
	FIELD(struct minimal_script, careful, 0),
	FIELD(struct minimal_script, flaky, 0),
	FIELD(struct minimal_script, seeded, 0),
	FIELD_OF("plain", struct minimal_script, plain, &maybe_type, 0),
	FIELD(struct minimal_script, stopped, NULLABLE),
	FIELD(struct minimal_script, duration_ms, 0),
	FIELD(struct minimal_script, folder, NULLABLE | OPTIONAL));
/* clang-format on */
