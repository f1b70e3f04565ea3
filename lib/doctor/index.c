#include "doctor/internal.h"

#include <curl/curl.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/transfer.h"
#include "env/pip_settings.h"
#include "env/recipe.h"

static size_t discard(char *bytes, size_t size, size_t count, void *unused)
{
	(void)bytes;
	(void)unused;
	return size * count;
}

static bool is_trusted(const struct pip_settings *pip, const char *url)
{
	auto_strv struct strv hosts = { 0 };
	const char *start = strstr(url, "://");

	strv_add_split(&hosts, pip_option(pip, "trusted-host"), " ");
	strv_foreach(host, &hosts) {
		const char *rest = start ? after_prefix(start + 3, *host) : NULL;

		if (rest && strchr("/:", *rest))
			return true;
	}
	return false;
}

static CURLcode ask(long *status, const struct pip_settings *pip, const char *safe_url, int cancel)
{
	auto_free char *url = path_join(pip_index(pip), "pip/");
	CURL *handle = must(curl_easy_init());
	bool verifies = !is_trusted(pip, safe_url);

	curl_easy_setopt(handle, CURLOPT_URL, url);
	curl_easy_setopt(handle, CURLOPT_FOLLOWLOCATION, 1L);
	curl_easy_setopt(handle, CURLOPT_TIMEOUT, 15L);
	curl_easy_setopt(handle, CURLOPT_NETRC, (long)CURL_NETRC_OPTIONAL);
	curl_easy_setopt(handle, CURLOPT_USERAGENT, "repro/" REPRO_VERSION);
	if (*pip_option(pip, "proxy"))
		curl_easy_setopt(handle, CURLOPT_PROXY, pip_option(pip, "proxy"));
	if (*pip_option(pip, "client-cert"))
		curl_easy_setopt(handle, CURLOPT_SSLCERT, pip_option(pip, "client-cert"));
	if (pip->authorities)
		curl_easy_setopt(handle, CURLOPT_CAINFO, pip->authorities);
	curl_easy_setopt(handle, CURLOPT_SSL_VERIFYPEER, (long)verifies);
	curl_easy_setopt(handle, CURLOPT_SSL_VERIFYHOST, verifies ? 2L : 0L);
	curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, discard);
	transfer_obey_cancel(handle, &cancel);

	CURLcode code = curl_easy_perform(handle);
	curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, status);
	curl_easy_cleanup(handle);
	return code;
}

/* Sets *where to the index's address, in a form that is safe to show. */
static int try_index(char **where, int cancel, struct error *err)
{
	auto_pip_settings struct pip_settings pip = { 0 };
	long status = 0;

	if (pip_settings_load(&pip, &(struct strv){ 0 }, err) < 0)
		return error_advise(err, "mend pip's configuration");
	*where = without_credentials(pip_index(&pip));
	if (!starts_with(*where, "http")) {
		const char *path =
			starts_with(*where, "file://") ? *where + strlen("file://") : *where;

		return path_exists(path) ? 0 : error_errno(err, "the index '%s'", path);
	}

	CURLcode code = ask(&status, &pip, *where, cancel);
	/* A private index need not have pip itself. */
	if (code == CURLE_OK && (status < 400 || status == 404))
		return 0;
	if (code == CURLE_OK)
		error_fill(err, ERROR_OTHER, "%s answers with status %ld", *where, status);
	else
		error_fill(err, ERROR_OTHER, "%s cannot be reached: %s", *where,
			   curl_easy_strerror(code));
	if (code == CURLE_PEER_FAILED_VERIFICATION)
		return error_advise(
			err,
			"name its certificate authority with 'pip config set global.cert FILE'");
	if (status == 401 || status == 403)
		return error_advise(err, "check the login in the index's URL or in ~/.netrc");
	return error_advise(
		err,
		"set a mirror with 'pip config set global.index-url URL', or a proxy with https_proxy");
}

void doctor_check_index(struct checks *out, int cancel)
{
	auto_error struct error err = { 0 };
	auto_free char *where = NULL;

	if (try_index(&where, cancel, &err) == 0)
		checks_add(out, "index", CHECK_OK, NULL, _("%s answers"), where);
	else
		checks_add_error(out, "index", CHECK_WARNING, &err);
}
