#include "report/diagnosis.h"

#include "base/text.h"
#include "report/roles.h"
#include "report/terminal.h"

#define LONGEST_FINDING 700

/* In English, each is the finding's id. */
static const char *const finding_words[DIAGNOSIS_COUNT] = {
	[DIAGNOSIS_NONE] = N_("unknown"),
	[DIAGNOSIS_CULPRIT] = N_("culprit"),
	[DIAGNOSIS_CLEARED] = N_("cleared"),
	[DIAGNOSIS_PACKAGES] = N_("packages"),
	[DIAGNOSIS_UNEXPLAINED] = N_("unexplained"),
	[DIAGNOSIS_PREREQUISITE] = N_("prerequisite"),
	[DIAGNOSIS_HOST_PASSES] = N_("host-passes"),
	[DIAGNOSIS_UNKNOWN] = N_("unknown"),
};

static void add_host(struct str *out, const struct recorded_host *host, const char *subject)
{
	const char *python = host->python ? host->python : "";
	const char *version = subject ? map_get(&host->packages, subject) : NULL;

	if (host->failure)
		terminal_row(out, _("failure"), "%s", host->failure->summary);
	else if (host->evidence.len)
		terminal_row(out, _("failure"), "%s", host->evidence.items[0]);
	if (version)
		terminal_row(out, _("this machine"), "Python %s, %s %s", python, subject, version);
	else
		terminal_row(out, _("this machine"), "Python %s", python);
}

/* The names of differences that are words, and not a package's, a variable's or a file's. */
static const char *difference_name(const struct unmoved_difference *difference)
{
	static const char *const words[] = { N_("system"), N_("NVIDIA driver") };

	for (size_t i = 0; i < COUNT(words); i++)
		if (streq(difference->name, words[i]))
			return _(words[i]);
	return difference->name;
}

static void add_difference(struct str *out, const char *label,
			   const struct unmoved_difference *difference)
{
	const char *host = difference->host, *clean = difference->clean;
	auto_str struct str row = { 0 };

	str_add_text(&row, difference_name(difference));
	if (clean || (host && !difference->why)) {
		str_add_text(&row, ": ");
		str_add_format(&row, _("%s here, %s there"), host ? host : _("none"),
			       clean ? clean : _("none"));
	} else if (host) {
		str_add_format(&row, ": %s", host);
	}
	if (difference->why)
		str_add_format(&row, "; %s", difference->why);
	terminal_row(out, label, "%s", str_text(&row));
}

/* What the operator should do now; NULL if there is nothing to add. */
static const char *next_step(const struct record *record)
{
	const struct cell *newest = record_cell_with_role(record, CELL_ROLE_NEWEST);

	switch (record->diagnosis->finding.id) {
	case DIAGNOSIS_CLEARED:
		if (newest && newest->verdict == VERDICT_NOT_REPRODUCED)
			return _("upgrade; 'repro bisect' finds the release that fixed it");
		return _(
			"the fault is in the framework or in the script: 'repro minimize' cuts it down, and 'repro report' writes the issue");
	case DIAGNOSIS_PACKAGES:
		return _(
			"upgrade them together, or name versions that are known to work with --image and --with");
	case DIAGNOSIS_UNEXPLAINED:
		return _(
			"try a new virtual environment, and look at the differences above; if it fails only sometimes, add --seeds 0..99");
	default:
		return record->next;
	}
}

void diagnosis_render(struct str *out, const struct record *record, const char *saved_at,
		      bool colour)
{
	const struct diagnosis_part *part = record->diagnosis;
	auto_free char *text = text_one_line(part->finding.text, LONGEST_FINDING);
	const char *next = next_step(record);

	terminal_headline(out, _(finding_words[part->finding.id]), text, colour);
	terminal_list(out, _("fix"), &part->fix);
	add_host(out, &part->host, part->subject);
	roles_render(out, record, part->subject);
	for (size_t i = 0; i < part->difference_count; i++)
		add_difference(out, i ? "" : _("differs"), &part->differences[i]);
	terminal_list(out, _("note"), &record->notes);
	terminal_hint_rows(out, record);
	if (saved_at)
		terminal_row(out, _("record"), "%s", saved_at);
	if (next)
		terminal_row(out, _("next"), "%s", next);
}
