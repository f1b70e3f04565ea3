/* Finds a function's entry in .eh_frame, whose format the Linux Standard Base gives. */
#pragma once

#include "unwind/reader.h"

/* A function's FDE, together with the CIE that it shares with others. */
struct unwind_entry {
	uint64_t start; /* the function's address */
	uint64_t code_unit, data_unit;
	uint64_t return_register;
	bool is_signal_frame; /* its "caller" was interrupted, and made no call */
	struct reader common_program, program;
};

/* Find the entry for the code at `address` of an ELF file. Returns whether there is one. */
bool eh_frame_find(struct unwind_entry *out, struct reader file, uint64_t address);
