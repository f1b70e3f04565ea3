#include "report/reply.h"

#include <strings.h>

#include "issue/claim.h"
#include "report/findings.h"
#include "report/native.h"
#include "report/retell.h"
#include "report/roles.h"

/* Three blocks of this size, and all else, fit in a comment. */
#define LONGEST_BLOCK (12 * KIB)
#define LONGEST_OUTPUT (3 * KIB)

/* clang-format off */
static const char *const requests[MISSING_COUNT] = {
	[MISSING_SCRIPT] = N_("A short script, as text, that shows the problem when it is run by itself."),
	[MISSING_NAMES] = N_("The code for what the script uses and never defines: {1}."),
	[MISSING_CALL] = N_("The call that fails, with its inputs: the script only has definitions."),
	[MISSING_WHOLE_SCRIPT] = N_("The whole script: a part of it seems to be left out."),
	[MISSING_TRIGGER] = N_("A script that shows the problem when it is run just as it is, with no arguments, variables or edits."),
	[MISSING_STANDALONE] = N_("A script that runs by itself. This one stops with {1}."),
	[MISSING_MODULE] = N_("A script without the module that was missing here, or the package and version that provide it: {1}."),
	[MISSING_DATA] = N_("A script that makes its own data, in place of a file or input: {1}."),
	[MISSING_DOWNLOAD] = N_("A script that downloads nothing, as it is run without a network: {1}."),
	[MISSING_SMALLER] = N_("A smaller example: {1}."),
	[MISSING_ASSERTION] = N_("A script that ends in an error when the problem shows, as with an `assert` and no `except`; or the exact output that you get and that you expect."),
	[MISSING_SYMPTOM] = N_("What goes wrong: the whole error message, or the output that you get and the one that you expect."),
	[MISSING_TEXT] = N_("The error message or the output as text: it could not be made out from a picture."),
	[MISSING_VERSION] = N_("The exact version of {1} that you use (`pip list` shows it)."),
	[MISSING_SAME_SCRIPT] = N_("Whether this very script fails for you: the traceback is from other code."),
	[MISSING_PLATFORM] = N_("Whether it also happens on x86-64 Linux, where this was run."),
	[MISSING_RETEST] = N_("Whether you also see it with {1}: your exact versions could not be installed."),
};

static const char *const bases[BASIS_COUNT] = {
	[BASIS_LOG] = N_("The script fails as the issue says."),
	[BASIS_ERROR] = N_("The script gives the error that is in the issue."),
	[BASIS_CRASH] = N_("The script crashes."),
	[BASIS_INTERNAL_ERROR] = N_("The script fails an internal check of the library."),
	[BASIS_NAMED_CALL] = N_("The call that the title names fails."),
	[BASIS_OWN_CHECK] = N_("The script's own check fails."),
	[BASIS_COMPILER] = N_("The compiled code behaves otherwise than the same code in eager mode."),
	[BASIS_OUTPUT] = N_("The script prints the output that is in the issue."),
	[BASIS_VALUE] = N_("The script gives the value that the issue reports."),
	[BASIS_NAN] = N_("A result has a NaN that no input has."),
	[BASIS_REFERENCE] = N_("A result differs from the other library's."),
	[BASIS_WISH] = N_("A result is not the value that the issue expects."),
	[BASIS_CHANGE] = N_("A result changes between releases."),
	[BASIS_NO_ERROR] = N_("The script ends with no error, where one is due."),
};
/* clang-format on */

void reply_add_evidence(struct sheet *sheet, const struct triage_evidence *evidence)
{
	if (bases[evidence->id])
		say(sheet, bases[evidence->id], NULL);
	if (evidence->seen)
		say(sheet, " What was seen: {1}", evidence->seen);
}

void reply_add_place(struct sheet *sheet, const struct triage_place *place)
{
	auto_free char *line = xformat("%lld", (long long)place->line);

	if (!place->operation)
		say(sheet, "It fails at line {m1}", line);
	else if (place->backward)
		say(sheet, "It first goes wrong in the backward pass of {2}, at line {m1}", line,
		    place->operation);
	else
		say(sheet, "It first goes wrong in {2}, at line {m1}", line, place->operation);
	if (*place->code)
		say(sheet, ": {1}", place->code);
	if (place->stage)
		say(sheet, " (compiler stage: {p1})", place->stage);
}

void reply_add_request(struct sheet *sheet, const struct missing_item *missing)
{
	const char *detail = missing->detail ? missing->detail : "";

	/* Triage leaves its own reason for a smaller example in English. */
	if (missing->id == MISSING_SMALLER)
		detail = translate_to(sheet->language, detail);
	if (requests[missing->id])
		say(sheet, requests[missing->id], detail);
}

/* "numpy 2.0, no protobuf" */
static char *list_changes(const struct strv *changes, enum language language)
{
	auto_strv struct strv told = { 0 };

	strv_foreach(change, changes) {
		const char *absent = after_prefix(*change, "no ");

		if (absent)
			/* Translators: a package that is not installed. */
			strv_add_format(&told, translate_to(language, "no %s"), absent);
		else
			strv_add(&told, *change);
	}
	return strv_join(&told, ", ");
}

static void add_confirmation(struct sheet *sheet, const struct triage_finding *finding)
{
	auto_free char *changes = list_changes(&finding->also, sheet->language);

	if (finding->after && finding->exact)
		say(sheet, "**Confirmed, and fixed in {p1} {p2}.** Please upgrade.",
		    finding->package, finding->after);
	else if (finding->after)
		say(sheet, "**Confirmed, and fixed in {p1} {p2} or earlier.** Please upgrade.",
		    finding->package, finding->after);
	else if (finding->before)
		say(sheet, "**Confirmed: a regression between {p1} {p2} and {p3}.**",
		    finding->package, finding->before, finding->first);
	else if (finding->package)
		say(sheet, "**Confirmed** in a clean environment, with {p1} {p2}.",
		    finding->package, finding->first);
	else
		say(sheet, "**Confirmed** in a clean environment.", NULL);
	if (finding->also.len)
		say(sheet, " That run also differed from yours in having {p1}.", changes);
	if (!finding->after)
		say(sheet, " Whether it is intended is for a maintainer to say.", NULL);
}

static void add_need_of_device(struct sheet *sheet, const char *device)
{
	if (!device || streq(device, device_name(DEVICE_GPU)) ||
	    streq(device, device_name(DEVICE_CPU)))
		say(sheet, "**This needs a GPU to be checked.** A run on a CPU cannot rule it out.",
		    NULL);
	else
		say(sheet, "**This needs {p1} to be checked.** A run on a CPU cannot rule it out.",
		    device);
}

static void add_other_python(struct sheet *sheet, const struct record *record)
{
	const struct cell *cell = record_main_cell(record);
	const char *used = cell && cell->environment.python ? cell->environment.python : "";

	if (record->claimed->python && !starts_with(used, record->claimed->python))
		say(sheet, " It was run on Python {p1}, and the report mentions {p2}.", used,
		    record->claimed->python);
}

static void add_other_platform(struct sheet *sheet, const struct record *record)
{
	if (record->claimed->platform)
		say(sheet, " It was run on Linux, and the report mentions {p1}.",
		    record->claimed->platform);
}

static void add_dismissal(struct sheet *sheet, const struct record *record)
{
	const struct triage_part *part = record->triage;
	auto_free char *tried = strv_join(&part->tried, ", ");

	if (!part->tried.len || record_cell_with_role(record, CELL_ROLE_CLAIMED) ||
	    record_cell_with_role(record, CELL_ROLE_GIVEN))
		say(sheet,
		    "**This does not reproduce in a clean environment.** The cause may be in yours: `repro diagnose SCRIPT` looks for it.",
		    NULL);
	else
		say(sheet,
		    "**This does not reproduce in {p1} {p2}.** If your build is not among those, please try the newest.",
		    part->subject, tried);
}

static void add_conclusion(struct sheet *sheet, const struct record *record)
{
	switch (record->triage->conclusion) {
	case CONCLUSION_NOT_REPRODUCED:
		add_dismissal(sheet, record);
		add_other_python(sheet, record);
		add_other_platform(sheet, record);
		break;
	case CONCLUSION_FAILS_DIFFERENTLY:
		say(sheet,
		    "**The script fails, but not as reported.** Please check that it is the one that you ran.",
		    NULL);
		add_other_platform(sheet, record);
		break;
	case CONCLUSION_NEEDS_GPU:
		add_need_of_device(sheet, record->claimed->device);
		break;
	case CONCLUSION_NEEDS_INFORMATION:
		say(sheet, "**More information is needed** to check this.", NULL);
		break;
	case CONCLUSION_CONFIRMED:
	case CONCLUSION_FIXED:
	case CONCLUSION_REGRESSION:
		if (record->triage->finding)
			add_confirmation(sheet, record->triage->finding);
		break;
	default: /* no answer, so no reply is sent */
		break;
	}
	sheet_break(sheet);
}

static void add_requests(struct sheet *sheet, const struct missing_list *missing)
{
	if (missing->count)
		say(sheet, "Please add:", NULL);
	sheet_break(sheet);
	for (size_t i = 0; i < missing->count; i++) {
		sheet_add(sheet, "- ");
		reply_add_request(sheet, &missing->items[i]);
		sheet_add(sheet, "\n");
	}
	sheet_break(sheet);
}

/* The releases that have the bug, what shows it, and its place. */
static void add_bug(struct sheet *sheet, const struct record *record)
{
	const struct triage_part *part = record->triage;
	const struct triage_finding *finding = part->finding;

	if (!part->evidence || !finding)
		return;
	if (finding->first && !streq(finding->first, finding->last))
		say(sheet, "- Seen in {p1} {p2} to {p3}\n", finding->package, finding->first,
		    finding->last);
	else if (finding->first)
		say(sheet, "- Seen in {p1} {p2}\n", finding->package, finding->first);
	findings_add_boundaries(sheet, record);
	sheet_add(sheet, "- ");
	reply_add_evidence(sheet, part->evidence);
	if (part->place) {
		sheet_add(sheet, "\n- ");
		reply_add_place(sheet, part->place);
	}
	sheet_add(sheet, "\n");
	sheet_break(sheet);
}

static void add_labels(struct sheet *sheet, const struct strv *labels)
{
	auto_free char *list = strv_join(labels, ", ");

	if (labels->len)
		say(sheet, "Suggested labels: {1}", list);
	sheet_break(sheet);
}

static void add_findings(struct sheet *sheet, const struct record *record)
{
	const char *owner = record->triage->repository;
	const char *filed_at = record->triage->issue.repository;
	auto_free char *tried = strv_join(&record->triage->tried, ", ");

	if (record->cells.count || record->hints.count)
		say(sheet, "What was tried:", NULL);
	sheet_break(sheet);
	findings_add_roles(sheet, record, record->triage->subject);
	if (record->triage->tried.len > 1)
		say(sheet, "- The reported behaviour was not seen in any of {p1} {p2}\n",
		    record->triage->subject, tried);
	findings_add_hints(sheet, record);
	sheet_break(sheet);
	if (owner && filed_at && strcasecmp(owner, filed_at) != 0)
		say(sheet, "The failure comes from {1}, so this may belong in that repository.",
		    owner);
	sheet_break(sheet);
}

static void add_output(struct sheet *sheet, const struct record *record)
{
	const struct cell *cell = record_main_cell(record);

	if (!cell || !cell->runs)
		return;

	auto_free char *environment = role_environment(cell, record->triage->subject);
	auto_free char *output = xformat("%s%s", str_text(&cell->output), str_text(&cell->errors));

	if (*skip_spaces(output)) {
		say(sheet, "The output with {1}:", environment);
		sheet_add_block(sheet, "text", output, LONGEST_OUTPUT);
	}
}

static void add_minimal_script(struct sheet *sheet, const struct minimal_script *minimal)
{
	say(sheet, "This is enough to show it:", NULL);
	sheet_add_block(sheet, "python", str_text(&minimal->script), LONGEST_BLOCK);
	if (strstr(str_text(&minimal->script), REMOVED))
		say(sheet, "Put the issue's own value back in place of {1}.", REMOVED);
	sheet_break(sheet);
}

static void add_script(struct sheet *sheet, const struct recorded_case *bug)
{
	sheet_add(sheet, "<details><summary>");
	say(sheet, "The script, as it was read from the issue", NULL);
	sheet_add(sheet, "</summary>");
	sheet_add_block(sheet, "python", str_text(&bug->script), LONGEST_BLOCK);
	if (bug->repairs.len)
		say(sheet, "What was changed:", NULL);
	sheet_break(sheet);
	strv_foreach(repair, &bug->repairs) {
		auto_free char *text = repair_text(sheet->language, *repair);

		sheet_add(sheet, "- ");
		sheet_add_prose(sheet, text);
		sheet_add(sheet, "\n");
	}
	sheet_break(sheet);
	sheet_add(sheet, "</details>\n\n");
}

char *reply_write(const struct public_record *public, enum language language, const char *mark)
{
	struct sheet sheet = { .language = language, .is_for_strangers = true };
	auto_json json_t *copied = record_to_json(&public->record);
	auto_record struct record record = { 0 };

	record_from_json(&record, copied);
	record_retell(&record, language);

	str_add_format(&sheet.text, "%s\n\n", mark);
	add_conclusion(&sheet, &record);
	add_bug(&sheet, &record);
	if (record.triage->evidence)
		sheet_add_native(&sheet, record_main_cell(&record)->failure, LONGEST_OUTPUT);
	if (record.triage->minimal)
		add_minimal_script(&sheet, record.triage->minimal);
	add_requests(&sheet, &record.triage->missing);
	add_findings(&sheet, &record);
	add_output(&sheet, &record);
	if (record.first_case.path)
		add_script(&sheet, &record.first_case);
	add_labels(&sheet, &record.triage->labels);
	say(&sheet,
	    "Written by `repro triage`, a program. If it misread the issue, edit the issue or post the script in a comment.",
	    NULL);
	sheet_add(&sheet, "\n");
	return str_take(&sheet.text);
}
