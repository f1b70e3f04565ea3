/* Between the scanner and the readers of each format. */
#pragma once

#include "base/pattern.h"
#include "base/text.h"
#include "framework/log_format.h"
#include "verdict/clues.h"
#include "verdict/scan.h"
#include "verdict/wording.h"

/* A reader of one line. It sees a block's first line only if clues.c has a clue for it. It returns
 * false to leave the line to the others. */
typedef bool line_reader(struct scanner *, const char *line);

struct scanner {
	scan_listener *listener;
	void *context;
	struct text_filter filter;
	struct str pending;
	struct clues clues;
	bool from_shell, unescaping;

	struct signatures found;
	struct signature draft; /* the failure being read */
	enum signature_role next_role;
	line_reader *inside; /* the reader of the block that we are in, or NULL */
	enum line_kind kind; /* of the current line; a reader may change it */
	size_t lines_inside;
	const struct log_format *log_format; /* of the native stack that we are in */

	char *prefix;	     /* what a logger put before each line of this block */
	size_t indent;	     /* of the block's first line */
	size_t strays;	     /* lines of other output within the block */
	bool headed;	     /* the block began with its proper heading */
	bool indented;	     /* its frames kept their indentation */
	bool numbered;	     /* its source lines have numbers, as IPython's do */
	bool expects_source; /* the last line was a frame */
	char *function, *source;

	size_t message_lines; /* how many more lines may belong to the last exception's message */
	bool wants_headline;  /* which has not begun yet */
	size_t since_crash;   /* lines since the last sign of a crash */
};

/* scan.c */

/* Start a block whose lines `reader` gets first, or leave the block for NULL. Clears the draft. */
void scan_enter(struct scanner *, line_reader *reader);
/* The last failure found, or NULL. */
struct signature *scan_last(struct scanner *);
/* Finish the draft as an exception. `message` is NULL if the line had no colon. */
void scan_add_exception(struct scanner *, const char *type, const char *message);

/* Give the listener `text` in place of the current line. */
void scan_replace_line(struct scanner *, const char *text);

/* scan_shell.c: traces, and commands that could not start */
line_reader read_shell_start;

/* scan_python.c: tracebacks of Python and IPython, and warnings */
line_reader read_python_start;
/* Whether the line is "Type" or "Type: message". If so, fills in the two and whether the name
 * sounds like an error. */
bool split_exception(struct strv *parts, bool *sounds_like_error, const char *line);

/* scan_pytest.c */
line_reader read_pytest_start;

/* scan_crash.c: shells, faulthandler, the C++ runtime and compilers */
line_reader read_crash_start;
/* The signal that a shell's or a handler's wording stands for, or 0. */
int signal_from_words(const char *words);
/* One crash is reported by several layers in a row; this returns the one that they share. */
struct signature *scan_crash(struct scanner *, int signal);

/* scan_gdb.c */
line_reader read_gdb_start;
/* At the end of the text, add the frame that was still being read, if any. */
void scan_gdb_finish(struct scanner *);

/* scan_framework.c: the formats of lib/framework */
line_reader read_framework_start;
