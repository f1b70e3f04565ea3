/* Whether a name, and the value that it is given, look like those of a secret. */
#pragma once

#include "base/str.h"

/* Shorter values are too common to be told from other text. */
#define SHORTEST_SECRET 4

/* What a value must look like to be taken for a secret. Each level accepts more than the last. */
enum suspicion {
	SUSPECT_NOTHING,
	SUSPECT_RANDOM,	   /* `key` is mostly a dictionary's, so only a long random value counts */
	SUSPECT_GENERATED, /* `token` is often a language model's, so words do not count */
	SUSPECT_ANYTHING,  /* `password` or `api_key`: all but a placeholder counts */
};

/* How far a variable, key, header or option of this name is suspected, in any style of spelling. */
enum suspicion name_suspicion(const char *name);

/* Whether a value that stands under that much suspicion is a secret. */
bool value_is_secret(const char *value, enum suspicion suspicion);
