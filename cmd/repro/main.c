/*
 * repro: does this bug happen in a clean, pinned environment?
 *
 * This folder has a file for each command, and is the only code that prints or picks an exit
 * status. docs/architecture.md maps the rest.
 */
#include <curl/curl.h>
#include <fcntl.h>

#include "base/suggest.h"
#include "command.h"
#include "console.h"
#include "env/catalog.h"
#include "framework/framework.h"
#include "mcp_worker.h"

const struct cli_command *const command_table[] = {
	&run_command,	     &matrix_command,	&bisect_command,
	&compare_command,    &minimize_command, &diagnose_command,
	&report_command,     &pack_command,	&replay_command,
	&triage_command,     &shell_command,	&mcp_command,
	&images_command,     &doctor_command,	&gc_command,
	&completion_command, &manual_command,	NULL
};

static int print_overview(struct error *err)
{
	auto_str struct str text = { 0 };

	str_add_format(&text, "%s repro COMMAND [OPTIONS]\n\n%s\n\n%s\n", _("Usage:"),
		       _("Find out whether a bug happens in a clean, pinned environment."),
		       _("Commands:"));
	for (size_t i = 0; command_table[i]; i++)
		str_add_format(&text, "  %-10s %s\n", command_table[i]->name,
			       _(command_table[i]->summary));
	str_add_format(
		&text, "\n%s\n  repro run train.py --image %s --expect-log error.txt\n\n%s\n",
		_("Example:"), frameworks_example(EXAMPLE_IMAGE),
		_("'repro COMMAND --help' lists a command's options; 'repro --version' gives the version."));
	return console_print(text.data, err);
}

static int find_command(const struct cli_command **out, const char *name, struct error *err)
{
	struct suggestion nearest = { .typed = name };

	for (size_t i = 0; command_table[i]; i++) {
		if (streq(name, command_table[i]->name)) {
			*out = command_table[i];
			return 0;
		}
		suggestion_offer(&nearest, command_table[i]->name);
	}
	if (*name == '-')
		return error_usage(err, "the command comes first, before '%s'", name);
	if (strchr(name, '.') && !nearest.best)
		return error_usage(err, "unknown command '%s'; did you mean 'repro run %s'?", name,
				   name);

	auto_free char *hint = suggestion_text(&nearest, "");
	return error_usage(err, "unknown command '%s'%s", name, hint);
}

static int load_frameworks(struct error *err)
{
	auto_free char *project_folder = catalog_find_project();
	auto_error struct error left_out = { 0 };

	if (frameworks_load(project_folder, &left_out, err) < 0)
		return -1;
	if (left_out.message)
		console_warn("repro: the project's frameworks.conf is left out: %s",
			     left_out.message);
	return 0;
}

static int dispatch(const struct cli_command **command, char **args, struct error *err)
{
	if (!*args)
		return error_usage(err,
				   "a command is needed, such as 'repro run SCRIPT --image NAME'");
	if (streq(*args, "--version"))
		return console_print("repro " REPRO_VERSION "\n", err);
	if (streq(*args, "--help") || streq(*args, "-h") || streq(*args, "help")) {
		if (!args[1] || starts_with(args[1], "--lang"))
			return print_overview(err);
		if (find_command(command, args[1], err) < 0)
			return -1;
		return command_print_help(*command, err);
	}
	/* The frameworks come first, since --vary checks its modes against them. */
	if (find_command(command, *args, err) < 0 || load_frameworks(err) < 0)
		return -1;
	return command_run(*command, args + 1, err);
}

/* That of the last --lang, or else the locale's. It is needed before the options are parsed, for
 * their errors. */
static enum language choose_language(char **args)
{
	static const char *const variables[] = { "LC_ALL", "LC_MESSAGES", "LANG" };
	const char *name = NULL;

	for (; *args && !streq(*args, "--"); args++) {
		if (streq(*args, "--lang"))
			name = args[1];
		else if (starts_with(*args, "--lang="))
			name = after_prefix(*args, "--lang=");
	}
	for (size_t i = 0; !name && i < COUNT(variables); i++)
		name = env_value(variables[i]);
	return language_of_locale(name);
}

static int report(const struct error *err, const struct cli_command *command)
{
	console_report(err);
	if (err->code == ERROR_USAGE && !err->advice)
		console_warn("  see 'repro %s%s--help'", command ? command->name : "",
			     command ? " " : "");
	return err->code == ERROR_USAGE ? EXIT_USAGE : EXIT_NO_ANSWER;
}

/* Otherwise a socket could take a closed stream's number, and get the script's output. */
static void occupy_standard_streams(void)
{
	int fd;

	while ((fd = open("/dev/null", O_RDONLY)) >= 0 && fd <= STDERR_FILENO)
		;
	close_fd(&fd);
}

int main(int argc, char **argv)
{
	char **args = argv + (argc > 0);
	const struct cli_command *command = NULL;
	auto_error struct error err = { 0 };

	occupy_standard_streams();
	interrupts_catch();
	worker_follow_server();
	json_object_seed(0);
	curl_global_init(CURL_GLOBAL_DEFAULT);

	messages_use(choose_language(args));

	int status = dispatch(&command, args, &err);
	if (status < 0)
		status = report(&err, command);
	curl_global_cleanup();
	interrupts_obey();
	return status;
}
