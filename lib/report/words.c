#include "report/words.h"

const char *verdict_word(enum verdict verdict)
{
	static const char *const words[] = {
		[VERDICT_NOT_REPRODUCED] = N_("not-reproduced"),
		[VERDICT_REPRODUCED] = N_("reproduced"),
		[VERDICT_DIFFERENT_FAILURE] = N_("different-failure"),
		[VERDICT_INCONCLUSIVE] = N_("inconclusive"),
	};

	return _(words[verdict]);
}

int64_t count_agreeing_seeds(const struct cell *cell)
{
	int64_t count = 0;

	for (size_t i = 0; cell->outcomes && i < cell->outcomes->count; i++)
		if (cell->outcomes->items[i].verdict == cell->verdict)
			count += cell->outcomes->items[i].count;
	return count;
}

char *cell_variant_name(const struct record *record, const struct cell *cell,
			enum language language)
{
	auto_strv struct strv parts = { 0 };

	if (record->case_count)
		strv_add(&parts, cell->script ? cell->script : "");
	map_foreach(name, &cell->vary) {
		const char *value = map_get(&cell->vary, name);

		if (value && *value)
			strv_add_owned(&parts, xformat("%s=%s", name, value));
		else
			strv_add_owned(&parts, xformat(translate_to(language, "%s unset"), name));
	}
	return strv_join(&parts, ", ");
}

char *cell_full_name(const struct record *record, const struct cell *cell, enum language language)
{
	auto_free char *variant = cell_variant_name(record, cell, language);

	if (!*variant)
		return xstrdup(cell->environment.name);
	return xformat("%s, %s", cell->environment.name, variant);
}

const char *hint_words(const struct hint *hint, enum language language)
{
	return language == CHINESE && hint->text_zh ? hint->text_zh : hint->text;
}
