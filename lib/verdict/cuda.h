/* Which CUDA, driver and GPU go together. */
#pragma once

#include "env/catalog.h"

/* Versions, each empty if it is not known. */
struct gpu_facts {
	char cuda[8];	    /* that the framework was built for */
	char driver[8];	    /* the newest CUDA that the driver supports */
	char capability[8]; /* of the GPU */
	char oldest[8];	    /* the lowest capability that the build has kernels for */
};

/* Set one of those to a version's first two numbers, unless it is known. `version` may be NULL. */
void gpu_fact_set(char fact[8], const char *version);

/* Fill in what is still unknown: from a cell's `environment`, or from a log or an environment dump.
 */
void gpu_facts_from_environment(struct gpu_facts *facts, const json_t *environment);
void gpu_facts_from_text(struct gpu_facts *facts, const char *text);
/* The same from what the catalog says of an image, and from its tag. */
void gpu_facts_from_entry(struct gpu_facts *facts, const struct catalog_entry *entry);

/* The first CUDA that has kernels for the GPU; NULL if any has, or the GPU is not known. */
const char *gpu_needs_cuda(const struct gpu_facts *facts);
bool gpu_is_newer_than_cuda(const struct gpu_facts *facts);
/* Whether the GPU is too new or too old for the build. */
bool gpu_lacks_kernels(const struct gpu_facts *facts);
bool driver_is_too_old(const struct gpu_facts *facts);
/* The GPU image of that release, or of the nearest later one, that suits the GPU and the driver. */
const struct catalog_entry *gpu_fitting_image(const struct gpu_facts *, const struct catalog *,
					      const struct project *, const char *version);
