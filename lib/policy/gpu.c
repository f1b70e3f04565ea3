#include "policy/gpu.h"

#include <glob.h>

#include "base/file.h"
#include "base/pattern.h"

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
