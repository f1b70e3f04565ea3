#include "recognise/likeness.h"

#include <math.h>
#include <sys/param.h>

#include "base/pattern.h"

/* Relative to the values. */
#define BETWEEN_MACHINES 1e-5
#define BEYOND_ROUNDING 2e-2
/* A difference that is smaller is rounding, whatever the values. */
#define SMALLEST_DIVERGENCE 1e-4
/* Larger numbers are what unwritten memory or an overflow gives. */
#define SMALLEST_GARBAGE 1e15
/* Two runs on other random inputs give differences within this factor. */
#define ALIKE_FACTOR 30
#define BITS_OF_A_DIGIT 3.3
#define TELLING_BITS 9

static bool is_garbage(double number)
{
	return isfinite(number) && fabs(number) >= SMALLEST_GARBAGE;
}

static enum nearness numbers_compare(const struct number *one, const struct number *other)
{
	double a = one->value, b = other->value;

	if (one->is_boolean != other->is_boolean || isnan(a) != isnan(b) || !isinf(a) != !isinf(b))
		return VALUES_DIFFER;
	if (isnan(a) || a == b || fabs(a - b) <= fmax(one->slack, other->slack))
		return VALUES_EQUAL;
	if (isinf(a) || (is_garbage(a) && is_garbage(b)))
		return VALUES_NEAR;
	if ((one->slack > 0 || other->slack > 0) && fabs(a - b) <= BETWEEN_MACHINES * fabs(a))
		return VALUES_NEAR;
	return VALUES_DIFFER;
}

/* A library may leave out its default type, so a type that only one of its tensors has differs. */
static bool attributes_differ(const struct value *one, const struct value *other)
{
	if (one->shape && other->shape && !streq(one->shape, other->shape))
		return true;
	if (one->dtype && other->dtype)
		return !streq(one->dtype, other->dtype);
	return (one->dtype || other->dtype) && streq(one->wrapper, "tensor") &&
	       streq(other->wrapper, "tensor");
}

bool values_have_one_form(const struct value *one, const struct value *other)
{
	return one->is_type == other->is_type && one->count == other->count &&
	       value_is_boolean(one) == value_is_boolean(other);
}

enum nearness values_compare(const struct value *one, const struct value *other)
{
	enum nearness nearness = VALUES_EQUAL;

	if (!values_have_one_form(one, other) || attributes_differ(one, other))
		return VALUES_DIFFER;
	for (size_t i = 0; i < one->count && nearness; i++) {
		enum nearness of_these = numbers_compare(&one->numbers[i], &other->numbers[i]);

		nearness = MIN(nearness, of_these);
	}
	return nearness;
}

static double largest_finite(const struct value *value)
{
	double largest = 0;

	for (size_t i = 0; i < value->count; i++)
		if (isfinite(value->numbers[i].value))
			largest = fmax(largest, fabs(value->numbers[i].value));
	return largest;
}

static bool differ_by_more(const struct value *one, const struct value *other, double allowed)
{
	if (one->count != other->count)
		return true;
	for (size_t i = 0; i < one->count; i++) {
		const struct number *a = &one->numbers[i], *b = &other->numbers[i];
		bool are_exact = a->slack == 0 && b->slack == 0 && a->value == round(a->value) &&
				 b->value == round(b->value);

		if (numbers_compare(a, b) == VALUES_EQUAL)
			continue;
		if (are_exact || !(fabs(a->value - b->value) <= allowed))
			return true;
	}
	return false;
}

bool numbers_diverge(const struct value *one, const struct value *other)
{
	double size = fmin(largest_finite(one), largest_finite(other));

	return differ_by_more(one, other, SMALLEST_DIVERGENCE + BEYOND_ROUNDING * size);
}

bool numbers_miss(const struct value *result, const struct value *expected)
{
	double size = largest_finite(expected);

	return differ_by_more(result, expected,
			      size > 0 ? BEYOND_ROUNDING * size : SMALLEST_DIVERGENCE);
}

bool values_diverge(const struct value *one, const struct value *other)
{
	/* A shape of [1] became [] in several frameworks. */
	if (one->count + other->count == 1 && largest_finite(one) + largest_finite(other) == 1)
		return false;
	return attributes_differ(one, other) || numbers_diverge(one, other);
}

size_t values_count_near(const struct values *list, const struct value *value)
{
	size_t count = 0;

	values_foreach(each, list)
		count += values_compare(each, value) >= VALUES_NEAR;
	return count;
}

enum character value_character(const struct value *value)
{
	enum character character = CHARACTER_ORDINARY;
	bool is_all_zero = value->count > 0 && !value_is_boolean(value);

	for (size_t i = 0; i < value->count; i++) {
		double number = value->numbers[i].value;

		if (isnan(number))
			return CHARACTER_NAN;
		if (isinf(number))
			character = CHARACTER_INFINITE;
		else if (is_garbage(number) && !character)
			character = CHARACTER_GARBAGE;
		is_all_zero &= number == 0;
	}
	return is_all_zero ? CHARACTER_ZERO : character;
}

bool value_is_boolean(const struct value *value)
{
	return value->count == 1 && value->numbers[0].is_boolean;
}

bool value_is_difference(const struct value *value)
{
	static struct pattern word = {
		.source =
			"diff| err | error | mse | mae |mismatch|\\x{8bef}\\x{5dee}|\\x{5dee}[\\x{5f02}\\x{503c}]"
	};

	return value->count == 1 && !value_is_boolean(value) &&
	       pattern_matches(&word, value->label);
}

bool differences_are_alike(const struct value *one, const struct value *other)
{
	if (one->count != 1 || other->count != 1)
		return false;

	double ratio = fabs(one->numbers[0].value / other->numbers[0].value);

	return ratio > 1.0 / ALIKE_FACTOR && ratio < ALIKE_FACTOR;
}

static bool is_repeat(const struct value *value, size_t index)
{
	for (size_t i = 0; i < index; i++)
		if (numbers_compare(&value->numbers[i], &value->numbers[index]))
			return true;
	return false;
}

bool value_is_telling(const struct value *value)
{
	double bits = value->count ? log2((double)value->count) : 0;

	for (size_t i = 0; i < value->count && bits < TELLING_BITS; i++) {
		const struct number *number = &value->numbers[i];

		if (is_repeat(value, i))
			continue;
		if (!isfinite(number->value) || number->value == 0 || number->value == 1)
			bits += 1;
		else
			bits += BITS_OF_A_DIGIT * number->digits + (number->value < 0);
	}
	return bits >= TELLING_BITS;
}
