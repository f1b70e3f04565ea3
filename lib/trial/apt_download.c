#include "trial/apt_download.h"

#include "base/pattern.h"
#include "env/apt_settings.h"
#include "env/system_names.h"
#include "trial/apt_command.h"
#include "trial/boot.h"
#include "trial/save.h"

/* All of these are in the sandbox's memory. */
#define CONFIG GUEST_HOME "/apt.conf"
#define SOURCES GUEST_HOME "/sources.list"
#define LOGINS GUEST_HOME "/auth.conf"
#define AUTHORITIES GUEST_HOME "/authorities.pem"
#define LISTS "/tmp/lists"
#define CACHE "/tmp/cache"

/* The image is read-only, and its hooks, which expect root, have nothing to do here. */
static const char usual_config[] = "Dir::State::Lists \"" LISTS "\";\n"
				   "Dir::Cache \"" CACHE "\";\n"
				   "Dir::Cache::pkgcache \"pkgcache.bin\";\n"
				   "Dir::Cache::archives \"" GUEST_WORKSPACE "\";\n"
				   "Dir::Log \"/tmp\";\n"
				   "Debug::NoLocking \"true\";\n"
				   "#clear APT::Update::Pre-Invoke;\n"
				   "#clear APT::Update::Post-Invoke;\n"
				   "#clear APT::Update::Post-Invoke-Success;\n"
				   "Acquire::Languages \"none\";\n"
				   "Acquire::GzipIndexes \"false\";\n"
				   "Acquire::Retries \"1\";\n"
				   "Acquire::http::Timeout \"20\";\n";
static const char mirror_config[] = "Dir::Etc::sourcelist \"" SOURCES "\";\n"
				    "Dir::Etc::sourceparts \"/dev/null\";\n"
				    "Dir::Etc::netrc \"" LOGINS "\";\n";

struct download {
	struct link *link;
	struct progress *progress;
	struct apt_settings host;
	struct strv names;    /* those that the image lacks */
	char *release;	      /* such as "debian bookworm" */
	char *mirror_sources; /* a sources.list; empty if the host has no mirror for that release */
};

/* How far apt got with one set of sources. */
enum outcome {
	OUTCOME_BROKEN = -1, /* the sandbox is */
	OUTCOME_NO_LISTS,
	OUTCOME_NO_PACKAGES,
	OUTCOME_DOWNLOADED,
};

static void download_clear(struct download *download)
{
	apt_settings_clear(&download->host);
	strv_clear(&download->names);
	free(download->release);
	free(download->mirror_sources);
}

/* Run one of apt's programs with our settings. `words` has spaces between them; `names` may be
 * NULL. */
static int run(struct apt_output *out, const struct download *download, const char *words,
	       const struct strv *names, struct error *err)
{
	auto_strv struct strv args = { 0 };

	strv_add_split(&args, words, " ");
	strv_add_each(&args, "-q", "-c", CONFIG, "--", NULL);
	if (names)
		strv_add_all(&args, names);
	return apt_run(out, download->link, &args, &download->host.proxy, err);
}

static int send_text(struct link *link, const char *path, const char *text, struct error *err)
{
	return link_send_file(link, path, 0600, (struct blob){ text, strlen(text) }, err);
}

/* Secrets travel this way, and never in the engine's settings. */
static int send_settings(const struct download *download, bool use_mirrors, struct error *err)
{
	const struct apt_settings *host = &download->host;
	auto_str struct str config = { 0 };

	str_add_format(&config, "%s%s", usual_config, str_text(&host->options));
	if (host->authorities.len)
		str_add_text(&config, "Acquire::https::CaInfo \"" AUTHORITIES "\";\n");
	if (use_mirrors)
		str_add_text(&config, mirror_config);
	if (send_text(download->link, SOURCES, download->mirror_sources, err) < 0 ||
	    send_text(download->link, LOGINS, str_text(&host->logins), err) < 0 ||
	    send_text(download->link, AUTHORITIES, str_text(&host->authorities), err) < 0)
		return -1;
	return send_text(download->link, CONFIG, config.data, err);
}

/* Fetch the lists of packages. Returns 1 if any came. `trouble` is set if any did not. */
static int update(char **trouble, const struct download *download, struct error *err)
{
	auto_apt_output struct apt_output output = { 0 };

	download->progress->update(download->progress, _("reading the lists of system packages"), 0,
				   0);
	if (apt_run_shell(&output, download->link,
			  "mkdir -p " LISTS "/partial " CACHE " " GUEST_WORKSPACE "/partial; "
			  "rm -f " GUEST_WORKSPACE "/*.deb " GUEST_WORKSPACE "/partial/*",
			  err) < 0 ||
	    run(&output, download, "apt-get update", NULL, err) < 0)
		return -1;
	/* A server that is out of reach is only a warning to apt. */
	if (!output.succeeded || strstr(str_text(&output.errors), "Failed to fetch"))
		*trouble = apt_complaint(&output);
	if (run(&output, download, "apt-get indextargets", NULL, err) < 0)
		return -1;
	return strstr(str_text(&output.out), "\nCreated-By: Packages\n") != NULL;
}

/* `trouble` is why some lists are missing, or NULL. */
static int explain_unknown(struct error *why, const struct download *download, const char *name,
			   const char *trouble, struct error *err)
{
	auto_apt_output struct apt_output output = { 0 };
	auto_strv struct strv known = { 0 };

	if (run(&output, download, "apt-cache pkgnames", NULL, err) < 0)
		return -1;
	strv_add_split(&known, str_text(&output.out), "\n");
	strv_sort(&known, strcmp);

	auto_free char *suggestion = system_names_suggest(name, &known);

	error_fill(why, ERROR_OTHER, "%s has no package '%s'%s", download->release, name,
		   suggestion);
	if (trouble)
		error_add_advice(why,
				 "check the name; some lists of packages could not be read: %s",
				 trouble);
	else
		error_add_advice(why,
				 "look the name up at packages.debian.org or packages.ubuntu.com");
	return 0;
}

/* Returns 1 if each name is a package's. apt would take any other for a pattern, and install what
 * fits. */
static int check_names(struct error *why, const struct download *download, const char *trouble,
		       struct error *err)
{
	auto_apt_output struct apt_output output = { 0 };
	auto_strv struct strv lines = { 0 };

	if (run(&output, download, "apt-cache policy -o APT::Cmd::Pattern-Only=true",
		&download->names, err) < 0)
		return -1;
	strv_add_split(&lines, str_text(&output.out), "\n");
	strv_foreach(name, &download->names) {
		auto_free char *heading = xformat("%s:", *name);

		if (!strv_has(&lines, heading))
			return explain_unknown(why, download, *name, trouble, err);
	}
	return 1;
}

/* `why` gets the reason if the packages are not downloaded, and `err` if the sandbox broke. */
static enum outcome try_sources(struct error *why, const struct download *download,
				bool use_mirrors, struct error *err)
{
	auto_apt_output struct apt_output output = { 0 };
	auto_free char *trouble = NULL;
	int ready;

	if (send_settings(download, use_mirrors, err) < 0 ||
	    (ready = update(&trouble, download, err)) < 0)
		return OUTCOME_BROKEN;
	if (!ready) {
		error_fill(why, ERROR_OTHER, "%s",
			   trouble ? trouble : _("the image's apt has no sources"));
		return OUTCOME_NO_LISTS;
	}
	if ((ready = check_names(why, download, trouble, err)) <= 0)
		return ready < 0 ? OUTCOME_BROKEN : OUTCOME_NO_PACKAGES;
	download->progress->update(download->progress, _("downloading system packages"), 0, 0);
	if (run(&output, download,
		"apt-get install --download-only --yes --no-install-recommends --no-remove",
		&download->names, err) < 0)
		return OUTCOME_BROKEN;
	if (output.succeeded)
		return OUTCOME_DOWNLOADED;

	auto_free char *complaint = apt_complaint(&output);

	error_fill(why, ERROR_OTHER, "%s", complaint);
	error_add_advice(
		why,
		"check the names and this machine's apt mirror, or choose an image that has the packages");
	return OUTCOME_NO_PACKAGES;
}

/* The host's mirrors come first. The image's own sources have its release for certain. */
static int download_packages(const struct download *download, struct error *err)
{
	auto_error struct error of_mirrors = { 0 }, of_image = { 0 };
	enum outcome first = OUTCOME_NO_LISTS;

	if (*download->mirror_sources)
		first = try_sources(&of_mirrors, download, true, err);
	if (first == OUTCOME_BROKEN || first == OUTCOME_DOWNLOADED)
		return first == OUTCOME_BROKEN ? -1 : 0;

	enum outcome second = try_sources(&of_image, download, false, err);

	if (second == OUTCOME_BROKEN || second == OUTCOME_DOWNLOADED)
		return second == OUTCOME_BROKEN ? -1 : 0;
	error_move(err, first == OUTCOME_NO_PACKAGES ? &of_mirrors : &of_image);
	if (first == OUTCOME_NO_LISTS && second == OUTCOME_NO_LISTS) {
		error_add_context(err, "no source of %s could be read", download->release);
		if (of_mirrors.message)
			set_owned(&err->message, xformat(_("%s; this machine's mirror: %s"),
							 err->message, of_mirrors.message));
		error_add_advice(
			err,
			"give this machine's apt a mirror that has that release, or set http_proxy");
	}
	return error_blame(err, CAUSE_INSTALL);
}

/* Learn the image's release, and how the host would reach it. */
static int find_sources(struct download *download, int cancel, struct error *err)
{
	static struct pattern release = { .source = "^([a-z0-9._-]{1,40}) ([a-z0-9._-]{0,40})\\n" };
	auto_apt_output struct apt_output output = { 0 };
	auto_strv struct strv fields = { 0 };

	if (apt_run_shell(
		    &output, download->link,
		    "command -v apt-get >/dev/null; . /etc/os-release; echo \"$ID $VERSION_CODENAME\"",
		    err) < 0)
		return -1;
	if (!pattern_capture(&fields, &release, str_text(&output.out))) {
		error_fill(err, ERROR_OTHER, "the image has no apt");
		error_add_advice(
			err,
			"choose an image that is built on Debian or Ubuntu, or one that has the packages");
		return error_blame(err, CAUSE_INSTALL);
	}
	apt_settings_load(&download->host, cancel);
	download->release = trimmed(fields.items[0]);
	if (*fields.items[2])
		download->mirror_sources =
			apt_sources_for(&download->host, fields.items[1], fields.items[2]);
	else
		download->mirror_sources = xstrdup("");
	return 0;
}

static int converse(struct dpkg_listing *had, const char *folder, struct session *session,
		    const struct context *context, const struct strv *names, struct error *err)
{
	CLEANUP(download_clear)
	struct download download = { .link = &session->link, .progress = context->progress };
	auto_map struct map present = { 0 };
	int64_t files = 0;

	if (apt_list_installed(had, download.link, err) < 0)
		return -1;
	dpkg_look_up(&present, &download.names, had, names);
	if (!download.names.len)
		return 0;

	auto_free char *list = strv_join(&download.names, " ");

	progress_notice(context->progress, _("installing system packages: %s"), list);
	if (find_sources(&download, context->engine->cancel, err) < 0 ||
	    download_packages(&download, err) < 0)
		return -1;
	if (save_changes(&files, NULL, download.link, GUEST_WORKSPACE, folder,
			 session->limits.scratch, err) == 0)
		return 0;
	if (err->cause == CAUSE_SAVE)
		err->cause = CAUSE_INSTALL;
	return -1;
}

int apt_download(struct dpkg_listing *had, const char *folder, const struct context *context,
		 const struct image *image, const struct strv *names, struct error *err)
{
	CLEANUP(session_clear) struct session session = { 0 };
	auto_mounts struct mounts mounts = { 0 };
	struct limits limits = { 0 };
	const struct session_spec spec = { .image = image,
					   .user = identity_for(context->engine, NULL),
					   .limits = &limits,
					   .network = NETWORK_HOST,
					   .gpus = &(struct gpu_request){ 0 },
					   .mounts = &mounts };

	limits_complete(&limits, context->engine, false);
	mounts_add_scratch(&mounts);

	int result = boot_session(&session, context, &spec, &(struct strv){ 0 }, err);

	if (result == 0)
		result = converse(had, folder, &session, context, names, err);
	context->progress->update(context->progress, NULL, 0, 0);
	session_close(&session, result < 0 ? err : NULL);
	return result;
}
