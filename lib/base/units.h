/* Sizes, durations and signals, as people write them. */
#pragma once

#include "base/base.h"

/* Returned by value, so that `size_text(n).text` can be an argument. */
struct short_text {
	char text[32];
};

/* A size such as "1.5 GiB". Units are not translated, as they are part of some identities. */
struct short_text size_text(int64_t bytes);
/* A duration such as "2.5 s". */
struct short_text duration_text(int64_t ms);
/* "SIGSEGV", or "SIG40" for a signal with no name. */
struct short_text signal_text(int number);

/* "512M", "1.5GiB", "4g": units are powers of 1024, and a bare number is bytes. */
bool parse_size(int64_t *bytes, const char *text);
/* "30", "2.5s", "10m", "1h": a bare number is seconds. */
bool parse_duration(int64_t *ms, const char *text);
/* "SIGSEGV", "segv" or "11". Returns 0 for anything else. */
int parse_signal(const char *text);
