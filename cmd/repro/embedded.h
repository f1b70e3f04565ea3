/* The files that repro carries. */
#pragma once

#include "diagnose/host.h"
#include "trial/trial.h"

/* The text of images.conf, and of hints.conf. */
const char *embedded_catalog(void);
const char *embedded_hints(void);
/* The Python that `diagnose` runs on the host. */
struct host_kit embedded_host_kit(void);
/* The guest and its Python. */
struct guest_kit embedded_guest(void);
/* The same, with the files that only `minimize` needs. */
struct guest_kit embedded_reducing_guest(void);
