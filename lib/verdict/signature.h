/* A failure as it was printed, and whether two of them are the same one. */
#pragma once

#include "base/str.h"

enum signature_kind {
	SIGNATURE_EXCEPTION,
	SIGNATURE_SIGNAL,
	SIGNATURE_COMPILER,
	SIGNATURE_HANG,
	SIGNATURE_LAUNCH, /* a shell or Python could not start what it was given */
};

/* What the text around a failure says about it. */
enum signature_role {
	ROLE_PRINTED, /* a traceback, which may have been caught */
	ROLE_TASK,    /* it ended a test, a thread or a child process */
	ROLE_CHAINED, /* it led to the one after it */
	ROLE_IGNORED, /* "Exception ignored in", as Python shuts down */
	ROLE_BARE,    /* a lone "ValueError: ..." line */
};

struct frame {
	char *file, *function;
	char *source; /* may be NULL */
	long line;    /* only for showing; 0 if unknown */
};

struct signature {
	enum signature_kind kind;
	enum signature_role role;
	bool maybe_caught; /* ROLE_TASK only because a shell script may have hidden its end */
	/* It is expected because the very script that is judged failed so in another run. */
	bool is_of_same_script;
	char *type;	 /* of an exception */
	char *message;	 /* its first line; "" if there is none */
	struct str rest; /* the lines after it, which may run on into other output */
	int signal;
	struct frame *frames; /* outermost first */
	size_t frame_count;
	struct strv native; /* as printed, outermost first */
	/* The stack that the guest listed, borrowed while a crash is compared; may be NULL. */
	const struct native_stack *recorded;
};

/* The id of a kind of signature in JSON. */
const char *signature_kind_name(enum signature_kind kind);
/* A trimmed copy, short enough that a flood of tracebacks stays small in memory. */
char *frame_text(const char *text);
/* Add an innermost frame. `text` is the line that names it, which may hold its line number. */
void signature_add_frame(struct signature *, const char *file, const char *function,
			 const char *text);
/* A signature's innermost frame; NULL if it has none. */
struct frame *signature_innermost(const struct signature *);
/* "void phi::Kernel<float>(int)" is "phi::Kernel". */
char *symbol_without_types(const char *symbol);
/* "Type: message" or "SIGSEGV in symbol". */
char *signature_summary(const struct signature *);
/* The line after the message, which says more if that ends in a colon. */
char *signature_next_line(const struct signature *);
/* Whether it only says that something else failed, as "Error compiling objects" does. */
bool signature_is_wrapper(const struct signature *);
/* Free what a signature holds. */
void signature_clear(struct signature *);

/* In the order printed. A flood keeps its first and its last ones. */
struct signatures {
	struct signature *items;
	size_t count;
};

/* Takes the contents of `signature`. Returns its place, good until the next call. */
struct signature *signatures_add(struct signatures *, struct signature *signature);
/* Append the signatures of `from` to `to`, and leave `from` empty. */
void signatures_move(struct signatures *to, struct signatures *from);
/* The one that the text ends in, seen through wrappers; NULL if there is none. */
const struct signature *signatures_final(const struct signatures *);
/* Free the signatures. */
void signatures_clear(struct signatures *);
#define auto_signatures CLEANUP(signatures_clear)

enum likeness {
	UNLIKE,
	ALIKE_BUT_NUMBERS, /* the messages differ in numbers alone */
	ALIKE_BUT_PLACE,   /* the same error, from other frames */
	SAME,
};

/* likeness.c: How alike a logged failure and a seen one are. */
enum likeness signature_compare(const struct signature *wanted, const struct signature *seen);
/* likeness.c: Whether a frame is in a library, and not in a script of the reporter's own. */
bool in_library(const struct frame *frame);
/* likeness.c: A message without what varies between machines and runs. */
char *message_normalise(const char *message);
