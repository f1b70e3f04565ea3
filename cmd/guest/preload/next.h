/* For the functions of the C library that the preloaded library defines again. */
#pragma once

#include <dlfcn.h>

/* The definition that ours stands in front of. The file keeps it in a `void *next_NAME`. */
#define NEXT(name) ((__typeof__(name) *)find_next(&next_##name, #name))

/* For NEXT(): look a symbol up, unless `*found` has it already. */
static inline void *find_next(void **found, const char *name)
{
	if (!*found)
		*found = dlsym(RTLD_NEXT, name);
	return *found;
}
