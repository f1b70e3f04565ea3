#include "doctor/internal.h"

#include "base/file.h"
#include "base/process.h"
#include "policy/gpu.h"

#define NVIDIA_VENDOR_ID "0x10de"

/* A card shows on the bus even with no driver. */
static bool has_nvidia_card(void)
{
	auto_error struct error ignored = { 0 };
	auto_strv struct strv devices = { 0 };

	list_folder(&devices, "/sys/bus/pci/devices", &ignored);
	strv_foreach(device, &devices) {
		auto_free char *path = xformat("/sys/bus/pci/devices/%s/vendor", *device);
		auto_str struct str vendor = { 0 };

		if (file_read(&vendor, path, KIB, &ignored) == 0 &&
		    starts_with(str_text(&vendor), NVIDIA_VENDOR_ID))
			return true;
	}
	return false;
}

static void check_toolkit(struct checks *out, const struct engine *containers, int cancel)
{
	bool is_podman = streq(containers->product, "Podman");
	auto_error struct error err = { 0 };
	auto_strv struct strv args = { 0 };
	auto_str struct str answer = { 0 };

	if (is_podman)
		strv_add_each(&args, "nvidia-ctk", "cdi", "list", NULL);
	else
		strv_add_each(&args, "nvidia-ctk", "--version", NULL);
	if (process_run(&answer, &args, NULL, patience_for(15 * SECONDS, cancel), &err) < 0)
		checks_add(
			out, "toolkit", CHECK_WARNING,
			_("install the NVIDIA Container Toolkit and restart the engine, or use --engine bwrap"),
			_("containers cannot get the GPU: %s"), err.message);
	else if (is_podman && !strstr(str_text(&answer), "nvidia.com/gpu"))
		checks_add(out, "toolkit", CHECK_WARNING,
			   _("run 'sudo nvidia-ctk cdi generate --output=/etc/cdi/nvidia.yaml'"),
			   _("Podman has no CDI description of the GPU"));
	else
		checks_add(out, "toolkit", CHECK_OK, NULL,
			   _("the NVIDIA Container Toolkit is installed"));
}

/* `failure` is that of nvidia-smi, and has no message if it only listed nothing. */
static void explain_no_gpu(struct checks *out, const struct error *failure)
{
	if (failure->code == ERROR_NOT_FOUND && !host_has_gpu() && !has_nvidia_card())
		checks_add(
			out, "gpu", CHECK_WARNING,
			_("use the -cpu images, or reach a machine that has one with DOCKER_HOST=ssh://HOST"),
			_("this machine has no NVIDIA GPU"));
	else
		checks_add(out, "driver", CHECK_WARNING,
			   _("install or reinstall NVIDIA's driver, and reboot"),
			   _("the GPU's driver does not answer: %s"),
			   failure->message ? failure->message : _("nvidia-smi lists no GPU"));
}

void doctor_check_gpu(struct checks *out, const struct engine *containers, int cancel)
{
	auto_strv struct strv args = { 0 }, gpus = { 0 }, fields = { 0 };
	auto_error struct error err = { 0 };
	auto_str struct str answer = { 0 };

	if (containers && containers->is_remote) {
		checks_add(
			out, "gpu", CHECK_OK, NULL,
			_("those of the engine's machine, which are checked when a run asks for them"));
		return;
	}
	strv_add_each(&args, "nvidia-smi", "--query-gpu=driver_version,name",
		      "--format=csv,noheader", NULL);
	process_run(&answer, &args, NULL, patience_for(30 * SECONDS, cancel), &err);
	strv_add_split(&gpus, str_text(&answer), "\n");
	if (gpus.len)
		strv_add_split(&fields, gpus.items[0], ",");
	if (err.message || fields.len != 2) {
		explain_no_gpu(out, &err);
		return;
	}
	checks_add(out, "gpu", CHECK_OK, NULL, _("%zu x %s"), gpus.len,
		   skip_spaces(fields.items[1]));
	checks_add(out, "driver", CHECK_OK, NULL, "%s", fields.items[0]);
	if (containers)
		check_toolkit(out, containers, cancel);
}
