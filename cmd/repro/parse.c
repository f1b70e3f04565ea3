/* Parsing a command line, and its help, from the option table. */
#include "cli.h"

#include "base/suggest.h"
#include "env/mirror.h"
#include "record/old.h"

#define HELP_COLUMN 28

static int find_option(const struct cli_option **out, const struct cli_command *command,
		       const char *word, struct error *err)
{
	bool is_long = starts_with(word, "--");
	auto_free char *name = xstrndup(word + 1 + is_long, strcspn(word + 1 + is_long, "="));
	struct suggestion nearest = { .typed = name };
	const struct cli_option *by_letter = NULL;

	for (const struct cli_option *option = option_table; option->name; option++) {
		if (!(option->commands & command->id))
			continue;
		if (is_long && streq(name, option->name)) {
			*out = option;
			return 0;
		}
		if (!is_long && option->letter == *name)
			by_letter = option;
		suggestion_offer(&nearest, option->name);
	}
	/* "-eA=1" is -e with its value attached, but "-expect" has lost a dash. */
	if (by_letter && (!word[2] || (by_letter->value && !(nearest.best && !nearest.distance)))) {
		*out = by_letter;
		return 0;
	}

	auto_free char *hint = suggestion_text(&nearest, "--");
	bool may_be_scripts = !*hint && strstr(command->usage, "ARGUMENTS");
	return error_usage(err, "unknown option '%.*s'%s", (int)strcspn(word, "="), word,
			   may_be_scripts ? "; the script's own go after --" : hint);
}

/* Reads the option at **args, and moves past its value if that is a word of its own. */
static int parse_option(struct options *out, const struct cli_command *command, char ***args,
			struct error *err)
{
	const char *word = **args, *equals = strchr(word, '=');
	const char *value = word[1] == '-' ? (equals ? equals + 1 : NULL)
			    : word[2]	   ? word + 2
					   : NULL;
	const struct cli_option *option;

	if (find_option(&option, command, word, err) < 0)
		return -1;
	if (!option->value && value)
		return error_usage(err, "--%s takes no value", option->name);
	/* A forgotten value must not swallow the next option. --NAME=VALUE can give any text. */
	if (option->value && !value && (!(*args)[1] || starts_with((*args)[1], "--")))
		return error_usage(err, "--%s needs a value: %s", option->name, option->value);
	if (option->value && !value)
		value = *++*args;
	return option->set(out, value, err) < 0 ? error_wrap(err, "--%s", option->name) : 0;
}

int options_parse(struct options *out, const struct cli_command *command, char **args,
		  struct error *err)
{
	*out = (struct options){ .settings.seed = DEFAULT_SEED };
	for (; *args && !streq(*args, "--") && !out->help; args++) {
		if (**args != '-' || !(*args)[1])
			strv_add(&out->operands, *args);
		else if (parse_option(out, command, &args, err) < 0)
			return -1;
	}
	recipe_prefer_chosen(&out->recipe);
	while (*args && *++args)
		strv_add(&out->after_dashes, *args);
	return 0;
}

void options_help(struct str *out, const struct cli_command *command)
{
	auto_strv struct strv forms = { 0 };
	const char *group = NULL;

	strv_add_split(&forms, command->usage, "\n");
	for (size_t i = 0; i < forms.len; i++)
		str_add_format(out, "%s repro %s %s\n", i ? "      " : "Usage:", command->name,
			       forms.items[i]);
	str_add_format(out, "\n%s\n", command->summary);
	for (const struct cli_option *option = option_table; option->name; option++) {
		if (!(option->commands & command->id))
			continue;
		if (!streq(group, option->group))
			str_add_format(out, "\n%s:\n", group = option->group);

		const char letter[] = { '-', option->letter, ',', ' ', '\0' };
		auto_free char *spelling =
			xformat("%s--%s %s", option->letter ? letter : "", option->name,
				option->value ? option->value : "");
		str_add_format(out, "  %-*s%s\n", HELP_COLUMN - 2, spelling, option->help);
	}
	str_add_format(out, "\n%s\n", command->epilogue);
}

int options_load_catalog(struct catalog *out, const struct options *options, struct error *err)
{
	if (catalog_load(out, embedded_catalog(), err) < 0)
		return -1;
	strv_foreach(mirror, &options->mirrors)
		if (catalog_set_mirror(out, *mirror, err) < 0)
			return error_wrap(err, "--mirror");
	return 0;
}

int options_refuse_operands(const struct options *options, struct error *err)
{
	const struct strv *words =
		options->operands.len ? &options->operands : &options->after_dashes;

	return words->len ? error_usage(err, "unexpected '%s'", words->items[0]) : 0;
}

int options_take_one_script(const struct options *options, struct error *err)
{
	if (!options->operands.len && !options->after_dashes.len)
		return error_usage(err, "a script is needed, or a command after --");
	if (options->operands.len > 1)
		return error_usage(
			err,
			"unexpected '%s': the script's arguments, or a whole command, go after --",
			options->operands.items[1]);
	return 0;
}

int options_load_record(json_t **out, const struct options *options, struct error *err)
{
	const struct strv *ids = &options->operands;

	if (ids->len > 1 || options->after_dashes.len)
		return error_usage(err, "unexpected '%s': give one record's id, or none",
				   ids->len > 1 ? ids->items[1] : "--");
	return old_record_load(out, ids->len ? ids->items[0] : NULL, err);
}

enum language options_language(const struct options *options)
{
	static const char *const variables[] = { "LC_ALL", "LC_MESSAGES", "LANG" };

	for (size_t i = 0; !options->language_given && i < COUNT(variables); i++)
		if (env_value(variables[i]))
			return language_of_locale(env_value(variables[i]));
	return options->language;
}

int options_check(const struct options *options, struct error *err)
{
	if (options->seeds.count && options->seed_given)
		return error_usage(err, "give --seed or --seeds, not both");
	if (options->seeds.count && options->settings.save)
		return error_usage(err, "--save is for one run; give the seed with --seed");
	if (options->settings.deterministic && options->settings.seed == NO_SEED)
		return error_usage(err, "--deterministic needs a seed");
	return expectation_check(&options->expect, err);
}

void options_clear(struct options *options)
{
	strv_clear(&options->where.across);
	strv_clear(&options->where.also);
	axes_clear(&options->axes);
	strv_clear(&options->operands);
	strv_clear(&options->after_dashes);
	strv_clear(&options->where.images);
	strv_clear(&options->mirrors);
	strv_clear(&options->labels);
	strv_clear(&options->allowed_packages);
	strv_clear(&options->kept);
	strv_clear(&options->settings.env);
	strv_clear(&options->settings.allowed_files);
	strv_clear(&options->settings.gpus.devices);
	mounts_clear(&options->settings.mounts);
	expectation_clear(&options->expect);
	recipe_clear(&options->recipe);
}
