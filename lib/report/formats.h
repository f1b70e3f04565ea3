/* OLD: the renderers that read JSON. */
#pragma once

#include "record/public.h"
#include "report/markup.h"
#include "report/sheet.h"

#define sheet_pick(sheet, english, chinese) ((sheet)->language == CHINESE ? (chinese) : (english))
#undef say
#define say(sheet, english, chinese, ...) \
	sheet_say(sheet, sheet_pick(sheet, english, chinese), (const char *[]){ NULL, __VA_ARGS__ })

/* For the operator's own terminal. `saved_at` may be NULL. */
void run_render(struct str *out, const json_t *record, const char *saved_at, bool colour);
void table_render(struct str *out, const json_t *record, const char *saved_at, bool colour);
void minimal_render(struct str *out, const json_t *record, const char *saved_at, bool colour);
void diagnosis_render(struct str *out, const json_t *record, const char *saved_at, bool colour);
void replay_render(struct str *out, const json_t *record, const char *saved_at, bool colour);
/* For each of several bundles, and then for their `replay` members together. */
void replay_render_line(struct str *out, const json_t *record);
void replay_render_totals(struct str *out, const json_t *results);

/* Files get passed on, so these take only a public record. */
void markdown_render(struct str *out, const struct old_public_record *public);
void junit_render(struct str *out, const struct old_public_record *public);
/* `page` is page.html, which has this in place of its body. */
#define BODY_MARK "<!-- body -->"
void html_render(struct str *out, const struct old_public_record *public, const char *page);

struct phrase {
	const char *id, *english, *chinese;
};

/* diagnosis.c: what a cell's `role` means; NULL if it has none */
const struct phrase *role_of(const json_t *cell);
/* Its environment, with the version of `subject`, a package or NULL, if the name lacks that. */
char *role_place(const json_t *cell, const char *subject);

/* minimal.c: one of a result's `cures`; NULL if it only names a change */
const struct phrase *cure_called(const char *name);

void markup_add_member(struct str *out, const json_t *object, const char *key);
