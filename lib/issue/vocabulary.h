/*
 * The English and Chinese words that the reader looks for. vocabulary.conf has each expression,
 * under the name that it has here, and says what it means.
 */
#pragma once

#include "base/pattern.h"

/* clang-format off */
#define VOCABULARY(X) \
	/* The whole report. */ \
	X(SAYS_OF_THE_FORM) \
	X(SAYS_NOT_COMMON_ENGLISH) \
	/* Markdown, code and output. */ \
	X(SAYS_HEADING) \
	X(SAYS_LOG_LINE) \
	X(SAYS_PRINTED_VALUE) \
	X(SAYS_PRINTED_ARRAY) \
	X(SAYS_PROSE_IN_CODE) \
	X(SAYS_OUTPUT_FOLLOWS) \
	X(SAYS_PROMPT_FAILED) \
	X(SAYS_PROSE_AFTER_SESSION) \
	/* Whether running the script is all that it takes. */ \
	X(SAYS_TAKES_INPUT) \
	X(SAYS_SPECIAL_COMMAND) \
	/* The symptom. */ \
	X(SAYS_WRONG) \
	X(SAYS_GOOD) \
	X(SAYS_NOT_GOOD) \
	X(SAYS_EXPECTED_HEADING) \
	X(SAYS_ACTUAL) \
	X(SAYS_WISHED_ERROR) \
	X(SAYS_WISH) \
	X(SAYS_UNSAID) \
	X(SAYS_OUTPUT_NOISE) \
	X(SAYS_ACTUAL_LABEL) \
	X(SAYS_EXPECTED_LABEL) \
	X(SAYS_SENTENCE) \
	X(SAYS_ENVIRONMENT_HEADING) \
	X(SAYS_THAT_IS_RIGHT) \
	X(SAYS_NAN) \
	X(SAYS_QUOTED_ERROR) \
	X(SAYS_HANG) \
	X(SAYS_CRASH) \
	X(SAYS_FAILURE) \
	X(SAYS_SOMETIMES) \
	X(SAYS_SIGSEGV) \
	X(SAYS_SIGFPE) \
	X(SAYS_SIGABRT) \
	X(SAYS_SIGILL) \
	X(SAYS_SIGBUS) \
	/* Versions. */ \
	X(SAYS_VERSION_WORKS) \
	X(SAYS_VERSION_FAILS) \
	X(SAYS_NAME_BEFORE_VERSION) \
	X(SAYS_VERSION_DUMPED) \
	X(SAYS_VERSION_INTRODUCED) \
	X(SAYS_VERSION_ANNOUNCED) \
	X(SAYS_CHANGED_TO) \
	X(SAYS_DOWNGRADE) \
	X(SAYS_OWN_VERSION) \
	X(SAYS_PIP_INSTALL) \
	X(SAYS_VERSION_DECOY) \
	X(SAYS_SENTENCE_END) \
	X(SAYS_CLAUSE_END) \
	X(SAYS_WORKING_HEADING) \
	/* Hardware and systems. */ \
	X(SAYS_ASKS_FOR_GPU) \
	X(SAYS_HAS_NO_GPU) \
	X(SAYS_WINDOWS) \
	X(SAYS_MACOS) \
	X(SAYS_PLATFORM_IN_TITLE) \
	X(SAYS_DEVICE_DECOY) \
	X(SAYS_CPU_IN_CODE) \
	X(SAYS_CPU_IN_TITLE) \
	X(SAYS_CPU_IN_TEXT) \
	X(SAYS_GPU_IN_CODE) \
	X(SAYS_GPU_IN_TITLE) \
	X(SAYS_GPU_IN_TEXT) \
	X(SAYS_ASCEND_IN_CODE) \
	X(SAYS_ASCEND_IN_TITLE) \
	X(SAYS_ASCEND_IN_TEXT) \
	X(SAYS_MPS_IN_CODE) \
	X(SAYS_MPS_IN_TITLE) \
	X(SAYS_MPS_IN_TEXT) \
	X(SAYS_XPU_IN_CODE) \
	X(SAYS_XPU_IN_TITLE) \
	X(SAYS_XPU_IN_TEXT)

#define AS_MEMBER(name) name,
enum words {
	VOCABULARY(AS_MEMBER)
	VOCABULARY_SIZE
};
#undef AS_MEMBER
/* clang-format on */

/* The expression for those words. Any thread may use it. */
struct pattern *vocabulary(enum words words);
