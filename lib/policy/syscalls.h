/* The seccomp policy, compiled for the guest to install on each command. */
#pragma once

#include "wire/wire.h"

/* Append the BPF programs to `out`. */
int syscall_policy_compile(struct str out[FILTER_COUNT], bool cuts_network, struct error *err);
/* Every call that those programs must get to see. */
void syscall_policy_names(struct strv *out);
/* A system call's name, or else its number. The caller owns the text. */
char *syscall_name(int number);
