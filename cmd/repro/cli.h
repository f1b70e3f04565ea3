/* What the commands share: their table, their options, and the exit statuses. */
#pragma once

#include "bundle/packing.h"
#include "diagnose/host.h"
#include "record/store.h"
#include "report/sheet.h"
#include "runner/sweep.h"
#include "survey/sites.h"
#include "survey/vary.h"
#include "verdict/hints.h"
#include "verdict/verdict.h"

enum exit_status {
	EXIT_FINE = 0, /* also: not reproduced */
	EXIT_REPRODUCED = 1,
	EXIT_USAGE = 2,
	EXIT_NO_ANSWER = 125,
};

#define LONGEST_TIMEOUT_MS (SECONDS * 3600 * 24 * 30)

enum format {
	FORMAT_MARKDOWN,
	FORMAT_JUNIT,
	FORMAT_HTML,
	FORMAT_COUNT
};

/* A command line, parsed. */
struct options {
	struct strv operands;
	struct strv after_dashes;
	bool help, json, quiet, gpus_given, seed_given;
	bool dry_run, gc_images, gc_records;
	struct recipe recipe;
	struct site_choice where;
	struct strv mirrors;
	const char *dir;
	struct trial_settings settings;
	struct expectation expect;
	struct seeds seeds; /* with a count of 0 if not given */
	struct axes axes;
	int64_t jobs;
	bool cold, drop, fresh;
	const char *good, *bad, *output, *python, *script;
	enum language language;
	bool language_given, list, allow_pull, no_check;
	struct strv kept; /* what is not to be taken for private */
	struct strv labels, allowed_packages;
	const char *api;
	bool post, bisect, minimize;
	int64_t budget_ms;
	double confidence;
	const char *reports[FORMAT_COUNT]; /* paths, "-" or NULL */
};

enum command_id {
	FOR_RUN = 1 << 0,
	FOR_IMAGES = 1 << 1,
	FOR_SHELL = 1 << 2,
	FOR_DOCTOR = 1 << 3,
	FOR_GC = 1 << 4,
	FOR_MATRIX = 1 << 5,
	FOR_BISECT = 1 << 6,
	FOR_MINIMIZE = 1 << 7,
	FOR_DIAGNOSE = 1 << 8,
	FOR_REPORT = 1 << 9,
	FOR_PACK = 1 << 10,
	FOR_REPLAY = 1 << 11,
	FOR_TRIAGE = 1 << 12,
	FOR_TEXTS = 1 << 13, /* `manual` and `completion` */
};

/* The commands that may start more than one sandbox, and so must keep to one engine. */
#define MANY_TRIALS \
	(FOR_RUN | FOR_MATRIX | FOR_BISECT | FOR_MINIMIZE | FOR_DIAGNOSE | FOR_REPLAY | FOR_TRIAGE)

struct cli_command {
	enum command_id id;
	const char *name, *summary;
	const char *usage; /* one form on each line */
	const char *epilogue;
	/* Returns an exit status, or -1 with an error. */
	int (*run)(struct options *, struct error *);
};

extern const struct cli_command run_command, matrix_command, bisect_command, minimize_command,
	diagnose_command, report_command, pack_command, replay_command, triage_command,
	shell_command, images_command, doctor_command, gc_command, completion_command,
	manual_command;
extern const struct cli_command *const command_table[]; /* ends with NULL */

/* options.c */
struct cli_option {
	const char *name;
	char letter;
	unsigned commands;
	const char *value; /* its name in the help; NULL for a flag */
	const char *group, *help;
	int (*set)(struct options *, const char *value, struct error *);
};

extern const struct cli_option option_table[]; /* ends with a NULL name */

/* parse.c */
int options_parse(struct options *out, const struct cli_command *, char **args, struct error *err);
void options_help(struct str *out, const struct cli_command *);
void options_clear(struct options *options);
/* The catalog, with the command line's mirrors. */
int options_load_catalog(struct catalog *out, const struct options *options, struct error *err);

/* For a command that takes no words but options. */
int options_refuse_operands(const struct options *options, struct error *err);

/* For a command that takes a script, or else a command after "--". */
int options_take_one_script(const struct options *options, struct error *err);
/* For a command that takes a record's id, or none. */
int options_load_record(json_t **out, const struct options *options, struct error *err);
/* That of --lang, or else of the locale. */
enum language options_language(const struct options *options);
/* Refuse options that contradict each other. */
int options_check(const struct options *options, struct error *err);

/* survey.c */
struct survey {
	struct catalog catalog;
	struct bug_case *cases;
	size_t case_count;
	struct sites sites;
	struct guest_kit guest;
	struct trial_plan plan; /* for the first case, and no environment */
};

int survey_load(struct survey *survey, const struct options *options, struct error *err);
/* Say what is about to be fetched. */
void survey_announce(const struct survey *survey, const struct options *options);
void survey_clear(struct survey *survey);

/* matrix.c: run every cell, and conclude. */
int matrix_answer(const struct survey *, const struct options *, const char *command,
		  struct error *err);

/* conclude.c */
int output_check(const char *path, const struct options *options, struct error *err);
/* "-" is standard output. */
int output_write(const char *path, const struct str *text, struct error *err);
int conclusion_check(const struct options *options, struct error *err);
/* A bad rule gets a warning, and is left out with those after it. */
void load_hint_rules(struct hint_rules *out, const struct catalog *catalog);
/* Returns its path; or NULL, with a warning. */
char *save_record(const json_t *record);
int exit_status_of(enum verdict verdict);
/* Add the hints, then save and print the record. Returns the exit status for its verdict. */
int conclude(json_t *record, const struct catalog *, const struct options *options,
	     struct error *err);

/* The typed forms of conclude(), save_record() and options_load_record(), which are OLD. */
int conclude_record(struct record *record, const struct catalog *, const struct options *options,
		    struct error *err);
char *save_or_warn(const struct record *record);
int options_read_record(struct record *out, const struct options *options, struct error *err);

/* setup.c: choose the image, load `bug`, then finish */
struct setup {
	struct catalog catalog;
	struct bug_case bug;
	struct env_spec environment;
	struct guest_kit guest;
	struct trial_plan plan;
};

int setup_choose_image(struct setup *setup, struct options *options, struct error *err);
int setup_finish(struct setup *setup, struct options *options, struct error *err);
/* In place of that, for a command that works out its own environments. */
void setup_plan(struct setup *setup, const struct options *options);
/* For a command that runs a record's case again, to check it. `out` borrows from `setup`. */
int setup_checker(struct checker *out, struct setup *setup, struct options *options,
		  struct error *err);
void setup_clear(struct setup *setup);

/* embedded.c */
const char *embedded_catalog(void);
const char *embedded_hints(void);
const char *embedded_page(void);
struct host_kit embedded_host_kit(void);
struct guest_kit embedded_guest(void);
/* With the files that only `minimize` needs. */
struct guest_kit embedded_reducing_guest(void);
