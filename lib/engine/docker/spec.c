/* The engine ignores fields that it does not know, so the tests check each limit from inside. */
#include "engine/docker/internal.h"

#include <inttypes.h>
#include <sys/param.h>

#include "base/file.h"
#include "base/text.h"
#include "engine/delivery.h"

static int add_bind(json_t *mounts, const char *source, const char *target, struct error *err)
{
	if (!utf8_is_valid(source, strlen(source)) || !utf8_is_valid(target, strlen(target))) {
		error_fill(err, ERROR_OTHER, "Docker cannot mount '%s': its name is not UTF-8",
			   source);
		return error_advise(err, "rename it");
	}
	/* Before Docker 25, what is mounted below a read-only bind stays writable: leave it out. */
	json_array_append_new(mounts, json_pack("{ss ss ss sb s{sb}}", "Type", "bind", "Source",
						source, "Target", target, "ReadOnly", true,
						"BindOptions", "NonRecursive", true));
	return 0;
}

/* With no name, the volume is new and goes with the container. */
static void add_volume(json_t *mounts, const char *name, const char *target, bool read_only)
{
	json_array_append_new(mounts, json_pack("{ss ss* ss sb s{sb}}", "Type", "volume", "Source",
						name, "Target", target, "ReadOnly", read_only,
						"VolumeOptions", "NoCopy", true));
}

static int add_guest(json_t *mounts, const struct docker *docker, const struct sandbox_spec *spec,
		     struct error *err)
{
	CLEANUP(delivery_clear) struct delivery delivery = { 0 };

	if (!docker_binds_guest(docker)) {
		add_volume(mounts, NULL, GUEST_VOLUME, false);
		return 0;
	}
	if (delivery_prepare(&delivery, spec, err) < 0 ||
	    add_bind(mounts, delivery.guest, GUEST_PATH, err) < 0)
		return -1;
	/* A package may add a user. */
	if (spec->becomes_image)
		return 0;
	if (add_bind(mounts, delivery.passwd, "/etc/passwd", err) < 0 ||
	    add_bind(mounts, delivery.group, "/etc/group", err) < 0)
		return -1;
	return spec->network == NETWORK_NONE ? add_bind(mounts, delivery.hosts, "/etc/hosts", err)
					     : 0;
}

static int add_mounts(json_t *host, struct docker *docker, const struct sandbox_spec *spec,
		      struct error *err)
{
	auto_json json_t *mounts = json_array(), *scratch = json_object();
	/* Podman 4 refuses uid= on a tmpfs. */
	auto_free char *owner = docker->is_podman
					? xstrdup("mode=0777,notmpcopyup")
					: xformat("uid=%u,gid=%u,mode=0755", spec->uid, spec->gid);
	/* Docker's default is noexec, which would break compiled extensions. */
	auto_free char *options =
		xformat("rw,exec,nosuid,nodev,size=%" PRId64 ",%s", spec->scratch, owner);

	if (add_guest(mounts, docker, spec, err) < 0)
		return -1;
	if (spec->store)
		add_volume(mounts, spec->store, STORE_MOUNT, !spec->fills_store);
	/* Before Docker 26, a volume is mounted whole. upload.c hides the other trees. */
	if (spec->package_store)
		add_volume(mounts, spec->package_store, PACKAGES_MOUNT, spec->tree != NULL);
	for (size_t i = 0; i < spec->mount_count; i++) {
		const struct sandbox_mount *mount = &spec->mounts[i];

		if (!mount->source)
			json_object_set_new(scratch, mount->target, json_string(options));
		else if (add_bind(mounts, mount->source, mount->target, err) < 0)
			return -1;
	}
	json_object_set(host, "Mounts", mounts);
	json_object_set(host, "Tmpfs", scratch);
	return 0;
}

/*
 * If SELinux would deny this container something, the translated note for turning its labelling
 * off; otherwise NULL. The other way is to relabel the user's files.
 */
static const char *selinux_caveat(const struct docker *docker, const struct sandbox_spec *spec)
{
	if (!docker->has_selinux)
		return NULL;
	if (gpus_wanted(spec->gpus))
		return _(
			"SELinux labelling was off for this container, so that it could use the GPU");
	for (size_t i = 0; i < spec->mount_count; i++)
		if (spec->mounts[i].source)
			return _(
				"SELinux labelling was off for this container, so that it could read the mounted files");
	return NULL;
}

/* Podman discards Docker's request, and from 5.4 honours this one. */
static json_t *cdi_requests(const struct gpu_request *gpus)
{
	auto_strv struct strv names = { 0 };

	if (gpus->count < 0)
		strv_add(&names, "nvidia.com/gpu=all");
	for (int i = 0; i < gpus->count; i++)
		strv_add_owned(&names, xformat("nvidia.com/gpu=%d", i));
	strv_foreach(device, &gpus->devices)
		strv_add_owned(&names, xformat("nvidia.com/gpu=%s", *device));
	return json_pack("[{ss so}]", "Driver", "cdi", "DeviceIDs", json_texts(&names));
}

/* Field for field what `docker run --gpus` sends. */
static json_t *device_requests(const struct gpu_request *gpus)
{
	return json_pack("[{ss si so s[[s]] s{}}]", "Driver", "", "Count", gpus->count, "DeviceIDs",
			 gpus->devices.len ? json_texts(&gpus->devices) : json_null(),
			 "Capabilities", "gpu", "Options");
}

/* The stock profile refuses to turn address randomisation off, and hides what it refuses. */
static void add_profile(json_t *options, const struct strv *syscalls)
{
	auto_json json_t *profile =
		json_pack("{ss s[{ss so}]}", "defaultAction", "SCMP_ACT_ERRNO", "syscalls",
			  "action", "SCMP_ACT_ALLOW", "names", json_texts(syscalls));
	auto_free char *text = must(json_dumps(profile, JSON_COMPACT));

	json_array_append_new(options, json_sprintf("seccomp=%s", text));
}

/* Not no-new-privileges: Ubuntu's snap starts nothing under it, and the guest sets it itself. */
static json_t *security_options(struct docker *docker, const struct sandbox_spec *spec)
{
	json_t *options = must(json_array());
	const char *caveat = selinux_caveat(docker, spec);

	/* Podman takes a profile only as a file on its own machine. */
	if (spec->syscalls && docker->has_stock_seccomp && !docker->is_podman)
		add_profile(options, spec->syscalls);
	if (caveat)
		json_array_append_new(options, json_string("label=disable"));
	set_owned(&docker->engine.caveat, caveat ? xstrdup(caveat) : NULL);
	return options;
}

/* An engine that is not root cannot give a container more open files than it has itself. */
static json_t *ulimits(const struct docker *docker, const struct sandbox_spec *spec)
{
	json_int_t files = USUAL_OPEN_FILES;

	if (docker->refuses_limits)
		return json_array();
	if (docker->most_open_files)
		files = MIN(files, docker->most_open_files);
	if (spec->open_files > USUAL_OPEN_FILES)
		files = spec->open_files;
	return json_pack("[{ss sI sI}]", "Name", "nofile", "Soft", files, "Hard", files);
}

static json_t *host_config(struct docker *docker, const struct sandbox_spec *spec)
{
	static const char *const networks[] = {
		[NETWORK_NONE] = "none", [NETWORK_OWN] = "default", [NETWORK_HOST] = "host"
	};
	json_t *host = must(json_object());

	json_object_set_new(host, "AutoRemove", json_true());
	json_object_set_new(host, "ReadonlyRootfs", json_boolean(!spec->becomes_image));
	json_object_set_new(host, "CapDrop", json_pack("[s]", "ALL"));
	/* What dpkg and its packages' scripts need, which is less than `docker build` gives. */
	if (spec->becomes_image)
		json_object_set_new(host, "CapAdd",
				    json_pack("[ssssssss]", "CHOWN", "DAC_OVERRIDE", "FOWNER",
					      "FSETID", "KILL", "SETFCAP", "SETGID", "SETUID"));
	json_object_set_new(host, "SecurityOpt", security_options(docker, spec));
	if (spec->groups)
		json_object_set_new(host, "GroupAdd", json_texts(spec->groups));
	if (docker_leaves_user_namespace(docker, spec))
		json_object_set_new(host, "UsernsMode", json_string("host"));
	/* The guest must be PID 1, even where the daemon adds an init by default. */
	json_object_set_new(host, "Init", json_false());
	json_object_set_new(host, "IpcMode", json_string("private"));
	json_object_set_new(host, "NetworkMode", json_string(networks[spec->network]));
	if (!docker_binds_guest(docker))
		json_object_set_new(host, "ExtraHosts",
				    json_pack("[s]", SANDBOX_HOSTNAME ":127.0.0.1"));
	json_object_set_new(host, "Memory", json_integer(spec->memory));
	json_object_set_new(host, "MemorySwap", json_integer(spec->memory));
	json_object_set_new(host, "PidsLimit", json_integer(spec->processes));
	json_object_set_new(host, "Ulimits", ulimits(docker, spec));
	json_object_set_new(host, "ShmSize", json_integer(spec->scratch));
	/* A log would keep a flood of output on disk, and slow it tenfold. */
	json_object_set_new(host, "LogConfig", json_pack("{ss}", "Type", "none"));
	if (gpus_wanted(spec->gpus))
		json_object_set_new(host, "DeviceRequests",
				    docker->is_podman ? cdi_requests(spec->gpus)
						      : device_requests(spec->gpus));
	return host;
}

int docker_describe_container(json_t **out, struct docker *docker, const struct sandbox_spec *spec,
			      struct error *err)
{
	static const char *const streams[] = { "AttachStdin", "AttachStdout", "AttachStderr",
					       "OpenStdin", "StdinOnce" };
	auto_free char *user = xformat("%u:%u", spec->uid, spec->gid);
	auto_json json_t *config = must(json_object()), *host = host_config(docker, spec);

	if (add_mounts(host, docker, spec, err) < 0)
		return -1;
	json_object_set(config, "HostConfig", host);
	json_object_set_new(config, "Image", json_string(spec->image->id));
	json_object_set_new(
		config, "Entrypoint",
		json_pack("[s]", docker_binds_guest(docker) ? GUEST_PATH : UPLOADED_GUEST));
	json_object_set_new(config, "WorkingDir", json_string("/"));
	json_object_set_new(config, "User", json_string(user));
	json_object_set_new(config, "Hostname",
			    json_string(spec->network == NETWORK_HOST ? "" : SANDBOX_HOSTNAME));
	json_object_set_new(config, "Labels", docker_labels(spec->image->id));
	json_object_set_new(config, "Healthcheck", json_pack("{s[s]}", "Test", "NONE"));
	/* Saves a third of the start-up, but leaves /etc/hosts to us. */
	json_object_set_new(
		config, "NetworkDisabled",
		json_boolean(spec->network == NETWORK_NONE && docker_binds_guest(docker)));
	/* With StdinOnce, the client's death closes the guest's input, and the guest exits. */
	for (size_t i = 0; i < COUNT(streams); i++)
		json_object_set_new(config, streams[i], json_true());
	/* Where NVIDIA's runtime is the default, an image's own setting would expose every GPU. */
	if (!gpus_wanted(spec->gpus))
		json_object_set_new(config, "Env", json_pack("[s]", "NVIDIA_VISIBLE_DEVICES=void"));
	*out = TAKE(config);
	return 0;
}
