/* Image references: [REGISTRY/]REPOSITORY[:TAG][@DIGEST]. */
#pragma once

#include "base/error.h"

#define DOCKER_HUB "docker.io"
#define LONGEST_REFERENCE 500

/* As Docker completes it: "python" is docker.io, library/python, latest. */
struct reference {
	char *registry, *repository;
	char *tag;    /* NULL only if there is a digest */
	char *digest; /* may be NULL */
};

/* Split a reference into its parts, and complete them. */
int reference_parse(struct reference *out, const char *text, struct error *err);
/* The complete spelling. With a digest the tag is left out, as engines ignore it. */
char *reference_text(const struct reference *ref);
/* Whether `text`, which may be NULL, is "sha256:" and 64 hexadecimal digits. */
bool is_digest(const char *text);
/* Free the reference, and leave it empty. */
void reference_clear(struct reference *ref);
#define auto_reference CLEANUP(reference_clear)
