/*
 * Secrets that are known by their names. One search finds each name that might be a secret's. The
 * text around it then tells where its value is, and suspicion.c judges the two.
 */
#include <ctype.h>
#include <sys/param.h>

#include "base/map.h"
#include "privacy/finds.h"
#include "privacy/suspicion.h"

#define LONGEST_NAME 80
#define MOST_REMEMBERED 1000
/* How far the forms below look, before a name and after it. */
#define BEHIND 80
#define AHEAD 4500

/* Parts of the forms. \K marks where the value starts. A quote may be escaped, as in nested JSON.
 */
#define STRING \
	"[bruBRU]{0,2}\\\\?(['\"`])(?:\\1\\1\\s*+)?\\K(?:(?:(?!\\\\?\\1)[^\\n])++(?=\\\\?\\1)|[\\w+/=-]{8,}+(?=\\.\\.\\.|\\z))"
#define WORD "\\K[^\\s'\"`,;&()<>\\[\\]{}\\\\]++(?![(\\[])"
#define REST_OF_LINE "\\K[^\\s'\"]\\S*+(?=[ \\t\\r]*+(?:#|\\n|\\z))"
#define NAME_CLOSED "\\A\\\\?['\"]?\\]?"
#define CLOSERS "\\'\"]"
#define IS_OPTION "(?:\\A|[\\s'\"\\[])--?[\\w-]+\\z"

enum form_flags {
	UNQUOTED = 1 << 0,	  /* what follows may be an expression and not a value */
	MAY_BE_VARIABLE = 1 << 1, /* nor is an identifier with _ or . in it a value */
	NOT_IN_CODE = 1 << 2,
	NO_WORDS = 1 << 3, /* it is common in prose, so even a password must look generated */
	DOUBTFUL = 1 << 4, /* the value may have nothing to do with the name: one level less */
	OPTION = 1 << 5,   /* --token is hardly ever a language model's */
	LIST = 1 << 6,	   /* more strings may follow, after commas */
};

/* The ways to give a name a value. The first that yields a secret counts. */
static struct form {
	const char *next;      /* the characters that may follow the name; it only saves searches */
	struct pattern before; /* must match the text that ends with the name; may be unset */
	struct pattern after;  /* matches the text that follows the name */
	unsigned flags;
} forms[] = {
	/* clang-format off */
	/* name = "v"   name: str = "v"   "name": "v"   env["NAME"] = Secret("v")   name == "v" */
	{ CLOSERS " \t:=!", { 0 }, { .source = NAME_CLOSED "[ \\t]*+(?::[ \\t]*+[\\w.\\[\\], |]{1,60}=|[:=!]=|=>|[:=])\\s*+"
			     "(?:(?:[\\w.]*(?:Secret\\w*|Credential)|str)?\\(\\s*+|[\\w.]++ or )?" STRING }, 0 },
	/* getenv("NAME", "v")   setdefault("NAME", "v")   environ.get("NAME") or "v" */
	{ "'\"", { .source = "(?:get|set|env|default|header|config|option|string|pop)\\(\\s*['\"][\\w.-]+\\z" },
	  { .source = "\\A['\"]\\s*+(?:,\\s*+(?:default\\s*+=\\s*+)?|\\)\\s*+or\\s++)" STRING }, 0 },
	/* ["--name", "v"]   add_argument("--name", type=str, default="v") */
	{ "'\"", { .source = IS_OPTION },
	  { .source = "\\A['\"]\\s*+,(?:[^()]{0,200}?default\\s*+=)?\\s*+" STRING }, OPTION },
	/* --name v   --name=v */
	{ "= ", { .source = IS_OPTION },
	  { .source = "\\A(?:=| ++(?:\\\\\\n\\s*+)?)\\\\?['\"]?\\K[^\\s'\"`\\\\\\]]++" }, OPTION },
	/* ${NAME:-v} */
	{ ":-=", { .source = "\\$\\{\\w+\\z" }, { .source = "\\A:?[-=]['\"]?\\K[^\\s'\"}]++" }, 0 },
	/* NAME=v, as in a shell or a .env */
	{ "=", { .source = "(?:\\A|[\\s'\"])[A-Z\\d_]+\\z" }, { .source = "\\A=\\K[^\\s'\"]++" }, UNQUOTED },
	/* A line of YAML, or a header: name: v */
	{ ":", { .source = "(?:\\A|\\n)[ \\t<>#-]*[\\w.-]+\\z" }, { .source = "\\A: ++" REST_OF_LINE }, UNQUOTED },
	/* A line of an INI file: name = v */
	{ " =", { .source = "(?:\\A|\\n)[\\w.-]+\\z" }, { .source = "\\A ?= ?" REST_OF_LINE },
	  UNQUOTED | MAY_BE_VARIABLE | NOT_IN_CODE },
	/* In a URL or a connection string: name=v */
	{ "=", { 0 }, { .source = "\\A=" WORD "(?![,)])" }, UNQUOTED | MAY_BE_VARIABLE },
	/* <name>v</name> */
	{ ">", { .source = "<[\\w-]+\\z" }, { .source = "\\A>\\K[^\\s<]++(?=</)" }, 0 },
	/* Kubernetes: name: NAME, and on the next line value: v */
	{ "'\"\r\n", { .source = "name: ['\"]?\\w+\\z" }, { .source = "\\A['\"]?\\s++value: ['\"]?\\K[^\\s'\"]++" }, 0 },
	/* Anywhere in a line of a log: name: v   name = v */
	{ CLOSERS " :=", { 0 }, { .source = NAME_CLOSED " ?[:=](?!:) *+" WORD }, UNQUOTED | MAY_BE_VARIABLE | NO_WORDS },
	/* name: |   and the value on the next line of YAML */
	{ ":", { 0 }, { .source = "\\A: [|>]-?\\r?\\n +" REST_OF_LINE }, 0 },
	/* #define NAME "v" */
	{ " \t", { .source = "#define +\\w+\\z" }, { .source = "\\A[ \\t]++" STRING }, 0 },
	/* names = ["v", "w"]   user, name = "u", "v" */
	{ CLOSERS " :=", { 0 }, { .source = NAME_CLOSED " ?[:=] *+[(\\[]?\\s*+" STRING }, NO_WORDS | LIST },
	/* ("name", "v")   set_name("v") */
	{ "'\"(", { 0 }, { .source = "\\A(?:['\"]\\s*+,|\\()\\s*+" STRING }, DOUBTFUL },
	/* name v   the name is v   name 'v' */
	{ " \t", { 0 }, { .source = "\\A[ \\t]++(?:(?:is|was):? ++)?['\"]?\\K[\\w+/=-]++(?![(\\[]|\\.\\w)" },
	  UNQUOTED | MAY_BE_VARIABLE | DOUBTFUL },
	/* clang-format on */
};

/* Whether what follows a name without quotes is a part of a program. */
static bool is_expression(const char *value, unsigned flags)
{
	static struct pattern call_or_type = {
		.source =
			"^[A-Za-z_][\\w.]*[(\\[]|^[a-z]{1,2}['\"]|[,:(\\[{\\\\]$|^(?:self|args|cfg|config|os|settings)\\.|"
			"^[A-Za-z.]*(?:Str|Type|Credentials|Key|Token|Config|Tensor)$"
	};
	static struct pattern identifier = { .source = "^[A-Za-z_]\\w*[_.][\\w.]*$" };

	if (pattern_matches(&call_or_type, value))
		return true;
	return (flags & MAY_BE_VARIABLE) && pattern_matches(&identifier, value) &&
	       !value_is_secret(value, SUSPECT_RANDOM);
}

/* The suspicion of a value that follows `name` in a form with these flags. */
static enum suspicion in_form(enum suspicion suspicion, const char *name, unsigned flags)
{
	if ((flags & OPTION) && streq(name, "token"))
		return SUSPECT_ANYTHING;
	if (flags & DOUBTFUL)
		return suspicion - 1;
	if (flags & NO_WORDS)
		return MIN(suspicion, SUSPECT_GENERATED);
	return suspicion;
}

/* Where the value of the name is, if the text has this form there. */
static bool locate_value(struct span *value, struct form *form, const char *text, size_t len,
			 struct span name)
{
	size_t from = name.start - MIN(name.start, BEHIND);
	struct span ignored;

	if (pattern_search(value, &form->after, text + name.end, MIN(len - name.end, AHEAD), 0) !=
	    SEARCH_FOUND)
		return false;
	value->start += name.end;
	value->end += name.end;
	return !form->before.source || pattern_search(&ignored, &form->before, text + from,
						      name.end - from, 0) == SEARCH_FOUND;
}

/* Move from one string of a list to the next. Returns false at the list's end. */
static bool next_in_list(struct span *value, const char *text, size_t len)
{
	static struct pattern next = { .source = "\\A['\"]\\s*+,\\s*+" STRING "(?!['\"]\\s*+:)" };
	size_t from = value->end;

	if (pattern_search(value, &next, text + from, MIN(len - from, AHEAD), 0) != SEARCH_FOUND)
		return false;
	value->start += from;
	value->end += from;
	return true;
}

/* Append what this form gives the name, as far as that is secret. */
static void try_form(struct finds *out, struct form *form, const char *text, size_t len,
		     struct span name, enum suspicion suspicion)
{
	struct span span;

	if (!locate_value(&span, form, text, len, name))
		return;
	do {
		auto_free char *value = span_text(text, span);

		if (value_is_secret(value, suspicion) &&
		    !((form->flags & UNQUOTED) && is_expression(value, form->flags)))
			*APPEND(out->items, out->count) =
				(struct find){ .kind = PRIVATE_TOKEN, .span = span, .name = name };
	} while ((form->flags & LIST) && next_in_list(&span, text, len));
}

/* The names that have been judged, in a set for each level of suspicion. */
struct judged_names {
	struct map by_level[SUSPECT_ANYTHING + 1];
};

static void judged_names_clear(struct judged_names *judged)
{
	for (size_t level = 0; level < COUNT(judged->by_level); level++)
		map_clear(&judged->by_level[level]);
}

/* A log has the same few names on every line, so each is judged once. */
static enum suspicion remembered_suspicion(struct judged_names *judged, const char *name)
{
	for (enum suspicion level = 0; level < COUNT(judged->by_level); level++)
		if (map_has(&judged->by_level[level], name))
			return level;

	enum suspicion suspicion = name_suspicion(name);

	if (map_size(&judged->by_level[suspicion]) < MOST_REMEMBERED)
		map_set(&judged->by_level[suspicion], name, NULL);
	return suspicion;
}

/* Append the value of the name, if that is a secret. */
static void examine(struct finds *out, struct judged_names *judged, const char *text, size_t len,
		    struct span name, bool is_code)
{
	auto_free char *spelling = span_text(text, name);
	enum suspicion suspicion = remembered_suspicion(judged, spelling);
	size_t had = out->count;

	if (suspicion == SUSPECT_NOTHING || name.end == len)
		return;
	for (struct form *form = forms; form < forms + COUNT(forms) && out->count == had; form++) {
		enum suspicion here = in_form(suspicion, spelling, form->flags);

		if (here != SUSPECT_NOTHING && strchr(form->next, text[name.end]) &&
		    !(is_code && (form->flags & NOT_IN_CODE)))
			try_form(out, form, text, len, name, here);
	}
}

static bool is_in_name(char c)
{
	return isalnum((unsigned char)c) || c == '_' || c == '-';
}

/* The whole name around a telling word, without an option's dashes. */
static struct span whole_name(const char *text, size_t len, struct span word)
{
	struct span name = word;

	while (name.start && word.start - name.start < LONGEST_NAME &&
	       is_in_name(text[name.start - 1]))
		name.start--;
	while (name.end < len && name.end - word.end < LONGEST_NAME && is_in_name(text[name.end]))
		name.end++;
	while (text[name.start] == '-')
		name.start++;
	return name;
}

void find_secrets_by_name(struct finds *out, const char *text, size_t len, bool is_code)
{
	static struct pattern telling_word = {
		.source =
			"(?i)token(?!i)|secret|pass|pw(?:d|\\b)|key|auth|cred|cookie|sessionid|(?<![a-z])[as]k\\b"
	};
	CLEANUP(judged_names_clear) struct judged_names judged = { 0 };
	struct span word, name = { 0 };

	while (pattern_search(&word, &telling_word, text, len, name.end) == SEARCH_FOUND) {
		size_t had = out->count;

		name = whole_name(text, len, word);
		examine(out, &judged, text, len, name, is_code);
		/* A name within a value that is to go needs no look. */
		if (out->count > had && out->items[out->count - 1].span.start <= name.end + 2)
			name.end = out->items[out->count - 1].span.end;
	}
}
