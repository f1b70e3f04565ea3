#include "base/text.h"
#include "record/old.h"
#include "report/formats.h"
#include "report/reply.h"

#define LONGEST_TITLE 70

static const char *state_of(const json_t *record)
{
	return json_get_string(record, "conclusion") ? json_get_text(record, "conclusion")
	       : json_array_size(json_object_get(record, "plan")) ? "would-run"
								  : "would-not-run";
}

/* What the state does not say by itself. */
static char *detail_of(const json_t *record)
{
	const json_t *finding = json_object_get(record, "finding"), *item;
	const char *subject = json_get_string(record, "subject");
	const json_t *claimed = json_object_get(json_object_get(record, "case"), "claimed");
	const char *version =
		subject ? json_get_string(json_object_get(claimed, "packages"), subject) : NULL;
	auto_strv struct strv parts = { 0 }, missing = { 0 };
	size_t i;

	if (json_get_string(finding, "package") || streq(json_get_string(finding, "id"), "unknown"))
		strv_add(&parts, json_get_text(finding, "text"));
	else if (version)
		strv_add_owned(&parts, xformat("%s %s", subject, version));
	json_array_foreach(json_object_get(record, "missing"), i, item)
		strv_add(&missing, json_get_text(item, "id"));
	auto_free char *list = strv_join(&missing, ", ");

	if (missing.len)
		strv_add_owned(&parts, xformat("missing: %s", list));
	if (json_object_get(record, "unchanged"))
		strv_add(&parts, "not run again");
	if (json_object_get(record, "posted"))
		strv_add_owned(&parts,
			       xformat("comment %s",
				       json_get_text(json_object_get(record, "posted"), "action")));
	return strv_join(&parts, "; ");
}

json_t *backlog_row(const struct old_public_record *public, bool for_page)
{
	const json_t *record = public->json;
	const json_t *issue = json_object_get(record, "issue");
	auto_free char *detail = detail_of(record);
	auto_str struct str whole = { 0 };

	if (for_page)
		triage_render(&whole, record, NULL, false);
	return must(json_pack(
		"{so so ss ss so so so}", "name", json_text(json_get_text(issue, "name")), "title",
		json_text(json_get_text(issue, "title")), "state", state_of(record), "verdict",
		verdict_name(old_record_verdict(record)), "detail", json_text(detail), "signature",
		json_text(json_get_string(record, "signature")), "whole",
		json_text(str_text(&whole))));
}

void backlog_render_row(struct str *out, const json_t *row)
{
	auto_free char *name = text_one_line(json_get_text(row, "name"), 200),
		       *title = text_one_line(json_get_text(row, "title"), LONGEST_TITLE),
		       *detail = text_one_line(json_get_text(row, "detail"), 400);

	str_add_format(out, "%-17s  %s  %s\n", json_get_text(row, "state"), name, title);
	if (*detail)
		str_add_format(out, "%19s%s\n", "", detail);
}

/* For each value of a member, the names of the rows that have it. */
static json_t *group_by(const json_t *rows, const char *key)
{
	json_t *groups = must(json_object()), *row;
	size_t i;

	json_array_foreach(rows, i, row) {
		const char *value = json_get_string(row, key);

		if (value && !json_object_get(groups, value))
			json_object_set_new(groups, value, json_array());
		if (value)
			json_array_append(json_object_get(groups, value),
					  json_object_get(row, "name"));
	}
	return groups;
}

static char *totals_of(const json_t *rows)
{
	auto_json json_t *states = group_by(rows, "state");
	struct str text = { 0 };
	const char *state, *separator = ":";
	json_t *names;

	str_add_format(&text, "%zu issue%s", json_array_size(rows),
		       json_array_size(rows) == 1 ? "" : "s");
	json_object_foreach(states, state, names) {
		str_add_format(&text, "%s %zu %s", separator, json_array_size(names), state);
		separator = ",";
	}
	return str_take(&text);
}

/* Each signature that several share, and then their names. */
static void list_duplicates(struct strv *out, const json_t *rows)
{
	auto_json json_t *groups = group_by(rows, "signature");
	const char *signature;
	json_t *names;

	json_object_foreach(groups, signature, names) {
		auto_strv struct strv list = { 0 };

		json_get_texts(&list, groups, signature);
		if (list.len < 2)
			continue;
		strv_add(out, signature);
		strv_add_owned(out, strv_join(&list, ", "));
	}
}

void backlog_render_totals(struct str *out, const json_t *rows)
{
	auto_strv struct strv duplicates = { 0 };
	auto_free char *totals = totals_of(rows);

	list_duplicates(&duplicates, rows);
	for (size_t i = 0; i < duplicates.len; i++) {
		auto_free char *line = text_one_line(duplicates.items[i], i % 2 ? 2000 : 200);

		str_add_format(out, i % 2 ? "%s    %s\n" : "%s  %s\n",
			       i ? "" : "\nlikely duplicates:\n", line);
	}
	str_add_format(out, "\n%s\n", totals);
}

static void add_page_row(struct str *out, const json_t *row, size_t number)
{
	str_add_text(out, "<tr>");
	markup_add_element(out, "th", json_get_text(row, "name"));
	str_add_format(out,
		       "<td class=\"%s\"><a href=\"#issue-%zu\">%s</a></td><td class=\"words\">",
		       json_get_text(row, "verdict"), number, json_get_text(row, "state"));
	markup_add(out, json_get_text(row, "title"));
	str_add_text(out, "</td><td class=\"words\">");
	markup_add(out, json_get_text(row, "detail"));
	str_add_text(out, "</td></tr>\n");
}

void backlog_render_page(struct str *out, const json_t *rows, const char *page)
{
	auto_strv struct strv duplicates = { 0 };
	auto_free char *totals = totals_of(rows);
	const char *mark = strstr(page, BODY_MARK);
	const json_t *row;
	size_t i;

	str_add(out, page, (size_t)(mark - page));
	str_add_text(out, "<main>");
	markup_add_element(out, "h1", totals);
	str_add_text(
		out,
		"<p>Click a conclusion for its evidence and its reply.</p>\n<table>\n"
		"<thead><tr><th>Issue</th><th>Conclusion</th><th>Title</th><th>Details</th></tr></thead>\n<tbody>\n");
	json_array_foreach(rows, i, row)
		add_page_row(out, row, i + 1);
	str_add_text(out, "</tbody>\n</table>\n");
	list_duplicates(&duplicates, rows);
	for (i = 0; i < duplicates.len; i++) {
		str_add_text(out, i ? "" : "<h2>Likely duplicates</h2>\n");
		markup_add_element(out, i % 2 ? "p" : "h3", duplicates.items[i]);
	}
	str_add_text(out, "</main>\n");
	json_array_foreach(rows, i, row) {
		str_add_format(
			out,
			"<section id=\"issue-%zu\"><a class=\"close\" href=\"#table\">Close</a>",
			i + 1);
		markup_add_element(out, "h2", json_get_text(row, "name"));
		markup_add_element(out, "pre", json_get_text(row, "whole"));
		str_add_text(out, "</section>\n");
	}
	str_add_text(out, mark + strlen(BODY_MARK));
}
