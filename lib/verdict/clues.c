#include "verdict/clues.h"

/* Only the first four bytes of each count. */
#define WIDTH 4

/* clang-format off */
static const char *const words[] = {
	/* scan_python.c */
	"rror", "xception", "arning", "Traceback", "ile \"", "rrupt", "pIteration", "Exit:", "NotMet",
	"Cell ", "t In [", "<ipython", "\nProcess", "\nERROR", "\nFAIL",
	/* scan_pytest.c */
	"\nE  ", "\n>  ", "\n___", "\n__ ", ".py:", " PASSED",
	/* scan_crash.c and scan_paddle.c */
	" fault", "bort", "illed", "llegal", "ignal", "terminate", " IOT ", "t code", "meout (",
	"错误", "錯誤", "异常", "例外", "退出", "已放弃", "已中止", "已杀死", "非法",
	/* scan_shell.c, whose "+" is in is_line_clue() */
	" found", " such", " denied", "n't ", " module",
	/* scan_mindspore.c */
	"In file",
};
/* clang-format on */

static size_t slot(const char *text)
{
	uint32_t bytes;

	memcpy(&bytes, text, WIDTH);
	return (bytes * 2654435761U) >> 20;
}

void clues_init(struct clues *clues)
{
	*clues = (struct clues){ 0 };
	for (size_t i = 0; i < COUNT(words); i++)
		clues->may_be[slot(words[i])] = true;
}

static bool is_clue(const char *text)
{
	for (size_t i = 0; i < COUNT(words); i++)
		if (memcmp(text, words[i], WIDTH) == 0)
			return true;
	return false;
}

/* Whether a line starts with a clue. */
static bool is_line_clue(const struct clues *clues, const char *line, size_t len)
{
	if (len < WIDTH - 1)
		return false;

	const char start[WIDTH] = { '\n', line[0], line[1], line[2] };
	return *line == '+' || (clues->may_be[slot(start)] && is_clue(start));
}

size_t clues_find_line(const struct clues *clues, const char *text, size_t len)
{
	for (size_t start = 0, end; start < len; start = end + 1) {
		const char *newline = memchr(text + start, '\n', len - start);

		end = newline ? (size_t)(newline - text) : len;
		if (is_line_clue(clues, text + start, end - start))
			return start;
		for (size_t at = start; at + WIDTH <= end; at++)
			if (clues->may_be[slot(text + at)] && is_clue(text + at))
				return start;
	}
	return len;
}
