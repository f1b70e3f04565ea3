#include "verdict/clues.h"

/* Only the first four bytes of each count. */
#define WIDTH 4

static const char *const words[] = {
	/* Python */
	"rror",
	"xception",
	"arning",
	"Traceback",
	"ile \"",
	"rrupt",
	"pIteration",
	"Exit:",
	"NotMet",
	"Cell ",
	"t In [",
	"<ipython",
	"\nProcess",
	/* Test runners */
	"\nE  ",
	"\n>  ",
	"\n___",
	"\n__ ",
	"\nERROR",
	"\nFAIL",
	".py:",
	/* Crashes and hangs */
	" fault",
	"bort",
	"illed",
	"llegal",
	"ignal",
	"terminate",
	" IOT ",
	"t code",
	"meout (",
	"错误",
	"錯誤",
	"异常",
	"例外",
	"已放弃",
	"已中止",
	"已杀死",
	"非法",
	/* MindSpore */
	"In file",
};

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

size_t clues_find_line(const struct clues *clues, const char *text, size_t len)
{
	if (len >= WIDTH - 1 && is_clue((const char[]){ '\n', text[0], text[1], text[2] }))
		return 0;
	for (size_t at = 0; at + WIDTH <= len; at++) {
		if (clues->may_be[slot(text + at)] && is_clue(text + at)) {
			const char *newline = memrchr(text, '\n', at + 1);

			return newline ? (size_t)(newline - text) + 1 : 0;
		}
	}
	return len;
}
