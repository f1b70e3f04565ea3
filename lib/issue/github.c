#include "issue/github.h"

#include <inttypes.h>

#include "base/pattern.h"

#define MOST_PAGES 1000 /* of 100 */
/* The token of a workflow or an app cannot ask who it is, but only those have such a login. */
#define ANY_BOT "[bot]"

typedef void item_reader(json_t *into, const json_t *item, void *context);

static int read_pages(json_t *into, struct github *github, const char *path, item_reader *read,
		      void *context, struct error *err)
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
			read(into, item, context);
		set_owned(&target, TAKE(answer.next));
	}
	return 0;
}

static json_t *text_member(const json_t *item, const char *key)
{
	return issue_text(json_get_text(item, key), json_string_length(json_object_get(item, key)));
}

static const char *author_of(const json_t *item)
{
	return json_get_string(json_object_get(item, "user"), "login");
}

/*
 * Find where the issue `item` lives now. After a transfer, its old address leads to the issue, but
 * not to its comments. Only the path of `comments_url` is used, so that every request goes to the
 * operator's API, whatever host an answer names. If `item` does not say, `home` is left as it is.
 */
static void find_home(struct source *home, const json_t *item)
{
	static struct pattern path = {
		.source = "/repos/([\\w-]+/(?!\\.+/)[\\w.-]+)/issues/(\\d+)/comments\\z"
	};
	auto_strv struct strv groups = { 0 };

	if (pattern_capture(&groups, &path, json_get_text(item, "comments_url")) &&
	    parse_integer(&home->number, groups.items[2], 1, INT32_MAX))
		set_owned(&home->repository, xstrdup(groups.items[1]));
}

/* By name, since a new issue pushes an old one onto the next page as well. */
static void read_issue(json_t *by_name, const json_t *item, void *repository)
{
	CLEANUP(source_clear)
	struct source home = { .repository = xstrdup(repository),
			       .number = json_get_integer(item, "number") };

	find_home(&home, item);
	if (home.number <= 0 || json_is_object(json_object_get(item, "pull_request")))
		return;
	auto_free char *name = xformat("%s#%" PRId64, home.repository, home.number);
	bool has_comments =
		json_get_integer(item, "comments") || !json_object_get(item, "comments");

	json_object_set_new(by_name, name,
			    json_pack("{ss so so ss s[] sI so so sb}", "name", name, "title",
				      text_member(item, "title"), "body", text_member(item, "body"),
				      "repository", home.repository, "comments", "number",
				      (json_int_t)home.number, "url",
				      json_text(json_get_string(item, "html_url")), "reporter",
				      json_text(author_of(item)), "has_comments", has_comments));
}

/* Read one issue into a new *out, under the name that it has now. */
static int get_issue(json_t **out, struct github *github, const char *repository, int64_t number,
		     struct error *err)
{
	auto_free char *path = xformat("/repos/%s/issues/%" PRId64, repository, number);
	auto_json json_t *by_name = must(json_object());
	auto_answer struct answer answer = { 0 };

	if (github_request(&answer, github, "GET", path, NULL, err) < 0)
		return -1;
	if (!json_is_object(answer.body))
		return error_set(err, "GitHub's answer is not an issue");
	if (json_is_object(json_object_get(answer.body, "pull_request")))
		return error_set(err, "it is a pull request, not an issue");
	/* A new number means nothing without the new repository, which find_home() gives with it.
	 */
	json_object_set_new(answer.body, "number", json_integer(number));
	read_issue(by_name, answer.body, (char *)repository);
	*out = json_incref(json_object_iter_value(json_object_iter(by_name)));
	return 0;
}

static int get_open(json_t *by_name, struct github *github, const struct source *source,
		    const struct strv *labels, struct error *err)
{
	auto_free char *list = strv_join(labels, ",");
	char *escaped = must(curl_easy_escape(github->handle, list, 0));
	auto_free char *path = xformat("/repos/%s/issues?state=open&per_page=100%s%s",
				       source->repository, labels->len ? "&labels=" : "", escaped);

	curl_free(escaped);
	return read_pages(by_name, github, path, read_issue, source->repository, err);
}

int github_list(json_t *issues, struct github *github, const struct source *source,
		const struct strv *labels, struct error *err)
{
	auto_json json_t *by_name = must(json_object());
	const char *name;
	json_t *issue;

	if (source->host && !github_serves(github, source->host)) {
		error_fill(err, ERROR_OTHER, "%s is not the API of %s", github->api, source->host);
		return error_advise(
			err,
			"for GitHub Enterprise, give its API with --api; from elsewhere, save the text to a file");
	}
	if (source->number) {
		if (get_issue(&issue, github, source->repository, source->number, err) < 0)
			return -1;
		json_array_append_new(issues, issue);
		return 0;
	}
	int result = get_open(by_name, github, source, labels, err);

	json_object_foreach(by_name, name, issue)
		json_array_append(issues, issue);
	return result;
}

static void read_comment(json_t *issue, const json_t *item, void *unused)
{
	const char *body = json_get_text(item, "body");

	(void)unused;
	if (starts_with(body, REPLY_MARK))
		json_array_append(json_object_get(issue, "replies"), (json_t *)item);
	else if (streq(author_of(item), json_get_string(issue, "reporter")))
		json_array_append_new(json_object_get(issue, "comments"),
				      text_member(item, "body"));
}

static char *comments_path(const json_t *issue, const char *query)
{
	return xformat("/repos/%s/issues/%" PRId64 "/comments%s",
		       json_get_text(issue, "repository"), json_get_integer(issue, "number"),
		       query);
}

static int read_comments(json_t *issue, struct github *github, struct error *err)
{
	auto_free char *path = comments_path(issue, "?per_page=100");

	json_object_set_new(issue, "comments", json_array());
	json_object_set_new(issue, "replies", json_array());
	return read_pages(issue, github, path, read_comment, NULL, err);
}

int github_add_comments(json_t *issue, struct github *github, struct error *err)
{
	if (json_is_true(json_object_get(issue, "has_comments")) &&
	    read_comments(issue, github, err) < 0)
		return error_wrap(err, "cannot read its comments");
	return issue_check_size(issue, err);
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

/* Anyone can write the mark, so the author must be us as well. */
static int find_own(json_t **out, struct github *github, const json_t *issue, struct error *err)
{
	json_t *reply;
	size_t i;

	json_array_foreach(json_object_get(issue, "replies"), i, reply) {
		if (learn_login(github, err) < 0)
			return -1;
		const char *author = author_of(reply) ? author_of(reply) : "";

		if (streq(github->login, ANY_BOT) ? ends_with(author, ANY_BOT)
						  : streq(author, github->login))
			json_assign(out, reply);
	}
	return 0;
}

/* Send `reply` as a new comment on `issue`, or in place of `own` if that is not NULL. */
static int write_comment(struct answer *out, struct github *github, const json_t *issue,
			 const json_t *own, const char *reply, struct error *err)
{
	auto_json json_t *body = must(json_pack("{so}", "body", json_text(reply)));
	auto_free char *path = NULL;

	if (!own) {
		path = comments_path(issue, "");
		return github_request(out, github, "POST", path, body, err);
	}
	path = xformat("/repos/%s/issues/comments/%" PRId64, json_get_text(issue, "repository"),
		       json_get_integer(own, "id"));
	return github_request(out, github, "PATCH", path, body, err);
}

static json_t *new_outcome(const char *action, const json_t *comment)
{
	return must(json_pack("{ss so}", "action", action, "url",
			      json_text(json_get_string(comment, "html_url"))));
}

int github_post(json_t **outcome, struct github *github, const json_t *issue, const char *reply,
		struct error *err)
{
	auto_json json_t *now = NULL, *own = NULL;
	auto_answer struct answer answer = { 0 };

	/* The runs took a while. The issue may have moved since, or another of ours answered it. */
	if (get_issue(&now, github, json_get_text(issue, "repository"),
		      json_get_integer(issue, "number"), err) < 0 ||
	    read_comments(now, github, err) < 0 || find_own(&own, github, now, err) < 0)
		return -1;
	auto_free char *old = trimmed(json_get_text(own, "body")), *new = trimmed(reply);

	if (streq(old, new)) {
		*outcome = new_outcome("unchanged", own);
		return 0;
	}
	if (write_comment(&answer, github, now, own, reply, err) < 0)
		return -1;
	*outcome = new_outcome(own ? "updated" : "created", answer.body);
	return 0;
}
