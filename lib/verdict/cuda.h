/* Which CUDA, driver and GPU go together. */
#pragma once

#include "env/catalog.h"
#include "framework/framework.h"

/* Versions, each empty if it is not known. */
struct gpu_facts {
	char cuda[8];	    /* that the framework was built for */
	char driver[8];	    /* the newest CUDA that the driver supports */
	char capability[8]; /* of the GPU */
	char oldest[8];	    /* the lowest capability that the build has kernels for */
};

/* Set a fact to a version's first two numbers, unless the fact is known. `version` may be NULL. */
void gpu_fact_set(char fact[8], const char *version);

/* Fill in the facts that are still unknown from a log, or from a dump of an environment. */
void gpu_facts_from_text(struct gpu_facts *facts, const char *text);
/* Fill them in from what the catalog says of an image, and from its tag. */
void gpu_facts_from_entry(struct gpu_facts *facts, const struct catalog_entry *entry);

/* The first CUDA that has kernels for the GPU; NULL if any has, or the GPU is not known. */
const char *gpu_needs_cuda(const struct gpu_facts *facts);
/* Whether the GPU came after every GPU that the build's CUDA has kernels for. */
bool gpu_is_newer_than_cuda(const struct gpu_facts *facts);
/* Whether the GPU is too new or too old for the build. */
bool gpu_lacks_kernels(const struct gpu_facts *facts);
/* Whether the driver cannot run the build's CUDA. */
bool driver_is_too_old(const struct gpu_facts *facts);
/* The GPU image of that release, or of the nearest later one, that suits the GPU and the driver. */
const struct catalog_entry *gpu_fitting_image(const struct gpu_facts *, const struct catalog *,
					      const struct project *, const char *version);
