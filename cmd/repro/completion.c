/*
 * repro completion: each shell's script only asks us, as `repro completion words -- WORD...`, so
 * the tables of commands, options and images are the one source. With no answer it offers files.
 */
#include "command.h"
#include "console.h"
#include "embedded.h"

/* clang-format off */
static const struct { const char *shell, *script; } scripts[] = {
	{ "bash",
	  "_repro() {\n"
	  "\tlocal line=${COMP_LINE:0:COMP_POINT} words\n"
	  "\tread -ra words <<<\"$line\"\n"
	  "\t[[ $line != *' ' ]] || words+=('')\n"
	  "\tmapfile -t COMPREPLY < <(\"$1\" completion words -- \"${words[@]:1}\" 2>/dev/null | cut -f1)\n"
	  "\t# Bash replaces only what follows the last : or =.\n"
	  "\tCOMPREPLY=(\"${COMPREPLY[@]#\"${words[-1]%\"${words[-1]##*[:=]}\"}\"}\")\n"
	  "}\n"
	  "complete -o default -F _repro repro\n" },
	{ "zsh",
	  "#compdef repro\n"
	  "_repro() {\n"
	  "\tlocal -a found\n"
	  "\tfound=(${(f)\"$($words[1] completion words -- \"${(@Q)words[2,CURRENT]}\" 2>/dev/null)\"})\n"
	  "\tfound=(${${found//:/\\\\:}/$'\\t'/:})\n"
	  "\tif (($#found)); then _describe repro found; else _files; fi\n"
	  "}\n"
	  "if [[ $funcstack[1] == _repro ]]; then _repro \"$@\"; else compdef _repro repro; fi\n" },
	{ "fish",
	  "function __repro_complete\n"
	  "\tset -l words (commandline -opc)\n"
	  "\tset -l last (commandline -ct)\n"
	  "\tset -l program $words[1]\n"
	  "\tset -e words[1]\n"
	  "\tset -l found ($program completion words -- $words \"$last\" 2>/dev/null)\n"
	  "\tif set -q found[1]; printf '%s\\n' $found; else; __fish_complete_path \"$last\"; end\n"
	  "end\n"
	  "complete -c repro -f -a '(__repro_complete)'\n" },
};

/* What an option, or else a command's first word, may be. */
static const char *const choices[][2] = {
	{ "engine", "docker bwrap kubernetes" },
	{ "gpus", "all none" },
	{ "lang", "en zh" },
	{ "images", "list pull lock update unlock" },
	{ "completion", "bash zsh fish" },
};
/* clang-format on */

struct offers {
	struct str text;
	const char *typed;
	int lead; /* how much of it is "--option=" */
};

static void offer(struct offers *offers, const char *word, const char *meaning)
{
	if (starts_with(word, offers->typed + offers->lead))
		str_add_format(&offers->text, "%.*s%s%s%s\n", offers->lead, offers->typed, word,
			       *meaning ? "\t" : "", meaning);
}

static void offer_images(struct offers *offers)
{
	auto_catalog struct catalog catalog = { 0 };
	auto_error struct error ignored = { 0 };

	catalog_load(&catalog, embedded_catalog(), &ignored);
	for (size_t i = 0; i < catalog.count; i++)
		offer(offers, catalog.entries[i]->name, "");
}

static void offer_values(struct offers *offers, const char *name)
{
	auto_strv struct strv words = { 0 };

	if (streq(name, "image"))
		offer_images(offers);
	for (size_t i = 0; i < COUNT(choices); i++)
		if (streq(name, choices[i][0]))
			strv_add_split(&words, choices[i][1], " ");
	strv_foreach(word, &words)
		offer(offers, *word, "");
}

static void offer_options(struct offers *offers, const struct cli_command *command,
			  const char *before)
{
	auto_command_options struct command_options options = command_list_options(command);

	for (size_t i = 0; i < options.count; i++) {
		const struct cli_option *option = options.items[i].row;
		auto_free char *spelling = xformat("--%s", option->name);
		const char *rest = after_prefix(offers->typed, spelling),
			   letter[] = { '-', option->letter, '\0' };
		bool is_attached = rest && *rest == '=';

		if (option->value && (is_attached || streq(before, spelling) ||
				      (option->letter && streq(before, letter)))) {
			str_truncate(&offers->text, 0);
			offers->lead = is_attached ? (int)strlen(spelling) + 1 : 0;
			offer_values(offers, option->name);
			return;
		}
		if (*offers->typed == '-')
			offer(offers, spelling, _(option->help));
	}
}

static int complete(const struct strv *words, struct error *err)
{
	struct offers offers = { .typed = words->len ? words->items[words->len - 1] : "" };

	for (size_t i = 0; command_table[i]; i++) {
		const struct cli_command *command = command_table[i];

		if (words->len <= 1)
			offer(&offers, command->name, _(command->summary));
		/* What follows "--" is the script's. */
		if (words->len <= 1 || !streq(words->items[0], command->name) ||
		    (strv_has(words, "--") && !streq(offers.typed, "--")))
			continue;
		if (words->len == 2)
			offer_values(&offers, command->name);
		else if (command == &images_command)
			offer_images(&offers);
		offer_options(&offers, command, words->items[words->len - 2]);
	}
	auto_str struct str text = offers.text;

	return console_print(str_text(&text), err);
}

static int completion(void *parsed, struct error *err)
{
	const struct command_line *line = parsed;
	const char *shell = line->operands.len == 1 ? line->operands.items[0] : NULL;

	if (streq(shell, "words"))
		return complete(&line->after_dashes, err);
	for (size_t i = 0; i < COUNT(scripts); i++)
		if (streq(shell, scripts[i].shell))
			return console_print(scripts[i].script, err);
	return error_usage(err, "name one shell: bash, zsh or fish");
}

const struct cli_command completion_command = {
	.name = "completion",
	.summary = N_("Print a shell's completion script."),
	.usage = "bash|zsh|fish",
	.epilogue = N_(
		"'make install' puts each in its place. Without that: source <(repro completion bash)"),
	.options_size = sizeof(struct command_line),
	.run = completion,
};
