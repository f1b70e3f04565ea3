/* repro doctor: can this machine run things, and if not, what would mend it? */
#include "doctor/doctor.h"
#include "base/text.h"
#include "cli.h"
#include "console.h"
#include "report/terminal.h"

#define COLUMN_WIDTH 9

static int print_json(const struct checks *checks, struct error *err)
{
	auto_json json_t *list = must(json_array());

	for (size_t i = 0; i < checks->count; i++) {
		const struct machine_check *check = &checks->items[i];

		json_array_append_new(list, json_pack("{ss ss so so}", "name", check->name,
						      "status", check_status_name(check->status),
						      "text", json_text(check->text), "fix",
						      json_text(check->fix)));
	}
	return console_print_json(list, err);
}

static int print_table(const struct checks *checks, struct error *err)
{
	auto_str struct str table = { 0 };

	for (size_t i = 0; i < checks->count; i++) {
		const struct machine_check *check = &checks->items[i];
		auto_free char *text = text_one_line(check->text, 1000);

		terminal_pad(&table, translate(check_status_name(check->status)), COLUMN_WIDTH);
		terminal_pad(&table, check->name, COLUMN_WIDTH);
		str_add_format(&table, "%s\n", text);
		if (!check->fix)
			continue;
		str_add_format(&table, "%*s", 2 * COLUMN_WIDTH, "");
		str_add_format(&table, _("fix: %s\n"), check->fix);
	}
	return console_print(str_text(&table), err);
}

static int doctor(struct options *options, struct error *err)
{
	auto_catalog struct catalog catalog = { 0 };
	auto_error struct error bad_catalog = { 0 };
	auto_checks struct checks checks = { 0 };

	if (options_refuse_operands(options, err) < 0)
		return -1;
	options_load_catalog(&catalog, options, &bad_catalog);
	doctor_examine(&checks, options->settings.engine, &catalog.registry_mirrors,
		       interrupts_fd());
	if (bad_catalog.message)
		checks_add(&checks, "catalog", CHECK_PROBLEM, _("mend that line"), "%s",
			   bad_catalog.message);
	else
		checks_add(&checks, "catalog", CHECK_OK, NULL, _("%zu images"), catalog.count);

	int printed = options->json ? print_json(&checks, err) : print_table(&checks, err);

	if (printed < 0)
		return -1;
	return checks_have_problem(&checks) ? EXIT_NO_ANSWER : EXIT_FINE;
}

const struct cli_command doctor_command = {
	.id = FOR_DOCTOR,
	.name = "doctor",
	.summary = "Check the engines, GPU, driver, disk and package index.",
	.usage = "[OPTIONS]",
	.epilogue = "Exit status: 125 if there is a problem that stops runs, else 0.",
	.run = doctor,
};
