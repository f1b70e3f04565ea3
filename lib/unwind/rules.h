/* Runs an entry's program (DWARF 5, section 6.4.2), which says where the caller's registers are. */
#pragma once

#include "unwind/eh_frame.h"
#include "unwind/stack_copy.h"

/* The CFA is the caller's stack pointer. */
enum rule_kind {
	RULE_UNCHANGED,
	RULE_UNDEFINED,
	RULE_SAVED_AT_OFFSET, /* from the CFA */
	RULE_SAVED_AT_EXPRESSION,
	RULE_REGISTER, /* it is another register, plus the offset */
	RULE_EXPRESSION,
};

struct rule {
	enum rule_kind kind;
	uint64_t source, offset;
	struct reader expression;
};

struct rules {
	struct rule cfa, registers[REGISTER_COUNT];
};

/* Find the rules that hold at `address`. Returns false if the program cannot be followed. */
bool rules_at(struct rules *out, const struct unwind_entry *entry, uint64_t address);
