/*
 * The editor of Python: cmd/guest/python/reducer, in a sandbox in which no script runs.
 * reducer/server.py answers each of these requests.
 *
 * A request fails only if the sandbox does. If the editor cannot handle a program, the request's
 * result is empty and `complaint` says why.
 */
#pragma once

#include "base/map.h"
#include "reduce/search.h"
#include "trial/trial.h"

/* An editor points into itself, so it must not be moved. */
struct editor {
	struct trial_settings settings;
	struct trial_plan plan;
	struct trial trial;
	bool is_serving;
	struct map lasting; /* by their kind, the requests that a new server must be sent again */
	char *complaint;    /* Python's exception in the last request; NULL if there was none */
};

/* A line of a traceback. */
struct script_line {
	const char *file;
	int64_t number;
};

/* What the editor is told about the bug, to find the operation that fails. */
struct opening_request {
	const char *script;		  /* its path in the sandbox */
	const struct script_line *frames; /* innermost first */
	size_t frame_count;
	const char *evidence;		 /* the output that showed a bug with no frames, or "" */
	const char *exception, *message; /* its type and its text, or "" */
	bool hangs;
	bool is_error; /* an exception, a crash or a hang */
	bool has_good; /* each candidate must also run cleanly in another environment */
};

struct opening {
	bool is_invalid;	      /* the script has a syntax error */
	struct candidates candidates; /* the whole script, with its marks in different places */
	int64_t tokens;		      /* of the script and its own modules */
	int64_t weight;		      /* more than that of any of the candidates */
	struct strv modules;	      /* the files of its own that it imports */
	struct pass *passes;	      /* whose names are in `pass_names` */
	struct strv pass_names;
};

/* Set up an editor for the plan's environment. Its sandbox starts with the first request. */
void editor_init(struct editor *out, const struct trial_plan *plan);
/* Stop the editor's sandbox, and release the rest. */
void editor_clear(struct editor *editor);

/* Have the editor read the script. This must be the first request. */
int editor_open(struct opening *out, struct editor *, const struct opening_request *request,
		struct error *err);
/* Release what editor_open() made. */
void opening_clear(struct opening *opening);

/* Make a copy of `program` that prints a log of what it does. The caller owns *out. */
int editor_instrument(char **out, struct editor *, const char *program, bool crashes,
		      struct error *err);
/* Give the editor that log, for the passes that need a trace. */
int editor_learn(struct editor *, const char *program, const char *log, struct error *err);
/* Make versions of the traced program whose marks are nearer to the cause. */
int editor_refine(struct candidates *out, struct editor *, bool fails, struct error *err);
/* Make the candidates that the search asks for. */
int editor_edit(struct edits *out, struct editor *, const struct edits_request *request,
		struct error *err);
/* Make a version of `program` for each of the seeds, in which it sets that seed. */
int editor_seed(struct candidates *out, struct editor *, const char *program, const int64_t *seeds,
		size_t count, struct error *err);
/* Make a version of `program` that prints the value of that line, if it has one. */
int editor_print(struct candidates *out, struct editor *, const char *program, int64_t line,
		 struct error *err);
/*
 * Map the name of each cure that changes `program` to the changed program. Of the changes to a
 * number, only the one named `number` is made; or, if that is NULL, each that is likely.
 */
int editor_cure(struct map *out, struct editor *, const char *program, const char *number,
		struct error *err);
/* Tell the editor which cures work. */
int editor_settle(struct editor *, const struct strv *cures, struct error *err);
