/* The one way to start a child process. */
#pragma once

#include <sys/types.h>

#include "base/clock.h"
#include "base/str.h"

/* Receives a piece of what a command printed. */
typedef void output_handler(void *context, bool is_stderr, const char *bytes, size_t len);

struct spawn {
	const struct strv *args; /* the first is sought on PATH */
	const struct strv *env;	 /* NULL for our own */
	int in, out, errors;	 /* its standard streams; -1 for /dev/null */
	bool detached;		 /* out of reach of the terminal, and of its Ctrl-C */
	const char *dir;	 /* NULL for "/" */
};

/* Start a program. One that does not exist is ERROR_NOT_FOUND. */
int process_start(pid_t *out, const struct spawn *spawn, struct error *err);
/* Wait for a process, and kill it if that takes longer than `ms`. Returns whether it exited 0. */
bool process_finish(pid_t pid, int64_t ms);

/*
 * Run a program to its end, with `input` (may be NULL) as its standard input. If it
 * fails, so does this, with the last line that it printed.
 */
int process_run(struct str *output, const struct strv *args, const char *input,
		struct patience patience, struct error *err);
/* As process_run(), with `env` for the program's variables. NULL stands for our own. */
int process_run_with(struct str *output, const struct strv *args, const struct strv *env,
		     const char *input, struct patience patience, struct error *err);

/*
 * Run a program with no input, passing on its output as it comes, and set its wait status. It and
 * whatever it has started are killed at its end, and when patience runs out.
 */
int process_follow(int *status, const struct spawn *spawn, output_handler *on_output, void *context,
		   struct patience, struct error *err);

/* A file in memory, to give a child as a stream; -1 on failure. */
int scratch_file(void);
/* The last line in a scratch file, safe to show; NULL if it has none. */
char *scratch_file_last_line(int fd);
