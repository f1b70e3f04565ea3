/* A child process that runs one tool's command. That of `run` may stay, to answer again warm. */
#pragma once

#include <sys/types.h>

#include "mcp_tools.h"

/* The server sets this to its pid, so that a child ends when it does. */
#define SERVER_VARIABLE "REPRO_SERVER"

struct worker {
	pid_t pid;
	int input, output, errors; /* -1 once closed */
	char *folder;		   /* has the call's files */
	char *standby_key;	   /* what a later call must share; NULL if it does not stay */
	const struct cli_command *command;
	struct str printed; /* since the last answer, like `said` */
	struct str said;

	/* Of the call that it is answering. With no `id`, it is idle, or was cancelled. */
	json_t *id, *progress_token;
	int64_t began, last_progress, progress;
};

/* What a call must share with an idle worker to be given to it; NULL if it can have none. */
char *worker_key(const struct tool_call *call);
/* Start a worker on a call. It stays if it is given a key. Close it even if this fails. */
int worker_start(struct worker *out, const struct tool_call *call, const char *standby_key,
		 struct error *err);
/* Give an idle worker another call that has its key. */
int worker_continue(struct worker *worker, const struct tool_call *call, struct error *err);
/* Take what one of its streams has. At its end the stream is closed. */
void worker_read(struct worker *worker, bool is_errors);
/* Forget the call that it was answering. */
void worker_forget_call(struct worker *worker);
/* Have it stop, and answer nothing more. */
void worker_dismiss(struct worker *worker);
/* Wait for it to end, and free it. */
void worker_close(struct worker *worker);
/* In a child: end when the server does, even if that is killed. */
void worker_follow_server(void);
