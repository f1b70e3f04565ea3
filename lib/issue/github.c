#include "issue/github.h"

#include <inttypes.h>

#include "base/map.h"
#include "base/pattern.h"

#define MOST_PAGES 1000 /* of 100 */
/* The token of a workflow or an app cannot ask who it is, but only those have such a login. */
#define ANY_BOT "[bot]"

typedef void item_reader(const json_t *item, void *context);

/* Call `read` with each item of a list, through all of its pages. */
static int read_pages(struct github *github, const char *path, item_reader *read, void *context,
		      struct error *err)
{
	auto_free char *target = xstrdup(path);

	for (int page = 0; target; page++) {
		auto_answer struct answer answer = { 0 };
		const json_t *item;
		size_t i;

		if (page == MOST_PAGES)
			return error_set(err, "there are more than %d pages", MOST_PAGES);
		if (github_request(&answer, github, "GET", target, NULL, err) < 0)
			return -1;
		if (!json_is_array(answer.body))
			return error_set(err, "GitHub's answer is not a list");
		json_array_foreach(answer.body, i, item)
			read(item, context);
		set_owned(&target, TAKE(answer.next));
	}
	return 0;
}

static char *text_member(const json_t *item, const char *key)
{
	return issue_plain_text(json_get_text(item, key),
				json_string_length(json_object_get(item, key)));
}

/* A copy of a member that is a string; NULL if there is none. */
static char *optional_member(const json_t *item, const char *key)
{
	const char *text = json_get_string(item, key);

	return text ? xstrdup(text) : NULL;
}

static char *author_of(const json_t *item)
{
	return optional_member(json_object_get(item, "user"), "login");
}

static bool is_pull_request(const json_t *item)
{
	return json_is_object(json_object_get(item, "pull_request"));
}

/*
 * Find where the issue `item` lives now. After a transfer, its old address leads to the issue, but
 * not to its comments. Only the path of `comments_url` is used, so that every request goes to the
 * operator's API, whatever host an answer names. If `item` does not say, `issue` is left as it is.
 */
static void find_home(struct issue *issue, const json_t *item)
{
	static struct pattern path = {
		.source = "/repos/([\\w-]+/(?!\\.+/)[\\w.-]+)/issues/(\\d+)/comments\\z"
	};
	auto_strv struct strv groups = { 0 };

	if (pattern_capture(&groups, &path, json_get_text(item, "comments_url")) &&
	    parse_integer(&issue->number, groups.items[2], 1, INT32_MAX))
		set_owned(&issue->repository, xstrdup(groups.items[1]));
}

/* Convert GitHub's `item`, which was found as that number of that repository. */
static void read_issue(struct issue *out, const json_t *item, const char *repository,
		       int64_t number)
{
	*out = (struct issue){
		.title = text_member(item, "title"),
		.body = text_member(item, "body"),
		.day = issue_day(json_get_text(item, "created_at")),
		.repository = xstrdup(repository),
		.number = number,
		.url = optional_member(item, "html_url"),
		.reporter = author_of(item),
		.has_comments =
			json_get_integer(item, "comments") || !json_object_get(item, "comments"),
	};
	find_home(out, item);
	out->name = xformat("%s#%" PRId64, out->repository, out->number);
}

/* Read one issue, under the name that it has now. */
static int get_issue(struct issue *out, struct github *github, const char *repository,
		     int64_t number, struct error *err)
{
	auto_free char *path = xformat("/repos/%s/issues/%" PRId64, repository, number);
	auto_answer struct answer answer = { 0 };

	if (github_request(&answer, github, "GET", path, NULL, err) < 0)
		return -1;
	if (!json_is_object(answer.body))
		return error_set(err, "GitHub's answer is not an issue");
	if (is_pull_request(answer.body))
		return error_set(err, "it is a pull request, not an issue");
	/* A new number means nothing without the new repository, which find_home() gives with it.
	 */
	read_issue(out, answer.body, repository, number);
	return 0;
}

struct listing {
	struct issues *issues;
	const char *repository;
	struct map *seen; /* by name: a new issue pushes an old one onto the next page as well */
};

static void list_issue(const json_t *item, void *context)
{
	struct listing *listing = context;
	struct issue issue;

	read_issue(&issue, item, listing->repository, json_get_integer(item, "number"));
	if (issue.number <= 0 || is_pull_request(item) || map_has(listing->seen, issue.name)) {
		issue_clear(&issue);
		return;
	}
	map_set(listing->seen, issue.name, NULL);
	*APPEND(listing->issues->items, listing->issues->count) = issue;
}

static int list_open(struct issues *out, struct github *github, const char *repository,
		     const struct strv *labels, struct error *err)
{
	auto_map struct map seen = { 0 };
	struct listing listing = { .issues = out, .repository = repository, .seen = &seen };
	auto_free char *list = strv_join(labels, ",");
	char *escaped = must(curl_easy_escape(github->handle, list, 0));
	auto_free char *path = xformat("/repos/%s/issues?state=open&per_page=100%s%s", repository,
				       labels->len ? "&labels=" : "", escaped);

	curl_free(escaped);
	return read_pages(github, path, list_issue, &listing, err);
}

int github_list_issues(struct issues *out, struct github *github, const struct source *source,
		       const struct strv *labels, struct error *err)
{
	struct issue issue;

	if (source->host && !github_serves(github, source->host)) {
		error_fill(err, ERROR_OTHER, "%s is not the API of %s", github->api, source->host);
		return error_advise(
			err,
			"for GitHub Enterprise, give its API with --api; from elsewhere, save the text to a file");
	}
	if (!source->number)
		return list_open(out, github, source->repository, labels, err);
	if (get_issue(&issue, github, source->repository, source->number, err) < 0)
		return -1;
	*APPEND(out->items, out->count) = issue;
	return 0;
}

static char *comments_path(const struct issue *issue, const char *query)
{
	return xformat("/repos/%s/issues/%" PRId64 "/comments%s", issue->repository, issue->number,
		       query);
}

static int read_comment_pages(struct github *github, const struct issue *issue, item_reader *read,
			      void *context, struct error *err)
{
	auto_free char *path = comments_path(issue, "?per_page=100");

	return read_pages(github, path, read, context, err);
}

static bool has_reply_mark(const json_t *comment)
{
	return starts_with(json_get_text(comment, "body"), REPLY_MARK);
}

static void add_reporters_comment(const json_t *item, void *context)
{
	struct issue *issue = context;
	auto_free char *author = author_of(item);

	if (!has_reply_mark(item) && streq(author, issue->reporter))
		strv_add_owned(&issue->comments, text_member(item, "body"));
}

int github_read_comments(struct issue *issue, struct github *github, struct error *err)
{
	strv_clear(&issue->comments);
	if (issue->has_comments &&
	    read_comment_pages(github, issue, add_reporters_comment, issue, err) < 0)
		return error_wrap(err, "cannot read its comments");
	return issue_check_size(issue, err);
}

/* The comments that start with REPLY_MARK. */
struct replies {
	struct reply {
		int64_t id;
		char *text;	    /* trimmed */
		char *author, *url; /* each may be NULL */
	} * items;
	size_t count;
};

static void replies_clear(struct replies *replies)
{
	for (size_t i = 0; i < replies->count; i++) {
		free(replies->items[i].text);
		free(replies->items[i].author);
		free(replies->items[i].url);
	}
	free(replies->items);
}

static void add_reply(const json_t *item, void *context)
{
	struct replies *replies = context;

	if (has_reply_mark(item))
		*APPEND(replies->items, replies->count) = (struct reply){
			.id = json_get_integer(item, "id"),
			.text = trimmed(json_get_text(item, "body")),
			.author = author_of(item),
			.url = optional_member(item, "html_url"),
		};
}

static int learn_login(struct github *github, struct error *err)
{
	auto_answer struct answer answer = { 0 };

	if (github->login)
		return 0;
	if (github_request(&answer, github, "GET", "/user", NULL, err) < 0 &&
	    (answer.status != 403 || err->code != ERROR_OTHER))
		return -1;
	error_clear(err);
	github->login =
		xstrdup(answer.status == 403 ? ANY_BOT : json_get_text(answer.body, "login"));
	return 0;
}

/* Find our last reply, if any. Anyone can write the mark, so the author must be us as well. */
static int find_own(const struct reply **out, struct github *github, const struct replies *replies,
		    struct error *err)
{
	if (replies->count && learn_login(github, err) < 0)
		return -1;
	for (size_t i = 0; i < replies->count; i++) {
		const char *author = replies->items[i].author ? replies->items[i].author : "";

		if (streq(github->login, ANY_BOT) ? ends_with(author, ANY_BOT)
						  : streq(author, github->login))
			*out = &replies->items[i];
	}
	return 0;
}

/* Send `text` as a new comment on `issue`, or in place of `own` if that is not NULL. */
static int write_comment(struct answer *out, struct github *github, const struct issue *issue,
			 const struct reply *own, const char *text, struct error *err)
{
	auto_json json_t *body = must(json_pack("{so}", "body", json_text(text)));
	auto_free char *path = NULL;

	if (!own) {
		path = comments_path(issue, "");
		return github_request(out, github, "POST", path, body, err);
	}
	path = xformat("/repos/%s/issues/comments/%" PRId64, issue->repository, own->id);
	return github_request(out, github, "PATCH", path, body, err);
}

int github_post_reply(struct posting *out, struct github *github, const struct issue *issue,
		      const char *reply, struct error *err)
{
	CLEANUP(replies_clear) struct replies replies = { 0 };
	auto_issue struct issue now = { 0 };
	auto_answer struct answer answer = { 0 };
	auto_free char *text = trimmed(reply);
	const struct reply *own = NULL;

	*out = (struct posting){ .action = POSTING_FAILED };
	/* The runs took a while. The issue may have moved since, or another of ours answered it. */
	if (get_issue(&now, github, issue->repository, issue->number, err) < 0 ||
	    read_comment_pages(github, &now, add_reply, &replies, err) < 0 ||
	    find_own(&own, github, &replies, err) < 0)
		return -1;
	if (own && streq(own->text, text)) {
		out->action = POSTING_UNCHANGED;
		out->url = own->url ? xstrdup(own->url) : NULL;
		return 0;
	}
	if (write_comment(&answer, github, &now, own, reply, err) < 0)
		return -1;
	out->action = own ? POSTING_UPDATED : POSTING_CREATED;
	out->url = optional_member(answer.body, "html_url");
	return 0;
}
