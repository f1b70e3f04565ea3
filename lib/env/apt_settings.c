#include "env/apt_settings.h"

#include <glob.h>

#include "base/file.h"
#include "base/pattern.h"
#include "base/process.h"

#define MOST_MIRRORS 4

static void add_once(struct strv *list, const char *text)
{
	if (!strv_has(list, text))
		strv_add(list, text);
}

/* Append the lines that one of apt's programs prints. If it fails or is absent, there are none. */
static void ask(struct strv *lines, const struct strv *args, int cancel)
{
	auto_error struct error ignored = { 0 };
	auto_str struct str text = { 0 };

	if (process_run(&text, args, NULL, patience_for(60 * SECONDS, cancel), &ignored) == 0)
		strv_add_split(lines, str_text(&text), "\n");
}

/* `filter` narrows the sources down, as `apt-get indextargets` takes it. */
static void add_mirrors(struct apt_settings *out, const char *filter, struct pattern *wanted,
			int cancel)
{
	auto_strv struct strv args = { 0 }, lines = { 0 }, fields = { 0 };

	strv_add_each(&args, "apt-get", "indextargets", "--format=$(REPO_URI) $(RELEASE) $(ORIGIN)",
		      "Component: main", "Created-By: Packages", filter, NULL);
	ask(&lines, &args, cancel);
	strv_foreach(line, &lines) {
		struct strv *mirrors = &out->mirrors;

		if (!pattern_capture(&fields, wanted, *line))
			continue;
		if (ends_with(fields.items[2], "-security") ||
		    ends_with(fields.items[2], "/updates"))
			mirrors = &out->security_mirrors;
		if (mirrors->len < MOST_MIRRORS)
			add_once(mirrors, fields.items[1]);
	}
}

static void load_mirrors(struct apt_settings *out, int cancel)
{
	static struct pattern distributions = {
		.source = "^(https?://\\S+?)/* (\\S+) (?:Debian|Ubuntu)$"
	};
	static struct pattern any = { .source = "^(https?://\\S+?)/* (\\S+) " };

	add_mirrors(out, NULL, &distributions, cancel);
	/* Only after `apt-get update` does apt know whose each source is. The image's keys will
	 * tell. */
	if (!out->mirrors.len)
		add_mirrors(out, "--no-release-info", &any, cancel);
}

/* The value of an option among the lines of `apt-config dump`; "" if it has none. */
static char *option_value(const struct strv *dump, const char *name)
{
	static struct pattern setting = { .source = "^(\\S+) \"(.*)\";$" };
	auto_strv struct strv fields = { 0 };

	strv_foreach(line, dump)
		if (pattern_capture(&fields, &setting, *line) &&
		    strcasecmp(fields.items[1], name) == 0)
			return xstrdup(fields.items[2]);
	return xstrdup("");
}

static void load_authorities(struct str *out, const struct strv *dump)
{
	auto_free char *apts_own = option_value(dump, "Acquire::https::CaInfo");
	const char *const candidates[] = { apts_own, env_value("SSL_CERT_FILE"),
					   "/etc/ssl/certs/ca-certificates.crt",
					   "/etc/pki/tls/certs/ca-bundle.crt" };
	auto_error struct error ignored = { 0 };

	for (size_t i = 0; i < COUNT(candidates) && !out->len; i++)
		if (candidates[i])
			file_read(out, candidates[i], 16 * MIB, &ignored);
}

static void load_options(struct apt_settings *out, int cancel)
{
	/* Only how to reach a server. Nothing that chooses packages, or waives their signatures. */
	static struct pattern honoured = {
		.source =
			"(?i)^Acquire::(?:https?::(?:Proxy(?:::\\S+)?|Timeout|(?:\\S+::)?Verify-(?:Peer|Host))|"
			"Retries|ForceIPv[46]|Check-Date|Check-Valid-Until) \"[^\"]+\";$"
	};
	auto_strv struct strv args = { 0 }, dump = { 0 };

	strv_add_each(&args, "apt-config", "dump", "Acquire", NULL);
	ask(&dump, &args, cancel);
	strv_foreach(line, &dump)
		if (pattern_matches(&honoured, *line))
			str_add_format(&out->options, "%s\n", *line);
	load_authorities(&out->authorities, &dump);
}

/* apt reads these variables only in lower case, and people set them in either. */
static void load_proxy(struct strv *out)
{
	static const char *const spellings[][2] = { { "http_proxy", "HTTP_PROXY" },
						    { "https_proxy", "HTTPS_PROXY" },
						    { "no_proxy", "NO_PROXY" } };

	for (size_t i = 0; i < COUNT(spellings); i++) {
		const char *value = env_value(spellings[i][0]);

		if (!value)
			value = env_value(spellings[i][1]);
		if (value)
			strv_add_format(out, "%s=%s", spellings[i][0], value);
	}
}

/* The host of a URL, or of a `machine` in auth.conf. */
static char *host_of(const char *place)
{
	static struct pattern around = { .source = "^(?:\\w+://)?(?:[^/]*@)?([^/:]*).*" };

	return pattern_replace(&around, place, "$1");
}

static void add_hosts(struct strv *hosts, const struct strv *mirrors)
{
	strv_foreach(mirror, mirrors)
		strv_add_owned(hosts, host_of(*mirror));
}

/* Keep the entries of one auth.conf that are for these hosts. Only root may read most such files.
 */
static void add_logins(struct str *out, const char *path, const struct strv *hosts)
{
	auto_error struct error ignored = { 0 };
	auto_strv struct strv words = { 0 };
	auto_str struct str text = { 0 };
	bool is_wanted = false;

	file_read(&text, path, MIB, &ignored);
	strv_add_split(&words, str_text(&text), " \t\r\n");
	for (size_t i = 0; i + 1 < words.len; i++) {
		const char *key = words.items[i];

		if (!streq(key, "machine") && !streq(key, "login") && !streq(key, "password"))
			continue;

		const char *value = words.items[++i];

		if (streq(key, "machine")) {
			auto_free char *host = host_of(value);

			is_wanted = strv_has(hosts, host);
		}
		if (is_wanted)
			str_add_format(out, "%s %s\n", key, value);
	}
}

static void load_logins(struct apt_settings *out, int cancel)
{
	static struct pattern assignment = { .source = "^(FILE|FOLDER)='(.*)'$" };
	auto_strv struct strv args = { 0 }, lines = { 0 }, fields = { 0 }, hosts = { 0 };

	add_hosts(&hosts, &out->mirrors);
	add_hosts(&hosts, &out->security_mirrors);
	strv_add_each(&args, "apt-config", "shell", "FILE", "Dir::Etc::netrc/f", "FOLDER",
		      "Dir::Etc::netrcparts/d", NULL);
	ask(&lines, &args, cancel);
	strv_foreach(line, &lines) {
		if (!pattern_capture(&fields, &assignment, *line))
			continue;

		auto_free char *files = xformat("%s%s", fields.items[2],
						streq(fields.items[1], "FOLDER") ? "*.conf" : "");
		glob_t found = { 0 };

		glob(files, 0, NULL, &found);
		for (size_t i = 0; i < found.gl_pathc; i++)
			add_logins(&out->logins, found.gl_pathv[i], &hosts);
		globfree(&found);
	}
}

void apt_settings_load(struct apt_settings *out, int cancel)
{
	load_mirrors(out, cancel);
	load_options(out, cancel);
	load_logins(out, cancel);
	load_proxy(&out->proxy);
}

void apt_settings_clear(struct apt_settings *settings)
{
	strv_clear(&settings->mirrors);
	strv_clear(&settings->security_mirrors);
	str_clear(&settings->options);
	strv_clear(&settings->proxy);
	str_clear(&settings->logins);
	str_clear(&settings->authorities);
}

/*
 * Where a mirror would have that distribution: most keep /debian and /ubuntu side by side.
 * NULL if it is the other distribution's own server.
 */
static char *mirror_of(const char *mirror, const char *distribution)
{
	static struct pattern usual = { .source = "^(.*/)(debian|ubuntu)(?:-ports)?$" };
	static struct pattern official = { .source = "\\.(?:debian\\.org|ubuntu\\.com)/" };
	auto_strv struct strv parts = { 0 };

	if (!pattern_capture(&parts, &usual, mirror) || streq(parts.items[2], distribution))
		return xstrdup(mirror);
	if (pattern_matches(&official, mirror))
		return NULL;
	return xformat("%s%s", parts.items[1], distribution);
}

static void add_source(struct strv *lines, const char *url, const char *codename, const char *rest)
{
	auto_free char *line = xformat("deb %s %s%s\n", url, codename, rest);

	add_once(lines, line);
}

static void add_ubuntu(struct strv *lines, const char *url, const char *codename)
{
	add_source(lines, url, codename, " main universe");
	add_source(lines, url, codename, "-updates main universe");
	add_source(lines, url, codename, "-security main universe");
}

/* Debian's security updates are an archive of their own. An image has some, which others must
 * match. */
static void add_debian(struct strv *lines, const char *url, const char *codename,
		       const struct apt_settings *settings)
{
	auto_free char *beside = xformat("%s-security", url);
	bool is_hosts_own = strv_has(&settings->mirrors, url);

	add_source(lines, url, codename, " main");
	add_source(lines, url, codename, "-updates main");
	if (!is_hosts_own || !settings->security_mirrors.len)
		add_source(lines, beside, codename, "-security main");
	else
		strv_foreach(security, &settings->security_mirrors)
			add_source(lines, *security, codename, "-security main");
}

char *apt_sources_for(const struct apt_settings *settings, const char *distribution,
		      const char *codename)
{
	auto_strv struct strv lines = { 0 };

	strv_foreach(mirror, &settings->mirrors) {
		auto_free char *url = mirror_of(*mirror, distribution);

		if (url && streq(distribution, "ubuntu"))
			add_ubuntu(&lines, url, codename);
		else if (url && streq(distribution, "debian"))
			add_debian(&lines, url, codename, settings);
	}
	return strv_join(&lines, "");
}
