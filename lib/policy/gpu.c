#include "policy/gpu.h"

#include <glob.h>

#include "base/file.h"
#include "base/pattern.h"
#include "base/process.h"

int gpu_request_parse(struct gpu_request *out, const char *text, struct error *err)
{
	/* Docker makes people put double quotes around a list; accept the habit. */
	static struct pattern list = { .source = "^(\"?)device=([\\w:/-]+(?:,[\\w:/-]+)*)\\1\\z" };
	auto_strv struct strv groups = { 0 };
	int64_t count = 0;

	strv_clear(&out->devices);
	if (streq(text, "all"))
		count = -1;
	else if (pattern_capture(&groups, &list, text))
		strv_add_split(&out->devices, groups.items[2], ",");
	else if (!streq(text, "none") && !parse_integer(&count, text, 0, 1024))
		return error_usage(err, "expected all, none, a count or device=ID,ID, not '%s'",
				   text);
	out->count = (int)count;
	return 0;
}

char *gpu_request_text(const struct gpu_request *gpus)
{
	auto_free char *devices = strv_join(&gpus->devices, ",");

	if (*devices)
		return xformat("device=%s", devices);
	if (gpus->count > 0)
		return xformat("%d", gpus->count);
	return xstrdup(gpus->count ? "all" : "none");
}

int gpu_request_least(const struct gpu_request *gpus)
{
	return gpus->count < 0 ? 1 : gpus->count + (int)gpus->devices.len;
}

/* From CUDA 11 on, a driver runs every toolkit of one major version. */
static const char *cuda_of_driver(long driver)
{
	static const struct {
		long driver;
		const char *cuda;
	} firsts[] = { { 580, "13.0" }, { 525, "12.0" }, { 450, "11.0" } };

	for (size_t i = 0; i < COUNT(firsts); i++)
		if (driver >= firsts[i].driver)
			return firsts[i].cuda;
	return "10.2";
}

void host_list_gpus(struct gpus *out, int cancel)
{
	static struct pattern row = {
		.source = "^(\\d+), *(\\S+), *([ -~]+), *(\\d+\\.\\d), *(\\d+)[\\d.]*\\s*$"
	};
	auto_strv struct strv args = { 0 }, lines = { 0 }, fields = { 0 };
	auto_error struct error ignored = { 0 };
	auto_str struct str answer = { 0 };

	strv_add_each(&args, "nvidia-smi", "--query-gpu=index,uuid,name,compute_cap,driver_version",
		      "--format=csv,noheader", NULL);
	process_run(&answer, &args, NULL, patience_for(30 * SECONDS, cancel), &ignored);
	strv_add_split(&lines, str_text(&answer), "\n");
	strv_foreach(line, &lines) {
		if (!pattern_capture(&fields, &row, *line))
			continue;
		*APPEND(out->items, out->count) = (struct gpu){
			.index = xstrdup(fields.items[1]),
			.uuid = xstrdup(fields.items[2]),
			.name = xstrdup(fields.items[3]),
			.capability = xstrdup(fields.items[4]),
			.driver_cuda = xstrdup(cuda_of_driver(strtol(fields.items[5], NULL, 10))),
		};
	}
}

void gpus_clear(struct gpus *gpus)
{
	for (struct gpu *gpu = gpus->items; gpu < gpus->items + gpus->count; gpu++) {
		free(gpu->index);
		free(gpu->uuid);
		free(gpu->name);
		free(gpu->capability);
		free(gpu->driver_cuda);
	}
	free(gpus->items);
}

bool gpu_is_requested(const struct gpu *gpu, const struct gpu_request *request)
{
	return request->count < 0 || strtol(gpu->index, NULL, 10) < request->count ||
	       strv_has(&request->devices, gpu->index) || strv_has(&request->devices, gpu->uuid);
}

bool host_has_gpu(void)
{
	/* /proc shows the driver even to a client in a container; /dev/dxg is WSL 2. */
	return path_exists("/dev/nvidiactl") || path_exists("/proc/driver/nvidia/gpus") ||
	       path_exists("/dev/dxg");
}

int host_gpu_count(void)
{
	glob_t nodes = { 0 };

	glob("/dev/nvidia[0-9]*", 0, NULL, &nodes);

	int count = (int)nodes.gl_pathc;
	globfree(&nodes);
	return count;
}
