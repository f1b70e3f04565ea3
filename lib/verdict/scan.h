/*
 * Finds failures in a stream of output, in constant memory. A pasted log and a
 * live run go through this same reader, so they cannot disagree about a format.
 */
#pragma once

#include "verdict/signature.h"

enum line_kind {
	LINE_OUTPUT,	  /* the script's own words, or an exception's */
	LINE_QUOTED,	  /* a frame, or source that a traceback or a warning quotes */
	LINE_WARNING,	  /* the text of a warning */
	LINE_DEPRECATION, /* of one about a deprecation */
};

/* Gets all of the text that is not LINE_QUOTED, in order, without escape sequences. */
typedef void scan_listener(void *context, const char *text, size_t len, enum line_kind kind);

struct scanner;

/* Start reading a stream. `listener` may be NULL. `from_shell` says that lines like "+ command" are
 * a trace. */
struct scanner *scanner_new(scan_listener *listener, void *context, bool from_shell);
/* Read the next bytes of the stream, which may end anywhere. */
void scanner_feed(struct scanner *scanner, const char *bytes, size_t len);
/* Append what was found to `out`, and free the scanner. */
void scanner_finish(struct signatures *out, struct scanner *scanner);

/* Append the failures of a whole text to `out`. */
void scan_text(struct signatures *out, const char *text, scan_listener *listener, void *context);
