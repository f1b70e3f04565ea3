#include "base/pattern.h"
#include "issue/python.h"

void names_clear(struct names *names)
{
	map_clear(&names->bound);
	map_clear(&names->imported);
	map_clear(&names->used);
	map_clear(&names->used_at_top);
}

static void add_name(struct map *set, const struct statement *s, size_t i)
{
	auto_free char *name = token_text(s, i);

	map_set(set, name, NULL);
}

/* Returns the place after the import that starts at `i`. */
static size_t add_import(struct names *names, const struct statement *s, size_t i)
{
	while (i < s->count && !token_is(s, i, "import"))
		i++;
	for (; i < s->count && !token_is(s, i, ";"); i++) {
		size_t last = i;

		names->has_star |= token_is(s, i, "*");
		if (s->tokens[i].kind != TOKEN_NAME)
			continue;
		while (token_is(s, last + 1, ".") && last + 2 < s->count)
			last += 2;
		if (!token_is(s, last + 1, "as")) {
			add_name(&names->bound, s, i);
			add_name(&names->imported, s, i);
		}
		i = last;
	}
	return i;
}

static size_t last_assignment(const struct statement *s)
{
	size_t i = s->count;

	while (i && !(token_is(s, i, "=") && !s->tokens[i].depth))
		i--;
	return i;
}

static bool is_followed_by_access(const struct statement *s, size_t i)
{
	return token_is(s, i + 1, ".") || token_is(s, i + 1, "[") || token_is(s, i + 1, "(");
}

/* When in doubt a name counts as bound, so that no script is refused for a name that it has. */
static void add_statement(struct names *names, const struct statement *s, bool at_top)
{
	bool is_def = token_is(s, 0, "def") || token_is(s, 1, "def");
	bool binding =
		token_is(s, 0, "global") || token_is(s, 0, "nonlocal") || token_is(s, 0, "case");
	size_t targets_end = last_assignment(s);

	for (size_t i = 0; i < s->count; i++) {
		if ((token_is(s, i, "import") || token_is(s, i, "from")) &&
		    (!i || token_is(s, i - 1, ";") || token_is(s, i - 1, ":")))
			i = add_import(names, s, i);
		else if (token_is(s, i, "for") || token_is(s, i, "lambda") || token_is(s, i, "as"))
			binding = true;
		else if (token_is(s, i, "in") || token_is(s, i, ":"))
			binding = false;
		else if (token_is(s, i, "..."))
			names->elides |=
				s->count == 1 || token_is(s, i - 1, "=") || token_is(s, i - 1, "(");
		if (i >= s->count || s->tokens[i].kind != TOKEN_NAME || token_is(s, i - 1, ".") ||
		    (!i && token_is(s, i, "match")))
			continue;
		bool is_parameter = is_def && s->tokens[i].depth == 1 && !token_is(s, i - 1, "=") &&
				    !token_is(s, i - 1, ":");
		bool is_target =
			(binding || is_parameter ||
			 (i < targets_end && s->tokens[i].depth < 2 && !token_is(s, i - 1, "["))) &&
			!is_followed_by_access(s, i);

		if (is_target || token_is(s, i - 1, "def") || token_is(s, i - 1, "class") ||
		    token_is(s, i + 1, ":=") || (!i && token_is(s, 1, ":"))) {
			add_name(&names->bound, s, i);
		} else if (!token_is(s, i + 1, "=")) {
			add_name(&names->used, s, i);
			if (at_top)
				add_name(&names->used_at_top, s, i);
		}
	}
}

void names_add(struct names *names, const char *source)
{
	auto_statement struct statement s = { 0 };
	size_t inside = SIZE_MAX; /* the indentation of the outermost definition that is open */

	for (; *source; source += s.length) {
		statement_read(&s, source);
		if (!s.count)
			continue;
		bool defines = token_is(&s, 0, "def") || token_is(&s, 0, "class") ||
			       token_is(&s, 0, "async");
		bool imports = token_is(&s, 0, "import") || token_is(&s, 0, "from");

		if (s.indent <= inside)
			inside = defines ? s.indent : SIZE_MAX;
		names->defines |= defines;
		names->acts |= inside == SIZE_MAX && !token_is(&s, 0, "@") &&
			       (!imports || strchr(s.text.data, ';')) &&
			       (s.count > 1 || s.tokens[0].kind != TOKEN_LITERAL);
		add_statement(names, &s, inside == SIZE_MAX);
	}
}

void names_list_free(struct strv *out, const struct names *names)
{
	static struct pattern built_in = {
		.source =
			"^(?:__\\w+__|True|False|None|Ellipsis|NotImplemented|\\w*(?:Error|Exception|Warning|Exit)|KeyboardInterrupt|Stop\\w*Iteration|"
			"abs|all|any|ascii|bin|bool|breakpoint|bytearray|bytes|callable|chr|classmethod|compile|complex|delattr|dict|dir|"
			"divmod|enumerate|eval|exec|exit|filter|float|format|frozenset|getattr|globals|hasattr|hash|help|hex|id|input|int|"
			"isinstance|issubclass|iter|len|list|locals|map|max|memoryview|min|next|object|oct|open|ord|pow|print|property|"
			"quit|range|repr|reversed|round|set|setattr|slice|sorted|staticmethod|str|sum|super|tuple|type|vars|zip)$"
	};

	map_foreach(name, &names->used)
		if (!map_has(&names->bound, name) && !pattern_matches(&built_in, name))
			strv_add(out, name);
}
