/* How alike two values are, and how unlikely that is by chance. */
#pragma once

#include "issue/values.h"

/* From the least alike to the most. */
enum nearness {
	VALUES_DIFFER,
	VALUES_NEAR,  /* as two machines may differ; or both are infinite, or both garbage */
	VALUES_EQUAL, /* as far as they were printed */
};

/* Compare the numbers, and what both say of their type and shape. */
enum nearness values_compare(const struct value *one, const struct value *other);
/* Whether two values of one computation differ by more than rounding could explain. */
bool values_diverge(const struct value *one, const struct value *other);
/* The same for their numbers alone, as between two libraries. */
bool numbers_diverge(const struct value *one, const struct value *other);
/* The same against a value that someone chose, however small that is. */
bool numbers_miss(const struct value *result, const struct value *expected);
/* Whether one could stand in the other's place: both are types, or have as many numbers. */
bool values_have_one_form(const struct value *one, const struct value *other);
/* How many of a list are at least near a value. */
size_t values_count_near(const struct values *list, const struct value *value);

/* What is left to compare if the inputs were random. */
enum character {
	CHARACTER_ORDINARY,
	CHARACTER_ZERO, /* all of it */
	CHARACTER_GARBAGE,
	CHARACTER_INFINITE,
	CHARACTER_NAN,
};

/* The most striking thing about a value's numbers. */
enum character value_character(const struct value *value);
/* Whether a value is one True or one False. */
bool value_is_boolean(const struct value *value);
/* Whether a value is one number, whose label calls it a difference or an error. */
bool value_is_difference(const struct value *value);
/* Whether both are differences, not zero, and of about one size. */
bool differences_are_alike(const struct value *one, const struct value *other);
/* Whether a value is unlikely to be met by chance, as 0, True and nan are not. */
bool value_is_telling(const struct value *value);
