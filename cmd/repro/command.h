/* What a command is: a name, a struct of options with the tables that fill it, and a function. */
#pragma once

#include "base/error.h"
#include "base/str.h"

enum exit_status {
	EXIT_FINE = 0, /* also: not reproduced */
	EXIT_REPRODUCED = 1,
	EXIT_USAGE = 2,
	EXIT_NO_ANSWER = 125,
};

/* The headings of --help, in their order. */
enum heading {
	HEADING_ISSUES,
	HEADING_ENVIRONMENT,
	HEADING_MANY_TRIALS,
	HEADING_PACKAGES,
	HEADING_FREEING,
	HEADING_BUG,
	HEADING_LIMITS,
	HEADING_CHECK,
	HEADING_OUTPUT,
	HEADING_COUNT
};

/* Store an option's value at `place`. `value` is NULL for a flag. */
typedef int option_setter(void *place, const char *value, struct error *err);

/* One option. Its row drives parsing, --help, the manual page and completion. */
struct cli_option { /* NOLINT(*Padding): the members are in the order in which a row is read */
	const char *name;
	char letter;	   /* 0 for none */
	const char *value; /* its name in the help; NULL for a flag */
	enum heading heading;
	const char *help;
	option_setter *set;
	size_t offset; /* of its place, in the struct that its table fills */
};

/* A table of options that ends with a NULL name, and where its struct lies among a command's
 * options. */
struct option_table {
	const struct cli_option *rows;
	size_t offset;
};

/* The first member of every command's options. */
struct command_line {
	struct strv operands, after_dashes;
	bool help, json, quiet, language_given;
};

struct cli_command {
	const char *name, *summary;
	const char *usage; /* one form on each line */
	const char *epilogue;
	const struct option_table
		*tables; /* they end with NULL rows; --lang and --help are always added */
	size_t options_size;
	/* The options start zeroed. Each of these two may be NULL. */
	void (*init)(void *options);
	void (*clear)(void *options);
	/* Returns an exit status, or -1 with an error. */
	int (*run)(void *options, struct error *err);
};

#define TABLES(...) ((const struct option_table[]){ __VA_ARGS__, { 0 } })

extern const struct cli_command run_command, matrix_command, bisect_command, compare_command,
	minimize_command, diagnose_command, report_command, pack_command, replay_command,
	triage_command, shell_command, mcp_command, images_command, doctor_command, gc_command,
	completion_command, manual_command;
extern const struct cli_command *const command_table[]; /* ends with NULL */

/* An option as one command has it. */
struct command_option {
	const struct cli_option *row;
	size_t offset; /* of its place among that command's options */
};

struct command_options {
	struct command_option *items;
	size_t count;
};

/* List a command's options in the order of its help. */
struct command_options command_list_options(const struct cli_command *command);
void command_options_clear(struct command_options *options);
#define auto_command_options CLEANUP(command_options_clear)
/* A heading in the operator's language. */
const char *heading_text(enum heading heading);

/* Parse the words after the command's name, and run it or print its help. Returns as `run` does. */
int command_run(const struct cli_command *command, char **args, struct error *err);
/* Print a command's --help. */
int command_print_help(const struct cli_command *command, struct error *err);

/* For a command that takes no words but options. */
int line_refuse_operands(const struct command_line *line, struct error *err);
/* For a command that takes a script, or else a command after "--". */
int line_take_one_script(const struct command_line *line, struct error *err);
