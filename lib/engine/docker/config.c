#include "engine/docker/config.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/json.h"
#include "base/pattern.h"
#include "base/reference.h"
#include "engine/docker/base64.h"

#define LARGEST_CONFIG (16 * MIB)

char *docker_config_path(const char *name)
{
	auto_free char *usual = path_join(home_folder(), ".docker");
	const char *chosen = env_value("DOCKER_CONFIG");

	return path_join(chosen ? chosen : usual, name);
}

/* *out stays NULL if there is no config.json. */
static int load_config(json_t **out, struct error *err)
{
	auto_free char *path = docker_config_path("config.json");
	auto_error struct error ignored = { 0 };
	auto_str struct str text = { 0 };

	/* The docker command accepts an empty file, and passes over one that it cannot read. */
	if (file_read(&text, path, LARGEST_CONFIG, &ignored) < 0 || !*skip_spaces(str_text(&text)))
		return 0;
	return json_read_file(out, path, LARGEST_CONFIG, err);
}

int docker_config_current_context(char **out, struct error *err)
{
	auto_json json_t *config = NULL;

	if (load_config(&config, err) < 0)
		return -1;
	*out = xstrdup(json_get_text(config, "currentContext"));
	return 0;
}

int docker_context_read(struct docker_context *out, const char *name, struct error *err)
{
	auto_free char *meta_name = xformat("contexts/meta/%s/meta.json", hash_text(name).hex);
	auto_free char *tls_name = xformat("contexts/tls/%s/docker", hash_text(name).hex);
	auto_free char *path = docker_config_path(meta_name);
	auto_json json_t *meta = NULL;

	if (!path_exists(path)) {
		error_fill(err, ERROR_OTHER, "there is no Docker context '%s'", name);
		return error_advise(err, "'docker context ls' lists them");
	}
	if (json_read_file(&meta, path, MIB, err) < 0)
		return -1;

	const json_t *docker = json_object_get(json_object_get(meta, "Endpoints"), "docker");

	out->host = xstrdup(json_get_text(docker, "Host"));
	out->certificates = docker_config_path(tls_name);
	out->skips_verifying = json_is_true(json_object_get(docker, "SkipTLSVerify"));
	return 0;
}

void docker_context_clear(struct docker_context *context)
{
	free(context->host);
	free(context->certificates);
}

/* The registry's entry in one of config.json's tables, whose keys may be URLs; or NULL. */
static const json_t *entry_for(json_t *table, const char *registry)
{
	static struct pattern decoration = { .source = "^https?://|/.*$" };
	const char *key;
	json_t *value;

	json_object_foreach(table, key, value) {
		auto_free char *host = pattern_replace(&decoration, key, "");

		if (streq(host, registry) ||
		    (streq(registry, DOCKER_HUB) && streq(host, "index." DOCKER_HUB)))
			return value;
	}
	return NULL;
}

static void read_stored_login(struct login *out, const json_t *entry)
{
	const char *token = json_get_string(entry, "identitytoken");
	auto_free char *pair = base64_decode(json_get_text(entry, "auth"));
	const char *colon = strchr(pair, ':');

	if (token) {
		out->token = xstrdup(token);
	} else if (colon) {
		out->user = xstrndup(pair, (size_t)(colon - pair));
		out->password = xstrdup(colon + 1);
	}
}

int docker_config_login(struct login *out, char **helper, const char *registry, struct error *err)
{
	auto_json json_t *config = NULL;

	if (load_config(&config, err) < 0)
		return -1;

	const char *name =
		json_string_value(entry_for(json_object_get(config, "credHelpers"), registry));

	if (!name)
		name = json_get_text(config, "credsStore");
	if (*name)
		*helper = xstrdup(name);
	else
		read_stored_login(out, entry_for(json_object_get(config, "auths"), registry));
	return 0;
}

void login_read_from_helper(struct login *out, const char *printed)
{
	auto_json json_t *answer = json_loads(printed, 0, NULL);
	const char *user = json_get_text(answer, "Username");
	const char *secret = json_get_text(answer, "Secret");

	if (!*secret)
		return;
	if (streq(user, "<token>")) {
		out->token = xstrdup(secret);
	} else {
		out->user = xstrdup(user);
		out->password = xstrdup(secret);
	}
}

void login_clear(struct login *login)
{
	free(login->token);
	free(login->user);
	free(login->password);
}
