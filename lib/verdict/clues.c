#include "verdict/clues.h"

#include "framework/log_format.h"
#include "verdict/wording.h"

/* Only the first four bytes of each clue count. */
#define WIDTH 4

/* clang-format off */
static const char *const english[] = {
	/* scan_python.c */
	"rror", "xception", "arning", "Traceback", "ile \"", "rrupt", "pIteration", "Exit:", "NotMet",
	"Cell ", "t In [", "<ipython", "\nProcess", "\nERROR", "\nFAIL",
	/* scan_pytest.c */
	"\nE  ", "\n>  ", "\n___", "\n__ ", ".py:", " PASSED",
	/* scan_crash.c */
	" fault", "bort", "illed", "llegal", "ignal", "terminate", " IOT ", "t code", "meout (",
	/* scan_shell.c, whose "+" is in is_line_clue() */
	" found", " such", " denied", "n't ", " module",
};
/* clang-format on */

static uint32_t first_bytes(const char *text)
{
	uint32_t bytes;

	memcpy(&bytes, text, WIDTH);
	return bytes;
}

static size_t slot(uint32_t bytes)
{
	return (bytes * 2654435761U) >> 20;
}

static void add_clue(struct clues *clues, const char *word)
{
	/* The clues are all our own, so this is a bug, which the unit tests meet first. */
	if (clues->count == COUNT(clues->starts) || strlen(word) < WIDTH)
		abort();
	clues->starts[clues->count++] = first_bytes(word);
	clues->may_be[slot(first_bytes(word))] = true;
}

void clues_init(struct clues *clues)
{
	auto_strv struct strv chinese = { 0 };

	*clues = (struct clues){ 0 };
	for (size_t i = 0; i < COUNT(english); i++)
		add_clue(clues, english[i]);
	strv_add_split(&chinese, chinese_words("clues"), " ");
	strv_foreach(word, &chinese)
		add_clue(clues, *word);
	for (const struct log_format *const *format = log_formats; *format; format++)
		for (size_t i = 0; i < COUNT((*format)->clues) && (*format)->clues[i]; i++)
			add_clue(clues, (*format)->clues[i]);
}

/* Whether `text` starts with a clue. */
static inline bool is_clue(const struct clues *clues, const char *text)
{
	uint32_t bytes = first_bytes(text);

	if (!clues->may_be[slot(bytes)])
		return false;
	for (size_t i = 0; i < clues->count; i++)
		if (clues->starts[i] == bytes)
			return true;
	return false;
}

/* Whether a line starts with a clue. */
static bool is_line_clue(const struct clues *clues, const char *line, size_t len)
{
	if (len < WIDTH - 1)
		return false;

	const char start[WIDTH] = { '\n', line[0], line[1], line[2] };
	return *line == '+' || is_clue(clues, start);
}

size_t clues_find_line(const struct clues *clues, const char *text, size_t len)
{
	for (size_t start = 0, end; start < len; start = end + 1) {
		const char *newline = memchr(text + start, '\n', len - start);

		end = newline ? (size_t)(newline - text) : len;
		if (is_line_clue(clues, text + start, end - start))
			return start;
		for (size_t i = start; i + WIDTH <= end; i++)
			if (is_clue(clues, text + i))
				return start;
	}
	return len;
}
