/* Taking something private out of a case may change its bug. Only a run can tell. */
#pragma once

#include "bundle/bundle.h"
#include "bundle/remark.h"
#include "trial/trial.h"

/* The operator's side of a check. */
struct checker {
	const struct trial_plan *plan; /* its case and its environment are not used */
	struct catalog *catalog;
	const struct recipe *recipe; /* for packages that a bundle cannot name */
	bool gpus_given;
};

enum check_result {
	CHECK_SAME,
	CHECK_DIFFERS,
	CHECK_IMPOSSIBLE, /* it could not be run here */
};

struct check {
	enum check_result result;
	bool needs_stand_ins; /* it passed with each withheld variable set to REMOVED */
	struct error why;     /* unless it passed: what happened instead. It may be private */
};

/* Append how the script, command, expectation, failure and variables of a public record differ. */
void check_find_changes(struct remarks *out, const struct record *record,
			const struct public_record *public);
/* Append the same changes as phrases in the operator's language. */
void check_list_changes(struct strv *out, const struct record *record,
			const struct public_record *public);
/* Run an opened bundle of `record`, with and without stand-ins for its withheld variables. */
void check_bundle(struct check *out, const struct bundle *bundle, const struct record *record,
		  const struct checker *checker);
/* Check likewise the script that a public record shows, among the files of the run's folder. */
void check_shown_script(struct check *out, const struct record *record,
			const struct public_record *public, const struct checker *checker);
/* Release a check's error, and reset it to CHECK_SAME. */
void check_clear(struct check *check);
