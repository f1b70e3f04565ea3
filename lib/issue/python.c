#include "issue/python.h"

#include <ctype.h>

#include "issue/vocabulary.h"

#define DEEPEST 100

struct lexer {
	struct statement *out;
	const char *at;
	int depth;
};

void statement_clear(struct statement *statement)
{
	str_clear(&statement->text);
	free(statement->tokens);
	*statement = (struct statement){ 0 };
}

bool token_is(const struct statement *s, size_t i, const char *text)
{
	return i < s->count && s->tokens[i].len == strlen(text) &&
	       memcmp(s->text.data + s->tokens[i].start, text, s->tokens[i].len) == 0;
}

char *token_text(const struct statement *s, size_t i)
{
	return xstrndup(s->text.data + s->tokens[i].start, s->tokens[i].len);
}

bool statement_shows_value(const struct statement *s)
{
	return (s->class == PYTHON_CALL || s->class == PYTHON_VALUE) && !s->indent &&
	       !token_is(s, 0, "print") && !memchr(s->text.data, ';', s->code_end);
}

/* The character at `at` as a Chinese keyboard or a word processor meant it, and its length. */
static char plain_at(const char *at, size_t *len)
{
	/* Full-width forms, lenticular brackets, curly quotes and wide or no-break spaces. */
	static const struct {
		const char *typed;
		char meant;
	} lookalikes[] = { { "\uff08", '(' }, { "\uff09", ')' },  { "\uff0c", ',' },
			   { "\uff1a", ':' }, { "\uff1b", ';' },  { "\uff1d", '=' },
			   { "\uff3b", '[' }, { "\uff3d", ']' },  { "\u3010", '[' },
			   { "\u3011", ']' }, { "\uff0e", '.' },  { "\u201c", '"' },
			   { "\u201d", '"' }, { "\u2018", '\'' }, { "\u2019", '\'' },
			   { "\u3000", ' ' }, { "\u00a0", ' ' },  { "\uff03", '#' } };

	for (size_t i = 0; (*at & 0x80) && i < COUNT(lookalikes); i++) {
		*len = strlen(lookalikes[i].typed);
		if (strncmp(at, lookalikes[i].typed, *len) == 0)
			return lookalikes[i].meant;
	}
	*len = 1;
	return *at;
}

static void copy(struct lexer *lexer, size_t len)
{
	str_add(&lexer->out->text, lexer->at, len);
	lexer->at += len;
}

static char copy_plain(struct lexer *lexer)
{
	size_t len;
	char c = plain_at(lexer->at, &len);

	str_add_char(&lexer->out->text, c);
	lexer->out->repaired |= len > 1;
	lexer->at += len;
	return c;
}

static bool read_string(struct lexer *lexer)
{
	bool curly = *lexer->at & 0x80;
	char quote = copy_plain(lexer);
	const char triple[] = { quote, quote, quote, '\0' };
	size_t len;

	if (!curly && starts_with(lexer->at, triple + 1)) {
		copy(lexer, 2);
		while (*lexer->at && !starts_with(lexer->at, triple))
			copy(lexer, *lexer->at == '\\' && lexer->at[1] ? 2 : 1);
		if (!*lexer->at)
			return false;
		copy(lexer, 3);
		return true;
	}
	while (*lexer->at && *lexer->at != '\n') {
		if (*lexer->at == quote || (curly && plain_at(lexer->at, &len) == quote))
			return copy_plain(lexer);
		copy(lexer, *lexer->at == '\\' && lexer->at[1] ? 2 : 1);
	}
	return false;
}

static size_t word_length(const char *at)
{
	size_t len = 0;

	while (isalnum((unsigned char)at[len]) || at[len] == '_')
		len++;
	return len;
}

static bool read_number(struct lexer *lexer)
{
	bool has_point = false;
	const char *at = lexer->at;

	for (; isalnum((unsigned char)*at) || *at == '_' || (*at == '.' && !has_point) ||
	       (*at && strchr("+-", *at) && tolower((unsigned char)at[-1]) == 'e');
	     at++)
		has_point |= *at == '.';
	size_t len = (size_t)(at - lexer->at);
	bool valid = strspn(lexer->at, "0123456789._+-eEjJ") >= len ||
		     (*lexer->at == '0' && strchr("xXbBoO", lexer->at[1]));

	copy(lexer, len);
	return valid;
}

static bool is_keyword(const char *word, size_t len)
{
	static const char keywords[] =
		" and as assert async await break class continue def del elif else except finally for "
		"from global if import in is lambda nonlocal not or pass raise return try while with yield ";
	char spaced[12];

	return len < sizeof(spaced) - 2 &&
	       snprintf(spaced, sizeof(spaced), " %.*s ", (int)len, word) &&
	       strstr(keywords, spaced);
}

static bool read_mark(struct lexer *lexer, struct token *token)
{
	char c = copy_plain(lexer);

	if (strchr("([{", c))
		return ++lexer->depth < DEEPEST;
	if (strchr(")]}", c))
		return (token->depth = --lexer->depth) >= 0;
	if ((strchr("*/<>", c) && *lexer->at == c) || (c == '-' && *lexer->at == '>'))
		copy(lexer, 1);
	if (*lexer->at == '=' && !strchr(",;.", c))
		copy(lexer, 1);
	return strchr("+-*/%@&|^~<>=.,:;", c) || (c == '!' && lexer->at[-1] == '=');
}

static bool read_token(struct lexer *lexer, char first)
{
	struct statement *out = lexer->out;
	struct token token = { TOKEN_LITERAL, out->text.len, 0, lexer->depth };
	size_t word = word_length(lexer->at), ignored;
	char after = plain_at(lexer->at + word, &ignored);
	bool valid = true;

	if ((after == '"' || after == '\'') && word <= 2 && strspn(lexer->at, "rbfuRBFU") == word) {
		copy(lexer, word);
		valid = read_string(lexer);
	} else if (isdigit((unsigned char)first) ||
		   (*lexer->at == '.' && isdigit((unsigned char)lexer->at[1]))) {
		valid = read_number(lexer);
	} else if (word) {
		token.kind = is_keyword(lexer->at, word) ? TOKEN_KEYWORD : TOKEN_NAME;
		copy(lexer, word);
	} else if (starts_with(lexer->at, "...")) {
		copy(lexer, 3);
	} else {
		token.kind = TOKEN_MARK;
		valid = read_mark(lexer, &token);
	}
	token.len = out->text.len - token.start;
	out->code_end = out->text.len;
	*APPEND(out->tokens, out->count) = token;
	return valid;
}

static char first_of(const struct statement *s, size_t i)
{
	return s->text.data[s->tokens[i].start];
}

static bool ends_operand(const struct statement *s, size_t i)
{
	return s->tokens[i].kind == TOKEN_MARK ? strchr(")]}", first_of(s, i)) != NULL
					       : s->tokens[i].kind != TOKEN_KEYWORD;
}

/* Prose has one word after another. Python does so only with strings, and after `match` and `case`.
 */
static bool last_token_fits(const struct statement *s)
{
	size_t i = s->count - 1;
	const struct token *token = &s->tokens[i];

	if (!i || (token->kind != TOKEN_NAME && token->kind != TOKEN_LITERAL) ||
	    !ends_operand(s, i - 1))
		return true;
	return (i == 1 && (token_is(s, 0, "match") || token_is(s, 0, "case"))) ||
	       (strchr("\"'", s->text.data[s->text.len - 1]) &&
		strchr("\"'", s->text.data[token[-1].start + token[-1].len - 1]));
}

static bool read_tokens(struct lexer *lexer)
{
	size_t len;

	for (char c; (c = plain_at(lexer->at, &len));) {
		if (c == '#') {
			copy_plain(lexer);
			copy(lexer, strcspn(lexer->at, "\n"));
		} else if (c == '\\' && lexer->at[1] == '\n') {
			copy(lexer, 2);
		} else if (c == ' ' || c == '\t' || c == '\n') {
			if (copy_plain(lexer) == '\n' && !lexer->depth)
				return true;
		} else if (!read_token(lexer, c) || !last_token_fits(lexer->out)) {
			return false;
		}
	}
	return !lexer->depth;
}

static bool has_at_top(const struct statement *s, const char *text)
{
	for (size_t i = 0; i < s->count; i++)
		if (!s->tokens[i].depth && token_is(s, i, text))
			return true;
	return false;
}

static bool assigns(const struct statement *s)
{
	for (size_t i = 1; i < s->count; i++) {
		const struct token *token = &s->tokens[i];

		if (token->kind == TOKEN_MARK && !token->depth &&
		    s->text.data[token->start + token->len - 1] == '=' &&
		    (token->len != 2 || !strchr("=!<>", first_of(s, i))))
			return true;
	}
	return false;
}

static enum line_class classify_keyword(const struct statement *s)
{
	static struct pattern header = {
		.source =
			"^\\s*(?:if|elif|else|for|while|def|class|try|except|finally|with|async)\\b"
	};
	static struct pattern opener = { .source = "^\\s*(?:and|as|in|is|or)\\b" };

	if (pattern_matches(&opener, s->text.data) ||
	    (token_is(s, 0, "from") && !has_at_top(s, "import")) ||
	    (token_is(s, 0, "for") && !has_at_top(s, "in")) ||
	    (token_is(s, 0, "import") && !ends_operand(s, s->count - 1)))
		return PYTHON_NOT;
	return pattern_matches(&header, s->text.data) && !has_at_top(s, ":") ? PYTHON_NOT
									     : PYTHON_STATEMENT;
}

static enum line_class classify(const struct statement *s)
{
	size_t last = s->count - 1;

	if (s->tokens[0].kind == TOKEN_KEYWORD)
		return classify_keyword(s);
	if (token_is(s, last, ":"))
		return s->count > 2 && (token_is(s, 0, "match") || token_is(s, 0, "case"))
			       ? PYTHON_STATEMENT
			       : PYTHON_NOT;
	if ((!ends_operand(s, last) && !token_is(s, last, ",") && !token_is(s, last, ";")) ||
	    (s->tokens[0].kind == TOKEN_MARK && !strchr("([{@-~", first_of(s, 0))) ||
	    (token_is(s, 0, "-") && s->text.data[s->tokens[0].start + 1] == ' '))
		return PYTHON_NOT;
	/* "OS: Linux", unless it is a class's field or has a value. */
	if (has_at_top(s, ":") && !has_at_top(s, "lambda") &&
	    (!token_is(s, 1, ":") || !assigns(s)) && !token_is(s, 1, "."))
		return s->indent && token_is(s, 1, ":") ? PYTHON_VALUE : PYTHON_NOT;
	if (token_is(s, 0, "@"))
		return s->count > 2 ? PYTHON_STATEMENT : PYTHON_VALUE;
	if (pattern_matches(vocabulary(SAYS_PRINTED_ARRAY), s->text.data) && !token_is(s, 1, "="))
		return PYTHON_VALUE;
	if (assigns(s))
		return s->tokens[0].kind == TOKEN_LITERAL ? PYTHON_NOT : PYTHON_STATEMENT;
	for (size_t i = 1; i < s->count; i++)
		if (s->tokens[i - 1].kind == TOKEN_NAME &&
		    (token_is(s, i, "(") || token_is(s, i, "[")) &&
		    s->tokens[i].start == s->tokens[i - 1].start + s->tokens[i - 1].len)
			return PYTHON_CALL;
	return PYTHON_VALUE;
}

void statement_read(struct statement *out, const char *source)
{
	struct lexer lexer = { out, source, 0 };

	statement_clear(out);
	bool valid = read_tokens(&lexer);

	out->indent = strspn(str_text(&out->text), " \t");
	out->length = (size_t)(lexer.at - source);
	out->class = !valid				  ? PYTHON_NOT
		     : out->count			  ? classify(out)
		     : *skip_spaces(str_text(&out->text)) ? PYTHON_COMMENT
							  : PYTHON_BLANK;
	if (out->class != PYTHON_NOT)
		return;
	statement_clear(out);
	out->indent = strspn(source, " \t");
	out->length = strcspn(source, "\n");
	out->length += source[out->length] == '\n';
	str_add(&out->text, source, out->length);
}
