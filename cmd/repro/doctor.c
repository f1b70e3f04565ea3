/* repro doctor: can this machine run things, and if not, what would mend it? */
#include "doctor/doctor.h"
#include "base/text.h"
#include "cli.h"
#include "console.h"

static void check_configuration(json_t *findings, const struct catalog *catalog,
				const struct error *err)
{
	bool fine = !err->message;
	auto_free char *text = fine ? xformat("%zu images", catalog->count) : xstrdup(err->message);

	json_array_append_new(findings,
			      json_pack("{ss ss so so}", "name", "catalog", "status",
					fine ? "ok" : "problem", "text", json_text(text), "fix",
					json_text(fine ? NULL : "mend that line")));
}

static int doctor(struct options *options, struct error *err)
{
	auto_json json_t *findings = must(json_array());
	auto_catalog struct catalog catalog = { 0 };
	auto_error struct error bad_catalog = { 0 };
	auto_str struct str table = { 0 };
	const json_t *finding;
	bool healthy = true;
	size_t i;

	if (options_refuse_operands(options, err) < 0)
		return -1;
	options_load_catalog(&catalog, options, &bad_catalog);
	doctor_examine(findings, options->settings.engine, catalog.mirrors, interrupts_fd());
	check_configuration(findings, &catalog, &bad_catalog);
	json_array_foreach(findings, i, finding) {
		auto_free char *text = text_one_line(json_get_text(finding, "text"), 1000);

		healthy &= !streq(json_get_string(finding, "status"), "problem");
		str_add_format(&table, "%-8s %-8s %s\n", json_get_text(finding, "status"),
			       json_get_text(finding, "name"), text);
		if (json_get_string(finding, "fix"))
			str_add_format(&table, "%18sfix: %s\n", "", json_get_text(finding, "fix"));
	}
	if ((options->json ? console_print_json(findings, err) : console_print(table.data, err)) <
	    0)
		return -1;
	return healthy ? EXIT_FINE : EXIT_NO_ANSWER;
}

const struct cli_command doctor_command = {
	.id = FOR_DOCTOR,
	.name = "doctor",
	.summary = "Check the engines, GPU, driver, disk and package index.",
	.usage = "[OPTIONS]",
	.epilogue = "Exit status: 125 if there is a problem that stops runs, else 0.",
	.run = doctor,
};
