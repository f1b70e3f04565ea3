#include "report/findings.h"

#include "base/pattern.h"
#include "report/roles.h"
#include "report/words.h"

char *findings_verdict(const struct sheet *sheet, const struct cell *cell)
{
	/* Translators: a verdict as an issue or a reply words it; {m1} is the count of seeds, or
	 * empty. */
	static const char *const public_words[] = {
		[VERDICT_NOT_REPRODUCED] = N_("not-reproduced{m1}"),
		[VERDICT_REPRODUCED] = N_("reproduced{m1}"),
		[VERDICT_DIFFERENT_FAILURE] = N_("different-failure{m1}"),
		[VERDICT_INCONCLUSIVE] = N_("inconclusive{m1}"),
	};
	struct sheet verdict = { .language = sheet->language };
	auto_str struct str count = { 0 };

	if (cell->runs > 1)
		str_add_format(&count, translate_to(sheet->language, " %lld of %lld"),
			       (long long)count_agreeing_seeds(cell), (long long)cell->runs);
	if (!sheet->is_for_strangers)
		return xformat("%s%s", verdict_word(cell->verdict), str_text(&count));
	say(&verdict, public_words[cell->verdict], str_text(&count));
	return str_take(&verdict.text);
}

bool findings_hides_obstacle(const struct sheet *sheet, const struct cell *cell)
{
	return sheet->is_for_strangers && !cell->runs;
}

const char *findings_cell_line(const struct sheet *sheet, const struct cell *cell)
{
	return findings_hides_obstacle(sheet, cell) ? cause_name(cell_cause(cell))
						    : cell_line(cell);
}

static void add_boundary(struct sheet *sheet, const struct recorded_boundary *boundary)
{
	/* Nothing in such a link can end it early. */
	static struct pattern plain_link = { .source = "^https://[\\w./#?=&%+~-]+\\z" };
	const struct boundary_neighbour *neighbour = boundary->neighbour;
	const char *before = boundary->before, *after = boundary->after;
	bool is_fix = boundary->change == CHANGE_FIXED;

	if (!before)
		say(sheet, "- Introduced by {1}, or earlier", after);
	else if (!after)
		say(sheet, "- Last seen in {1}; the newer ones do not tell", before);
	else if (neighbour && is_fix)
		say(sheet, "- Fixed somewhere after {1}, and by {2}", before, after);
	else if (neighbour)
		say(sheet, "- Introduced somewhere after {1}, and by {2}", before, after);
	else if (is_fix)
		say(sheet, "- Fixed in {2}; the one before is {1}", before, after);
	else
		say(sheet, "- Introduced in {2}; the one before is {1}", before, after);
	if (boundary->compare && pattern_matches(&plain_link, boundary->compare))
		say(sheet, " ([changes]({m1}))", boundary->compare);
	sheet_add(sheet, "\n");
	if (neighbour)
		say(sheet, "  - {1} does not tell: {2}\n", neighbour->name, neighbour->summary);
}

void findings_add_boundaries(struct sheet *sheet, const struct record *record)
{
	for (size_t i = 0; i < record->boundary_count; i++)
		add_boundary(sheet, &record->boundaries[i]);
}

static void add_role(struct sheet *sheet, const struct cell *cell, const char *subject)
{
	const char *role = translate_to(sheet->language, role_phrase(cell->role));
	auto_free char *environment = role_environment(cell, subject);
	auto_free char *verdict = findings_verdict(sheet, cell);
	bool lacked_gpu = cell_cause(cell) == CAUSE_GPU && !cell_had_gpu(cell);

	/* The cell's own line may be in English, and this commonest obstacle should be understood.
	 */
	if (lacked_gpu && sheet->language != ENGLISH)
		say(sheet, "- Run {p1} ({2}): **{m3}** (no GPU was used)\n", role, environment,
		    verdict);
	else if (cell->verdict != VERDICT_REPRODUCED && *cell_line(cell))
		say(sheet, "- Run {p1} ({2}): **{m3}**, {4}\n", role, environment, verdict,
		    findings_cell_line(sheet, cell));
	else
		say(sheet, "- Run {p1} ({2}): **{m3}**\n", role, environment, verdict);
}

void findings_add_roles(struct sheet *sheet, const struct record *record, const char *subject)
{
	for (size_t i = 0; i < record->cells.count; i++)
		if (record->cells.items[i].role != CELL_ROLE_NONE)
			add_role(sheet, &record->cells.items[i], subject);
}

void findings_add_hints(struct sheet *sheet, const struct record *record)
{
	for (size_t i = 0; i < record->hints.count; i++)
		say(sheet, "- A likely cause: {p1}\n",
		    hint_words(&record->hints.items[i], sheet->language));
}
