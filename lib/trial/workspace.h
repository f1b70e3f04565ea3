/* The sandbox's /workspace: the mounts that it needs, and the files to send into it. */
#pragma once

#include "trial/case.h"
#include "trial/modules.h"
#include "trial/session.h"
#include "trial/tree.h"

struct workspace {
	const struct bug_case *bug;
	const struct mounts *granted;
	struct node tree;
	struct mounts mounts;  /* all that the sandbox needs */
	struct strv read_only; /* parts of the folder that were mounted, relative to it */
	struct credential_files credentials;
	struct repaired_modules modules;
	struct strv notes;
};

/*
 * Decide what of the case's folder is copied, mounted or left out. `granted` are the mounts of
 * --mount. `allowed_files` are the credential files to let in, as the operator typed them.
 */
int workspace_plan(struct workspace *out, const struct bug_case *bug, const struct mounts *granted,
		   const struct strv *allowed_files, const struct limits *limits,
		   const struct engine *engine, struct error *err);
/* Send all that is to be copied into the sandbox. */
int workspace_send(const struct workspace *workspace, struct link *link, struct error *err);
/* Send only the script, as the case has it now. */
int workspace_send_script(const struct workspace *workspace, struct link *link, struct error *err);
/* Free the workspace's plan. */
void workspace_clear(struct workspace *workspace);
