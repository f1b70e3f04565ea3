/* Values that are known to be private, and one search for all of them. */
#pragma once

#include "privacy/finds.h"

/* A zeroed one is empty. */
struct known_values {
	struct strv *buckets; /* by a hash of each value's first bytes */
	size_t count;
};

/* Append the ways in which a program prints a value: as it is, escaped, and in its parts. */
void list_spellings(struct strv *out, const char *value);

/* Add a value in each of its spellings, unless it is too short to look for. */
void known_values_add(struct known_values *known, const char *value);
/* Append each place that has a value, or what is left of one where a text was cut. */
void known_values_find(struct finds *out, const struct known_values *known, const char *text,
		       size_t len);
/* Forget every value. */
void known_values_clear(struct known_values *known);
