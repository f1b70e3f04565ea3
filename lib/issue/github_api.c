#include <ctype.h>
#include <strings.h>
#include <sys/param.h>
#include <time.h>

#include "base/clock.h"
#include "base/pattern.h"
#include "base/transfer.h"
#include "base/units.h"
#include "issue/github.h"

#define MOST_ATTEMPTS 4
#define MOST_REDIRECTS 5
#define LARGEST_ANSWER (64 * MIB)
/* GitHub's documentation asks for the first two. Its hourly limit never takes longer than the
 * third. */
#define BETWEEN_WRITES_MS SECONDS
#define UNSTATED_WAIT_MS (60 * SECONDS)
#define LONGEST_WAIT_MS (3700 * SECONDS)
/* Without a token, getting one is quicker than waiting. */
#define LONGEST_ANONYMOUS_WAIT_MS (120 * SECONDS)

char *url_origin(const char *text)
{
	CURLU *url = must(curl_url());
	char *scheme = NULL, *host = NULL, *port = NULL, *user = NULL, *origin = NULL;

	if (!curl_url_set(url, CURLUPART_URL, text, 0) &&
	    !curl_url_get(url, CURLUPART_SCHEME, &scheme, 0) &&
	    !curl_url_get(url, CURLUPART_HOST, &host, 0) &&
	    !curl_url_get(url, CURLUPART_PORT, &port, CURLU_DEFAULT_PORT) &&
	    curl_url_get(url, CURLUPART_USER, &user, 0) && starts_with(scheme, "http"))
		origin = xformat("%s://%s:%s", scheme, host, port);
	for (char *c = origin; c && *c; c++)
		*c = (char)tolower((unsigned char)*c);
	curl_free(scheme);
	curl_free(host);
	curl_free(port);
	curl_free(user);
	curl_url_cleanup(url);
	return origin;
}

bool origin_is_loopback(const char *origin)
{
	static struct pattern loopback = {
		.source = "://(?:localhost|127(?:\\.\\d+){3}|\\[::1\\]):"
	};

	return pattern_matches(&loopback, origin);
}

const char *github_address(const char *api)
{
	const char *address = api ? api : env_value("GITHUB_API_URL");

	return address ? address : PUBLIC_API;
}

int github_open(struct github *out, const char *api, struct progress *progress, int cancel,
		struct error *err)
{
	static struct pattern plain = { .source = "^[!-~]+\\z" },
			      last_slashes = { .source = "/+\\z" };

	const char *address = github_address(api);
	const char *token = env_value("GITHUB_TOKEN");

	*out = (struct github){
		.api = pattern_replace(&last_slashes, address, ""),
		.origin = url_origin(address),
		.token = token ? token : env_value("GH_TOKEN"),
		.handle = must(curl_easy_init()),
		.progress = progress,
		.cancel = cancel,
	};
	if (!out->origin)
		return error_usage(
			err, "the address of GitHub's API must be a URL with no login, such as %s",
			PUBLIC_API);
	out->stands_in = api || origin_is_loopback(out->origin);
	if (out->token && !pattern_matches(&plain, out->token))
		return error_set(err, "the GitHub token has a space or a line break in it");
	if (out->token && starts_with(out->origin, "http:") && !origin_is_loopback(out->origin))
		return error_usage(err, "the token would reach '%s' unencrypted; use https",
				   out->api);
	return 0;
}

void github_close(struct github *github)
{
	free(github->api);
	free(github->origin);
	free(github->login);
	curl_easy_cleanup(github->handle);
}

bool github_serves(const struct github *github, const char *host)
{
	const char *own = strstr(github->origin, "://") + 3,
		   *web = starts_with(own, "api.") ? own + 4 : own;

	return (github->stands_in && strcasecmp(host, "github.com") == 0) ||
	       (strncasecmp(web, host, strlen(host)) == 0 && strchr(":", web[strlen(host)]));
}

void answer_clear(struct answer *answer)
{
	json_decref(answer->body);
	free(answer->next);
	*answer = (struct answer){ 0 };
}

struct exchange {
	struct str head, body;
	CURLcode code;
	long status;
};

static void exchange_clear(struct exchange *exchange)
{
	str_clear(&exchange->head);
	str_clear(&exchange->body);
}

static size_t keep(char *bytes, size_t size, size_t count, void *context)
{
	struct str *text = context;

	str_add(text, bytes, size * count);
	return text->len > LARGEST_ANSWER ? 0 : size * count;
}

static void send_once(struct exchange *out, struct github *github, const char *method,
		      const char *url, const char *body)
{
	auto_free char *authorization =
		github->token ? xformat("Authorization: Bearer %s", github->token) : NULL;
	const char *lines[] = { "Accept: application/vnd.github+json",
				"X-GitHub-Api-Version: 2022-11-28",
				"Expect:", body ? "Content-Type: application/json" : NULL,
				authorization };
	struct curl_slist *headers = NULL;
	CURL *handle = github->handle;

	for (size_t i = 0; i < COUNT(lines); i++)
		headers = lines[i] ? must(curl_slist_append(headers, lines[i])) : headers;
	curl_easy_reset(handle);
	curl_easy_setopt(handle, CURLOPT_URL, url);
	curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, method);
	if (body)
		curl_easy_setopt(handle, CURLOPT_POSTFIELDS, body);
	/* A proxy would read the token. */
	if (origin_is_loopback(github->origin))
		curl_easy_setopt(handle, CURLOPT_NOPROXY, "*");
	curl_easy_setopt(handle, CURLOPT_HTTPHEADER, headers);
	curl_easy_setopt(handle, CURLOPT_USERAGENT, "repro/" REPRO_VERSION);
	curl_easy_setopt(handle, CURLOPT_ACCEPT_ENCODING, "");
	curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT, 15L);
	curl_easy_setopt(handle, CURLOPT_TIMEOUT, 120L);
	curl_easy_setopt(handle, CURLOPT_HEADERFUNCTION, keep);
	curl_easy_setopt(handle, CURLOPT_HEADERDATA, &out->head);
	curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, keep);
	curl_easy_setopt(handle, CURLOPT_WRITEDATA, &out->body);
	transfer_obey_cancel(handle, &github->cancel);
	out->code = curl_easy_perform(handle);
	if (out->code == CURLE_OK)
		curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &out->status);
	curl_slist_free_all(headers);
}

/* "" if there is none. */
static char *header_of(const struct exchange *exchange, const char *name)
{
	auto_free char *start = xformat("\n%s:", name);
	const char *found = strcasestr(str_text(&exchange->head), start),
		   *value = found ? found + strlen(start) : "";

	value += strspn(value, " \t");
	return xstrndup(value, strcspn(value, "\r\n"));
}

static bool header_number(int64_t *out, const struct exchange *exchange, const char *name)
{
	auto_free char *value = header_of(exchange, name);

	return parse_integer(out, value, 0, INT64_MAX / SECONDS / 2);
}

/* How long a rate limit asks us to wait; -1 if this is none. */
static int64_t rate_limit_wait(const struct exchange *exchange, int attempt)
{
	auto_free char *date = header_of(exchange, "date");
	/* The server's clock, as ours may be wrong. */
	int64_t now = curl_getdate(date, NULL) > 0 ? curl_getdate(date, NULL) : time(NULL), number;

	if (exchange->status != 403 && exchange->status != 429)
		return -1;
	if (header_number(&number, exchange, "retry-after"))
		return number * SECONDS;
	if (header_number(&number, exchange, "x-ratelimit-remaining") && !number &&
	    header_number(&number, exchange, "x-ratelimit-reset"))
		return (MAX(number - now, 0) + 1) * SECONDS;
	return exchange->status == 429 || strcasestr(str_text(&exchange->body), "rate limit")
		       ? UNSTATED_WAIT_MS << (attempt - 1)
		       : -1;
}

static int explain(const struct exchange *exchange, const struct github *github, const json_t *body,
		   struct error *err)
{
	long status = exchange->status;

	if (exchange->code != CURLE_OK) {
		error_fill(err, ERROR_PASSING, "cannot reach %s: %s", github->api,
			   curl_easy_strerror(exchange->code));
		return error_advise(err,
				    "set https_proxy or --api, or save the issue's text to a file");
	}
	enum error_code code = status >= 500 ? ERROR_PASSING : ERROR_OTHER;
	const char *message = json_get_string(body, "message");

	if (message)
		error_fill(err, code, "GitHub answers with status %ld: %.200s", status, message);
	else
		error_fill(err, code, "GitHub answers with status %ld", status);
	if (status == 401)
		return error_advise(err, "set GITHUB_TOKEN to a token that is valid");
	if (status == 403)
		return error_advise(err,
				    "the token needs to read issues, and for --post to write them");
	if (status == 404)
		return error_advise(err, "check the name; a private repository needs GITHUB_TOKEN");
	return -1;
}

static int explain_block(const struct github *github, struct error *err)
{
	error_fill(err, ERROR_PASSING, "GitHub's rate limit is used up for the next %s",
		   duration_text(github->blocked_until - now_ms()).text);
	if (github->token)
		return error_advise(err, "try again then");
	return error_advise(err, "set GITHUB_TOKEN, which has a higher limit");
}

/* Returns 0 once it is time to try again. A POST that failed may have been carried out. */
static int wait_to_retry(const struct exchange *exchange, struct github *github, const char *method,
			 int attempt, struct error *err)
{
	int64_t wait = rate_limit_wait(exchange, attempt);

	if (wait < 0) {
		if (err->code != ERROR_PASSING || streq(method, "POST") || attempt >= MOST_ATTEMPTS)
			return -1;
		return pause_for(SECONDS / 2 << (attempt - 1), github->cancel, err);
	}
	if (attempt == MOST_ATTEMPTS ||
	    wait > (github->token ? LONGEST_WAIT_MS : LONGEST_ANONYMOUS_WAIT_MS)) {
		github->blocked_until = now_ms() + wait;
		return explain_block(github, err);
	}
	auto_free char *notice =
		xformat(_("waiting %s for GitHub's rate limit"), duration_text(wait).text);

	github->progress->notice(github->progress, notice);
	return pause_for(wait, github->cancel, err);
}

static char *next_page(const struct exchange *exchange)
{
	static struct pattern next = { .source = "<([^>]*)>[^,<]*rel=\"next\"" };
	auto_free char *links = header_of(exchange, "link");
	auto_strv struct strv groups = { 0 };

	return pattern_capture(&groups, &next, links) ? xstrdup(groups.items[1]) : NULL;
}

static int check_origin(const struct github *github, const char *url, struct error *err)
{
	auto_free char *origin = url_origin(url);

	if (streq(origin, github->origin))
		return 0;
	if (!origin)
		return error_set(err, "%s points to something else, and no other host is asked",
				 github->api);
	return error_set(err, "%s points to %s, and no other host is asked", github->api, origin);
}

int github_request(struct answer *out, struct github *github, const char *method,
		   const char *target, const json_t *body, struct error *err)
{
	auto_free char *url = xformat("%s%s", *target == '/' ? github->api : "", target);
	auto_free char *text = body ? must(json_dumps(body, JSON_COMPACT)) : NULL;

	/* Asking on regardless can get a token banned. */
	if (now_ms() < github->blocked_until)
		return explain_block(github, err);
	for (int attempt = 1, redirects = 0;;) {
		CLEANUP(exchange_clear) struct exchange exchange = { 0 };
		char *moved = NULL;

		if (check_origin(github, url, err) < 0 ||
		    pause_for(body ? MAX(github->last_write + BETWEEN_WRITES_MS - now_ms(), 0) : 0,
			      github->cancel, err) < 0)
			return -1;
		send_once(&exchange, github, method, url, text);
		github->last_write = body ? now_ms() : github->last_write;
		answer_clear(out);
		*out = (struct answer){ exchange.status,
					json_loadb(str_text(&exchange.body), exchange.body.len,
						   JSON_ALLOW_NUL, NULL),
					next_page(&exchange) };
		if (out->status / 100 == 2)
			return out->body ? 0
					 : error_set(err, "%s does not answer as GitHub's API does",
						     github->api);
		curl_easy_getinfo(github->handle, CURLINFO_REDIRECT_URL, &moved);
		if (moved && ++redirects <= MOST_REDIRECTS) {
			set_owned(&url, xstrdup(moved));
			continue;
		}
		if (pause_for(0, github->cancel, err) < 0)
			return -1;
		explain(&exchange, github, out->body, err);
		if (wait_to_retry(&exchange, github, method, attempt++, err) < 0)
			return -1;
		error_clear(err);
	}
}
