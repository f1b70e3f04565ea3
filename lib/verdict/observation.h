/* Everything that one trial showed. A crashing script is an observation, not an error. */
#pragma once

#include "policy/limits.h"
#include "verdict/facts.h"
#include "verdict/native.h"
#include "verdict/system_advice.h"
#include "verdict/timeline.h"
#include "verdict/watch.h"
#include "verdict/withheld.h"

enum ending {
	ENDED_BY_EXIT,
	ENDED_BY_SIGNAL,
	ENDED_BY_DEADLINE,
};

/* Whether the facts include those of a second trial, which traced the user's lines. */
enum tracing {
	NOT_TRACED,
	UNREVIEWED, /* whether that is needed could not be found out */
	TRACED,
	TRACED_IN_VAIN, /* that trial ended in another way, and so says nothing of this one */
};

struct observation {
	/* If this has a message the guest gave no report, and the ending below means nothing. */
	struct error broken;

	/* From the guest, which the script cannot forge. */
	enum ending ending;
	int status; /* the exit status or the signal */
	int64_t duration_ms, silence_ms;
	int64_t held_ms;     /* of the duration, spent waiting for its output to be taken */
	int64_t oom_kills;   /* -1 if the kernel does not say */
	bool oom_nearby;     /* it does not, and killed something on the machine for memory */
	bool left_processes; /* which were killed */
	int64_t refused_forks;
	int64_t cpu_limit;	/* in thousandths of a CPU; 0 for none */
	int64_t cpu_limited_ms; /* of the duration, spent at that limit */
	/* After the deadline, when a hang is expected. */
	bool ended_late, printed_late;
	struct strv full_folders;
	struct strv unreached_hosts, refused_calls; /* seen only under a seed */

	/* From inside the script's processes. */
	bool hooked;		    /* the command is Python, and our code ran in it */
	struct signatures uncaught; /* what ended that process, with its chain */
	struct signatures dumps;    /* the stacks of crashes, and of the deadline */
	char *stacks;		    /* those as text; may be NULL */
	struct native_stacks native;
	struct signatures printed; /* from standard output, then standard error */
	struct sightings sightings;
	struct facts facts;
	struct timeline timeline;
	enum tracing tracing;
	bool library_printed_nan; /* in the traced trial */
	bool connection_refused;  /* lately, and none has been made since */
	bool output_repeats;	  /* its last line is among the few before */
	char *marks;		  /* what a reduction's marks noted; may be NULL */
	int64_t marks_age_ms;	  /* how long before the end they last changed */
	char *last_words[2];	  /* the end of standard output, and of standard error */

	/* The circumstances. */
	struct limits limits;
	struct withheld withheld;
	enum system_source system_source;
	bool is_python, network, has_gpu;
	bool runs_no_script; /* no Python ran a file of the user's, so there is nothing to trace */
	bool quotes_traceback;	/* by its text, so one that it prints may be only that */
	bool launches_script;	/* by its text, it is a shell script that starts a Python file */
	bool runs_pip;		/* by its text */
	bool gpu_lacks_kernels; /* so any value or error may be the sandbox's doing */
	bool never_compiled;	/* though its mode was one of a compiler */
	char *unfit_python;	/* how the script's header rules this Python out, or NULL */
	/* Borrowed: the module in whose import the run failed, if that fails by itself too. */
	const char *broken_import;
	/* Has a message if the run was not what was asked for, as on the CPU in place of a GPU. */
	struct error doubt;
	bool doubt_explains_failure; /* so that even an expected one is no evidence */
};

/* Free what an observation holds. */
void observation_clear(struct observation *seen);

enum failure_kind {
	FAILURE_NONE,
	FAILURE_EXCEPTION,
	FAILURE_SIGNAL,
	FAILURE_EXIT,
	FAILURE_TIMEOUT,
	FAILURE_OOM,
};

struct failure {
	enum failure_kind kind;
	char *summary; /* failures are compared by it, so it is never translated */
	/* Borrowed from the observation; may be NULL. For an exit, the last error printed. */
	const struct signature *signature;
	int signal; /* of FAILURE_SIGNAL */
};

/* How the run failed, if it did. */
struct failure failure_of(const struct observation *seen);
/* The native stack of a crash or a hang; for another failure, of a child that crashed. Or NULL. */
const struct native_stack *failure_native(const struct failure *, const struct observation *seen);
/* The id of a kind of failure in JSON and in hints.conf. */
const char *failure_kind_name(enum failure_kind kind);
/* The last crash by that signal in a list, or NULL. Signal 0 means any. */
const struct signature *find_crash(const struct signatures *list, int signal);
