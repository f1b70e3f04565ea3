/* OLD: bridges for the renderers that still read JSON. */
#pragma once

#include "record/public.h"
#include "report/words.h"

struct sheet;
void terminal_render_cell(struct str *out, const json_t *record, const json_t *cell,
			  const char *saved_at, bool colour);
void terminal_rows(struct str *out, const char *label, const json_t *texts);
void terminal_role_rows(struct str *out, const json_t *record, const char *subject);
void terminal_hints(struct str *out, const json_t *record);
char *summary_of_cell(const json_t *cell);
char *role_place(const json_t *cell, const char *subject);
void sheet_add_boundaries(struct sheet *, const json_t *record);
void sheet_add_roles(struct sheet *, const json_t *record, const char *subject);
void sheet_add_hints(struct sheet *, const json_t *record);
void old_run_render(struct str *out, const json_t *record, const char *saved_at, bool colour);
void old_table_render(struct str *out, const json_t *record, const char *saved_at, bool colour);
void old_markdown_render(struct str *out, const struct old_public_record *public);
void old_junit_render(struct str *out, const struct old_public_record *public);
void old_html_render(struct str *out, const struct old_public_record *public, const char *page);
