#include "survey/printed.h"

#include <math.h>
#include <strings.h>

#include "base/pattern.h"
#include "base/text.h"

#define LONGEST_LINE (64 * KIB)
/* A float32 that is printed as a float64 gains digits of about this size. */
#define FLOAT32_ERROR 2e-7
/* Tensors are printed to four decimals or more. With fewer, "0.5" is taken to be exact. */
#define FEWEST_ROUNDED_DECIMALS 4

#define NUMBER "[-+]?(?:\\d++(?:\\.\\d*+)?|\\.\\d++)(?:e[-+]?\\d++)?"
#define DTYPE "(?:b?float|u?int|complex)\\d{1,3}"
#define VALUE_WORD "(?:nan|inf|true|false|none|" DTYPE ")"

/* A copy of a line without what is no result of the script's. */
static char *without_noise(const char *line)
{
	/* clang-format off */
	static struct pattern noise = { .source = "(?i)"
		/* Paths, addresses, dates and times of day. */
		"\\b\\w++://\\S++|(?<![\\w.)\\]])/[\\w./-]++(?::\\d++)?|\\b0x[0-9a-f]++|\\b(?:9[34]|1[34]\\d)\\d{12}\\b|"
		"\\b\\d{4}[-/]\\d\\d[-/]\\d\\d|(?<![\\d.])\\d\\d?(?::\\d\\d)++(?:[.,]\\d++)?|"
		/* Versions, and Python's own banner. */
		"(?<![\\d.])\\d++(?:\\.\\d++){2,}+[\\w.+]*+|\\((?:main|default), .*|version\\w*+[ :=]*+(?:\\(.*?\\)|v?\\d[\\w.+]*+)|"
		/* Times, speeds and sizes in memory, by their unit or by their name. */
		"(?<![\\d.])" NUMBER " ?(?:[mnu\\x{b5}\\x{3bc}]?s|(?:milli|micro)?sec(?:ond)?s?|min(?:ute)?s?|[kmg]i?b|\\w++/s(?:ec)?)\\b|"
		"(?:(?<![a-z])(?:(?:run)?time|elapsed|took|duration|eta|ips|fps|speed(?:up)?|throughput|latency|pid|rss)|_cost)\\b[ :=]*+" NUMBER "|"
		/* What a tensor's repr says of it besides its values. */
		"(?:[(,] ?|^\\s++)\\K(?:shape|size|place|device|dtype|stop_gradient|requires_grad|grad_fn)="
		"(?:\\w*+\\([^)]*+\\)|\\[[^]]*+\\]|[^,)\\s]++)" };
	/* clang-format on */

	return pattern_replace(&noise, line, " ");
}

static void add_values(struct strv *out, const char *line)
{
	/* The digits and words of a name such as "np.float32(" or "conv2d_1" are no value. */
	static struct pattern value = { .source = "(?i)(?:(?<=\\d)[-+]|(?<![\\w.]))" NUMBER
						  "(?=j?(?!\\w))|-?\\b" VALUE_WORD
						  "(?=_?(?![\\w(]))" };
	size_t len = strlen(line);

	for (struct span found = { 0 };
	     pattern_search(&found, &value, line, len, found.end) == SEARCH_FOUND;)
		strv_add_owned(out, xstrndup(line + found.start, found.end - found.start));
}

/* The first word that is neither a value nor the name of a type around one; "" if there is none. */
static char *label_of(const char *line)
{
	static struct pattern word = {
		.source =
			"(?i)[a-z_][\\w.]*+\\((*SKIP)(*FAIL)|(?<![\\w.])(?!(?:\\w++\\.)*+" VALUE_WORD
			"_?\\b)\\pL[\\pL_]*+"
	};
	auto_strv struct strv groups = { 0 };

	return xstrdup(pattern_capture(&groups, &word, line) ? groups.items[0] : "");
}

/* `counts` has, for each label, how many printouts have had it. */
static void start_printout(struct printouts *all, struct map *counts, const char *line)
{
	auto_free char *label = label_of(line), *place = xformat("%zu", all->count);
	int64_t earlier = 0;

	parse_integer(&earlier, map_get(counts, label), 0, INT32_MAX);

	auto_free char *count = xformat("%lld", (long long)earlier + 1);
	struct printout *printout = APPEND(all->items, all->count);

	printout->key = xformat("%s %s", label, count);
	map_set(counts, label, count);
	map_set(&all->places, printout->key, place);
}

static void add_line(struct printouts *all, struct map *counts, const char *line)
{
	auto_free char *plain = without_noise(line);
	bool continues = all->count && (*line == ' ' || *line == '\t');

	if (!continues)
		start_printout(all, counts, plain);

	struct printout *printout = &all->items[all->count - 1];

	if (!printout->text)
		printout->text = xstrdup(line);
	else if (strlen(printout->text) < KIB)
		set_owned(&printout->text, xformat("%s %s", printout->text, skip_spaces(line)));
	add_values(&printout->values, plain);
}

void printouts_read(struct printouts *out, const struct str *output, bool is_truncated)
{
	auto_str struct str text = { 0 };
	auto_strv struct strv lines = { 0 };
	auto_map struct map counts = { 0 };

	add_without_escapes(&text, str_text(output), output->len);

	/* See capture_text(). The middle is cut at another place in each output. */
	const char *gap = is_truncated ? strstr(str_text(&text), "\n[... ") : NULL;

	if (gap)
		str_truncate(&text, (size_t)(gap - text.data));
	strv_add_split(&lines, str_text(&text), "\r\n");
	strv_foreach(line, &lines)
		if (strlen(*line) <= LONGEST_LINE)
			add_line(out, &counts, *line);
	if (gap && out->count) {
		struct printout *cut = &out->items[out->count - 1];

		strv_clear(&cut->values);
		map_remove(&out->places, cut->key);
	}
}

const struct printout *printouts_find(const struct printouts *printouts, const char *key)
{
	int64_t place;

	if (!parse_integer(&place, map_get(&printouts->places, key), 0, INT32_MAX))
		return NULL;
	return &printouts->items[place];
}

void printouts_clear(struct printouts *printouts)
{
	for (size_t i = 0; i < printouts->count; i++) {
		free(printouts->items[i].key);
		free(printouts->items[i].text);
		strv_clear(&printouts->items[i].values);
	}
	free(printouts->items);
	map_clear(&printouts->places);
	*printouts = (struct printouts){ 0 };
}

/* How far a number may have been moved by rounding it for printing. */
static double rounding_of(const char *number)
{
	const char *point = strchr(number, '.'), *exponent = strpbrk(number, "eE");
	size_t decimals = point ? strspn(point + 1, "0123456789") : 0;

	if (decimals < FEWEST_ROUNDED_DECIMALS)
		return 0;
	return 0.5001 * pow(10, (exponent ? strtod(exponent + 1, NULL) : 0) - (double)decimals);
}

static bool is_whole(const char *number)
{
	return !number[strspn(number, "+-0123456789")];
}

bool printed_values_agree(const char *one, const char *other)
{
	char *one_end, *other_end;
	double a = strtod(one, &one_end), b = strtod(other, &other_end);

	if (strcasecmp(one, other) == 0 || (isnan(a) && isnan(b)))
		return true;
	if (*one_end || *other_end)
		return false;
	if (is_whole(one) && is_whole(other))
		return strtold(one, NULL) == strtold(other, NULL);
	if (!isfinite(a) || !isfinite(b))
		return a == b;
	return fabs(a - b) <= fmax(FLOAT32_ERROR * fmax(fabs(a), fabs(b)),
				   fmax(rounding_of(one), rounding_of(other)));
}
