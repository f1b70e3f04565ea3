/*
 * glibc's gettext reads catalogs only from files, and only under an installed locale. repro is one
 * binary, and --lang works under any locale, so it carries what msgfmt compiles and looks it up
 * here.
 */
#include "base/message.h"

#include "base/embed.h"
#include "base/str.h"

EMBED(chinese, CHINESE_CATALOG);

/* The start of a .mo file. Both tables are sorted by the English. */
struct catalog_header {
	uint32_t magic, revision, count, english_table, translated_table;
};

struct table_row {
	uint32_t length, offset;
};

static enum language operators_language = ENGLISH;

enum language language_of_locale(const char *locale)
{
	return locale && starts_with(locale, "zh") ? CHINESE : ENGLISH;
}

void messages_use(enum language language)
{
	operators_language = language;
}

enum language messages_language(void)
{
	return operators_language;
}

static int compare_with_row(const void *english, const void *row)
{
	return strcmp(english, chinese_start + ((const struct table_row *)row)->offset);
}

/* NULL if the catalog lacks the sentence. */
static const char *find_chinese(const char *english)
{
	const struct catalog_header *header = (const void *)chinese_start;
	const struct table_row *originals = (const void *)(chinese_start + header->english_table);
	const struct table_row *translations =
		(const void *)(chinese_start + header->translated_table);
	const struct table_row *found =
		bsearch(english, originals, header->count, sizeof(*originals), compare_with_row);

	/* The empty sentence stands for the catalog's own description. */
	if (!found || !*english)
		return NULL;
	return chinese_start + translations[found - originals].offset;
}

const char *translate_to(enum language language, const char *english)
{
	const char *found = language == CHINESE ? find_chinese(english) : NULL;

	return found ? found : english;
}

const char *translate(const char *english)
{
	return translate_to(operators_language, english);
}

const char *translate_plural(const char *one, const char *many, int64_t count)
{
	/* Chinese has one form, which the catalog files under the singular. */
	const char *found = operators_language == CHINESE ? find_chinese(one) : NULL;

	if (found)
		return found;
	return count == 1 ? one : many;
}
