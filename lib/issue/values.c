#include "issue/values.h"

#include <ctype.h>
#include <math.h>

#include "base/pattern.h"

#define MOST_VALUES 2000
#define MOST_NUMBERS 2000 /* of one value */
#define LONGEST_VALUE (16 * KIB)
#define LONGEST_LABEL 200
/* A number with fewer digits is taken to be exact. */
#define FEWEST_ROUNDED_DIGITS 3

#define DECIMAL "(?:\\d++(?:\\.\\d*+)?|\\.\\d++)(?:[eE][-+]?\\d++)?"
/* After another number, a sign starts the imaginary part of a complex one. */
#define NUMBER                                                                                    \
	"(?:[-+]|(?<![\\w.]))(?:" DECIMAL "|(?i:nan|infinity|inf))(?:j|(?![A-Za-z_])(?!\\.\\d))|" \
	"(?<![\\w.])(?:True|False)(?![A-Za-z_])"
#define COMPLEX "-?(?<![\\w.])(?:" DECIMAL "|nan|inf)[-+](?:" DECIMAL "|nan|inf)j\\b"
#define DTYPE "(?i:(?:b?float|u?int|complex)\\d{1,3}|bool)(?![\\w(])"
#define WRAPPER "(?i:\\w*tensor|\\w*array|parameter|size|(?:float|u?int|complex)\\d++|bool_)"
#define MODULES "(?<![\\w.])(?:[A-Za-z_]\\w*+\\.)*+"
/* Addresses, links, versions, times of day, numbered devices, and the 3 of `<VarType.INT64: 3>`. */
#define NO_VALUE                                                                                       \
	"0x[\\da-f]++|https?://\\S++|\\d++(?:\\.\\d++){2,}+|\\d++(?::\\d\\d)++|(?:cuda|[gnx]pu):\\d++" \
	"|(?<=\\w: )\\d++>"

static void free_members(struct value *value)
{
	free(value->numbers);
	free(value->wrapper);
	free(value->dtype);
	free(value->shape);
	free(value->label);
}

void values_clear(struct values *values)
{
	for (size_t i = 0; i < values->count; i++)
		free_members(&values->items[i]);
	free(values->items);
	*values = (struct values){ 0 };
}

void values_add(struct values *out, const struct value *value)
{
	struct value copy = *value;

	copy.numbers = xcalloc(value->count + 1, sizeof(*copy.numbers));
	for (size_t i = 0; i < value->count; i++)
		copy.numbers[i] = value->numbers[i];
	copy.wrapper = copy_or_null(value->wrapper);
	copy.dtype = copy_or_null(value->dtype);
	copy.shape = copy_or_null(value->shape);
	copy.label = copy_or_null(value->label);
	*APPEND(out->items, out->count) = copy;
}

static char *lower_case(char *text)
{
	for (char *c = text; *c; c++)
		*c = (char)tolower((unsigned char)*c);
	return text;
}

char *plain_words(const char *text)
{
	static struct pattern between_words = { .source = "\\P{L}+" };
	auto_free char *padded = xformat(" %s ", text);

	return lower_case(pattern_replace(&between_words, padded, " "));
}

bool has_no_words(const char *words)
{
	return !*skip_spaces(words);
}

/* `text` is one match of NUMBER. */
static struct number read_number(const char *text)
{
	if (*text == 'T' || *text == 'F')
		return (struct number){ .value = *text == 'T', .is_boolean = true };

	struct number number = { .value = strtod(text, NULL) };
	const char *point = strchr(text, '.'), *exponent = strpbrk(text, "eE");
	size_t decimals = point ? strspn(point + 1, "0123456789") : 0;
	double power = exponent ? strtod(exponent + 1, NULL) : 0;
	int trailing_zeros = 0;

	for (const char *c = text + strspn(text, "+-0."); isdigit((unsigned char)*c) || *c == '.';
	     c++) {
		if (*c == '.')
			continue;
		number.digits++;
		trailing_zeros = *c == '0' ? trailing_zeros + 1 : 0;
	}
	if (decimals && number.digits >= FEWEST_ROUNDED_DIGITS)
		number.slack = 0.51 * pow(10, power - (double)decimals);
	number.digits -= trailing_zeros;
	return number;
}

static void read_numbers(struct value *out, const char *text)
{
	static struct pattern number = { .source = NUMBER };
	size_t len = strlen(text);
	struct span found = { 0 };

	while (out->count < MOST_NUMBERS &&
	       pattern_search(&found, &number, text, len, found.end) == SEARCH_FOUND) {
		auto_free char *one = xstrndup(text + found.start, found.end - found.start);

		*APPEND(out->numbers, out->count) = read_number(one);
	}
}

/* The length of the bracket at the start of `text`, with all that is in it; 0 if it stays open. */
static size_t bracketed_length(const char *text)
{
	int depth = 0;

	for (size_t i = 0; text[i] && i < LONGEST_VALUE; i++) {
		depth += text[i] == '(' || text[i] == '[';
		depth -= text[i] == ')' || text[i] == ']';
		if (!depth)
			return i + 1;
	}
	return 0;
}

/* Whether a text has nothing but numbers and what goes between them in a list. */
static bool is_only_numbers(const char *text)
{
	static struct pattern listed = { .source = "\\A(?:" NUMBER
						   "|[][(),\\s\\x{ff0c}]++|\\.++)*+\\z" };

	return pattern_matches(&listed, text);
}

/* `inside` is what a wrapper has between its brackets. Returns false if that is code, not data. */
static bool read_tensor(struct value *out, const char *inside)
{
	static struct pattern dtype = { .source = "\\bdtype=['\"]?" MODULES "(\\w+)" };
	static struct pattern shape = { .source = "\\b(?:shape|size)=[[(]([\\d, ]*)[])]" };
	static struct pattern attribute = {
		.source = "\\b(?:value|data|numpy)=\\s*(?:array)?|"
			  "\\b\\w+=(?:[^,()[\\]\\n]++|\\([^()]*\\)|\\[[^][]*\\])*+"
	};
	static struct pattern padding = { .source = " |, *\\z" };
	auto_free char *data = pattern_replace(&attribute, inside, "");
	auto_strv struct strv groups = { 0 };

	if (pattern_capture(&groups, &dtype, inside))
		out->dtype = lower_case(xstrdup(groups.items[1]));
	if (pattern_capture(&groups, &shape, inside))
		out->shape = pattern_replace(&padding, groups.items[1], "");
	if (streq(out->shape, "") || streq(out->shape, "1"))
		free(TAKE(out->shape));
	read_numbers(out, data);
	return is_only_numbers(data) && (out->count || strchr(data, '['));
}

/* Read the value that may start with `head`, at `text`. Returns its length, or 0. */
static size_t read_value(struct value *out, const char *text, const char *head)
{
	static struct pattern type = { .source = "^" MODULES DTYPE };
	size_t head_len = strlen(head);
	const char *dot = strrchr(head, '.'), *name = dot ? dot + 1 : head;

	if (pattern_matches(&type, head)) {
		out->is_type = true;
		out->dtype = lower_case(xstrdup(name));
		return head_len;
	}
	if (!strchr("([", head[head_len - 1])) {
		read_numbers(out, head);
		return out->count ? head_len : 0;
	}

	size_t len = bracketed_length(text + head_len - 1);

	if (!len)
		return 0;

	auto_free char *inside = xstrndup(text + head_len, len - 2);

	if (head_len > 1) {
		out->wrapper = xstrndup(name, strlen(name) - 1);
		out->is_list = true;
		return read_tensor(out, inside) ? head_len - 1 + len : 0;
	}
	if (!is_only_numbers(inside))
		return 0;
	out->is_list = true;
	read_numbers(out, inside);
	return out->count || *head == '[' ? len : 0;
}

/* The words between the start of the value's line, or the value `before` it, and the value. */
static char *label_of(const char *text, size_t start, const struct value *before)
{
	size_t from = start, earliest = before ? before->end : 0;

	while (from > earliest && text[from - 1] != '\n' && start - from < LONGEST_LABEL)
		from--;

	auto_free char *between = xstrndup(text + from, start - from);
	auto_free char *words = plain_words(between);

	/* In "sum: 1 2", the label is that of both. */
	if (before && from == earliest && has_no_words(words))
		return xstrdup(before->label);
	return TAKE(words);
}

void values_read(struct values *out, const char *text)
{
	static struct pattern head = { .source = "(?:" NO_VALUE ")(*SKIP)(*FAIL)|" MODULES
						 "(?:" WRAPPER "\\(|" DTYPE ")|[[(]|" COMPLEX
						 "|" NUMBER };
	size_t len = strlen(text), first = out->count;
	struct span found = { 0 };

	for (int tries = 0; tries < 2 * MOST_VALUES && out->count - first < MOST_VALUES; tries++) {
		if (pattern_search(&found, &head, text, len, found.end) != SEARCH_FOUND)
			return;

		auto_free char *start = xstrndup(text + found.start, found.end - found.start);
		struct value value = { .start = found.start };
		size_t value_len = read_value(&value, text + found.start, start);

		if (!value_len) {
			free_members(&value);
			continue;
		}
		found.end = value.end = found.start + value_len;
		value.label = label_of(text, value.start,
				       out->count > first ? &out->items[out->count - 1] : NULL);
		*APPEND(out->items, out->count) = value;
	}
}
