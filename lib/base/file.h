/* Paths and whole files. */
#pragma once

#include <dirent.h>
#include <sys/types.h>

#include "base/error.h"
#include "base/str.h"

/* `name` inside `dir`. If either is "", the result is the other. */
char *path_join(const char *dir, const char *name);
/* The last component of a path; points into `path`. */
const char *path_name(const char *path);
/* A path without its last component; "." if it has only one. */
char *path_parent(const char *path);
/* `path` relative to `dir` ("" for `dir` itself), or NULL if it lies elsewhere. */
const char *path_within(const char *path, const char *dir);
/* Whether anything is at `path`. A link is followed. */
bool path_exists(const char *path);

enum user_folder {
	FOLDER_CONFIG,
	FOLDER_DATA,
	FOLDER_CACHE,
};

/* The operator's home folder; "/" if there is none. */
const char *home_folder(void);
/* `name` in repro's part of an XDG folder. Creates nothing. */
char *user_path(enum user_folder folder, const char *name);

/* Create a folder and those above it. One that exists is no error. */
int make_folders(const char *path, mode_t mode, struct error *err);
/* The names in a folder, sorted, without "." and "..". */
int list_folder(struct strv *out, const char *path, struct error *err);

/* Remove a file, or a folder and all in it, following no link. One that is absent is no error. */
int remove_tree(const char *path, struct error *err);
/* A new, private folder in the cache. `repro gc` removes those that a killed process left. */
int scratch_folder_make(char **out, struct error *err);
/* Remove a scratch folder, and free its name, which may be NULL. */
void scratch_folder_remove(char **folder);
#define auto_scratch CLEANUP(scratch_folder_remove)
/* The disk space that a file, or a folder and all in it, takes. */
int64_t tree_size(const char *path);

/* Append a file to `out`. One of more than `limit` bytes is an error. */
int file_read(struct str *out, const char *path, int64_t limit, struct error *err);
/* As file_read(), but a link, a pipe, a device or a folder at `path` is an error. */
int file_read_plain(struct str *out, const char *path, int64_t limit, struct error *err);
/* As file_read(), from a descriptor. `path` names it in errors. */
int stream_read(struct str *out, int fd, const char *path, int64_t limit, struct error *err);

/* A file being written under another name, so that its own name only ever has a whole file. */
struct draft {
	char *path, *temporary;
	int fd;
};

/* Begin a file. The umask applies to `mode`. Clear the draft even if this fails. */
int draft_open(struct draft *out, const char *path, mode_t mode, struct error *err);
/* Append to the draft. A full disk is ERROR_NO_SPACE. */
int draft_write(struct draft *, const void *bytes, size_t len, struct error *err);
/* Give the draft its name, in place of any file that has it. */
int draft_finish(struct draft *, struct error *err);
/* Free the draft, and remove its file unless it was finished. */
void draft_clear(struct draft *);
#define auto_draft CLEANUP(draft_clear)

/* Write one of repro's own files, and its folders. Even a crash leaves the old or the new whole. */
int file_replace(const char *path, const void *bytes, size_t len, mode_t mode, struct error *err);
/*
 * Write a whole file that the user named. A link is followed, and an old file keeps its mode; a new
 * one gets `mode` less the umask. A pipe or a device is simply written to.
 */
int file_write_output(const char *path, const void *bytes, size_t len, mode_t mode,
		      struct error *err);
/* Fail now if file_write_output() would lack the permission later. */
int file_check_output(const char *path, struct error *err);
/* Write every byte, waiting if need be. Fails with -1 and errno set. */
int write_all(int fd, const void *bytes, size_t len);

/* For auto_closedir. */
static inline void close_dir(DIR **dir)
{
	if (*dir)
		closedir(*dir);
}
#define auto_closedir CLEANUP(close_dir)
