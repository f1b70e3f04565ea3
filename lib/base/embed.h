/* Carrying a file in the binary. The file must be a prerequisite of the object, for make. */
#pragma once

#include "base/base.h"

/* Defines NAME_start and NAME_end, with a NUL at the end. `path` is from the top of the source. */
#define EMBED(name, path)                                                                        \
	__asm__(".pushsection .rodata\n.balign 8\n" #name "_start: .incbin \"" path "\"\n" #name \
		"_end: .byte 0\n"                                                                \
		".popsection\n");                                                                \
	extern const char name##_start[] __attribute__((visibility("hidden")));                  \
	extern const char name##_end[] __attribute__((visibility("hidden")))
