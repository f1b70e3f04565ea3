/* The calls that a script leaves out: of a function that needs no argument, or of its tests. */
#include "base/pattern.h"
#include "issue/script.h"

#define MOST_CALLS 10

/* Whether each parameter of a `def` has a default or a star. */
static bool needs_no_argument(const struct statement *s)
{
	bool is_needed = false;

	/* "def", the name and the bracket come first. */
	for (size_t i = 3; i < s->count && s->tokens[i].depth; i++) {
		if (s->tokens[i].depth > 1)
			continue;
		if (token_is(s, i, "=")) {
			is_needed = false;
		} else if (i == 3 || token_is(s, i - 1, ",")) {
			if (is_needed)
				return false;
			is_needed = s->tokens[i].kind == TOKEN_NAME;
		}
	}
	return !is_needed;
}

static void add_call(struct strv *out, const struct statement *definition,
		     const struct names *names)
{
	/* A test that was copied out of its class. */
	static struct pattern method = { .source = "^def test\\w*\\(self\\)" };
	auto_free char *name = token_text(definition, 1);

	if (map_has(&names->used, name) || *name == '_')
		return;
	if (pattern_matches(&method, definition->text.data))
		strv_add_format(out, "%s(unittest.TestCase())", name);
	else if (needs_no_argument(definition))
		strv_add_format(out, "%s()", name);
}

void list_missing_calls(struct strv *out, const char *source)
{
	static struct pattern runs_tests = {
		.source =
			"\\b(?:(?:unittest|pytest|test|absltest)\\.main|run_tests|TextTestRunner)\\("
	};
	static struct pattern test_class = { .source = "^class \\w+\\(.*TestCase\\b" };
	/* Decorators that hand the function to something else, which calls it. */
	static struct pattern hands_over = {
		.source = "^@.*(?:fixture|contextmanager|register|command|route)"
	};
	auto_statement struct statement s = { 0 };
	auto_names struct names names = { 0 };
	bool has_tests = false, is_handed_over = false;

	if (pattern_matches(&runs_tests, source))
		return;
	names_add(&names, source);
	for (; *source && out->len < MOST_CALLS; source += s.length) {
		statement_read(&s, source);
		if (s.indent || s.count < 2)
			continue;
		has_tests |= pattern_matches(&test_class, s.text.data);
		if (token_is(&s, 0, "def") && token_is(&s, 2, "(") && !is_handed_over)
			add_call(out, &s, &names);
		is_handed_over = token_is(&s, 0, "@") &&
				 (is_handed_over || pattern_matches(&hands_over, s.text.data));
	}
	/* Beside tests, a function is only their helper. */
	if (has_tests) {
		strv_clear(out);
		strv_add(out, "unittest.main()");
	}
}
