#include "verdict/observation.h"

#include "base/units.h"
#include "wire/wire.h"

void observation_clear(struct observation *seen)
{
	error_clear(&seen->broken);
	free(seen->unfit_python);
	withheld_clear(&seen->withheld);
	strv_clear(&seen->full_folders);
	strv_clear(&seen->unreached_hosts);
	strv_clear(&seen->refused_calls);
	signatures_clear(&seen->uncaught);
	signatures_clear(&seen->dumps);
	native_stacks_clear(&seen->native);
	signatures_clear(&seen->printed);
	sightings_clear(&seen->sightings);
	facts_clear(&seen->facts);
	timeline_clear(&seen->timeline);
	free(seen->stacks);
	free(seen->marks);
	free(seen->last_words[0]);
	free(seen->last_words[1]);
	error_clear(&seen->doubt);
	*seen = (struct observation){ 0 };
}

const char *failure_kind_name(enum failure_kind kind)
{
	static const char *const names[] = {
		[FAILURE_NONE] = "none",       [FAILURE_EXCEPTION] = "exception",
		[FAILURE_SIGNAL] = "signal",   [FAILURE_EXIT] = "exit",
		[FAILURE_TIMEOUT] = "timeout", [FAILURE_OOM] = "oom",
	};

	return names[kind];
}

const struct signature *find_crash(const struct signatures *list, int signal)
{
	for (size_t i = list->count; i--;)
		if (list->items[i].kind == SIGNATURE_SIGNAL &&
		    (!signal || list->items[i].signal == signal))
			return &list->items[i];
	return NULL;
}

static struct failure signal_failure(const struct observation *seen, int signal)
{
	const struct signature *printed = find_crash(&seen->printed, signal);
	const struct signature *dumped = find_crash(&seen->dumps, signal);

	return (struct failure){
		.kind = FAILURE_SIGNAL,
		.signal = signal,
		.summary = printed ? signature_summary(printed) : xstrdup(signal_text(signal).text),
		.signature = dumped ? dumped : printed,
	};
}

/* How many frames are within the user's innermost one; SIZE_MAX if there is no such frame. */
static size_t depth_in_libraries(const struct signature *stack)
{
	for (size_t i = stack->frame_count; i--;)
		if (starts_with(stack->frames[i].file, GUEST_WORKSPACE "/"))
			return stack->frame_count - 1 - i;
	return SIZE_MAX;
}

static struct failure timeout_failure(const struct observation *seen)
{
	struct failure failure = { .kind = FAILURE_TIMEOUT };

	failure.summary =
		xformat("still running after %s", duration_text(seen->limits.timeout_ms).text);
	/* A parent that only waits for its workers is deep in a library; they are nearer the bug.
	 */
	for (size_t i = 0; i < seen->dumps.count; i++) {
		const struct signature *stack = &seen->dumps.items[i];

		if (stack->kind == SIGNATURE_HANG &&
		    (!failure.signature ||
		     depth_in_libraries(stack) < depth_in_libraries(failure.signature)))
			failure.signature = stack;
	}
	return failure;
}

/* A shell turns its child's signal into 128 + N. The number alone proves nothing. */
static int signal_behind_shell(const struct observation *seen)
{
	int signal = seen->status - 128;

	if (signal <= 0 || seen->is_python)
		return 0;
	return find_crash(&seen->dumps, signal) || find_crash(&seen->printed, signal) ? signal : 0;
}

static struct failure exit_failure(const struct observation *seen)
{
	const struct signature *uncaught =
		seen->status == 1 ? signatures_final(&seen->uncaught) : NULL;
	const struct signature *printed = signatures_final(&seen->printed);
	const struct signature *error = uncaught ? uncaught : printed;

	/* "Error building extension" is less to the point than the compiler's line above it. */
	if (uncaught && printed && signature_is_wrapper(uncaught) && !signature_is_wrapper(printed))
		error = printed;
	/* Had the exception ended a Python that we were in, it would be among the uncaught. */
	if (error && (error->kind == SIGNATURE_EXCEPTION || uncaught) &&
	    (uncaught || error->role == ROLE_TASK ||
	     (error->role == ROLE_PRINTED && !seen->hooked)))
		return (struct failure){ FAILURE_EXCEPTION, signature_summary(error), error, 0 };

	auto_free char *detail =
		error && error->kind == SIGNATURE_COMPILER ? signature_summary(error) : NULL;
	return (struct failure){
		.kind = FAILURE_EXIT,
		.summary = xformat("exit status %d%s%s", seen->status, detail ? " after a " : "",
				   detail ? detail : ""),
		.signature = error,
	};
}

/* A script need not pass on, as its status, that one of its tests or workers failed. */
static struct failure task_failure(const struct observation *seen)
{
	const struct signature *crash = find_crash(&seen->dumps, 0);
	bool lost_worker = seen->is_python && facts_find(&seen->facts, FACT_DEAD_WORKER);

	if (!lost_worker && !facts_find(&seen->facts, FACT_TEST_FAILED))
		return (struct failure){ 0 };
	if (lost_worker && crash)
		return signal_failure(seen, crash->signal);
	for (size_t i = seen->printed.count; i--;) {
		const struct signature *error = &seen->printed.items[i];

		if (error->kind == SIGNATURE_EXCEPTION && error->role == ROLE_TASK)
			return (struct failure){ FAILURE_EXCEPTION, signature_summary(error), error,
						 0 };
	}
	return (struct failure){ 0 };
}

struct failure failure_of(const struct observation *seen)
{
	if (seen->oom_kills > 0)
		return (struct failure){
			.kind = FAILURE_OOM,
			.summary =
				xformat("a process was killed for passing the memory limit of %s",
					size_text(seen->limits.memory).text),
		};
	if (seen->broken.message)
		return (struct failure){ 0 };
	if (seen->ending == ENDED_BY_DEADLINE)
		return timeout_failure(seen);
	if (seen->ending == ENDED_BY_SIGNAL)
		return signal_failure(seen, seen->status);
	if (signal_behind_shell(seen))
		return signal_failure(seen, signal_behind_shell(seen));
	return seen->status ? exit_failure(seen) : task_failure(seen);
}

const struct native_stack *failure_native(const struct failure *failure,
					  const struct observation *seen)
{
	if (failure->kind == FAILURE_NONE || failure->kind == FAILURE_OOM)
		return NULL;
	if (failure->kind == FAILURE_TIMEOUT)
		return native_hang(&seen->native);
	return native_crash(&seen->native, failure->signal);
}
