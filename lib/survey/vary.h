/* The axes of --vary: variables, the device, and a framework's mode. */
#pragma once

#include "trial/trial.h"

struct axes {
	struct axis {
		char *name;
		struct strv values;
	} * items;
	size_t count;
};

/* Add the values of "NAME=A,B" to that axis. Fails with ERROR_USAGE. */
int axes_add(struct axes *axes, const char *text, struct error *err);
/* How many combinations there are, or SIZE_MAX. */
size_t axes_variants(const struct axes *axes);
/* A search takes one combination, or two if it `compares` them. Fails with ERROR_USAGE. */
int axes_check_for_search(const struct axes *axes, bool compares, struct error *err);
/* Free the axes, and leave none. */
void axes_clear(struct axes *axes);

/* The operator's settings, as one combination changes them for one image. */
struct variant {
	struct trial_settings settings; /* owns `env` alone */
	struct map vary;		/* for the record */
};

/* Make combination number `which`. The last two arguments are as for settings_suit_image(). */
void variant_init(struct variant *out, const struct axes *axes, size_t which,
		  const struct trial_settings *settings, bool gpus_given,
		  const struct catalog_entry *entry);
/* Free what variant_init() made. */
void variant_clear(struct variant *variant);
