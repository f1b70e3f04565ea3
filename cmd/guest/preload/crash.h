/* Between the two files of the preloaded library that deal with crashes. */
#pragma once

#include <sys/ucontext.h>

/* crash_file.c: Copy the stack that a signal interrupted into a file for the guest. */
__attribute__((visibility("hidden"))) void crash_file_write(int signal, const ucontext_t *context);
