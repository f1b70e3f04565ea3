/*
 * The guest: PID 1 of the sandbox, static, needing nothing from the image.
 *
 *   main.c       reads requests until the client goes away
 *   channel.c    the stream to the client, on standard input and output
 *   facts.c      what the kernel says is enforced, and which limits were hit
 *   cpu.c        how long a command ran at a CPU limit
 *   memory.c     samples a command's memory, for a leak
 *   files.c      files in, and what a command wrote out
 *   settle.c     what every command inherits, and what is closed to it
 *   damage.c     whether the installed packages are intact
 *   launch.c     starts a command
 *   filters.c    its seccomp programs
 *   traps.c      answers the calls that those trap: entropy, and refusals
 *   loopback.c   sockets that reach nothing but the sandbox
 *   streams.c    the seed's bytes, for each thread and process
 *   server.c     a command that stays, and forks warm trials
 *   snapshot.c   clean files for each of those
 *   processes.c  ids, and signals to all
 *   supervise.c  relays its output, enforces its deadline, reports its end
 *   watchdog.c   keeps the limits that the kernel does not
 *   terminal.c   a pseudo-terminal, for a shell
 *   notes.c      Python stacks, and what else the injected Python wrote down
 *   hang.c       copies the stack of a thread at the deadline
 *   native.c     lists the C and C++ frames of that, and of crashes
 *
 * Commands run as the same user. They cannot reach the channel because the guest
 * is not dumpable, and cannot kill it because it is PID 1. They can starve it of
 * time or memory; that loses the report, which is never taken for a result.
 */
#pragma once

#include <sys/types.h>
#include <time.h>

#include "base/clock.h"
#include "base/file.h"
#include "wire/wire.h"

/* ---- channel.c. Whatever finds the client gone exits, which ends every process here. */

/* Make standard input and output the channel, and start taking signals. */
void channel_open(void);
/* Echo the client's knocks until its welcome comes; see GUEST_AWAITS_KNOCK. */
void channel_await_knock(void);
/* Wait for a frame. The guest exits if none comes in that time. */
void channel_receive(struct wire_frame *out, int64_t patience_ms);
/* Take a frame without waiting. Returns whether a whole one had come. */
bool channel_poll(struct wire_frame *out);
/* Send a frame. Returns how long a client that was not reading held this up, in milliseconds. */
int64_t channel_send(enum wire_type type, const void *payload, size_t len);
/* Tell the client what failed, with errno's reason, and exit. */
_Noreturn void give_up(const char *format, ...) PRINTF(1, 2);
/* A descriptor that is readable when a child has changed state or the engine wants the sandbox to
 * stop. */
int signals_fd(void);
/* Take in the pending signals. Returns whether a child had changed state. */
bool signals_drain(void);

/* ---- facts.c */

struct limit_counts {
	int64_t oom_kills, refused_forks; /* -1 where the kernel does not say */
	int64_t machines_oom_kills;
};

/* Add to the greeting what the sandbox really enforces. */
void facts_describe(struct str *fields);
/* How often each limit has been reached so far. */
struct limit_counts facts_count_limits(void);
/* Add to a result the limits that were reached since `before`. */
void facts_describe_limits(struct str *fields, struct limit_counts before);
/* The text after "KEY" on a line of a small kernel file, or NULL. */
char *facts_lookup(const char *path, const char *key);

/* ---- cpu.c */

/* The sandbox's CPU limit, in thousandths of a CPU; -1 if it has none. */
int64_t cpu_limit(void);
/* Start counting, as a command starts. */
void cpu_begin(void);
/* Count the stretch since the last call. Call it about once a second. */
void cpu_sample(void);
/* If there is a limit, add it and the time spent at it to a result. */
void cpu_describe(struct str *fields);

/* ---- memory.c */

/* Forget the last samples, as a command starts. */
void memory_begin(bool is_wanted);
/* Take a sample if it is time. Returns when the next is due, in terms of now_ms(). */
int64_t memory_sample_if_due(void);
/* Add the samples to a result, if there are any. */
void memory_describe(struct str *fields);

/* ---- files.c */

/* Make the file, folder or link that a WIRE_ENTRY describes. */
void files_begin_entry(const struct str *fields);
/* Append to the file that the last entry began. */
void files_add_data(const struct str *bytes);
/* Finish the last file. If `mark`, whatever changes after this is the command's work. */
void files_settle(bool mark);
/* Send the files that the command wrote in the workspace, and then WIRE_DONE. */
void files_send_changes(const char *folder);

/* ---- settle.c */

/* Answer WIRE_SETTLE. */
void settle(const struct str *request);
/*
 * Apply the request's `env` fields to this process. NAME=VALUE sets a variable, and NAME unsets it.
 * NAME+=VALUE puts a path first in a list, and NAME>=VALUE last.
 */
void settle_variables(const struct str *request);

/* ---- damage.c */

/* The name of a file of the layer in that folder that is not as it was installed, or NULL. */
char *damage_find(const char *layer);

/* ---- launch.c */

struct child {
	pid_t pid;
	int output[2];		       /* its standard output and error */
	bool on_terminal;	       /* then output[0] is that, and also its input */
	int exec_error;		       /* errno, if it never started */
	int control;		       /* to a fork server; otherwise -1 */
	bool trapped, fixed_addresses; /* what a seeded command was granted */
};

/* Start the command of a WIRE_RUN, under the seccomp programs. */
struct child launch(const struct str *request);

/* ---- filters.c */

/* Keep the next of the programs, in the order of enum filter. */
void filters_add(const struct str *program);
/*
 * In the child, install the programs. `*listener` is -1 if traps were not wanted, or the kernel
 * refuses them.
 */
int filters_install(int *listener, bool with_traps);

/* ---- traps.c */

/* Take over a filter's listener, which may be -1, in place of the last one. */
void traps_listen(int fd);
/* The listener to poll; -1 if there is none. */
int traps_fd(void);
/* Forget the last counts, and start the streams of `seed`, before a command or a warm trial. */
void traps_reset(int64_t seed);
/* Answer one call, if one is waiting. */
void traps_serve(void);
/* Add to a result the draws, the hosts that were not reached, and the refused calls. */
void traps_describe(struct str *fields);

/* ---- loopback.c */

struct seccomp_notif;
/* Answer a trapped socket(). Returns the caller's new descriptor, or an errno below zero. */
int loopback_give_socket(int listener, const struct seccomp_notif *call);

/* ---- streams.c. An id is a thread's. */

/* Forget every thread, and derive the streams from `seed`. */
void streams_start(uint64_t seed);
/* Give a thread that has just started its stream. */
void streams_meet(pid_t id);
/* Fill `words` from a thread's stream. */
void streams_draw(pid_t id, uint64_t *words, size_t count);
/* Obey CONTROL_BEGIN of wire/control.h. */
void streams_begin(pid_t id);
/* Obey CONTROL_ENTER. Returns false if streams are nested too deeply. */
bool streams_enter(pid_t id, uint64_t name);
/* Obey CONTROL_LEAVE. */
void streams_leave(pid_t id);
/* Whether a thread is importing a library, or was started by an import. */
bool streams_is_importing(pid_t id);

/* ---- server.c */

/* Remember this command as the fork server. */
void server_keep(const struct child *child);
/* The fork server; NULL if there is none. */
const struct child *server_running(void);
/* Hang up on the fork server, and forget it. */
void server_forget(void);
/* Ask the fork server for a trial with that seed. */
void server_fork(int64_t seed);
/* Take a number from the fork server without waiting. Returns whether one had come. */
bool server_answers(int64_t *number, int control);

/* ---- snapshot.c */

/* Note the files that are there before the first warm trial. */
void snapshot_take(void);
/* Remove what is new or changed. Returns whether all of the snapshot is still there. */
bool snapshot_restore(void);

/* ---- processes.c */

struct process_list {
	pid_t *ids;
	size_t count;
};

/* List every process but the guest and `spared`, in order. */
void processes_list(struct process_list *out, pid_t spared);
/* Free the list. */
void process_list_clear(struct process_list *list);
/* As facts_lookup, in one of a process's files. */
char *process_lookup(pid_t id, const char *file, const char *key);
/* The id that the kernel gave out last. */
pid_t processes_last_id(void);
/* Use up ids, so that the next process has this one. */
void processes_skip_to(pid_t id);
/* Signal all but the guest and `spared`. Returns how many there were. */
size_t processes_signal(int number, pid_t spared);

/* ---- terminal.c */

/* Open a pseudo-terminal with the `rows` and `columns` of `size`. ends[0] is the guest's. */
void terminal_open(int ends[2], const struct str *size);
/* Pass on the client's keys and sizes. Returns whether some keys must wait for the command to read.
 */
bool terminal_serve(int master);

/* ---- watchdog.c */

#define WATCHDOG_MS 50
/* Take the limits of a WIRE_WATCH. */
void watchdog_set(const struct str *limits);
/* Whether there is any limit to watch. */
bool watchdog_is_set(void);
/* In the child, have the kernel stop a fork bomb that would outrun the watchdog. */
void watchdog_confine(void);
/* Kill what is over a limit, and say so in `fields`. */
void watchdog_check(struct str *fields);

/* ---- supervise.c */

/* Answer WIRE_RUN: run the command to its end, and send its output and its result. */
void supervise(const struct str *request);
/* Answer WIRE_FORK in the same way, with a trial from the fork server. */
void supervise_fork(const struct str *request);

/* ---- notes.c */

/* Empty the notes, before a command or a warm trial. */
void notes_reset(void);
/* Have each Python process but `spared` add its stack to the notes. */
void notes_dump_stacks(pid_t spared);
/* Have each Python process watch its own loops: see python/_repro_progress.py. Returns whether
 * there is any. */
bool notes_ask_about_progress(void);

enum looping {
	LOOPING_UNKNOWN, /* none has answered: a long call of native code delays that */
	LOOPING_NOT,
	LOOPING_WATCHED, /* a loop that must end is running */
	LOOPING_ADVANCED,
};

/* What those processes have seen so far. */
enum looping notes_looping(void);
/* Add to a result how long ago a reduction's marks were written, and a connection refused. */
void notes_describe_age(struct str *fields);
/* Add to a result each note that is not empty. */
void notes_describe(struct str *fields);

/* ---- hang.c */

/* Append the stack of the thread that likeliest hangs, laid out as in unwind/stack_copy.h. */
void hang_copy_stack(struct str *out, pid_t spared);

/* ---- native.c */

/* Remove the stacks of earlier crashes. */
void native_reset(void);
/* Add to a result the frames of `hang`, which may be empty, and of each crash since the reset. */
void native_describe(struct str *fields, const struct str *hang);
