/*
 * Is it the framework, or the operator's machine? Each file calls only those below it.
 *
 *   diagnose.c     the course of a diagnosis, and most of its findings
 *   variations.c   what maintainers always ask to have tried, once the failure is pinned down
 *   newest.c       the environment of the subject's newest release
 *   blame.c        the cells that test the host's differences, and what they show
 *   clean.c        the clean environment for the host's framework
 *   subject.c      the packages that the script uses, and the one under suspicion
 *   experiment.c   the state of one diagnosis, and running its cells
 *   culprits.c     the search among the differences, which sees only a test
 *   differences.c  how the host differs from the clean environment
 *   host.c         the run on the host
 *   host_facts.c   what the host's Python has
 *   created.c      what the run on the host left behind
 */
#pragma once

#include "diagnose/experiment.h"

/* Diagnose the host's run. The finding of `out` says what was found, or why nothing was. */
void diagnose(struct record *out, const struct host *host, const struct diagnose_options *options);
