#include "report/retell.h"

/* Less exact than the text of a cause, which names the module or the limit. */
static const char *const plain_causes[CAUSE_COUNT] = {
	[CAUSE_GPU] = N_("a GPU was needed, and could not be used"),
	[CAUSE_MEMORY] = N_("the script reached the limit on memory"),
	[CAUSE_TIMEOUT] = N_("the script reached the time limit"),
	[CAUSE_LIMIT] = N_("the script reached a limit of the sandbox"),
	[CAUSE_MISSING_MODULE] = N_("a module that the script needs is missing"),
	[CAUSE_MISSING_FILE] = N_("a file that the script needs is missing"),
	[CAUSE_MISSING_LIBRARY] = N_("a file that the script needs is missing"),
	[CAUSE_MISSING_COMMAND] = N_("a command that the script needs is missing"),
	[CAUSE_MISSING_INPUT] = N_("the script needs arguments or input"),
	[CAUSE_MISSING_DISPLAY] = N_("the script needs a display"),
	[CAUSE_NETWORK] = N_("the script needs the network"),
	[CAUSE_CREDENTIALS] = N_("the script needs a credential file"),
	[CAUSE_READ_ONLY] = N_("the script tried to change a read-only part of the sandbox"),
	[CAUSE_PERMISSION] = N_("the sandbox denied the script something"),
	[CAUSE_IMPORT] = N_("a library cannot be imported in this environment"),
	[CAUSE_SCRIPT] = N_("the script has a mistake of its own"),
	[CAUSE_SKIPPED] = N_("the script did not get to its work"),
	[CAUSE_AMBIGUOUS] = N_("the run could be read either way"),
};

static char *retold_cause(const struct cell *cell, enum language language)
{
	const char *translated = translate_to(language, cell->cause->text);
	const char *plain = plain_causes[cell->cause->id];

	/* An English sentence with nothing filled in is in the catalog as it stands. */
	if (!streq(translated, cell->cause->text))
		return xstrdup(translated);
	if (!plain)
		plain = N_("the script could not be run to its end");
	/* An exception is in the script's own words, and says what the plain sentence cannot. */
	if (cell->failure && cell->failure->kind == FAILURE_EXCEPTION)
		return xformat("%s (%s)", translate_to(language, plain), cell->failure->summary);
	return xstrdup(translate_to(language, plain));
}

/* Evidence in our own words is always English, so keep only what the script printed itself. */
static void drop_our_evidence(struct cell *cell)
{
	struct strv printed = { 0 };

	strv_foreach(line, &cell->evidence)
		if (strstr(str_text(&cell->output), *line) ||
		    strstr(str_text(&cell->errors), *line))
			strv_add(&printed, *line);
	strv_clear(&cell->evidence);
	cell->evidence = printed;
}

/* Replace a text, which may be NULL, if it is a copy of a cause's. */
static void retell_copy(char **text, const struct map *retold)
{
	if (*text && map_has(retold, *text))
		set_owned(text, xstrdup(map_get(retold, *text)));
}

void record_retell(struct record *record, enum language language)
{
	struct missing_list *missing = &record->triage->missing;
	auto_map struct map retold = { 0 };

	if (language == messages_language())
		return;
	for (size_t i = 0; i < record->cells.count; i++) {
		struct cell *cell = &record->cells.items[i];

		if (language != ENGLISH)
			drop_our_evidence(cell);
		if (!cell->cause)
			continue;

		char *text = retold_cause(cell, language);

		if (!map_has(&retold, cell->cause->text))
			map_set(&retold, cell->cause->text, text);
		set_owned(&cell->cause->text, text);
	}
	for (size_t i = 0; i < missing->count; i++)
		retell_copy(&missing->items[i].detail, &retold);
	for (size_t i = 0; i < record->boundary_count; i++)
		if (record->boundaries[i].neighbour)
			retell_copy(&record->boundaries[i].neighbour->summary, &retold);
}
