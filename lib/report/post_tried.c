/* The part of a post on what other commands found out about the bug. */
#include "report/cures.h"
#include "report/findings.h"
#include "report/markdown.h"
#include "report/post_draft.h"

/* What a row of the grid and its failure may take of a post's room, in bytes. */
#define ROOM_FOR_A_ROW 600

static void add_where_it_happens(struct draft *draft)
{
	const struct record *matrix = draft_record_of(draft, RECORD_MATRIX);
	const struct record *bisection = draft_record_of(draft, RECORD_BISECT);
	struct sheet *sheet = &draft->sheet;

	if (!matrix && !bisection)
		return;
	say(sheet, "**Where it happens**\n\n");
	markdown_add_grid(sheet, matrix ? matrix : bisection, draft->room / ROOM_FOR_A_ROW);
	if (bisection)
		findings_add_boundaries(sheet, bisection);
	sheet_break(sheet);
}

/* "numpy 2.0" or "OMP_NUM_THREADS=1"; only the name if the host has no value for it. */
static char *name_culprit(const struct culprit *culprit)
{
	const char *name = culprit->package;

	if (!name)
		name = culprit->variable;
	if (!name)
		name = culprit->file ? culprit->file : "";
	if (!culprit->host)
		return xstrdup(name);
	return xformat("%s%s%s", name, culprit->package ? " " : "=", culprit->host);
}

static void add_diagnosis(struct sheet *sheet, const struct record *record)
{
	if (record->diagnosis->finding.id == DIAGNOSIS_CLEARED)
		say(sheet,
		    "- It fails in the same way on my machine, so my installed packages are not the cause\n");
	for (size_t i = 0; i < record->culprit_count; i++) {
		const struct culprit *culprit = &record->culprits[i];
		auto_free char *name = name_culprit(culprit);

		if (culprit->package && !culprit->host)
			say(sheet, "- My machine lacks {1}\n", name);
		else if (culprit->clean)
			say(sheet, "- It comes with {1}, and not with {2}\n", name, culprit->clean);
		else
			say(sheet, "- It comes with {1}\n", name);
	}
	findings_add_roles(sheet, record, record->diagnosis->subject);
}

static void add_reduction(struct sheet *sheet, const struct minimal_script *result)
{
	str_add_format(&sheet->text,
		       translate_to(sheet->language,
				    "- The script was cut down from %lld tokens to %lld\n"),
		       (long long)result->original_tokens, (long long)result->tokens);
	strv_foreach(cure, &result->cures) {
		const char *phrase = cure_phrase(*cure);

		if (phrase)
			say(sheet, "- It goes away {p1}\n", translate_to(sheet->language, phrase));
		else
			say(sheet, "- It goes away on changing {1}\n", *cure);
	}
}

void draft_add_tried(struct draft *draft)
{
	const struct record *diagnosis = draft_record_of(draft, RECORD_DIAGNOSE);
	auto_sheet struct sheet items = { .language = draft->sheet.language,
					  .is_for_strangers = true };

	add_where_it_happens(draft);
	if (diagnosis)
		add_diagnosis(&items, diagnosis);
	if (draft->record->minimized)
		add_reduction(&items, draft->record->minimized);
	findings_add_hints(&items, draft->record);
	if (items.text.len) {
		say(&draft->sheet, "**What was tried**\n\n");
		sheet_add(&draft->sheet, items.text.data);
	}
}
