/* Looks things up in a program or a shared library. `file` reads all of it, from address 0. */
#pragma once

#include "unwind/reader.h"

/* Find the address, as the file's own tables count, of the byte at `offset` in the file. */
bool elf_address_of(uint64_t *out, struct reader file, uint64_t offset);
/* A reader from `address` to the end of its segment. */
struct reader elf_contents(struct reader file, uint64_t address);
/* A reader of .eh_frame_hdr, the index of the tables for unwinding. */
struct reader elf_unwind_index(struct reader file);
/* The symbol of the function that has `address`, from .symtab or .dynsym; "" if there is none. */
const char *elf_function_at(struct reader file, uint64_t address);
