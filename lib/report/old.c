/* OLD: bridges for the renderers that still read JSON. */
#include "report/findings.h"
#include "report/format.h"
#include "report/roles.h"
#include "report/summary.h"
#include "report/table.h"
#include "report/terminal.h"

#define TYPED(json)                              \
	auto_record struct record typed = { 0 }; \
	record_from_json(&typed, json)

void terminal_render_cell(struct str *out, const json_t *record, const json_t *cell,
			  const char *saved_at, bool colour)
{
	TYPED(record);
	for (size_t i = 0; i < typed.cells.count; i++)
		if (json_array_get(json_object_get(record, "cells"), i) == cell)
			terminal_cell(out, &typed, &typed.cells.items[i], saved_at, colour);
}
void terminal_rows(struct str *out, const char *label, const json_t *texts)
{
	for (size_t i = 0; i < json_array_size(texts); i++)
		terminal_row(out, i ? "" : label, "%s",
			     json_string_value(json_array_get(texts, i)));
}
void terminal_role_rows(struct str *out, const json_t *record, const char *subject)
{
	TYPED(record);
	roles_render(out, &typed, subject);
}
void terminal_hints(struct str *out, const json_t *record)
{
	TYPED(record);
	terminal_hint_rows(out, &typed);
}
char *summary_of_cell(const json_t *cell)
{
	auto_cell struct cell typed = { 0 };
	cell_from_json(&typed, cell);
	return summary_verdict(&typed);
}
char *role_place(const json_t *cell, const char *subject)
{
	auto_cell struct cell typed = { 0 };
	cell_from_json(&typed, cell);
	return role_environment(&typed, subject);
}
void sheet_add_boundaries(struct sheet *sheet, const json_t *record)
{
	TYPED(record);
	findings_add_boundaries(sheet, &typed);
}
void sheet_add_roles(struct sheet *sheet, const json_t *record, const char *subject)
{
	TYPED(record);
	findings_add_roles(sheet, &typed, subject);
}
void sheet_add_hints(struct sheet *sheet, const json_t *record)
{
	TYPED(record);
	findings_add_hints(sheet, &typed);
}
void old_run_render(struct str *out, const json_t *record, const char *saved_at, bool colour)
{
	TYPED(record);
	run_render(out, &typed, saved_at, colour);
}
void old_table_render(struct str *out, const json_t *record, const char *saved_at, bool colour)
{
	TYPED(record);
	table_render(out, &typed, saved_at, colour);
}
static void old_format(struct str *out, enum format format, const struct old_public_record *public)
{
	TYPED(public->json);
	format_render(out, format, &(struct public_record){ typed, public->removed });
}
void old_markdown_render(struct str *out, const struct old_public_record *public)
{
	old_format(out, FORMAT_MARKDOWN, public);
}
void old_junit_render(struct str *out, const struct old_public_record *public)
{
	old_format(out, FORMAT_JUNIT, public);
}
void old_html_render(struct str *out, const struct old_public_record *public, const char *page)
{
	(void)page;
	old_format(out, FORMAT_HTML, public);
}
