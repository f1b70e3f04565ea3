/* The sandbox's /workspace: the mounts that it needs, and the files to send into it. */
#pragma once

#include "trial/case.h"
#include "trial/session.h"
#include "trial/tree.h"

/* The operator's grant: "PATH", or "PATH:/TARGET". An absolute PATH may be on a remote engine's
 * machine. */
int mounts_add_from_option(struct mounts *mounts, const char *text, struct error *err);

struct workspace {
	const struct bug_case *bug;
	const struct mounts *granted;
	struct node tree;
	struct mounts mounts;  /* all that the sandbox needs */
	struct strv read_only; /* parts of the folder that were mounted, relative to it */
	struct credential_files credentials;
	struct strv notes;
};

/* `allowed_files` are the credential files to let in, as the operator typed them. */
int workspace_plan(struct workspace *out, const struct bug_case *bug, const struct mounts *granted,
		   const struct strv *allowed_files, const struct limits *limits,
		   const struct engine *engine, struct error *err);
int workspace_send(const struct workspace *workspace, struct link *link, struct error *err);
int workspace_send_script(const struct workspace *workspace, struct link *link, struct error *err);
void workspace_clear(struct workspace *workspace);
