/* The options that the commands which run cells have in common. Each takes only the tables that it
 * lists. */
#pragma once

#include "report/format.h"
#include "survey/downloads.h"
#include "trial_options.h"

/* It comes first among a command's options, so that its tables need no offset. */
struct cell_options {
	struct command_line line;
	struct trial_options trial;
	struct expectation expect;
	struct seeds seeds;		   /* with a count of 0 if not given */
	struct runner_options runner;	   /* only --jobs, --cold, --drop and --fresh */
	const char *reports[FORMAT_COUNT]; /* paths, "-" or NULL */
	struct strv kept;		   /* what is not to be taken for private */
	bool wants_downloads;
	struct downloads downloads; /* once they have been obtained */
};

/* Tables that fill that struct. */
extern const struct cli_option expect_options[];
extern const struct cli_option runner_options[]; /* --jobs and --drop */
extern const struct cli_option seeds_option[], cold_option[], fresh_option[], downloads_option[];
extern const struct cli_option report_file_options[];
extern const struct cli_option hide_output_option[],
	hide_cells_option[]; /* two meanings of --quiet */

/* clang-format off */
#define TRIAL_TABLE(rows) { rows, offsetof(struct cell_options, trial) }
#define KEEP_TABLE { keep_option, offsetof(struct cell_options, kept) }
/* What every such command takes. */
#define CELL_TABLES SANDBOX_TABLES(struct cell_options, trial), { runner_options, 0 }, { json_option, 0 }
/* What those take that are told what the bug looks like. */
#define VERDICT_TABLES CELL_TABLES, { expect_options, 0 }, TRIAL_TABLE(keep_output_option)
/* What those take that can run it with a project's files, or with its downloads. */
#define PROJECT_TABLES TRIAL_TABLE(project_option), { downloads_option, 0 }
/* What those take that run the operator's script in just the environments that are named. */
#define SCRIPT_TABLES VERDICT_TABLES, TRIAL_TABLE(folder_options), TRIAL_TABLE(exact_package_options), { cold_option, 0 }, \
	PROJECT_TABLES
/* What `matrix` and `bisect` take. */
#define SURVEY_TABLES TRIAL_TABLE(release_options), { seeds_option, 0 }, { fresh_option, 0 }, \
	{ report_file_options, 0 }, KEEP_TABLE, { hide_cells_option, 0 }, SCRIPT_TABLES
/* clang-format on */

/* A command's `init` and `clear`. */
void cell_options_init(void *options);
void cell_options_clear(void *options);
/* Refuse options that contradict each other. Then choose the engine, which all cells must share. */
int cell_options_finish(struct cell_options *options, struct error *err);
