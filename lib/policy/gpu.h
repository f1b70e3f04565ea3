/* Asking for GPUs. */
#pragma once

#include "engine/engine.h"

/* Read what --gpus takes: "all", "none", a count, or "device=ID,ID". */
int gpu_request_parse(struct gpu_request *out, const char *text, struct error *err);
/* The request as --gpus takes it. The caller owns the text. */
char *gpu_request_text(const struct gpu_request *gpus);
/* How many devices must be there for the request to have been met. */
int gpu_request_least(const struct gpu_request *gpus);

struct gpu {
	char *index, *uuid; /* by which a request can name it */
	char *name, *capability;
	char *driver_cuda; /* the newest CUDA that its driver runs, or its major version */
};

struct gpus {
	struct gpu *items;
	size_t count;
};

/* Append this machine's GPUs, as nvidia-smi lists them. A driver before 510 lists none. */
void host_list_gpus(struct gpus *out, int cancel);
/* Free the list. */
void gpus_clear(struct gpus *gpus);
/* Whether the request covers a GPU of this machine's list. */
bool gpu_is_requested(const struct gpu *gpu, const struct gpu_request *request);
/* Whether this machine shows any sign of an NVIDIA GPU with its driver. */
bool host_has_gpu(void);
/* How many GPUs have a device node on this machine. */
int host_gpu_count(void);
