/*
 * Hashes of all that a result depends on. Whatever is added to a case, an environment spec, the
 * settings or a request, and can change a cell, must be added here too.
 */
#pragma once

#include "base/hash.h"
#include "runner/request.h"

/* What gets fetched for an environment. The names that it goes by are no part of this. */
struct hash identity_of_environment(const struct env_spec *environment);
/* A request's case, apart from the contents of a folder that has no digest. */
struct hash identity_of_case(const struct cell_request *request);
/* A request, given those two. `cold` is the runner's option. */
struct hash identity_of_request(const struct cell_request *request, const struct hash *bug,
				const struct hash *environment, bool cold);
