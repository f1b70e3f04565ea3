/* repro doctor: can this machine run things, and if not, what would mend it? */
#include "doctor/doctor.h"
#include "base/text.h"
#include "console.h"
#include "embedded.h"
#include "option_values.h"
#include "report/terminal.h"

#define COLUMN_WIDTH 9

struct doctor_options {
	struct command_line line;
	const char *engine; /* may be NULL */
};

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

static int doctor(void *parsed, struct error *err)
{
	const struct doctor_options *options = parsed;
	auto_catalog struct catalog catalog = { 0 };
	auto_error struct error bad_catalog = { 0 };
	auto_checks struct checks checks = { 0 };

	if (line_refuse_operands(&options->line, err) < 0)
		return -1;
	catalog_load(&catalog, embedded_catalog(), &bad_catalog);
	doctor_examine(&checks, options->engine, &catalog.registry_mirrors, interrupts_fd());
	if (bad_catalog.message)
		checks_add(&checks, "catalog", CHECK_PROBLEM, _("mend that line"), "%s",
			   bad_catalog.message);
	else
		checks_add(&checks, "catalog", CHECK_OK, NULL, _("%zu images"), catalog.count);

	int printed = options->line.json ? print_json(&checks, err) : print_table(&checks, err);

	if (printed < 0)
		return -1;
	return checks_have_problem(&checks) ? EXIT_NO_ANSWER : EXIT_FINE;
}

const struct cli_command doctor_command = {
	.name = "doctor",
	.summary = N_("Check the engines, GPU, driver, disk and package index."),
	.usage = "[OPTIONS]",
	.epilogue = N_("Exit status: 125 if there is a problem that stops runs, else 0."),
	.tables = TABLES({ engine_option, offsetof(struct doctor_options, engine) },
			 { json_option, 0 }),
	.options_size = sizeof(struct doctor_options),
	.run = doctor,
};
