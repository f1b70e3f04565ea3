/*
 * What there is to say about a bundle: how it differs from the run, and the notes of its packing.
 * A remark is put into words last, since the operator and the manifest may differ in language.
 */
#pragma once

#include "base/message.h"
#include "base/str.h"

enum remark_kind {
	/* Changes, whose subject is a file, a variable, or nothing. */
	CHANGE_FILE_REWRITTEN,
	CHANGE_FILE_LEFT_OUT,
	CHANGE_FILE_NEWER,
	CHANGE_VALUE_WITHHELD,
	CHANGE_VALUE_REWRITTEN,
	CHANGE_FOLDER_GONE,
	CHANGE_FOLDER_ENTRIES,
	CHANGE_ARGUMENTS,
	CHANGE_EXPECTATION,
	CHANGE_FAILURE,
	/* Notes, whose subject is a file, an option, a size, or nothing. */
	NOTE_FILE_MODIFIED,
	NOTE_SECRET_REPLACED,
	NOTE_USER_REPLACED,
	NOTE_OPTION_LACKING,
	NOTE_ATTACHMENT_LIMIT,
	NOTE_FOLDER_GONE,
	NOTE_LOCAL_IMAGE,
	NOTE_UNCHECKED,
};

struct remarks {
	struct remark {
		enum remark_kind kind;
		char *subject; /* "" if the kind has none */
	} * items;
	size_t count;
};

/* Append a remark. `subject` is copied, and is NULL if the kind has none. */
void remarks_add(struct remarks *remarks, enum remark_kind kind, const char *subject);
/* Whether the list has that remark. */
bool remarks_have(const struct remarks *remarks, enum remark_kind kind, const char *subject);
/* Take that remark out of the list, if it is there. */
void remarks_remove(struct remarks *remarks, enum remark_kind kind, const char *subject);
/* Append each remark as a phrase in `language`. */
void remarks_describe(struct strv *out, const struct remarks *remarks, enum language language);
/* Free the list, and leave it empty. */
void remarks_clear(struct remarks *remarks);
#define auto_remarks CLEANUP(remarks_clear)
