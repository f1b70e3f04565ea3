/* Reasons why a run says nothing about the bug. Each fills `why` and returns true if it finds one.
 */
#pragma once

#include "verdict/observation.h"

/* The kernel says that the sandbox's memory, process or space limit was reached. */
bool hit_a_limit(struct error *why, const struct observation *seen);
/* Whether the guest saw the script try something that the sandbox keeps from it. */
bool was_refused(struct error *why, const struct observation *seen);
/* An error's "Type: message" says that a module, a file, a GPU, the network or a right is lacking.
 */
bool words_name_an_obstacle(struct error *why, const struct observation *seen, const char *words);
/* The failure, or that of a part of the run, says so. */
bool lacks_prerequisite(struct error *why, const struct observation *seen,
			const struct failure *failure);
/* Whether the build has no kernels for the GPU, by the probe or by the run's own error. */
bool lacks_kernels(const struct observation *seen, const struct failure *failure);
/* Whether the expected bug is that the build has no kernels for the GPU. */
bool expects_missing_kernels(const struct expectation *want);
/* Whether a log that is expected ends in an error that only a GPU can give. */
bool expects_error_of_gpu(const struct expectation *want);
/* Whether the expected bug is running out of open files. */
bool expects_too_many_files(const struct expectation *want);
/* Fill `why` and return true. The caller translates both sentences. `advice` may be NULL. */
bool obstruct(struct error *why, enum cause cause, const char *message, const char *advice);
/* A sentence in the operator's language, with `value` for its $1. */
char *fill_in(const char *english, const char *value);
