/* A byte stream to the guest through a child process, such as bwrap or kubectl. */
#pragma once

#include "base/process.h"
#include "engine/engine.h"

/* Zeroed, it is closed. */
struct channel {
	pid_t pid;
	int stream, errors;
};

/* Start the process, away from the terminal. `env` is NULL for our own variables. */
int channel_open(struct channel *out, const struct strv *args, const struct strv *env,
		 struct error *err);
/* Send all of the bytes to the process. */
int channel_send(struct channel *channel, struct blob bytes, struct patience patience,
		 struct error *err);
/* Append at least one byte that the process wrote. The end of the stream is an error. */
int channel_receive(struct str *out, struct channel *channel, struct patience patience,
		    struct error *err);
/*
 * Hang up, and give the process that long to end. Returns whether it ended well. Unless
 * `last_words` is NULL, it is set to the last line of the process's standard error, or to NULL.
 */
bool channel_close(char **last_words, struct channel *channel, int64_t patience_ms);
