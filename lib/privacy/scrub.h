/*
 * Taking what is private out of text that is about to be made public.
 *
 * A scrubber first learns from every text, and then scrubs each. So a value that one text shows to
 * be a secret, as in `password = "..."`, is also removed from those that print it with no name.
 */
#pragma once

#include "base/map.h"
#include "privacy/identity.h"
#include "privacy/mark.h"
#include "privacy/values.h"

enum text_kind {
	TEXT_PROSE, /* output, messages and logs */
	TEXT_CODE,  /* where a word may be a variable or a plain string */
	TEXT_FILE,  /* any other file that a script may read: its plain strings are code's too */
	TEXT_DATA,  /* where the user's name is needed, or is there by chance: that is left alone */
};

/* How the text of a file of this name is read. */
enum text_kind file_text_kind(const char *path);

/* A zeroed one knows only what patterns find. */
struct scrubber {
	struct own_names own;
	struct known_values known;
	struct secret_marks marks; /* of secrets that no text has shown yet */
	struct map marked;	   /* the hash of every mark that was ever added */
	char *marks_key;	   /* may be NULL */
	struct strv kept;	   /* names and values that the operator says are not private */
};

/* Make a scrubber that knows this user's names and secret variables. `kept` is what --keep says, or
 * NULL. */
void scrubber_init(struct scrubber *out, const struct strv *kept);
/* Free what the scrubber owns. */
void scrubber_clear(struct scrubber *scrubber);
#define auto_scrubber CLEANUP(scrubber_clear)

/* Remove this value wherever it is, unless it is kept. */
void scrubber_add_value(struct scrubber *scrubber, const char *value);
/* The same for the values that these marks stand for, once a text shows them. */
void scrubber_add_secret_marks(struct scrubber *scrubber, const struct secret_marks *marks);
/* Remember the secrets that this text shows. Returns whether it has any that are not kept. */
bool scrubber_learn(struct scrubber *scrubber, const char *text, size_t len, enum text_kind kind);
/* Keep all that would be removed from this text, here and everywhere else. */
void scrubber_keep_all_in(struct scrubber *scrubber, const char *text, size_t len,
			  enum text_kind kind);

/* The kinds of what the text has among the learnt values, home folders and names. */
unsigned scrubber_recognise(struct scrubber *scrubber, const char *text, size_t len,
			    enum text_kind kind);
/* Append the text with all that is private replaced. Returns the kinds that were; 0 for none. */
unsigned scrub(struct str *out, struct scrubber *scrubber, const char *text, size_t len,
	       enum text_kind kind);
