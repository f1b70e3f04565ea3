/* The pictures and attachments that an issue's text links to, and getting their bytes. */
#pragma once

#include "issue/issue.h"

/* links.c: append the target of each picture, or of each attachment, that `out` lacks. */
void links_to_pictures(struct strv *out, const char *markdown);
void links_to_attachments(struct strv *out, const char *markdown);
/* The path of a link's target, with no query and no percent signs. The caller frees it. */
char *link_path(const char *target);
/* Add a note to the issue that the file at `target` was left out, and why. */
void link_note_failure(struct issue *issue, const char *target, const char *why);

/* download.c: what may be asked for files, over all the issues of one command. */
struct downloader {
	/*
	 * The origin of the operator's API, which then takes the place of GitHub's own hosts.
	 * NULL for those hosts, and "" for none.
	 */
	char *origin;
	bool is_dry_run;	 /* then no host is asked on behalf of a local file */
	struct strv unreachable; /* origins that did not answer, and are not asked again */
	int cancel;
};

/* Prepare to download. `api` is as for github_open(). Sends nothing. */
void downloader_open(struct downloader *out, const char *api, bool is_dry_run, int cancel);
/* Free a downloader, which may be zeroed. */
void downloader_close(struct downloader *downloader);
/* Whether a URL is on a host that the downloader may ask. */
bool downloader_allows(const struct downloader *downloader, const char *url);
/* Whether a link's target is a path, and no URL. */
bool link_is_local(const char *target);
/*
 * Append at most `limit` bytes of a link's target: from an allowed host, with no token, or from
 * within the issue's folder. A larger file is an error.
 */
int link_read(struct str *out, struct downloader *downloader, const struct issue *issue,
	      const char *target, int64_t limit, struct error *err);

/*
 * attachments.c: append each attachment, as Markdown, to the body or the comment that links to it.
 * One that cannot be read becomes a note of the issue.
 */
void attachments_add(struct issue *issue, struct downloader *downloader);
/* Append the Markdown for one attachment, which may be a zip file. */
int attachment_to_markdown(struct str *out, const char *name, const struct str *bytes,
			   struct error *err);
