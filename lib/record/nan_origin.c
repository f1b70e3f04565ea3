#include "record/nan_origin.h"

static const char *name_kind(int value)
{
	return nan_kind_name(value);
}

static const char *name_phase(int value)
{
	return nan_phase_name(value);
}

static const struct type kind_type = ENUM_TYPE(name_kind, NAN_UNSEEN, NAN_COMPUTED);
static const struct type phase_type = ENUM_TYPE(name_phase, NAN_PHASE_COUNT, NAN_FORWARD);

/* clang-format off */
static const struct type place_type = STRUCT_TYPE(struct nan_place,
	FIELD(struct nan_place, file, 0),
	FIELD(struct nan_place, line, 0),
	FIELD(struct nan_place, operation, 0),
	FIELD(struct nan_place, occurrence, 0),
	FIELD_OF("phase", struct nan_place, phase, &phase_type, 0));

const struct type nan_origin_type = STRUCT_TYPE(struct nan_origin,
	FIELD_AS("file", struct nan_origin, place.file, 0),
	FIELD_AS("line", struct nan_origin, place.line, 0),
	FIELD_AS("operation", struct nan_origin, place.operation, 0),
	FIELD_AS("occurrence", struct nan_origin, place.occurrence, 0),
	FIELD_OF("phase", struct nan_origin, place.phase, &phase_type, 0),
	FIELD_OF("kind", struct nan_origin, kind, &kind_type, 0),
	FIELD_OF("became", struct nan_origin, became, POINTER_TO(&place_type), 0));
/* clang-format on */

static struct nan_place copy_place(struct nan_place place)
{
	place.file = xstrdup(place.file);
	place.operation = xstrdup(place.operation);
	return place;
}

struct nan_origin *nan_origin_of(const struct nan_trail *trail)
{
	struct nan_origin *origin = xcalloc(1, sizeof(*origin));

	origin->place = copy_place(trail->origin);
	origin->kind = trail->kind;
	if (trail->became.file) {
		origin->became = xcalloc(1, sizeof(*origin->became));
		*origin->became = copy_place(trail->became);
	}
	return origin;
}
