#include "base/text.h"
#include "record/old.h"
#include "report/reply.h"
#include "report/terminal.h"

#define MOST_PACKAGES_SHOWN 8

/* The subject first. */
static void add_versions(struct strv *out, const json_t *packages, const char *subject)
{
	const char *name;
	json_t *version;

	if (subject && json_get_string(packages, subject))
		strv_add_owned(out, xformat("%s %s", subject, json_get_text(packages, subject)));
	json_object_foreach((json_t *)packages, name, version)
		if (!streq(name, subject) && out->len < MOST_PACKAGES_SHOWN)
			strv_add_owned(out, xformat("%s %s", name, json_get_text(packages, name)));
}

static void add_list(struct str *out, const char *label, const struct strv *items)
{
	auto_free char *text = strv_join(items, ", ");

	if (items->len)
		terminal_row(out, label, "%s", text);
}

static void add_claim(struct str *out, const json_t *record)
{
	const json_t *bug = json_object_get(record, "case"),
		     *claimed = json_object_get(bug, "claimed");
	const char *subject = json_get_string(record, "subject");
	auto_strv struct strv has = { 0 }, works = { 0 };

	add_versions(&has, json_object_get(claimed, "packages"), subject);
	add_versions(&works, json_object_get(claimed, "works"), subject);
	if (json_get_string(claimed, "python"))
		strv_add_owned(&has, xformat("Python %s", json_get_text(claimed, "python")));
	if (json_get_string(claimed, "platform"))
		strv_add(&has, json_get_text(claimed, "platform"));
	if (json_get_string(claimed, "device"))
		strv_add_owned(&has, xformat("on %s", json_get_text(claimed, "device")));
	add_list(out, "reported", &has);
	add_list(out, "said to work", &works);
	if (json_get_string(claimed, "output"))
		terminal_row(out, "symptom", "the output %s", json_get_text(claimed, "output"));
	else if (streq(json_get_string(claimed, "symptom"), "signal") &&
		 json_array_size(json_array_get(
			 json_object_get(json_object_get(bug, "expect"), "log"), 0)) > 1)
		terminal_row(out, "symptom", "a crash, by any signal");
	else
		terminal_rows(out, "symptom", json_object_get(bug, "expected"));
	if (json_is_true(json_object_get(claimed, "sometimes")))
		terminal_row(out, "", "only sometimes");
	terminal_rows(out, "repairs", json_object_get(bug, "repairs"));
}

static void add_plan(struct str *out, const json_t *record)
{
	const json_t *step;
	size_t i;

	json_array_foreach(json_object_get(record, "plan"), i, step) {
		long long seeds = json_get_integer(step, "seeds");
		auto_strv struct strv parts = { 0 };

		if (json_get_string(step, "image"))
			strv_add(&parts, json_get_text(step, "image"));
		json_get_texts(&parts, step, "requirements");
		auto_free char *place = strv_join(&parts, " ");

		terminal_row(out, i ? "" : "plan", "%s: %s; %lld seed%s",
			     json_get_text(step, "role"), *place ? place : "Python", seeds,
			     seeds == 1 ? "" : "s");
	}
	if (!i)
		terminal_row(out, "plan", "nothing would be run: %s",
			     json_is_true(json_object_get(
				     json_object_get(json_object_get(record, "case"), "claimed"),
				     "needs_device"))
				     ? "the script needs a device that was not granted"
				     : "there is no whole script");
}

static void add_requests(struct str *out, const json_t *record)
{
	const json_t *missing;
	size_t i;

	json_array_foreach(json_object_get(record, "missing"), i, missing) {
		CLEANUP(sheet_clear) struct sheet sheet = { 0 };

		reply_add_request(&sheet, missing);
		terminal_row(out, i ? "" : "missing", "%s", str_text(&sheet.text));
	}
}

static void add_text(struct str *out, const char *heading, const char *text)
{
	struct text_filter filter = { 0 };

	if (!text)
		return;
	str_add_format(out, "\n%s:\n\n", heading);
	for (; *text; text += strcspn(text, "\n") + (strchr(text, '\n') != NULL)) {
		str_add_text(out, *text == '\n' ? "" : "    ");
		text_filter_feed(&filter, out, text, strcspn(text, "\r\n"));
		text_filter_finish(&filter, out);
		str_add_char(out, '\n');
	}
}

void triage_render(struct str *out, const json_t *record, const char *saved_at, bool colour)
{
	const json_t *issue = json_object_get(record, "issue"),
		     *posted = json_object_get(record, "posted");
	const json_t *cell = old_record_main_cell(record);
	const char *conclusion = json_get_string(record, "conclusion");
	auto_free char *text =
		text_one_line(json_get_text(json_object_get(record, "finding"), "text"), 700);

	str_add_format(out, "%s%s%s: %s\n", colour ? "\033[1m" : "",
		       conclusion ? conclusion : "dry run", colour ? TERMINAL_PLAIN : "",
		       conclusion ? text : "nothing was run");
	terminal_row(out, "issue", "%s%s%s", json_get_text(issue, "name"),
		     *json_get_text(issue, "title") ? ": " : "", json_get_text(issue, "title"));
	add_claim(out, record);
	if (conclusion)
		terminal_row(out, "verdict", "%s%s%s", json_get_text(record, "verdict"),
			     old_record_verdict(cell) == VERDICT_REPRODUCED ? ": " : "",
			     old_record_verdict(cell) == VERDICT_REPRODUCED
				     ? old_record_cell_line(cell)
				     : "");
	else
		add_plan(out, record);
	terminal_role_rows(out, record, json_get_string(record, "subject"));
	add_requests(out, record);
	terminal_rows(out, "note", json_object_get(record, "notes"));
	terminal_hints(out, record);
	if (posted)
		terminal_row(out, "comment", "%s %s%s", json_get_text(posted, "action"),
			     json_get_text(posted, "url"), json_get_text(posted, "error"));
	if (saved_at)
		terminal_row(out, "record", "%s", saved_at);
	if (json_get_string(record, "next"))
		terminal_row(out, "next", "%s", json_get_text(record, "next"));
	if (conclusion)
		add_text(out, posted ? "The reply" : "A draft of the reply",
			 json_get_string(record, "reply"));
	else
		add_text(out, "The script",
			 json_get_string(json_object_get(record, "case"), "script"));
}
