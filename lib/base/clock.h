/* Waiting, always with a deadline and a way to be cancelled. */
#pragma once

#include "base/error.h"

#define SECONDS ((int64_t)1000)

/* Milliseconds on a clock that never goes back. */
int64_t now_ms(void);
/* The time of day, as 2026-01-31T12:00:00Z. */
char *timestamp_now(void);

struct patience {
	int64_t deadline; /* in terms of now_ms() */
	int cancel;	  /* a descriptor that becomes readable to cancel, or -1 */
};

/* Patience that runs out `ms` from now. */
static inline struct patience patience_for(int64_t ms, int cancel)
{
	return (struct patience){ .deadline = now_ms() + ms, .cancel = cancel };
}

/* Wait for poll() events on `fd`. Fails with ERROR_TIMEOUT or ERROR_CANCELLED. */
int wait_for_fd(int fd, short events, struct patience patience, struct error *err);
/* Sleep for `ms`; with 0, only look for a cancellation. Fails only with ERROR_CANCELLED. */
int pause_for(int64_t ms, int cancel, struct error *err);
