/* What tells who the operator is: home folders, and the names of the user and the machine. */
#pragma once

#include "privacy/finds.h"

struct own_names {
	struct strv homes, names;
	/* These match the names. They are not compiled if there is no name worth hiding. */
	struct pattern in_prose, in_code;
	struct strv sources; /* of those two */
};

/* Find the homes and the names of this user and this machine. */
void own_names_load(struct own_names *out);
/* The same from lists. Names that anyone might have, such as "root", are passed over. */
void own_names_init(struct own_names *out, const struct strv *homes, const struct strv *names);
/* Free the names and their patterns. */
void own_names_clear(struct own_names *own);

/* Append the operator's home folder, and whatever else looks like a person's. */
void find_home_folders(struct finds *out, const struct own_names *own, const char *text,
		       size_t len);
/* Append the names. In code one that is only a string, as in reduce="max", is passed over. */
void find_own_names(struct finds *out, struct own_names *own, const char *text, size_t len,
		    bool is_code);
