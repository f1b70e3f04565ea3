/*
 * What a framework adds to a log, where that takes code to read. Each such framework has one file
 * here, and log_formats.c lists them. A reader only says what a line is; lib/verdict acts on that.
 */
#pragma once

#include "base/pattern.h"

enum log_line_kind {
	LOG_LINE_OTHER,	       /* not of this format */
	LOG_LINE_LAYOUT,       /* of this format, and says nothing */
	LOG_LINE_TITLE,	       /* a heading within an exception's message */
	LOG_LINE_SOURCE_PLACE, /* names a place in the source, which the next line quotes */
	LOG_LINE_STACK_START,  /* a native stack follows */
	LOG_LINE_STACK_FRAME,  /* `text` is a frame's symbol */
	LOG_LINE_CRASH,	       /* `text` names or describes a signal */
};

struct log_line {
	enum log_line_kind kind;
	char *text; /* the caller frees it; NULL for most kinds */
};

struct log_format {
	/* Outside a message, a line is read only if it has a clue. Each has at least four bytes. */
	const char *clues[4];
	struct log_line (*read_line)(const char *line);
	/* Reads the lines after LOG_LINE_STACK_START, up to the first LOG_LINE_OTHER. */
	struct log_line (*read_stack_line)(const char *line);
	/* Matches where its lines start within a log that lost its line breaks. May be NULL. */
	struct pattern *line_starts;
};

/* In the order in which they are asked. Ends with NULL. */
extern const struct log_format *const log_formats[];
