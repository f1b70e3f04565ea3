/* Where a cell's NaN came from. */
#pragma once

#include "record/fields.h"
#include "verdict/nan_trail.h"

struct nan_origin {
	struct nan_place place;
	enum nan_kind kind;	  /* never NAN_UNSEEN */
	struct nan_place *became; /* NULL unless `place` made an infinity, which became NaN here */
};

extern const struct type nan_origin_type;

/* The caller owns the result. */
struct nan_origin *nan_origin_of(const struct nan_trail *trail);
