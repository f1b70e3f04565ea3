/* A case: what to run, from which folder, and what the bug looks like. */
#pragma once

#include "base/map.h"
#include "verdict/expect.h"

#define SCRIPT_LIMIT (16 * MIB)
#define NOTEBOOK_SUFFIX ".ipynb"
/* In the script that a notebook becomes, a line with this and a number starts each cell. */
#define CELL_MARK "# %% cell "

struct bug_case {
	char *folder; /* absolute; NULL if nothing but the script comes along */
	char *script; /* relative to the workspace; NULL for a command */
	struct str text;
	struct strv repairs;	   /* how `text` differs from the file */
	bool may_be_misread;	   /* the file's encoding was a guess, on which its code depends */
	struct strv command;	   /* the whole command line, in the sandbox */
	struct expectation expect; /* borrowed */
	/*
	 * Borrowed. For paths in the folder, another text, or NULL to leave the path out. With no
	 * folder, these are the files beside the script.
	 */
	struct map changed_files;
	bool is_unpacked; /* the folder is an archive's, with none of the operator's credentials */
	struct strv notes;
};

/*
 * Set up a case from a script and its arguments, or, if `script` is NULL, from the
 * command in `args`. `folder` overrides the script's own, or the current one.
 */
int case_load(struct bug_case *bug, const char *script, const char *folder, const struct strv *args,
	      struct error *err);
/*
 * Whether a folder is a home, holds one or is shared, so that a stranger's script must not see it.
 */
bool folder_is_too_broad(const char *folder);
/* Whether the case's command starts Python. */
bool case_runs_python(const struct bug_case *bug);
/* Whether it is a shell script that starts a Python file, in a way that lets our code in. */
bool case_launches_script(const struct bug_case *bug);
/* Whether a file's name is a notebook's, in capitals or not. */
bool path_is_notebook(const char *path);
/* The number of the notebook's cell that has a line of the script; 0 if there is none. */
int64_t case_cell_at(const struct bug_case *bug, int64_t line);
/* Free what the case owns, and leave it empty. */
void case_clear(struct bug_case *bug);

/*
 * A path that the operator typed, relative to `folder`: "" for the folder itself. It is read from
 * the current folder if it then lies inside, and otherwise from `folder`.
 */
char *path_in_folder(const char *typed, const char *folder);

/* Append the first few files of `folder`, which may be NULL, that a script or its command names. */
void files_named_by(struct strv *out, const char *folder, const char *script, const char *text,
		    const struct strv *command);
