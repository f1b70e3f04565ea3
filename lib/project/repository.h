/*
 * The git repository of --project. Its objects are read through a bare repository in the cache, so
 * the operator's checkout is never written to, and none of its settings or hooks is obeyed.
 */
#pragma once

#include "base/error.h"
#include "base/progress.h"
#include "base/str.h"

/* It owns its texts. */
struct repository {
	char *source;  /* a URL, or the absolute path of a checkout */
	char *ref;     /* what followed the @; may be NULL */
	char *git_dir; /* ours */
	bool is_local;
	int cancel;
};

/* Read "PATH|URL[@REF]", and fetch what is needed: with `with_history`, every commit. */
int repository_open(struct repository *out, const char *given, bool with_history,
		    struct progress *progress, int cancel, struct error *err);
/* Free a repository's members. */
void repository_clear(struct repository *repository);
#define auto_repository CLEANUP(repository_clear)

/* The full hash of a revision; with NULL, of the repository's own ref, or else of its HEAD. */
int repository_resolve(char **out, const struct repository *repository, const char *revision,
		       struct error *err);
/* The hash of the tree that a checkout's files are in now: the tracked ones, and new Python files.
 */
int repository_working_tree(char **out, const struct repository *repository, const char *commit,
			    struct error *err);
/* Run git on our repository, with the arguments up to a NULL. `output` may be NULL. */
int repository_git(struct str *output, const struct repository *repository, struct error *err, ...)
	__attribute__((sentinel));
/* The same, with a list of arguments. */
int repository_git_with(struct str *output, const struct repository *repository,
			const struct strv *arguments, struct error *err);
/* The page of a commit on its forge; NULL if there is no telling. */
char *repository_link(const struct repository *repository, const char *commit);
