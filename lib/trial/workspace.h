/* The sandbox's /workspace: the mounts that it needs, and the files to send into it. */
#pragma once

#include "trial/case.h"
#include "trial/link.h"
#include "trial/tree.h"

struct mounts {
	struct sandbox_mount *items;
	size_t count;
};

/* `source` may be NULL; see struct sandbox_mount. */
void mounts_add(struct mounts *mounts, const char *source, const char *target);
/* The operator's grant: "PATH", or "PATH:/TARGET". */
int mounts_add_from_option(struct mounts *mounts, const char *text, struct error *err);
void mounts_clear(struct mounts *mounts);

struct workspace {
	const struct bug_case *bug;
	const struct mounts *granted;
	struct node tree;
	struct mounts mounts;  /* all that the sandbox needs */
	struct strv read_only; /* parts of the folder that were mounted, relative to it */
	struct strv notes;
};

int workspace_plan(struct workspace *out, const struct bug_case *bug, const struct mounts *granted,
		   const struct limits *limits, int cancel, struct error *err);
int workspace_send(const struct workspace *workspace, struct link *link, struct error *err);
void workspace_clear(struct workspace *workspace);
