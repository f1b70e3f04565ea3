#include "env/pip_settings.h"

#include <ctype.h>

#include "base/file.h"
#include "base/ini_file.h"
#include "base/text.h"

#define SPACES " \t\r\n"

/* Only where packages come from. Others, such as `no-binary`, would change what is built. */
static const char *const honoured[] = { "index-url",	   "extra-index-url", "find-links",
					"no-index",	   "trusted-host",    "cert",
					"client-cert",	   "proxy",	      "timeout",
					"default-timeout", "retries" };

static char *respelt(const char *name, int (*change_case)(int), char from, char to)
{
	char *text = xstrdup(name);

	for (char *c = text; *c; c++)
		*c = (char)(*c == from ? to : change_case((unsigned char)*c));
	return text;
}

/* `context` has an object for each section. */
static int on_entry(void *context, const struct ini_entry *entry, struct error *err)
{
	json_t *section = json_object_get(context, entry->section);

	(void)err;
	if (!entry->key)
		return 0;

	auto_free char *key = respelt(entry->key + strspn(entry->key, "-"), tolower, '_', '-');
	auto_free char *value =
		xformat("%s %s", entry->continues ? json_get_text(section, key) : "", entry->value);
	json_object_set_new(section, key, json_text(skip_spaces(value)));
	return 0;
}

static void list_config_files(struct strv *paths)
{
	const char *chosen = env_value("PIP_CONFIG_FILE"), *xdg = env_value("XDG_CONFIG_HOME");

	if (streq(chosen, "/dev/null"))
		return;
	strv_add_each(paths, "/etc/xdg/pip/pip.conf", "/etc/pip.conf", NULL);
	if (!chosen || !path_exists(chosen)) {
		strv_add_owned(paths, path_join(home_folder(), ".pip/pip.conf"));
		strv_add_owned(paths, xdg ? path_join(xdg, "pip/pip.conf")
					  : path_join(home_folder(), ".config/pip/pip.conf"));
	}
	if (env_value("VIRTUAL_ENV"))
		strv_add_owned(paths, path_join(env_value("VIRTUAL_ENV"), "pip.conf"));
	if (chosen)
		strv_add(paths, chosen);
}

static int load_options(json_t *options, struct error *err)
{
	auto_json json_t *sections = json_pack("{s{} s{}}", "global", "install");
	auto_strv struct strv paths = { 0 };

	list_config_files(&paths);
	strv_foreach(path, &paths) {
		auto_str struct str text = { 0 };

		if (access(*path, R_OK) == 0 && (text_read_file(&text, *path, MIB, err) < 0 ||
						 ini_file_parse(str_text(&text), *path, INI_PYTHON,
								on_entry, sections, err) < 0))
			return -1;
	}
	for (size_t i = 0; i < COUNT(honoured); i++) {
		auto_free char *suffix = respelt(honoured[i], toupper, '-', '_');
		auto_free char *variable = xformat("PIP_%s", suffix);
		const char *value = env_value(variable);

		if (!value)
			value = json_get_string(json_object_get(sections, "install"), honoured[i]);
		if (!value)
			value = json_get_string(json_object_get(sections, "global"), honoured[i]);
		if (value && *value)
			json_object_set_new(options, honoured[i], json_text(value));
	}
	return 0;
}

static char *find_authorities(const json_t *options)
{
	const char *const candidates[] = {
		json_get_string(options, "cert"),     env_value("REQUESTS_CA_BUNDLE"),
		env_value("CURL_CA_BUNDLE"),	      env_value("SSL_CERT_FILE"),
		"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
	};

	for (size_t i = 0; i < COUNT(candidates); i++)
		if (candidates[i] && (i == 0 || path_exists(candidates[i])))
			return xstrdup(candidates[i]);
	return NULL;
}

static void list_sources(struct strv *out, const struct pip_settings *settings)
{
	strv_add(out, pip_index(settings));
	strv_add_split(out, json_get_text(settings->options, "extra-index-url"), SPACES);
	strv_add_split(out, json_get_text(settings->options, "find-links"), SPACES);
}

static bool is_source_host(const struct strv *sources, const char *host)
{
	strv_foreach(source, sources) {
		const char *start = strstr(*source, "://");
		const char *rest = start ? after_prefix(start + 3, host) : NULL;

		if (rest && (!*rest || *rest == '/' || *rest == ':'))
			return true;
	}
	return false;
}

static char *read_netrc(const struct pip_settings *settings, const struct strv *more_indexes)
{
	auto_free char *usual = path_join(home_folder(), ".netrc");
	auto_strv struct strv words = { 0 }, sources = { 0 };
	auto_str struct str text = { 0 }, kept = { 0 };
	auto_error struct error ignored = { 0 };
	bool wanted = false;

	file_read(&text, env_value("NETRC") ? env_value("NETRC") : usual, MIB, &ignored);
	strv_add_split(&words, str_text(&text), SPACES);
	list_sources(&sources, settings);
	strv_add_all(&sources, more_indexes);
	for (size_t i = 0; i + 1 < words.len; i++) {
		const char *word = words.items[i];

		if (streq(word, "machine") || streq(word, "default") || streq(word, "macdef"))
			wanted = streq(word, "machine") &&
				 is_source_host(&sources, words.items[i + 1]);
		if (streq(word, "machine") || streq(word, "login") || streq(word, "password")) {
			i++;
			if (wanted)
				str_add_format(&kept, "%s %s\n", word, words.items[i]);
		}
	}
	return kept.len ? str_take(&kept) : NULL;
}

int pip_settings_load(struct pip_settings *out, const struct strv *more_indexes, struct error *err)
{
	static const char *const proxies[] = {
		"http_proxy", "https_proxy", "all_proxy", "no_proxy",
		"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"
	};

	out->options = must(json_object());
	if (load_options(out->options, err) < 0)
		return -1;
	for (size_t i = 0; i < COUNT(proxies); i++)
		if (env_value(proxies[i]))
			strv_add_owned(&out->proxy,
				       xformat("%s=%s", proxies[i], env_value(proxies[i])));
	out->authorities = find_authorities(out->options);
	out->netrc = read_netrc(out, more_indexes);
	return 0;
}

const char *pip_option(const struct pip_settings *settings, const char *name)
{
	return json_get_text(settings->options, name);
}

const char *pip_index(const struct pip_settings *settings)
{
	const char *index = json_get_string(settings->options, "index-url");

	return index ? index : "https://pypi.org/simple";
}

void pip_local_sources(struct strv *out, const struct pip_settings *settings)
{
	auto_strv struct strv sources = { 0 };

	list_sources(&sources, settings);
	strv_foreach(source, &sources) {
		const char *path =
			starts_with(*source, "file://") ? *source + strlen("file://") : *source;

		if (*path == '/' && path_exists(path) && !strv_has(out, path))
			strv_add(out, path);
	}
}

void pip_settings_clear(struct pip_settings *settings)
{
	json_decref(settings->options);
	strv_clear(&settings->proxy);
	free(settings->authorities);
	free(settings->netrc);
	*settings = (struct pip_settings){ 0 };
}
