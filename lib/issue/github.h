/*
 * GitHub's REST API.
 *
 *   github_api.c  requests: the token, redirects, rate limits and retries
 *   github.c      issues and comments
 */
#pragma once

#include <curl/curl.h>

#include "base/json.h"
#include "base/progress.h"
#include "issue/source.h"

#define PUBLIC_API "https://api.github.com"
/* Starts each of our comments. */
#define REPLY_MARK "<!-- repro-triage -->"

struct github {
	char *api, *origin;
	const char *token; /* may be NULL */
	char *login;	   /* ours, once it has been asked for */
	CURL *handle;
	bool stands_in; /* for github.com's, by the operator's choice */
	int64_t last_write, blocked_until;
	struct progress *progress;
	int cancel;
};

/* Prepare to use `api`: NULL means GITHUB_API_URL, or else github.com's. Sends nothing. */
int github_open(struct github *out, const char *api, struct progress *, int cancel,
		struct error *err);
/* Free a client, which may be zeroed. */
void github_close(struct github *github);

/*
 * Append the source's issues, as yet without comments. They must have every one of `labels`.
 * An issue that was transferred comes under its new repository and number. After a failure,
 * `out` has those of the pages that were read.
 */
int github_list_issues(struct issues *out, struct github *, const struct source *,
		       const struct strv *labels, struct error *err);
/* Fill in an issue's `comments`, and refuse the issue if it is then too large. */
int github_read_comments(struct issue *, struct github *, struct error *err);

/* What came of posting a reply. */
struct posting {
	enum posting_action {
		POSTING_FAILED,
		POSTING_CREATED,
		POSTING_UPDATED,
		POSTING_UNCHANGED, /* our earlier comment already says that */
	} action;
	char *url; /* of the comment; may be NULL. The caller frees it */
};

/* Add our comment to an issue, or edit our earlier one. On failure the action is POSTING_FAILED. */
int github_post_reply(struct posting *out, struct github *, const struct issue *, const char *reply,
		      struct error *err);

/* Between those files. */
struct answer {
	long status;
	json_t *body;
	char *next; /* the URL of the next page, or NULL */
};

/*
 * Send a request, with retries. `target` is a path, or a URL that the API gave. Any status but 2xx
 * fails. Clear `out` either way.
 */
int github_request(struct answer *out, struct github *, const char *method, const char *target,
		   const json_t *body, struct error *err);
/* Free an answer's members, and leave it zeroed. */
void answer_clear(struct answer *answer);
#define auto_answer CLEANUP(answer_clear)
/* Whether `host` is the web host whose API this is. */
bool github_serves(const struct github *, const char *host);
/* The address that `api` stands for in github_open(). */
const char *github_address(const char *api);
/* "https://host:443". NULL unless it is a URL of the web with no login in it. */
char *url_origin(const char *text);
/* Whether an origin is on this machine. */
bool origin_is_loopback(const char *origin);
