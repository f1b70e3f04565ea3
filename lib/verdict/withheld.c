#include "verdict/withheld.h"

#include <ctype.h>

#include "base/file.h"
#include "base/text.h"

void withheld_copy(struct withheld *out, const struct withheld *from)
{
	strv_add_all(&out->paths, &from->paths);
	strv_add_all(&out->wanted, &from->wanted);
	strv_add_all(&out->variables, &from->variables);
}

void withheld_clear(struct withheld *withheld)
{
	strv_clear(&withheld->paths);
	strv_clear(&withheld->wanted);
	strv_clear(&withheld->variables);
}

static bool is_in_word(char c)
{
	return isalnum((unsigned char)c) || c == '_';
}

/* Whether `text` has `word` whole, at its start or after one of the characters in `before`. */
static bool has_word(const char *text, const char *word, const char *before)
{
	for (const char *start = text; *word && (start = strstr(start, word)); start++) {
		const char *after = start + strlen(word);
		bool goes_on = is_in_word(*after) || (*after == '.' && is_in_word(after[1]));

		if (!goes_on && (start == text || strchr(before, start[-1])))
			return true;
	}
	return false;
}

bool text_names_file(const char *text, const char *path)
{
	const char *in_git = strstr(path, ".git/"), *name = path_name(path);

	/* A checkout's "config" and "logs" are anybody's words. */
	if (in_git)
		return strstr(text, in_git) != NULL;
	if (strchr(name, '.'))
		return has_word(text, name, "'\"/=<( \t\n");

	/* So are "token" and "secrets", unless they are used as a path. */
	auto_free char *as_folder = xformat("%s/", name), *opened = xformat("open(\"%s\"", name),
		       *opened_too = xformat("open('%s'", name),
		       *missing = xformat("directory: '%s'", name);

	return has_word(text, name, "/") || strstr(text, as_folder) || strstr(text, opened) ||
	       strstr(text, opened_too) || strstr(text, missing);
}

static bool blame_file(struct error *why, const char *path)
{
	auto_free char *word = text_shell_word(path);

	error_clear(why);
	error_fill(why, ERROR_OTHER,
		   "the script uses '%s', which may hold credentials and was left out", path);
	error_add_advice(
		why,
		"if you trust the script, add --allow-file %s; if the bug does not need that file, list it in .reproignore",
		word);
	error_blame(why, CAUSE_CREDENTIALS);
	return true;
}

bool failed_for_withheld_file(struct error *why, const struct withheld *withheld, const char *words)
{
	strv_foreach(path, &withheld->paths)
		if (text_names_file(words, *path))
			return blame_file(why, *path);
	strv_foreach(variable, &withheld->variables) {
		const char *path = strchr(*variable, '=') + 1;
		auto_free char *name = xstrndup(*variable, strcspn(*variable, "="));
		auto_free char *unset = xformat("KeyError: '%s'", name);

		/* Any library may load the file, so that error counts even if no code is seen to.
		 */
		if (strstr(words, unset) ||
		    (strv_has(&withheld->wanted, path) && has_word(words, name, "'\"`$ \n")))
			return blame_file(why, path);
	}
	return false;
}

bool wants_withheld_file(struct error *why, const struct withheld *withheld)
{
	return withheld->wanted.len && blame_file(why, withheld->wanted.items[0]);
}
