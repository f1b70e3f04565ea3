/* The bytes behind a stranger's link. No request from here has a token or a cookie. */
#include "base/file.h"
#include "base/pattern.h"
#include "base/transfer.h"
#include "base/units.h"
#include "issue/github.h"
#include "issue/links.h"

#define MOST_REDIRECTS 5
#define CONNECT_SECONDS 10L
#define TRANSFER_SECONDS 60L

void downloader_open(struct downloader *out, const char *api, bool is_dry_run, int cancel)
{
	auto_free char *origin = url_origin(github_address(api));

	*out = (struct downloader){ .is_dry_run = is_dry_run, .cancel = cancel };
	if (!streq(origin, PUBLIC_API ":443"))
		out->origin = xstrdup(origin ? origin : "");
}

void downloader_close(struct downloader *downloader)
{
	free(downloader->origin);
	strv_clear(&downloader->unreachable);
}

bool downloader_allows(const struct downloader *downloader, const char *url)
{
	/* Uploads are redirected to these two buckets. Anyone can make one with a similar name. */
	static struct pattern githubs = {
		.source =
			"^https://(?:github\\.com|[a-z-]+\\.githubusercontent\\.com|"
			"github-production-(?:user-asset-6210df|repository-file-5c1aeb)\\.s3\\.amazonaws\\.com):443\\z"
	};
	auto_free char *origin = url_origin(url);

	if (downloader->origin)
		return streq(origin, downloader->origin);
	return origin && pattern_matches(&githubs, origin);
}

struct download {
	CURL *handle;
	struct str body;
	int64_t limit;
};

static void download_clear(struct download *download)
{
	curl_easy_cleanup(download->handle);
	str_clear(&download->body);
}

static size_t keep(char *bytes, size_t size, size_t count, void *context)
{
	struct download *download = context;

	str_add(&download->body, bytes, size * count);
	return (int64_t)download->body.len > download->limit ? 0 : size * count;
}

/* Send one request, and follow no redirect. */
static int request(struct download *download, struct downloader *downloader, const char *url,
		   struct error *err)
{
	auto_free char *origin = url_origin(url);
	CURL *handle = download->handle;

	if (!origin)
		return error_set(err, "it is not a plain address on the web");
	if (!downloader_allows(downloader, url))
		return error_set(err, "%s is not GitHub's own host", origin);
	if (strv_has(&downloader->unreachable, origin))
		return error_set(err, "%s did not answer before", origin);
	str_truncate(&download->body, 0);
	curl_easy_reset(handle);
	curl_easy_setopt(handle, CURLOPT_URL, url);
	if (origin_is_loopback(origin))
		curl_easy_setopt(handle, CURLOPT_NOPROXY, "*");
	curl_easy_setopt(handle, CURLOPT_USERAGENT, "repro/" REPRO_VERSION);
	curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT, CONNECT_SECONDS);
	curl_easy_setopt(handle, CURLOPT_TIMEOUT, TRANSFER_SECONDS);
	curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, keep);
	curl_easy_setopt(handle, CURLOPT_WRITEDATA, download);
	transfer_obey_cancel(handle, &downloader->cancel);

	CURLcode code = curl_easy_perform(handle);

	if ((int64_t)download->body.len > download->limit)
		return error_set(err, "it is larger than %s", size_text(download->limit).text);
	if (code == CURLE_OK)
		return 0;
	if (code == CURLE_COULDNT_RESOLVE_HOST || code == CURLE_COULDNT_CONNECT ||
	    (code == CURLE_OPERATION_TIMEDOUT && !download->body.len))
		strv_add(&downloader->unreachable, origin);
	return error_set(err, "cannot reach %s: %s", origin, curl_easy_strerror(code));
}

static int read_remote(struct str *out, struct downloader *downloader, const char *target,
		       int64_t limit, struct error *err)
{
	CLEANUP(download_clear)
	struct download download = { .handle = must(curl_easy_init()), .limit = limit };
	auto_free char *url = xstrdup(target);

	for (int redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
		char *moved = NULL;
		long status = 0;

		if (request(&download, downloader, url, err) < 0)
			return -1;
		curl_easy_getinfo(download.handle, CURLINFO_RESPONSE_CODE, &status);
		curl_easy_getinfo(download.handle, CURLINFO_REDIRECT_URL, &moved);
		if (status == 200) {
			str_add(out, str_text(&download.body), download.body.len);
			return 0;
		}
		if (!moved)
			return error_set(err, "GitHub answers with status %ld", status);
		set_owned(&url, xstrdup(moved));
	}
	return error_set(err, "it is redirected more than %d times", MOST_REDIRECTS);
}

static bool is_hidden(const char *relative)
{
	return *relative == '.' || strstr(relative, "/.");
}

static int read_local(struct str *out, const char *folder, const char *target, int64_t limit,
		      struct error *err)
{
	auto_free char *relative = link_path(target);
	auto_free char *path = path_join(folder, relative);
	auto_free char *real = realpath(path, NULL);
	const char *within = real ? path_within(real, folder) : NULL;

	/* One answer for all of these, so that a reply cannot tell what exists elsewhere. */
	if (*relative == '/' || !within || is_hidden(within))
		return error_set(err, "the issue's folder has no such file of its own");
	return file_read_plain(out, real, limit, err);
}

int link_read(struct str *out, struct downloader *downloader, const struct issue *issue,
	      const char *target, int64_t limit, struct error *err)
{
	if (link_is_local(target) && !issue->folder)
		return error_set(err, "it is a path, and the issue is not a file");
	if (link_is_local(target))
		return read_local(out, issue->folder, target, limit, err);
	if (downloader->is_dry_run && !issue->repository)
		return error_set(err, "--dry-run downloads nothing for a file");
	return read_remote(out, downloader, target, limit, err);
}
