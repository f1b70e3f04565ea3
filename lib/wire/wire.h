/*
 * The framing between the client and the guest; docs/architecture.md has the
 * conversation. A frame is a type byte, a 24-bit big-endian length and a payload.
 * Payloads are raw bytes, or fields: "name=value" strings that each end in NUL.
 *
 * Both sides are built together, so there is no version to negotiate.
 */
#pragma once

#include "base/error.h"
#include "base/str.h"

#define WIRE_HEADER 4
#define WIRE_MAX_PAYLOAD (4 * MIB)
#define WIRE_BLOCK (64 * KIB) /* output and files travel in pieces of this size */
#define WIRE_PULSE_MS 1000

/* Places in the sandbox that both sides know. */
#define GUEST_WORKSPACE "/workspace"
#define GUEST_HOME "/home/repro"
#define GUEST_RUNTIME "/run/repro"
#define GUEST_SCRATCH_FOLDERS GUEST_WORKSPACE, GUEST_HOME, GUEST_RUNTIME, "/tmp", "/var/tmp"
/* Files that the injected Python leaves for the guest to forward. */
#define GUEST_NOTES GUEST_RUNTIME "/notes"
/* Asks a Python process to add its stack to the notes. */
#define GUEST_STACK_SIGNAL 62
/* Asks a Python process whether its loops still advance. */
#define GUEST_PROGRESS_SIGNAL 60

/* The descriptor on which a fork server gets its requests. */
#define GUEST_SERVER_FD 198

/*
 * Attaching to a running container misses what it has printed. With this argument the guest echoes
 * each knock, so that the client knows when it is heard, and starts after echoing the welcome.
 */
#define GUEST_AWAITS_KNOCK "--await-knock"
#define GUEST_KNOCK "?"
#define GUEST_WELCOME "!"

/* In the order sent. A command gets the first two, and one of the others. */
enum filter {
	FILTER_ALLOWED,
	FILTER_ARGUMENTS,
	FILTER_TRAPS,
	FILTER_NO_TRAPS,
	FILTER_COUNT
};

enum wire_type {
	/* To the guest. */
	WIRE_FILTER = 'F', /* the next of the seccomp programs */
	WIRE_RUN = 'R',	  /* arg..., env..., dir, timeout, grace, seed, serves, will_collect, input,
			     rows, columns, samples_memory */
	WIRE_FORK = 'G',  /* seed, timeout, new_files: a trial from the command that serves */
	WIRE_WATCH = 'L', /* memory, processes, scratch: limits for the guest to keep itself */
	WIRE_KEYS = 'K',  /* raw: input for the running command's terminal */
	WIRE_RESIZE = 'W',  /* rows, columns */
	WIRE_COLLECT = 'C', /* raw, a folder: send what the last command wrote there, then DONE */
	/* Either way. */
	WIRE_SETTLE = 'S', /* env..., open_files, as_root; answered by open_files, closed...,
			      closed_python... */
	WIRE_ENTRY = 'N',  /* kind (file, folder or link), path, mode, mtime, target */
	WIRE_DATA = 'D',   /* more of the file that the last ENTRY began */
	/* From the guest. */
	WIRE_HELLO = 'H',  /* what the sandbox really enforces; see cmd/guest/facts.c */
	WIRE_STDOUT = '1', /* raw */
	WIRE_STDERR = '2', /* raw */
	WIRE_PULSE = 'P',  /* no payload: the command is still running */
	WIRE_RESULT = 'E', /* how the command ended; see cmd/guest/supervise.c */
	WIRE_DONE = 'Z',   /* no payload */
	WIRE_FAULT = '!',  /* raw: why the guest is giving up */
};

struct wire_frame {
	enum wire_type type;
	struct str payload;
};

/* Free a frame's payload. */
void wire_frame_clear(struct wire_frame *frame);
#define auto_frame CLEANUP(wire_frame_clear)

/* Append a whole frame to `out`. The payload must fit WIRE_MAX_PAYLOAD. */
void wire_encode(struct str *out, enum wire_type type, const void *payload, size_t len);
/* Move the first frame of `in` to `out`. Returns 1, or 0 if it is not all there yet. */
int wire_decode(struct wire_frame *out, struct str *in, struct error *err);

/* Append a field to a payload. */
void wire_put(struct str *fields, const char *name, const char *value);
/* Append a field whose value is a number. */
void wire_put_number(struct str *fields, const char *name, int64_t value);
/* Append a field of that name for each value. */
void wire_put_each(struct str *fields, const char *name, const struct strv *values);

/* The first value of that name, or NULL. */
const char *wire_get(const struct str *fields, const char *name);
/* The first value of that name as a number; `fallback` if there is no such number. */
int64_t wire_get_number(const struct str *fields, const char *name, int64_t fallback);
/* Append every value of that name. */
void wire_get_each(struct strv *out, const struct str *fields, const char *name);
