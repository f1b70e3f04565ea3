/* repro manual: the manual page, from the tables of commands and options. */
#include "command.h"
#include "console.h"

/* As text: roff reads a backslash anywhere, and a dot or a quote at the start of a line. */
static void add_text(struct str *out, const char *text)
{
	for (const char *c = text; *c; c++) {
		if (strchr(".'", *c) && ends_with(str_text(out), "\n"))
			str_add_text(out, "\\&");
		if (strchr("\\-'", *c))
			str_add_text(out, *c == '-' ? "\\-" : *c == '\'' ? "\\(aq" : "\\e");
		else
			str_add_char(out, *c);
	}
}

static bool has_option(const struct cli_command *command, const struct cli_option *row)
{
	auto_command_options struct command_options options = command_list_options(command);

	for (size_t i = 0; i < options.count; i++)
		if (options.items[i].row == row)
			return true;
	return false;
}

static bool is_first_to_have(const struct cli_command *command, const struct cli_option *row)
{
	size_t i = 0;

	while (!has_option(command_table[i], row))
		i++;
	return command_table[i] == command;
}

static void add_option(struct str *out, const struct cli_option *option)
{
	str_add_text(out, ".TP\n\\fB");
	if (option->letter)
		str_add_format(out, "\\-%c, ", option->letter);
	str_add_text(out, "\\-\\-");
	add_text(out, option->name);
	str_add_format(out, "\\fR \\fI%s\\fR\n", option->value ? option->value : "");
	add_text(out, _(option->help));

	auto_strv struct strv commands = { 0 };

	for (size_t i = 0; command_table[i]; i++)
		if (has_option(command_table[i], option))
			strv_add(&commands, command_table[i]->name);

	auto_free char *list = strv_join(&commands, ", ");

	str_add_text(out, "\n.br\n");
	str_add_format(out, _("For %s."), list);
	str_add_char(out, '\n');
}

/* Commands share options, and each is described once. */
static void add_options_under(struct str *out, enum heading heading)
{
	str_add_format(out, ".SS %s\n", heading_text(heading));
	for (size_t i = 0; command_table[i]; i++) {
		auto_command_options struct command_options options =
			command_list_options(command_table[i]);

		for (size_t j = 0; j < options.count; j++) {
			const struct cli_option *row = options.items[j].row;

			if (row->heading == heading && is_first_to_have(command_table[i], row))
				add_option(out, row);
		}
	}
}

static void add_command(struct str *out, const struct cli_command *command)
{
	auto_strv struct strv forms = { 0 };

	strv_add_split(&forms, command->usage, "\n");
	str_add_format(out, ".SS repro %s\n", command->name);
	add_text(out, _(command->summary));
	str_add_text(out, "\n.PP\n.nf\n");
	strv_foreach(form, &forms) {
		str_add_format(out, "\\fBrepro %s\\fR ", command->name);
		add_text(out, *form);
		str_add_char(out, '\n');
	}
	str_add_char(out, '\n');
	add_text(out, _(command->epilogue));
	str_add_text(out, "\n.fi\n");
}

static int manual(void *parsed, struct error *err)
{
	auto_str struct str page = { 0 };

	if (line_refuse_operands(parsed, err) < 0)
		return -1;
	str_add_text(
		&page,
		".TH REPRO 1 \"\" \"repro " REPRO_VERSION "\"\n.ad l\n.SH NAME\n"
		"repro \\- find out whether a bug happens in a clean, pinned environment\n"
		".SH SYNOPSIS\n\\fBrepro\\fR \\fICOMMAND\\fR [\\fIOPTIONS\\fR]\n.br\n\\fBrepro \\-\\-version\\fR\n.SH COMMANDS\n");
	for (size_t i = 0; command_table[i]; i++)
		add_command(&page, command_table[i]);
	str_add_text(&page, ".SH OPTIONS\n");
	for (enum heading heading = 0; heading < HEADING_COUNT; heading++)
		add_options_under(&page, heading);
	str_add_text(
		&page,
		".SH SEE ALSO\nThe whole manual, with the files and variables that are read, is in \\fIshare/doc/repro\\fR.\n");
	return console_print(page.data, err);
}

const struct cli_command manual_command = {
	.name = "manual",
	.summary = N_("Print the manual page."),
	.usage = "[OPTIONS]",
	.epilogue = N_("To read it without installing: repro manual | man -l -"),
	.options_size = sizeof(struct command_line),
	.run = manual,
};
