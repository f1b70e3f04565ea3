/* What `docker login` stored for a registry, as the header that a pull needs. */
#include "engine/docker/internal.h"

#include "base/process.h"
#include "base/reference.h"
#include "engine/docker/base64.h"
#include "engine/docker/config.h"

#define HUB_KEY "https://index.docker.io/v1/"
#define HELPER_PATIENCE_MS (60 * SECONDS) /* it may ask to unlock a keyring */

static int ask_helper(struct login *out, const char *helper, const char *server, int cancel,
		      struct error *err)
{
	auto_strv struct strv args = { 0 };
	auto_str struct str printed = { 0 };

	strv_add_format(&args, "docker-credential-%s", helper);
	strv_add(&args, "get");
	if (process_run(&printed, &args, server, patience_for(HELPER_PATIENCE_MS, cancel), err) ==
	    0) {
		login_read_from_helper(out, str_text(&printed));
		return 0;
	}
	/* The message is the helper's last line, and every helper has these words. */
	if (strstr(err->message, "credentials not found"))
		return 0;
	return error_wrap(err, "the credential helper '%s' failed", helper);
}

static char *login_header(const struct login *login, const char *server)
{
	auto_json json_t *fields = must(json_object());

	if (login->token) {
		json_object_set_new(fields, "identitytoken", json_text(login->token));
	} else {
		json_object_set_new(fields, "username", json_text(login->user));
		json_object_set_new(fields, "password", json_text(login->password));
	}
	json_object_set_new(fields, "serveraddress", json_string(server));

	auto_free char *text = must(json_dumps(fields, JSON_COMPACT));
	/* The engine takes only the URL-safe alphabet, with padding; anything else is anonymous. */
	auto_free char *encoded = base64_encode(text);

	return xformat("X-Registry-Auth: %s", encoded);
}

int docker_credentials(char **header, const char *reference, int cancel, struct error *err)
{
	CLEANUP(login_clear) struct login login = { 0 };
	auto_reference struct reference ref = { 0 };
	auto_free char *helper = NULL;

	if (reference_parse(&ref, reference, err) < 0 ||
	    docker_config_login(&login, &helper, ref.registry, err) < 0)
		return -1;

	const char *server = streq(ref.registry, DOCKER_HUB) ? HUB_KEY : ref.registry;

	if (helper && ask_helper(&login, helper, server, cancel, err) < 0)
		return -1;
	if (login.token || login.user)
		*header = login_header(&login, server);
	return 0;
}
