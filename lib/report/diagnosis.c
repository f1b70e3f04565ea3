/* The result of `repro diagnose`, for a terminal. */
#include "report/formats.h"

#include "base/text.h"
#include "record/old.h"
#include "report/terminal.h"

static void add_differences(struct str *out, const json_t *differences)
{
	const json_t *one;
	size_t i;

	json_array_foreach(differences, i, one) {
		const char *host = json_get_string(one, "host"),
			   *clean = json_get_string(one, "clean"),
			   *why = json_get_string(one, "why");
		auto_free char *both =
			host || clean ? xformat(": %s here, %s there", host ? host : "none",
						clean ? clean : "none")
				      : NULL;
		auto_free char *own = xformat("%s%s", host ? ": " : "", host ? host : "");

		terminal_row(out, i ? "" : "differs", "%s%s%s%s", json_get_text(one, "name"),
			     both && (clean || !why) ? both : own, why ? "; " : "", why ? why : "");
	}
}

static const char *next_step(const json_t *record)
{
	const char *id = json_get_text(json_object_get(record, "finding"), "id");
	const json_t *newest = old_record_cell_with_role(record, "newest");

	if (streq(id, "cleared"))
		return newest && old_record_verdict(newest) == VERDICT_NOT_REPRODUCED
			       ? "upgrade; 'repro bisect' finds the release that fixed it"
			       : "the fault is in the framework or in the script: 'repro minimize' cuts it down, and 'repro report' writes the issue";
	if (streq(id, "packages"))
		return "upgrade them together, or name versions that are known to work with --image and --with";
	if (streq(id, "unexplained"))
		return "try a new virtual environment, and look at the differences above; if it fails only sometimes, add --seeds 0..99";
	return json_get_string(record, "next");
}

void diagnosis_render(struct str *out, const json_t *record, const char *saved_at, bool colour)
{
	const json_t *host = json_object_get(record, "host"),
		     *finding = json_object_get(record, "finding");
	const char *subject = json_get_string(record, "subject"),
		   *failure = old_record_cell_line(host);
	const char *shown = json_string_value(json_array_get(json_object_get(host, "evidence"), 0));
	auto_free char *text = text_one_line(json_get_text(finding, "text"), 700);

	str_add_format(out, "%s%s%s: %s\n", colour ? "\033[1m" : "", json_get_text(finding, "id"),
		       colour ? TERMINAL_PLAIN : "", text);
	terminal_rows(out, "fix", json_object_get(record, "fix"));
	if (*failure || shown)
		terminal_row(out, "failure", "%s", *failure ? failure : shown);
	terminal_row(out, "this machine", "Python %s%s%s %s", json_get_text(host, "python"),
		     subject ? ", " : "", subject ? subject : "",
		     subject ? json_get_text(json_object_get(host, "packages"), subject) : "");
	terminal_role_rows(out, record, subject);
	add_differences(out, json_object_get(record, "differences"));
	terminal_rows(out, "note", json_object_get(record, "notes"));
	terminal_hints(out, record);
	if (saved_at)
		terminal_row(out, "record", "%s", saved_at);
	if (next_step(record))
		terminal_row(out, "next", "%s", next_step(record));
}
