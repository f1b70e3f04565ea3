/* OLD: the renderers that read JSON. */
#pragma once

#include "record/public.h"
#include "report/markup.h"
#include "report/sheet.h"
#include "report/table.h"
#include "report/terminal.h"

#define run_render old_run_render
#define table_render old_table_render
#define markdown_render old_markdown_render
#define junit_render old_junit_render
#define html_render old_html_render

#define sheet_pick(sheet, english, chinese) ((sheet)->language == CHINESE ? (chinese) : (english))
#undef say
#define say(sheet, english, chinese, ...) \
	sheet_say(sheet, sheet_pick(sheet, english, chinese), (const char *[]){ NULL, __VA_ARGS__ })

/* For the operator's own terminal. `saved_at` may be NULL. */
void minimal_render(struct str *out, const json_t *record, const char *saved_at, bool colour);
void diagnosis_render(struct str *out, const json_t *record, const char *saved_at, bool colour);
void replay_render(struct str *out, const json_t *record, const char *saved_at, bool colour);
/* For each of several bundles, and then for their `replay` members together. */
void replay_render_line(struct str *out, const json_t *record);
void replay_render_totals(struct str *out, const json_t *results);

/* `page` is page.html, which has this in place of its body. */
#define BODY_MARK "<!-- body -->"

struct phrase {
	const char *id, *english, *chinese;
};

/* minimal.c: one of a result's `cures`; NULL if it only names a change */
const struct phrase *cure_called(const char *name);
