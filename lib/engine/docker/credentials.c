/* What `docker login` stored for a registry, as the header that a pull needs. */
#include "engine/docker/internal.h"

#include <openssl/evp.h>

#include "base/pattern.h"
#include "base/process.h"
#include "base/reference.h"

#define HUB_KEY "https://index.docker.io/v1/"
#define HELPER_PATIENCE_MS (60 * SECONDS) /* it may ask to unlock a keyring */

/* The engine takes only the URL-safe alphabet, with padding; anything else is anonymous. */
static char *encode(const char *text)
{
	char *encoded = xcalloc(strlen(text) / 3 * 4 + 8, 1);

	EVP_EncodeBlock((unsigned char *)encoded, (const unsigned char *)text, (int)strlen(text));
	for (char *c = encoded; (c = strpbrk(c, "+/"));)
		*c = *c == '+' ? '-' : '_';
	return encoded;
}

char *docker_decode_base64(const char *encoded)
{
	auto_free char *standard = xstrdup(encoded);
	char *text = xcalloc(strlen(encoded) + 1, 1);

	/* Podman uses the URL-safe alphabet. */
	for (char *c = standard; (c = strpbrk(c, "-_"));)
		*c = *c == '-' ? '+' : '/';
	if (EVP_DecodeBlock((unsigned char *)text, (const unsigned char *)standard,
			    (int)strlen(standard)) < 0)
		*text = '\0';
	return text;
}

/* Keys may be URLs. */
static const json_t *entry_for(const json_t *table, const char *registry)
{
	static struct pattern decoration = { .source = "^https?://|/.*$" };
	const char *key;
	json_t *value;

	json_object_foreach((json_t *)table, key, value) {
		auto_free char *host = pattern_replace(&decoration, key, "");

		if (streq(host, registry) ||
		    (streq(registry, DOCKER_HUB) && streq(host, "index." DOCKER_HUB)))
			return value;
	}
	return NULL;
}

static json_t *from_file(const json_t *entry)
{
	auto_free char *pair = docker_decode_base64(json_get_text(entry, "auth"));
	char *colon = strchr(pair, ':');

	if (json_get_string(entry, "identitytoken"))
		return json_pack("{ss}", "identitytoken", json_get_text(entry, "identitytoken"));
	if (!colon)
		return NULL;
	*colon = '\0';
	return json_pack("{so so}", "username", json_text(pair), "password", json_text(colon + 1));
}

static int from_helper(json_t **out, const char *helper, const char *server, int cancel,
		       struct error *err)
{
	auto_strv struct strv args = { 0 };
	auto_str struct str answer = { 0 };

	strv_add_owned(&args, xformat("docker-credential-%s", helper));
	strv_add(&args, "get");
	if (process_run(&answer, &args, server, patience_for(HELPER_PATIENCE_MS, cancel), err) < 0)
		return strstr(err->message, "credentials not found")
			       ? 0
			       : error_wrap(err, "the credential helper '%s' failed", helper);

	auto_json json_t *found = json_loads(str_text(&answer), 0, NULL);
	const char *user = json_get_text(found, "Username"),
		   *secret = json_get_text(found, "Secret");

	if (*secret)
		*out = streq(user, "<token>")
			       ? json_pack("{ss}", "identitytoken", secret)
			       : json_pack("{ss ss}", "username", user, "password", secret);
	return 0;
}

int docker_credentials(char **header, const char *reference, int cancel, struct error *err)
{
	auto_reference struct reference ref = { 0 };
	auto_json json_t *config = NULL, *login = NULL;

	if (reference_parse(&ref, reference, err) < 0 || docker_config_load(&config, err) < 0)
		return -1;

	const char *server = streq(ref.registry, DOCKER_HUB) ? HUB_KEY : ref.registry;
	const char *helper =
		json_string_value(entry_for(json_object_get(config, "credHelpers"), ref.registry));

	if (!helper)
		helper = json_get_text(config, "credsStore");
	if (!*helper)
		login = from_file(entry_for(json_object_get(config, "auths"), ref.registry));
	else if (from_helper(&login, helper, server, cancel, err) < 0)
		return -1;
	if (!login)
		return 0;
	json_object_set_new(login, "serveraddress", json_string(server));

	auto_free char *text = must(json_dumps(login, JSON_COMPACT));
	auto_free char *encoded = encode(text);
	*header = xformat("X-Registry-Auth: %s", encoded);
	return 0;
}
