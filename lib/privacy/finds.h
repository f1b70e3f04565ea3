/*
 * The private parts of a text, and the searches for secrets that need no knowledge of their values.
 *
 *   shapes.c  by a secret's own shape, or by a fixed phrase around it
 *   named.c   by the name that it is given
 */
#pragma once

#include "base/pattern.h"

/* What takes the place of a secret. */
#define REMOVED "REMOVED"

/* Each is a bit, so that a set of kinds is an `unsigned`. */
enum private_kind {
	PRIVATE_PATH = 1 << 0,	/* a home folder */
	PRIVATE_NAME = 1 << 1,	/* of the operator or of the machine */
	PRIVATE_TOKEN = 1 << 2, /* any secret, or the value of a private variable */
	PRIVATE_LOGIN = 1 << 3, /* the "user:password@" of a URL */
};

struct finds {
	struct find {
		enum private_kind kind;
		struct span span; /* what is to be replaced */
		struct span name; /* the name that the text gives it; empty if there is none */
	} * items;
	size_t count;
};

/* Append a find that has no name. */
void finds_add(struct finds *finds, enum private_kind kind, struct span span);
/* Append each match. If the pattern gives up, the rest of the text counts as one. */
void finds_add_matches(struct finds *finds, enum private_kind kind, struct pattern *pattern,
		       const char *text, size_t len);
/* Free the list, and zero it. */
void finds_clear(struct finds *finds);
#define auto_finds CLEANUP(finds_clear)

/* A copy of that part of `text`. */
char *span_text(const char *text, struct span span);

/* Append the tokens of known services, private keys, logins and the like. */
void find_secrets_by_shape(struct finds *out, const char *text, size_t len);
/* Append the values that are given a secret's name. In code, `secret = word` names a variable. */
void find_secrets_by_name(struct finds *out, const char *text, size_t len, bool is_code);
