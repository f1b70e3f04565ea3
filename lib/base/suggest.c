#include "base/suggest.h"

#include <ctype.h>
#include <sys/param.h>

#include "base/message.h"
#include "base/str.h"

#define LONGEST 64

static bool alike(char a, char b)
{
	return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Insertions, deletions, changes and swaps of neighbours cost one each. */
static size_t edit_distance(const char *a, size_t a_len, const char *b, size_t b_len)
{
	size_t cost[LONGEST + 1][LONGEST + 1] = { 0 };

	for (size_t i = 0; i <= a_len; i++) {
		for (size_t j = 0; j <= b_len; j++) {
			if (!i || !j) {
				cost[i][j] = i + j;
				continue;
			}
			cost[i][j] = MIN(MIN(cost[i - 1][j], cost[i][j - 1]) + 1,
					 cost[i - 1][j - 1] + !alike(a[i - 1], b[j - 1]));
			if (i > 1 && j > 1 && alike(a[i - 1], b[j - 2]) &&
			    alike(a[i - 2], b[j - 1]))
				cost[i][j] = MIN(cost[i][j], cost[i - 2][j - 2] + 1);
		}
	}
	return cost[a_len][b_len];
}

void suggestion_offer(struct suggestion *suggestion, const char *word)
{
	size_t typed_len = strlen(suggestion->typed), word_len = strlen(word);

	if (typed_len > LONGEST || word_len > LONGEST)
		return;

	size_t distance = edit_distance(suggestion->typed, typed_len, word, word_len);
	/* A word that was left unfinished is as near as one with a slip in it. */
	if (typed_len >= 3 && typed_len < word_len)
		distance = MIN(distance,
			       1 + edit_distance(suggestion->typed, typed_len, word, typed_len));
	if (distance <= MIN(1 + typed_len / 4, 3) &&
	    (!suggestion->best || distance < suggestion->distance)) {
		suggestion->best = word;
		suggestion->distance = distance;
	}
}

char *suggestion_text(const struct suggestion *suggestion, const char *prefix)
{
	if (!suggestion->best)
		return xstrdup("");
	return xformat(_("; did you mean '%s%s'?"), prefix, suggestion->best);
}
