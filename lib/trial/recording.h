/* An instrumented trial, in which the recorder (cmd/guest/python/_repro_recorder) watches. */
#pragma once

#include "trial/session.h"

#define GUEST_RECORDING GUEST_RUNTIME "/recording"

/* The recorder's files on the host. Both folders exist. */
struct recording {
	const char *given; /* its files go into the sandbox; plan.json says what to do */
	const char *taken; /* gets the files that the recorder wrote */
	int64_t limit;	   /* on the bytes of those */
};

/* Before the script, send the recorder and the files that it is given. */
int recording_send(const struct recording *recording, struct link *link,
		   const struct guest_kit *guest, struct error *err);
/* The same before a warm trial, whose sandbox may have the recorder already. */
int recording_send_warm(const struct recording *recording, struct link *link,
			const struct guest_kit *guest, bool has_recorder, struct error *err);
/* After the script, bring back what the recorder wrote. */
int recording_collect(const struct recording *recording, struct link *link, struct error *err);
