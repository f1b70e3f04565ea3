/* The seccomp policy, compiled for the guest to install on each command. */
#pragma once

#include "base/error.h"
#include "base/str.h"

/* A call must pass both: one lists what is allowed, the other refuses some arguments. */
#define SYSCALL_PROGRAMS 2

/* Append the BPF programs to `out`. */
int syscall_policy_compile(struct str out[SYSCALL_PROGRAMS], struct error *err);
