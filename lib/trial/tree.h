/*
 * Decides how each file of the script's folder reaches the sandbox. As much as
 * fits is copied, so that it is writable there. The heaviest parts are shared:
 * mounted read-only where they belong.
 */
#pragma once

#include <sys/stat.h>

#include "policy/limits.h"

/* How a file or a folder gets into the sandbox. */
enum carriage {
	COPIED,
	SHARED,
	/* One of too many large files at the top: a link into one mount of the whole folder. */
	LINKED,
};

struct node {
	char *name;
	mode_t mode;
	int64_t mtime;
	enum carriage carriage;
	struct node *children;
	size_t child_count;

	/* Of this node and all below it. */
	int64_t bytes, entries; /* to copy */
	size_t mounts;
	/* It holds a socket, another file system or what is left out, so cannot be mounted whole.
	 */
	bool unsafe;
	bool unreadable; /* by the sandbox's user, were it mounted */
};

/* The credential files that a folder has, relative to it. */
struct credential_files {
	struct strv withheld;
	struct strv let_in; /* because the operator named them */
};

struct tree_rules {
	const char *script; /* a host path that must be copied; may be NULL */
	struct identity user;
	const struct limits *limits;
	bool can_share; /* otherwise all of it must fit the limit on copying */
	int cancel;
	/* The credential files and folders to let in, relative to the folder; "" is all of it. */
	const struct strv *allowed;
};

/*
 * Walk `folder` and decide how each part is carried. `notes` gets what the operator should know,
 * such as files that were left out.
 */
int tree_plan(struct node *out, struct credential_files *credentials, struct strv *notes,
	      const char *folder, const struct tree_rules *rules, struct error *err);
/* Free a node and all below it, and leave it empty. */
void node_clear(struct node *node);
