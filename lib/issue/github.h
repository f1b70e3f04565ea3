/*
 * GitHub's REST API.
 *
 *   github_api.c  requests: the token, redirects, rate limits and retries
 *   github.c      issues and comments
 */
#pragma once

#include <curl/curl.h>

#include "base/progress.h"
#include "issue/source.h"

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

/* `api` is NULL for GITHUB_API_URL, or else github.com's. Sends nothing. */
int github_open(struct github *out, const char *api, struct progress *, int cancel,
		struct error *err);
void github_close(struct github *github);

/* Append the source's issues, as yet without comments. They must have every one of `labels`.
 * An issue that was transferred comes under its new repository and number. */
int github_list(json_t *issues, struct github *, const struct source *, const struct strv *labels,
		struct error *err);
/* Fill in the reporter's `comments`, and the `replies` that look like ours. */
int github_add_comments(json_t *issue, struct github *, struct error *err);
/* Add our comment, or edit the earlier one. *outcome is {action, url}. */
int github_post(json_t **outcome, struct github *, const json_t *issue, const char *reply,
		struct error *err);

/* Between those files. */
struct answer {
	long status;
	json_t *body;
	char *next; /* the URL of the next page, or NULL */
};

/* `target` is a path, or a URL that the API gave. Any status but 2xx fails. Clear `out` either way.
 */
int github_request(struct answer *out, struct github *, const char *method, const char *target,
		   const json_t *body, struct error *err);
void answer_clear(struct answer *answer);
#define auto_answer CLEANUP(answer_clear)
/* Whether that is the web host whose API this is. */
bool github_serves(const struct github *, const char *host);
