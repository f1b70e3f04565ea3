#include "report/triage.h"

#include "base/text.h"
#include "issue/claim.h"
#include "report/reply.h"
#include "report/roles.h"
#include "report/terminal.h"

#define MOST_PACKAGES_SHOWN 8
#define LONGEST_FINDING 700

const char *conclusion_word(enum conclusion conclusion)
{
	static const char *const words[CONCLUSION_COUNT] = {
		[CONCLUSION_CONFIRMED] = N_("confirmed"),
		[CONCLUSION_FIXED] = N_("fixed"),
		[CONCLUSION_REGRESSION] = N_("regression"),
		[CONCLUSION_FAILS_DIFFERENTLY] = N_("fails-differently"),
		[CONCLUSION_NOT_REPRODUCED] = N_("not-reproduced"),
		[CONCLUSION_NEEDS_GPU] = N_("needs-gpu"),
		[CONCLUSION_NEEDS_INFORMATION] = N_("needs-information"),
		[CONCLUSION_UNKNOWN] = N_("unknown"),
	};

	return _(words[conclusion]);
}

/* Append "NAME VERSION" for the first few packages, with the subject, which may be NULL, first. */
static void list_versions(struct strv *out, const struct map *packages, const char *subject)
{
	if (subject && map_get(packages, subject))
		strv_add_format(out, "%s %s", subject, map_get(packages, subject));
	map_foreach(name, packages)
		if (!streq(name, subject) && map_get(packages, name) &&
		    out->len < MOST_PACKAGES_SHOWN)
			strv_add_format(out, "%s %s", name, map_get(packages, name));
}

static void add_joined_row(struct str *out, const char *label, const struct strv *items)
{
	auto_free char *text = strv_join(items, ", ");

	if (items->len)
		terminal_row(out, label, "%s", text);
}

static void add_symptom(struct str *out, const struct record *record)
{
	const struct recorded_claim *claimed = record->claimed;
	const struct recorded_expectation *expect = &record->first_case.expect;
	/* A crash that names no signal is expected as one failure for each signal. */
	bool is_any_crash = streq(claimed->symptom, symptom_name(SYMPTOM_SIGNAL)) &&
			    expect->log_count && expect->logs[0].count > 1;

	if (claimed->output)
		terminal_row(out, _("symptom"), _("the output %s"), claimed->output);
	else if (is_any_crash)
		terminal_row(out, _("symptom"), "%s", _("a crash, by any signal"));
	else
		terminal_list(out, _("symptom"), &record->first_case.expected);
	if (claimed->sometimes)
		terminal_row(out, "", "%s", _("only sometimes"));
}

static void add_claim(struct str *out, const struct record *record)
{
	const struct recorded_claim *claimed = record->claimed;
	auto_strv struct strv reported = { 0 };
	auto_strv struct strv works = { 0 };
	auto_strv struct strv repairs = { 0 };

	list_versions(&reported, &claimed->packages, record->triage->subject);
	if (claimed->python)
		strv_add_format(&reported, "Python %s", claimed->python);
	if (claimed->platform)
		strv_add(&reported, claimed->platform);
	if (claimed->device)
		/* Translators: a device, such as "gpu". */
		strv_add_format(&reported, _("on %s"), claimed->device);
	add_joined_row(out, _("reported"), &reported);
	list_versions(&works, &claimed->works, record->triage->subject);
	add_joined_row(out, _("said to work"), &works);
	add_symptom(out, record);
	strv_foreach(repair, &record->first_case.repairs)
		strv_add_owned(&repairs, repair_text(messages_language(), *repair));
	terminal_list(out, _("repairs"), &repairs);
}

static void add_planned(struct str *out, const char *label,
			const struct planned_environment *planned)
{
	static const char *const roles[CELL_ROLE_COUNT] = {
		[CELL_ROLE_CLAIMED] = N_("claimed"), [CELL_ROLE_WORKS] = N_("works"),
		[CELL_ROLE_NEWEST] = N_("newest"),   [CELL_ROLE_GIVEN] = N_("given"),
		[CELL_ROLE_CLEAN] = N_("clean"),     [CELL_ROLE_DATED] = N_("dated"),
	};
	const char *role = roles[planned->role] ? _(roles[planned->role]) : "";
	auto_strv struct strv parts = { 0 };

	if (planned->image)
		strv_add(&parts, planned->image);
	strv_add_all(&parts, &planned->requirements);
	if (!parts.len)
		strv_add(&parts, "Python");

	auto_free char *environment = strv_join(&parts, " ");

	terminal_row(out, label,
		     translate_plural("%s: %s; %lld seed", "%s: %s; %lld seeds", planned->seeds),
		     role, environment, (long long)planned->seeds);
}

static void add_plan(struct str *out, const struct record *record)
{
	const struct triage_part *part = record->triage;

	for (size_t i = 0; i < part->plan_count; i++)
		add_planned(out, i ? "" : _("plan"), &part->plan[i]);
	if (!part->plan_count)
		terminal_row(out, _("plan"), "%s",
			     _("nothing would be run: there is no whole script"));
}

static void add_bug(struct str *out, const struct triage_part *part)
{
	auto_sheet struct sheet evidence = { .language = messages_language() };
	auto_sheet struct sheet place = { .language = messages_language() };

	if (part->evidence) {
		reply_add_evidence(&evidence, part->evidence);
		terminal_row(out, _("evidence"), "%s", str_text(&evidence.text));
	}
	if (part->place) {
		reply_add_place(&place, part->place);
		terminal_row(out, _("place"), "%s", str_text(&place.text));
	}
}

static void add_verdict(struct str *out, const struct record *record)
{
	const struct cell *cell = record_main_cell(record);

	if (cell && cell->verdict == VERDICT_REPRODUCED && *cell_line(cell))
		terminal_row(out, _("verdict"), "%s: %s", verdict_word(record->verdict),
			     cell_line(cell));
	else
		terminal_row(out, _("verdict"), "%s", verdict_word(record->verdict));
}

static void add_requests(struct str *out, const struct missing_list *missing)
{
	for (size_t i = 0; i < missing->count; i++) {
		auto_sheet struct sheet sheet = { .language = messages_language() };

		reply_add_request(&sheet, &missing->items[i]);
		terminal_row(out, i ? "" : _("missing"), "%s", str_text(&sheet.text));
	}
}

static void add_comment(struct str *out, const struct recorded_comment *comment)
{
	const char *url = comment->url ? comment->url : "";

	if (comment->action == COMMENT_CREATED)
		terminal_row(out, _("comment"), _("created %s"), url);
	else if (comment->action == COMMENT_UPDATED)
		terminal_row(out, _("comment"), _("updated %s"), url);
	else if (comment->action == COMMENT_UNCHANGED)
		terminal_row(out, _("comment"), _("unchanged %s"), url);
	else
		terminal_row(out, _("comment"), _("failed %s"),
			     comment->error ? comment->error : "");
}

/* Append a heading, and under it a stranger's text, indented and made safe to show. */
static void add_indented(struct str *out, const char *heading, const char *text)
{
	struct text_filter filter = { 0 };

	str_add_format(out, "\n%s\n\n", heading);
	while (*text) {
		if (*text != '\n')
			str_add_text(out, "    ");
		text_filter_feed(&filter, out, text, strcspn(text, "\r\n"));
		text_filter_finish(&filter, out);
		str_add_char(out, '\n');
		text += strcspn(text, "\n");
		if (*text)
			text++;
	}
}

static void add_heading(struct str *out, const struct record *record, bool colour)
{
	const struct triage_part *part = record->triage;
	const struct recorded_issue *issue = &part->issue;
	auto_free char *finding =
		text_one_line(part->finding ? part->finding->text : "", LONGEST_FINDING);

	if (part->conclusion == CONCLUSION_NONE)
		terminal_headline(out, _("dry run"), _("nothing was run"), colour);
	else
		terminal_headline(out, conclusion_word(part->conclusion), finding, colour);
	if (issue->title && *issue->title)
		terminal_row(out, _("issue"), "%s: %s", issue->name, issue->title);
	else
		terminal_row(out, _("issue"), "%s", issue->name);
}

void triage_render(struct str *out, const struct record *record, const char *saved_at, bool colour)
{
	const struct triage_part *part = record->triage;
	bool is_dry_run = part->conclusion == CONCLUSION_NONE;

	add_heading(out, record, colour);
	add_claim(out, record);
	if (is_dry_run)
		add_plan(out, record);
	else
		add_verdict(out, record);
	roles_render(out, record, part->subject);
	add_bug(out, part);
	add_requests(out, &part->missing);
	add_joined_row(out, _("labels"), &part->labels);
	terminal_list(out, _("note"), &record->notes);
	terminal_hint_rows(out, record);
	if (part->posted)
		add_comment(out, part->posted);
	if (saved_at)
		terminal_row(out, _("record"), "%s", saved_at);
	if (record->next)
		terminal_row(out, _("next"), "%s", record->next);
	if (is_dry_run && record->first_case.path)
		add_indented(out, _("The script:"), str_text(&record->first_case.script));
	if (part->reply)
		add_indented(out, part->posted ? _("The reply:") : _("A draft of the reply:"),
			     part->reply);
}
