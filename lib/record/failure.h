/* How a run failed, as a record keeps it. */
#pragma once

#include "record/fields.h"
#include "verdict/observation.h"

struct recorded_failure {
	enum failure_kind kind;
	char *summary; /* one line, in English whatever the language, as failures are compared by it
			*/
	char *type;    /* of an exception, like `message`; else both are NULL */
	char *message;
	int signal;	      /* 0 for none */
	int64_t exit;	      /* -1 if it did not exit */
	struct frame *frames; /* outermost first */
	size_t frame_count;
	struct native_stack native; /* its frames alone; see failure_native() */
	char *stacks;		    /* the Python stacks of a crash or a hang, or NULL */
};

extern const struct type recorded_failure_type, signature_type;

/* A trial's failure, newly allocated; NULL after a clean end. */
struct recorded_failure *recorded_failure_of(const struct failure *failure,
					     const struct observation *seen);
/* The type, message and frames of a failure, as an exception that borrows them. */
struct signature recorded_failure_signature(const struct recorded_failure *failure);
