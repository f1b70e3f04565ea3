/* What the searches found, as lists for an issue or a reply. */
#include "base/pattern.h"
#include "env/project.h"
#include "record/old.h"
#include "report/formats.h"

#undef say
#define say(sheet, english, ...)                                   \
	sheet_say(sheet, translate_to((sheet)->language, english), \
		  (const char *[]){ NULL, __VA_ARGS__ })

#include "report/sheet.h"

static void add_link(struct sheet *sheet, const char *english, const char *chinese, const char *url)
{
	static struct pattern plain = { .source = "^https://[\\w./#?=&%+~-]+\\z" };

	if (pattern_matches(&plain, url))
		str_add_format(&sheet->text, " ([%s](%s))", sheet_pick(sheet, english, chinese),
			       url);
}

const char *public_cell_line(const json_t *cell)
{
	return json_get_integer(cell, "runs") ? old_record_cell_line(cell)
					      : cause_name(old_record_cell_cause(cell));
}

static void add_boundary(struct sheet *sheet, const json_t *boundary)
{
	const char *before = json_get_string(boundary, "before"),
		   *after = json_get_string(boundary, "after");
	bool fixed = streq(json_get_string(boundary, "change"), "fixed");
	const json_t *neighbour = json_object_get(boundary, "neighbour");

	if (!before)
		say(sheet, "- Introduced by {1}, or earlier", after);
	else if (!after)
		say(sheet, "- Last seen in {1}; the newer ones do not tell", before);
	else if (json_is_object(neighbour) && fixed)
		say(sheet, "- Fixed somewhere after {1}, and by {2}", before, after);
	else if (json_is_object(neighbour))
		say(sheet, "- Introduced somewhere after {1}, and by {2}", before, after);
	else if (fixed)
		say(sheet, "- Fixed in {2}; the one before is {1}", before, after);
	else
		say(sheet, "- Introduced in {2}; the one before is {1}", before, after);
	add_link(sheet, "changes", "变更", json_get_text(boundary, "compare"));
	sheet_add(sheet, "\n");
	if (json_is_object(neighbour))
		say(sheet, "  - {1} does not tell: {2}\n", json_get_text(neighbour, "name"),
		    json_get_text(neighbour, "summary"));
}

void sheet_add_boundaries(struct sheet *sheet, const json_t *record)
{
	const json_t *boundary;
	size_t i;

	json_array_foreach(json_object_get(record, "boundaries"), i, boundary)
		add_boundary(sheet, boundary);
}

void sheet_add_roles(struct sheet *sheet, const json_t *record, const char *subject)
{
	const json_t *cell;
	size_t i;

	json_array_foreach(json_object_get(record, "cells"), i, cell) {
		const struct phrase *role = role_of(cell);
		auto_free char *place = role_place(cell, subject);

		if (!role)
			continue;
		say(sheet, "- Run {p1} ({2}): **", sheet_pick(sheet, role->english, role->chinese),
		    place);
		sheet_add_verdict(sheet, cell);
		sheet_add(sheet, "**");
		if (sheet->language == CHINESE && old_record_cell_cause(cell) == CAUSE_GPU &&
		    !old_record_cell_had_gpu(cell))
			sheet_add(sheet, "（没有使用 GPU）");
		else if (old_record_verdict(cell) != VERDICT_REPRODUCED &&
			 *old_record_cell_line(cell))
			say(sheet, ", {1}", public_cell_line(cell));
		sheet_add(sheet, "\n");
	}
}

void sheet_add_hints(struct sheet *sheet, const json_t *record)
{
	const json_t *hint;
	size_t i;

	json_array_foreach(json_object_get(record, "hints"), i, hint) {
		const char *chinese = json_get_string(hint, "text_zh"),
			   *english = json_get_text(hint, "text");

		say(sheet, "- A likely cause: {p1}\n",
		    sheet_pick(sheet, english, chinese ? chinese : english));
	}
}
