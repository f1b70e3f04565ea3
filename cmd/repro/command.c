#include "command.h"

#include "base/suggest.h"
#include "console.h"
#include "option_values.h"

#define HELP_COLUMN 28

/* main() has already obeyed it, so that every error is in that language. */
static int check_language(void *given, const char *value, struct error *err)
{
	*(bool *)given = true;
	if (language_of_locale(value) != CHINESE && !starts_with(value, "en"))
		return error_usage(err, "expected en or zh, not '%s'", value);
	return 0;
}

/* clang-format off */
static const struct cli_option every_commands_options[] = {
	{ "lang", 0, "en|zh", HEADING_OUTPUT, N_("English or Chinese (by the locale)"),
	  check_language, offsetof(struct command_line, language_given) },
	{ "help", 'h', NULL, HEADING_OUTPUT, N_("show this help"), FLAG(struct command_line, help) },
	{ 0 },
};
/* clang-format on */

const char *heading_text(enum heading heading)
{
	static const char *const texts[HEADING_COUNT] = {
		[HEADING_ISSUES] = N_("Issues"),
		[HEADING_ENVIRONMENT] = N_("Environment"),
		[HEADING_MANY_TRIALS] = N_("Many trials"),
		[HEADING_PACKAGES] = N_("Packages"),
		[HEADING_FREEING] = N_("What to free"),
		[HEADING_BUG] = N_("What the bug looks like (all that are given must hold)"),
		[HEADING_LIMITS] = N_("Limits and grants"),
		[HEADING_CHECK] = N_("The run that checks a changed script"),
		[HEADING_OUTPUT] = N_("Output"),
	};

	return _(texts[heading]);
}

static void add_rows(struct command_options *out, const struct option_table *table,
		     enum heading heading)
{
	for (const struct cli_option *row = table->rows; row->name; row++)
		if (row->heading == heading)
			*APPEND(out->items, out->count) =
				(struct command_option){ .row = row,
							 .offset = table->offset + row->offset };
}

struct command_options command_list_options(const struct cli_command *command)
{
	struct command_options list = { 0 };

	for (enum heading heading = 0; heading < HEADING_COUNT; heading++) {
		for (const struct option_table *table = command->tables; table && table->rows;
		     table++)
			add_rows(&list, table, heading);
		add_rows(&list, &(struct option_table){ .rows = every_commands_options }, heading);
	}
	return list;
}

void command_options_clear(struct command_options *options)
{
	free(options->items);
}

static int find_option(struct command_option *out, const struct cli_command *command,
		       const char *word, struct error *err)
{
	auto_command_options struct command_options known = command_list_options(command);
	bool is_long = starts_with(word, "--");
	auto_free char *name = xstrndup(word + 1 + is_long, strcspn(word + 1 + is_long, "="));
	struct suggestion nearest = { .typed = name };
	struct command_option by_letter = { 0 };

	for (size_t i = 0; i < known.count; i++) {
		const struct cli_option *row = known.items[i].row;

		if (is_long && streq(name, row->name)) {
			*out = known.items[i];
			return 0;
		}
		if (!is_long && row->letter == *name)
			by_letter = known.items[i];
		suggestion_offer(&nearest, row->name);
	}

	/* "-eA=1" is -e with its value attached, but "-expect" has lost a dash. */
	bool is_a_long_name = nearest.best && !nearest.distance;

	if (by_letter.row && (!word[2] || (by_letter.row->value && !is_a_long_name))) {
		*out = by_letter;
		return 0;
	}

	auto_free char *typed = xstrndup(word, strcspn(word, "="));
	auto_free char *hint = suggestion_text(&nearest, "--");

	if (!*hint && strstr(command->usage, "ARGUMENTS"))
		return error_usage(err, "unknown option '%s'; the script's own go after --", typed);
	return error_usage(err, "unknown option '%s'%s", typed, hint);
}

/* The value of "--name=value" or "-nvalue"; NULL if the word has none. */
static const char *attached_value(const char *word)
{
	if (!starts_with(word, "--"))
		return word[2] ? word + 2 : NULL;
	return strchr(word, '=') ? strchr(word, '=') + 1 : NULL;
}

/* Reads the option at **args, and moves past its value if that is a word of its own. */
static int parse_option(void *options, const struct cli_command *command, char ***args,
			struct error *err)
{
	const char *value = attached_value(**args), *next_word = (*args)[1];
	struct command_option option;

	if (find_option(&option, command, **args, err) < 0)
		return -1;

	const struct cli_option *row = option.row;

	if (!row->value && value)
		return error_usage(err, "--%s takes no value", row->name);
	/* A forgotten value must not swallow the next option. --NAME=VALUE can give any text. */
	if (row->value && !value && (!next_word || starts_with(next_word, "--")))
		return error_usage(err, "--%s needs a value: %s", row->name, row->value);
	if (row->value && !value)
		value = *++*args;
	if (row->set((char *)options + option.offset, value, err) < 0)
		return error_wrap(err, "--%s", row->name);
	return 0;
}

static int parse(void *options, const struct cli_command *command, char **args, struct error *err)
{
	struct command_line *line = options;

	for (; *args && !streq(*args, "--") && !line->help; args++) {
		if (**args != '-' || streq(*args, "-"))
			strv_add(&line->operands, *args);
		else if (parse_option(options, command, &args, err) < 0)
			return -1;
	}
	while (*args && *++args)
		strv_add(&line->after_dashes, *args);
	return 0;
}

int command_run(const struct cli_command *command, char **args, struct error *err)
{
	auto_free void *options = xcalloc(1, command->options_size);
	struct command_line *line = options;

	if (command->init)
		command->init(options);

	int status = parse(options, command, args, err);

	if (status == 0)
		status = line->help ? command_print_help(command, err) : command->run(options, err);
	if (command->clear)
		command->clear(options);
	strv_clear(&line->operands);
	strv_clear(&line->after_dashes);
	return status;
}

int command_print_help(const struct cli_command *command, struct error *err)
{
	auto_command_options struct command_options options = command_list_options(command);
	auto_strv struct strv forms = { 0 };
	auto_str struct str text = { 0 };

	strv_add_split(&forms, command->usage, "\n");
	for (size_t i = 0; i < forms.len; i++)
		str_add_format(&text, "%s repro %s %s\n", i ? "      " : _("Usage:"), command->name,
			       forms.items[i]);
	str_add_format(&text, "\n%s\n", _(command->summary));
	for (size_t i = 0; i < options.count; i++) {
		const struct cli_option *row = options.items[i].row;
		const char letter[] = { '-', row->letter, ',', ' ', '\0' };
		auto_free char *spelling = xformat("%s--%s %s", row->letter ? letter : "",
						   row->name, row->value ? row->value : "");

		if (!i || row->heading != options.items[i - 1].row->heading)
			str_add_format(&text, "\n%s:\n", heading_text(row->heading));
		str_add_format(&text, "  %-*s%s\n", HELP_COLUMN - 2, spelling, _(row->help));
	}
	str_add_format(&text, "\n%s\n", _(command->epilogue));
	return console_print(text.data, err);
}

int line_refuse_operands(const struct command_line *line, struct error *err)
{
	const struct strv *words = line->operands.len ? &line->operands : &line->after_dashes;

	return words->len ? error_usage(err, "unexpected '%s'", words->items[0]) : 0;
}

int line_take_one_script(const struct command_line *line, struct error *err)
{
	if (!line->operands.len && !line->after_dashes.len)
		return error_usage(err, "a script is needed, or a command after --");
	if (line->operands.len > 1)
		return error_usage(
			err,
			"unexpected '%s': the script's arguments, or a whole command, go after --",
			line->operands.items[1]);
	return 0;
}
