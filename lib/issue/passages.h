/*
 * The parts of an issue in which a run's result may be found, and whether the reporter gives each
 * as what goes wrong or as what would be right.
 */
#pragma once

#include "framework/framework.h"
#include "issue/pieces.h"
#include "issue/values.h"

/* What the words around a value or a passage make of it. */
enum stance {
	STANCE_UNKNOWN,
	STANCE_SEEN,  /* it is what the reporter got */
	STANCE_RIGHT, /* it is wished for, or it is another library's */
	/* The script compares devices, and this is from the accelerator. */
	STANCE_OTHER_DEVICE,
};

enum passage_kind {
	PASSAGE_PROSE,
	PASSAGE_OUTPUT, /* pasted as it was printed */
	PASSAGE_COMMENT,
	PASSAGE_PICTURE,
};

struct passage {
	enum passage_kind kind;
	enum stance stance; /* of the whole, by the words that introduce it */
	char *text;
	char *code; /* the statement that a comment follows, trimmed; else NULL */
	struct values values;
	enum stance *stances; /* one for each value */
};

/* A zeroed list is empty. */
struct passages {
	struct passage *items;
	size_t count;
};

/* NOLINTBEGIN(*-parentheses) */
#define passages_foreach(each, list)                                                           \
	for (const struct passage *each = (list)->items; each < (list)->items + (list)->count; \
	     each++)
/* NOLINTEND(*-parentheses) */

/* What decides whose result a passage is. */
struct viewpoint {
	const struct project *subject; /* may be NULL */
	bool compiles;		       /* so an eager result is the right one */
	bool compares_devices;
};

/* Append one passage. */
void passages_add(struct passages *out, enum passage_kind kind, const char *text,
		  const struct viewpoint *viewpoint);
/* Append the passages of one text of the issue. */
void passages_add_pieces(struct passages *out, const struct pieces *pieces,
			 const struct viewpoint *viewpoint);
/* Free the passages, and leave the list empty. */
void passages_clear(struct passages *passages);

/* stance.c: what some words make of the result that follows them. */
enum stance stance_of_words(const char *words, const struct viewpoint *viewpoint);
/* stance.c: the same for the piece with that index, by its heading and the sentences around it. */
enum stance stance_of_piece(const struct pieces *pieces, size_t index,
			    const struct viewpoint *viewpoint);
/* stance.c: fill in the stance of each of a passage's values. */
void stances_of_values(struct passage *passage, const struct viewpoint *viewpoint);
