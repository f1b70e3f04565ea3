/* The part of signature_compare() that reads native frames. */
#pragma once

#include "verdict/signature.h"

enum native_likeness {
	NATIVE_UNKNOWN, /* the Python frames must decide */
	NATIVE_SAME,
	NATIVE_OTHER,
};

/* What the native frames say of whether two crashes are in the same place. */
enum native_likeness compare_native(const struct signature *wanted, const struct signature *seen);
