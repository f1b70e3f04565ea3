#include "issue/claim.h"
#include "issue/vocabulary.h"

#define MOST_LOOKED_AT 50

/* A function at the top level that nothing mentions again. */
static bool has_uncalled_function(const char *source, const struct names *names)
{
	static struct pattern definition = {
		.source = "(?m)^(?:@.*\\n(?:@.*\\n)*def \\w+(*SKIP)(*FAIL)|def \\K\\w+)"
	};
	struct span found = { 0 };

	for (int i = 0;
	     i < MOST_LOOKED_AT &&
	     pattern_search(&found, &definition, source, strlen(source), found.end) == SEARCH_FOUND;
	     i++) {
		auto_free char *name = xstrndup(source + found.start, found.end - found.start);

		if (!map_has(&names->used, name))
			return true;
	}
	return false;
}

/* "But with `d = 0` it fails": code in a sentence, about the script's own variables, that the
 * script lacks. */
static bool changes_the_script(const char *prose, const char *source, const struct names *names)
{
	static struct pattern span = {
		.source =
			"`[^`\\n=(\\[]*+`(*SKIP)(*FAIL)|`[^`\\n]++`|(?<![\\w.])[A-Za-z_][\\w.]*+(\\((?:[^()\\n]++|(?1))*+\\))"
	};
	struct span found = { 0 };

	for (int i = 0; i < MOST_LOOKED_AT && pattern_search(&found, &span, prose, strlen(prose),
							     found.end) == SEARCH_FOUND;
	     i++) {
		size_t quoted = prose[found.start] == '`';
		auto_free char *code = xstrndup(prose + found.start + quoted,
						found.end - found.start - 2 * quoted);
		auto_statement struct statement s = { 0 };

		statement_read(&s, code);
		for (size_t j = 0; j < s.count && !strstr(source, code); j++) {
			auto_free char *word =
				xstrndup(s.text.data + s.tokens[j].start, s.tokens[j].len);

			if (token_is(&s, j + 1, "=") ||
			    (map_has(&names->bound, word) && !map_has(&names->imported, word)))
				return true;
		}
	}
	return false;
}

bool script_has_outside_trigger(const struct script *script, const struct pieces *pieces)
{
	const char *source = str_text(&script->text);
	auto_names struct names names = { 0 };

	names_add(&names, source);
	if (pattern_matches(vocabulary(SAYS_TAKES_INPUT), source) ||
	    has_uncalled_function(source, &names))
		return true;
	for (size_t i = 0; i < pieces->count && i < MOST_LOOKED_AT; i++) {
		const struct piece *piece = &pieces->items[i];

		if (piece->kind == PIECE_CODE ? i == script->last_piece && !piece->continues &&
							speaks_of_the_good(piece->lead)
					      : pattern_matches(vocabulary(SAYS_SPECIAL_COMMAND),
								str_text(&piece->text)))
			return true;
		if (piece->kind == PIECE_PROSE &&
		    changes_the_script(str_text(&piece->text), source, &names))
			return true;
	}
	return false;
}
