#include "trial/apt_install.h"

#include <fcntl.h>

#include "base/file.h"
#include "trial/apt_command.h"
#include "trial/filters.h"

#define PACKAGES "/tmp/packages"

/*
 * apt, and not dpkg, knows in which order to install. Some packages' scripts use /tmp as another
 * user. The image's own configuration files stay as they are.
 */
#define INSTALL                                                                             \
	"chmod 1777 /tmp /var/tmp; mkdir -p /run/lock; "                                    \
	"apt-get install -q --yes --no-install-recommends --no-remove "                     \
	"-o Dir::Etc::sourcelist=/dev/null -o Dir::Etc::sourceparts=/dev/null "             \
	"-o Dir::Cache::pkgcache= -o Dir::Cache::srcpkgcache= -o Dpkg::Use-Pty=false "      \
	"-o Dpkg::Options::=--force-confold -o Dpkg::Options::=--force-unsafe-io " PACKAGES \
	"/*.deb"

/* Start the guest as root, on a writable image. */
static int start(struct session *session, const struct context *context, const struct image *base,
		 struct error *err)
{
	struct engine *engine = context->engine;
	CLEANUP(filters_clear) struct filters filters = { 0 };
	auto_frame struct wire_frame hello = { 0 };
	auto_mounts struct mounts mounts = { 0 };

	filters_begin(&filters);
	limits_complete(&session->limits, engine, false);
	/*
	 * Only folders that every image has. A new mount point would stay in the copy as root's,
	 * and under Podman 4 would close the scratch space that a run mounts there.
	 */
	mounts_add(&mounts, NULL, "/run");
	mounts_add(&mounts, NULL, "/tmp");
	mounts_add(&mounts, NULL, "/var/tmp");

	const struct sandbox_spec spec = { .image = base,
					   .guest = context->guest->program,
					   .becomes_image = true,
					   .memory = session->limits.memory,
					   .scratch = session->limits.scratch,
					   .processes = session->limits.processes,
					   .network = NETWORK_NONE,
					   .gpus = &(struct gpu_request){ 0 },
					   .mounts = mounts.items,
					   .mount_count = mounts.count,
					   .progress = context->progress };

	if (engine->ops->start(&session->link.sandbox, engine, &spec, err) < 0 ||
	    link_receive(&hello, &session->link, err) < 0)
		return -1;
	if (hello.type != WIRE_HELLO)
		return link_unexpected(&hello, err);
	if (wire_get_number(&hello.payload, "network", 1)) {
		error_fill(err, ERROR_OTHER,
			   "the engine gave the installer a network, which root must not have");
		return error_blame(err, CAUSE_SANDBOX);
	}
	if (filters_send(&filters, &session->link, err) < 0)
		return -1;
	return link_send_entry(&session->link, "folder", GUEST_RUNTIME, 0755, 0, NULL, err);
}

static int send_packages(struct link *link, const char *folder, struct error *err)
{
	auto_strv struct strv names = { 0 };

	if (list_folder(&names, folder, err) < 0)
		return error_blame(err, CAUSE_INSTALL);
	if (link_send_entry(link, "folder", PACKAGES, 0755, 0, NULL, err) < 0)
		return -1;
	for (size_t i = 0; i < names.len; i++) {
		if (!ends_with(names.items[i], ".deb"))
			continue;

		auto_free char *source = path_join(folder, names.items[i]);
		/* apt writes an epoch as %3a, and then would read the name as a URL. */
		auto_free char *target = xformat(PACKAGES "/%zu.deb", i);
		auto_close int fd = open(source, O_RDONLY | O_CLOEXEC);

		if (fd < 0) {
			error_fill_errno(err, "cannot read '%s'", source);
			return error_blame(err, CAUSE_INSTALL);
		}
		if (link_send_entry(link, "file", target, 0644, 0, NULL, err) < 0 ||
		    link_send_content(link, fd, source, err) < 0)
			return -1;
	}
	return 0;
}

static int install(struct link *link, const char *folder, struct error *err)
{
	auto_apt_output struct apt_output output = { 0 };

	if (send_packages(link, folder, err) < 0 || apt_run_shell(&output, link, INSTALL, err) < 0)
		return -1;
	if (output.succeeded)
		return 0;

	auto_free char *complaint = apt_complaint(&output);

	error_fill(err, ERROR_OTHER, "%s", complaint);
	if (strstr(complaint, "No space left"))
		error_add_advice(err, "free some of the engine's disk, as with 'repro gc'");
	else
		error_add_advice(
			err,
			"choose an image that has the packages; one that downloads as it installs cannot be added");
	return error_blame(err, CAUSE_INSTALL);
}

int apt_install(struct image *copy, struct dpkg_listing *has, const char *reference,
		const char *folder, const struct context *context, const struct image *base,
		struct error *err)
{
	CLEANUP(session_clear) struct session session = { 0 };
	struct link *link = &session.link;
	int result = 0;

	context->progress->update(context->progress, _("unpacking system packages"), 0, 0);
	if (start(&session, context, base, err) < 0 || install(link, folder, err) < 0 ||
	    apt_list_installed(has, link, err) < 0)
		result = -1;
	else if (context->engine->ops->commit(copy, link->sandbox, reference, err) < 0)
		result = error_blame(err, CAUSE_INSTALL);
	context->progress->update(context->progress, NULL, 0, 0);
	session_close(&session, result < 0 ? err : NULL);
	return result;
}
