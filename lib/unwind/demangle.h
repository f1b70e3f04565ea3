/* Makes a symbol readable. */
#pragma once

/*
 * A function's name as its source has it, without the ".cold" or ".isra.0" of a compiler's copy.
 * A crafted symbol can take any time and memory, so only a process that may be lost calls this.
 */
char *demangle(const char *symbol);
