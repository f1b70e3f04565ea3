/* Asking for GPUs. */
#pragma once

#include "engine/engine.h"

/* "all", "none", a count, or "device=ID,ID". */
int gpu_request_parse(struct gpu_request *out, const char *text, struct error *err);
/* The inverse. */
char *gpu_request_text(const struct gpu_request *gpus);
/* How many devices must be there for the request to have been met. */
int gpu_request_least(const struct gpu_request *gpus);
/* Whether this machine shows any sign of an NVIDIA GPU with its driver. */
bool host_has_gpu(void);
/* Its device nodes. */
int host_gpu_count(void);
