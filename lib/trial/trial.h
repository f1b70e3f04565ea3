/* One cold run of a case in an environment. */
#pragma once

#include "trial/capture.h"
#include "trial/environment.h"
#include "trial/recording.h"
#include "trial/settings.h"
#include "trial/workspace.h"
#include "verdict/nan_trail.h"
#include "verdict/observation.h"

/* What a trial is to run, where, and who hears of it. It borrows everything. */
struct trial_plan {
	const struct bug_case *bug;
	const struct env_spec *environment;
	const struct trial_settings *settings;
	const struct guest_kit *guest;
	struct progress *progress;
	int cancel;
	const struct error *unavailable; /* if set, why not even to try; may be NULL */
	bool checks_imports;	/* after a failure in an import, whether that fails by itself too */
	bool reviews;		/* ask whether the verdict needs a traced trial: see review.h */
	const char *traced_for; /* in such a trial, the questions that it is to answer; else NULL */
	const struct recording *recording; /* for an instrumented trial; else NULL */
	const char *nan_tracing; /* in a trial that traces a NaN, the words for that; else NULL */

	/* The script's output as it comes; may be NULL. */
	output_handler *on_output;
	void *context;
	/* For a shell: a terminal, or else what to give it as its input. Both may be NULL. */
	struct terminal *terminal;
	const struct str *input;
};

/* What the seed reached. */
struct seeding {
	struct strv libraries;
	bool entropy, addresses;
	int64_t missed_draws;
};

/* Whatever went wrong, what was learnt up to then is here, and the reason is in seen.broken. */
struct trial {
	struct engine *engine; /* NULL if none could be opened */
	struct environment environment;
	struct workspace workspace;
	struct session session;
	bool ran; /* the script was started */
	struct observation seen;
	char *questions; /* for the review; may be NULL */
	struct facts answers;
	bool was_repeated;	     /* with a tracer */
	int explaining_trials;	     /* that traced its NaN */
	struct nan_trail *nan_trail; /* NULL unless those found the origin */
	struct capture output[2];
	struct seeding seeding;
	char *unused_mode; /* why its mode changed nothing; NULL if it did, or there was none */
	struct strv lacking_packages; /* for all of its imports, if a module was missing */
	int64_t saved_files;
	struct error unsaved; /* has a message if some files could not be saved */
	struct strv notes;
};

/*
 * Prepare the environment and run the case in it, again if the engine's trouble may pass. This
 * cannot fail: see struct trial.
 */
void trial_run(struct trial *out, const struct trial_plan *plan);
/* Append all that the operator should know about how the trial was run. */
void trial_notes(struct strv *out, const struct trial *trial);
/* Free a trial whose session has been closed. */
void trial_clear(struct trial *trial);

/*
 * Begin a trial. This and the next two are the steps of trial_run(), for those who run no script.
 */
void trial_init(struct trial *out, const struct trial_plan *plan);
/* Open the engine and plan the workspace, then pull and install. */
int trial_prepare(struct trial *trial, const struct trial_plan *plan, struct error *err);
/* Start the sandbox, and fill its workspace. The caller closes trial->session. */
int trial_open(struct trial *trial, const struct trial_plan *plan, struct error *err);
