#include "report/backlog.h"

#include "base/text.h"
#include "report/markup.h"
#include "report/page.h"
#include "report/terminal.h"
#include "report/triage.h"

#define STATE_WIDTH 17 /* of "needs-information" */
#define LONGEST_NAME 200
#define LONGEST_TITLE 70
#define LONGEST_DETAIL 400
#define LONGEST_SIGNATURE 200
#define LONGEST_LIST 2000

static const char *state_of(const struct triage_part *part)
{
	if (part->conclusion != CONCLUSION_NONE)
		return conclusion_word(part->conclusion);
	return part->plan_count ? _("would-run") : _("would-not-run");
}

static char *describe_missing(const struct missing_list *missing)
{
	auto_strv struct strv ids = { 0 };

	for (size_t i = 0; i < missing->count; i++)
		if (missing->items[i].id != MISSING_NOTHING)
			strv_add(&ids, missing_name(missing->items[i].id));

	auto_free char *list = strv_join(&ids, ", ");

	return xformat(_("missing: %s"), list);
}

static char *detail_of(const struct record *record)
{
	static const char *const comments[COMMENT_ACTION_COUNT] = {
		[COMMENT_FAILED] = N_("comment failed"),
		[COMMENT_CREATED] = N_("comment created"),
		[COMMENT_UPDATED] = N_("comment updated"),
		[COMMENT_UNCHANGED] = N_("comment unchanged"),
	};
	const struct triage_part *part = record->triage;
	const char *version =
		part->subject ? map_get(&record->claimed->packages, part->subject) : NULL;
	auto_strv struct strv details = { 0 };

	if (part->finding && (part->finding->package || part->conclusion == CONCLUSION_UNKNOWN))
		strv_add(&details, part->finding->text);
	else if (version)
		strv_add_format(&details, "%s %s", part->subject, version);
	if (part->missing.count)
		strv_add_owned(&details, describe_missing(&part->missing));
	if (part->unchanged)
		strv_add(&details, _("not run again"));
	if (part->posted)
		strv_add(&details, _(comments[part->posted->action]));
	return strv_join(&details, "; ");
}

const struct backlog_row *backlog_add_row(struct backlog_table *table,
					  const struct public_record *public, bool for_page)
{
	const struct record *record = &public->record;
	const struct triage_part *part = record->triage;
	struct backlog_row *row = APPEND(table->rows, table->count);
	struct str whole = { 0 };

	if (for_page)
		triage_render(&whole, record, NULL, false);
	*row = (struct backlog_row){
		.name = xstrdup(part->issue.name),
		.title = xstrdup(part->issue.title ? part->issue.title : ""),
		.state = state_of(part),
		.verdict = record->verdict,
		.detail = detail_of(record),
		.signature = copy_or_null(part->signature),
		.whole = str_take(&whole),
	};
	return row;
}

void backlog_table_clear(struct backlog_table *table)
{
	for (struct backlog_row *row = table->rows; row < table->rows + table->count; row++) {
		free(row->name);
		free(row->title);
		free(row->detail);
		free(row->signature);
		free(row->whole);
	}
	free(table->rows);
	*table = (struct backlog_table){ 0 };
}

void backlog_render_row(struct str *out, const struct backlog_row *row)
{
	auto_free char *name = text_one_line(row->name, LONGEST_NAME);
	auto_free char *title = text_one_line(row->title, LONGEST_TITLE);
	auto_free char *detail = text_one_line(row->detail, LONGEST_DETAIL);

	terminal_pad(out, row->state, STATE_WIDTH);
	str_add_format(out, "  %s  %s\n", name, title);
	if (*detail)
		str_add_format(out, "%*s  %s\n", STATE_WIDTH, "", detail);
}

/* "4 issues: 2 confirmed, 2 unknown", with the states in the order in which they first came. */
static char *totals_of(const struct backlog_table *table)
{
	auto_strv struct strv states = { 0 };
	auto_strv struct strv counts = { 0 };

	for (size_t i = 0; i < table->count; i++)
		if (!strv_has(&states, table->rows[i].state))
			strv_add(&states, table->rows[i].state);
	strv_foreach(state, &states) {
		size_t count = 0;

		for (size_t i = 0; i < table->count; i++)
			count += streq(table->rows[i].state, *state);
		strv_add_format(&counts, "%zu %s", count, *state);
	}

	auto_free char *list = strv_join(&counts, ", ");

	if (!table->count)
		return xstrdup(_("0 issues"));
	return xformat(translate_plural("%zu issue: %s", "%zu issues: %s", (int64_t)table->count),
		       table->count, list);
}

/* Map each signature that several rows share to the list of their names. */
static void find_duplicates(struct map *out, const struct backlog_table *table)
{
	for (size_t i = 0; i < table->count; i++) {
		const char *signature = table->rows[i].signature;
		auto_strv struct strv names = { 0 };

		if (!signature || map_has(out, signature))
			continue;
		for (size_t other = i; other < table->count; other++)
			if (streq(table->rows[other].signature, signature))
				strv_add(&names, table->rows[other].name);

		auto_free char *list = strv_join(&names, ", ");

		if (names.len > 1)
			map_set(out, signature, list);
	}
}

void backlog_render_totals(struct str *out, const struct backlog_table *table)
{
	auto_map struct map duplicates = { 0 };
	auto_free char *totals = totals_of(table);

	find_duplicates(&duplicates, table);
	if (map_size(&duplicates))
		str_add_format(out, "\n%s\n", _("likely duplicates:"));
	map_foreach(signature, &duplicates) {
		auto_free char *shared = text_one_line(signature, LONGEST_SIGNATURE);
		auto_free char *names =
			text_one_line(map_get(&duplicates, signature), LONGEST_LIST);

		str_add_format(out, "  %s\n    %s\n", shared, names);
	}
	str_add_format(out, "\n%s\n", totals);
}

static void add_page_row(struct str *out, const struct backlog_row *row, size_t number)
{
	str_add_text(out, "<tr>");
	markup_add_element(out, "th", row->name);
	str_add_format(out,
		       "<td class=\"%s\"><a href=\"#issue-%zu\">%s</a></td><td class=\"words\">",
		       verdict_name(row->verdict), number, row->state);
	markup_add(out, row->title);
	str_add_text(out, "</td><td class=\"words\">");
	markup_add(out, row->detail);
	str_add_text(out, "</td></tr>\n");
}

static void add_page_table(struct str *out, const struct backlog_table *table)
{
	static const char *const columns[] = { N_("Issue"), N_("Conclusion"), N_("Title"),
					       N_("Details") };

	markup_add_element(out, "p", _("Click a conclusion for its evidence and its reply."));
	str_add_text(out, "\n<table>\n<thead><tr>");
	for (size_t i = 0; i < COUNT(columns); i++)
		markup_add_element(out, "th", _(columns[i]));
	str_add_text(out, "</tr></thead>\n<tbody>\n");
	for (size_t i = 0; i < table->count; i++)
		add_page_row(out, &table->rows[i], i + 1);
	str_add_text(out, "</tbody>\n</table>\n");
}

static void add_page_duplicates(struct str *out, const struct backlog_table *table)
{
	auto_map struct map duplicates = { 0 };

	find_duplicates(&duplicates, table);
	if (map_size(&duplicates))
		str_add_format(out, "<h2>%s</h2>\n", _("Likely duplicates"));
	map_foreach(signature, &duplicates) {
		markup_add_element(out, "h3", signature);
		markup_add_element(out, "p", map_get(&duplicates, signature));
	}
}

void backlog_render_page(struct str *out, const struct backlog_table *table)
{
	auto_free char *totals = totals_of(table);

	page_open(out);
	str_add_text(out, "<main>");
	markup_add_element(out, "h1", totals);
	add_page_table(out, table);
	add_page_duplicates(out, table);
	str_add_text(out, "</main>\n");
	for (size_t i = 0; i < table->count; i++) {
		str_add_format(
			out, "<section id=\"issue-%zu\"><a class=\"close\" href=\"#table\">%s</a>",
			i + 1, _("Close"));
		markup_add_element(out, "h2", table->rows[i].name);
		markup_add_element(out, "pre", table->rows[i].whole);
		str_add_text(out, "</section>\n");
	}
	page_close(out);
}
