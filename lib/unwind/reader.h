/* Reads little-endian numbers from bytes that nobody vouches for. */
#pragma once

#include "base/base.h"

/* A read past the end gives zeros and sets `failed`, so one check after many reads is enough. */
struct reader {
	const uint8_t *bytes;
	uint64_t left;
	uint64_t address; /* of the next byte, in the program that the bytes belong to */
	bool failed;
};

/* A reader of what lies from `address` on; one that has failed if that is outside `whole`. */
struct reader reader_at(struct reader whole, uint64_t address);
/* Pass over `len` bytes, and return a reader of just those. */
struct reader reader_take(struct reader *, uint64_t len);
/* Copy the next `len` bytes. */
void read_bytes(void *out, struct reader *, size_t len);
/* An unsigned number of up to 8 bytes. */
uint64_t read_unsigned(struct reader *, size_t len);
/* A signed number of 1 to 8 bytes, in two's complement, so that sums wrap and never overflow. */
uint64_t read_signed(struct reader *, size_t len);
/* An unsigned number in DWARF's LEB128. */
uint64_t read_uleb(struct reader *);
/* A signed number in DWARF's LEB128, in two's complement. */
uint64_t read_sleb(struct reader *);
/* A string that ends with NUL; "" if it does not end. Points into the bytes. */
const char *read_text(struct reader *);
