/* What `repro doctor` has found, one check at a time. */
#pragma once

#include "base/error.h"

enum check_status {
	CHECK_OK,
	CHECK_WARNING, /* something is out of reach */
	CHECK_PROBLEM, /* runs will fail */
};

struct machine_check {
	const char *name; /* an id, such as "docker" */
	enum check_status status;
	char *text;
	char *fix; /* may be NULL */
};

/* A zeroed list is empty. */
struct checks {
	struct machine_check *items;
	size_t count;
};

/* Append a check. `name` is borrowed. The caller translates `fix`, which may be NULL, and `format`.
 */
void checks_add(struct checks *checks, const char *name, enum check_status status, const char *fix,
		const char *format, ...) PRINTF(5, 6);
/* Append a check that has an error's message and advice. */
void checks_add_error(struct checks *checks, const char *name, enum check_status status,
		      const struct error *err);
/* Whether any check is a problem. */
bool checks_have_problem(const struct checks *checks);
/* Free what the list owns. */
void checks_clear(struct checks *checks);
#define auto_checks CLEANUP(checks_clear)

/* A status's id in JSON, such as "ok". translate() gives the word for a person. */
const char *check_status_name(enum check_status status);
