/*
 * An issue's text as a row of code, output and prose. Fences and their tags often lie, so each
 * line is judged by what it says.
 *
 *   markdown.c    fenced and unfenced stretches
 *   pieces.c      the code in a stretch
 *   transcript.c  the code in a session of Python or IPython
 *   named_files.c  the blocks that are given as files
 */
#pragma once

#include "issue/python.h"

/* The heading under which an attachment is added to the text. */
#define ATTACHMENT_HEADING "### Attached file"

enum piece_kind {
	PIECE_PROSE,
	PIECE_CODE,
	PIECE_OUTPUT
};

struct pieces {
	struct piece {
		enum piece_kind kind;
		struct str text;
		char *heading; /* of its section */
		char *lead;    /* the line of prose just before it, or "" */
		char *file;    /* the name of the file that it is part of; may be NULL */
		struct strv repairs;
		bool is_used_file; /* other code imports or opens that file */
		bool is_unfenced;  /* of output */
		bool continues;	   /* the session of the code before it */
	} * items;
	size_t count;
	struct map files; /* the whole text of each block that has a file's name */
	bool is_cut;	  /* the last fence is never closed */
};

/* Append the pieces of a Markdown text. */
void pieces_read(struct pieces *out, const char *markdown);
/* Free the pieces. */
void pieces_clear(struct pieces *pieces);

/* Between those files. */

/* The last piece if it is of that kind and `fresh` is false; else a new one. */
struct piece *pieces_open(struct pieces *, enum piece_kind, bool fresh);
/* Add a line of prose. A heading starts a new piece. */
void pieces_add_prose(struct pieces *, const char *typed);
/* Add the text within a fence, and keep it among `files` if it has a name. */
void pieces_add_block(struct pieces *, const char *text);
/* Set `is_used_file`, once all pieces have been added. */
void pieces_mark_used_files(struct pieces *);
/* Add the text within a fence, or between two. */
void pieces_add_stretch(struct pieces *, const char *typed, bool fenced);
/* Add a stretch as a session. Returns false, and adds nothing, if the text has no prompts. */
bool pieces_add_transcript(struct pieces *, const char *text, bool fenced);
/* List a change that was made to the code, once. */
void piece_note_repair(struct piece *, const char *repair);
/* Append a statement, or a notebook's magic, as plain Python. With `shown`, its value is printed.
 */
void piece_add_statement(struct piece *, const struct statement *, bool shown);
