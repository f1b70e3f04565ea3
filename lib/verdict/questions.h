/* What a verdict leaves open, for the review of the script's source: cmd/guest/python/review/. */
#pragma once

#include "verdict/observation.h"

/* The review's input, which its __main__.py describes; NULL if no answer could change the verdict.
 */
char *questions_about(const struct observation *seen, const struct expectation *want);
/* Whether they include a word in the output, which may be only a label. */
bool questions_doubt_a_word(const char *questions);
