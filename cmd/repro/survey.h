/* From the options of a command with several cells to its scripts, environments and runner. */
#pragma once

#include "conclude.h"
#include "project/repository.h"
#include "record/record.h"
#include "survey/environments.h"

/* The runner points into this struct, so it must not be moved. */
struct survey_setup {
	bool varies_commits; /* set this first, to leave the project out of the environments */
	struct repository project;
	struct catalog catalog;
	struct bug_case *cases;
	size_t case_count;
	struct env_list environments;
	struct guest_kit guest;
	struct runner *runner;
};

/* Check the options, load the scripts, open the runner and list the environments. */
int survey_setup_load(struct survey_setup *survey, enum record_command command,
		      struct cell_options *options, struct error *err);
/* Say what is about to be fetched. */
void survey_setup_announce(const struct survey_setup *survey, const struct cell_options *options);
/*
 * Save and show the record, then let the runner forget its journal. Returns the exit status, or -1.
 */
int survey_setup_conclude(const struct survey_setup *survey, struct record *record,
			  record_renderer *render, const struct cell_options *options,
			  struct error *err);
/* Close the runner, which obeys --drop, and free the rest. */
void survey_setup_clear(struct survey_setup *survey);
#define auto_survey_setup CLEANUP(survey_setup_clear)
