#include "record/failure.h"

static const char *name_failure_kind(int value)
{
	return failure_kind_name(value);
}

static const struct type failure_kind_type =
	ENUM_TYPE(name_failure_kind, FAILURE_OOM + 1, FAILURE_NONE);

static const char *name_signature_kind(int value)
{
	return signature_kind_name(value);
}

static const struct type signature_kind_type =
	ENUM_TYPE(name_signature_kind, SIGNATURE_LAUNCH + 1, SIGNATURE_LAUNCH + 1);

/* clang-format off */
static const struct type frame_type = STRUCT_TYPE(struct frame,
	FIELD(struct frame, file, 0),
	FIELD(struct frame, line, 0),
	FIELD(struct frame, function, 0),
	FIELD(struct frame, source, NULLABLE));

static const struct type native_frame_type = STRUCT_TYPE(struct native_frame,
	FIELD(struct native_frame, library, 0),
	FIELD(struct native_frame, function, 0));

const struct type signature_type = STRUCT_TYPE(struct signature,
	FIELD_OF("kind", struct signature, kind, &signature_kind_type, 0),
	FIELD(struct signature, type, NULLABLE),
	FIELD(struct signature, message, 0),
	FIELD(struct signature, rest, 0),
	FIELD_OF("signal", struct signature, signal, &signal_type, 0),
	FIELD_OF("frames", struct signature, frames, LIST_OF(&frame_type), 0),
	FIELD_AS("native_frames", struct signature, native, 0));

const struct type recorded_failure_type = STRUCT_TYPE(struct recorded_failure,
	FIELD_OF("kind", struct recorded_failure, kind, &failure_kind_type, 0),
	FIELD(struct recorded_failure, summary, 0),
	FIELD(struct recorded_failure, type, NULLABLE),
	FIELD(struct recorded_failure, message, NULLABLE),
	FIELD_OF("signal", struct recorded_failure, signal, &signal_type, 0),
	FIELD(struct recorded_failure, exit, NULLABLE),
	FIELD_OF("frames", struct recorded_failure, frames, LIST_OF(&frame_type), 0),
	FIELD_OF("native", struct recorded_failure, native.frames, LIST_OF(&native_frame_type), 0),
	FIELD(struct recorded_failure, stacks, NULLABLE));
/* clang-format on */

struct recorded_failure *recorded_failure_of(const struct failure *failure,
					     const struct observation *seen)
{
	const struct signature *signature = failure->signature;
	const struct native_stack *native = failure_native(failure, seen);

	if (failure->kind == FAILURE_NONE)
		return NULL;

	/* This borrows from the trial, and the copy owns what it has. */
	struct recorded_failure borrowed = { .kind = failure->kind,
					     .summary = failure->summary,
					     .signal = failure->signal,
					     .exit = -1,
					     .stacks = seen->stacks };
	struct recorded_failure *copy = xcalloc(1, sizeof(*copy));

	if (failure->kind == FAILURE_EXCEPTION) {
		borrowed.type = signature->type;
		borrowed.message = signature->message;
	}
	if (signature && failure->kind != FAILURE_EXIT) {
		borrowed.frames = signature->frames;
		borrowed.frame_count = signature->frame_count;
	}
	if (native)
		borrowed.native = *native;
	if (!seen->broken.message && seen->ending == ENDED_BY_EXIT)
		borrowed.exit = seen->status;
	value_copy(copy, &recorded_failure_type, &borrowed);
	return copy;
}

struct signature recorded_failure_signature(const struct recorded_failure *failure)
{
	return (struct signature){ .kind = SIGNATURE_EXCEPTION,
				   .type = failure->type,
				   .message = failure->message ? failure->message : "",
				   .frames = failure->frames,
				   .frame_count = failure->frame_count,
				   .recorded = &failure->native };
}
