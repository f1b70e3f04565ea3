/* OLD: issues as JSON, for callers that have not moved to struct issue. */
#include "issue/claim.h"
#include "issue/github.h"

static json_t *to_json(const struct issue *issue)
{
	return json_pack("{so so so so so so so so sb}", "name", json_text(issue->name), "title",
			 json_text(issue->title), "body", json_text(issue->body), "repository",
			 json_text(issue->repository), "comments", json_texts(&issue->comments),
			 "number", issue->number ? json_integer(issue->number) : json_null(), "url",
			 json_text(issue->url), "reporter", json_text(issue->reporter),
			 "has_comments", issue->has_comments);
}

static char *copy(const json_t *json, const char *key)
{
	return json_get_string(json, key) ? xstrdup(json_get_string(json, key)) : NULL;
}

static struct issue from_json(const json_t *json)
{
	struct issue issue = { .title = xstrdup(json_get_text(json, "title")),
			       .body = xstrdup(json_get_text(json, "body")),
			       .repository = copy(json, "repository"),
			       .number = json_get_integer(json, "number"),
			       .reporter = copy(json, "reporter"),
			       .has_comments =
				       json_is_true(json_object_get(json, "has_comments")) };

	json_get_texts(&issue.comments, json, "comments");
	return issue;
}

int issue_read_file(json_t **out, const char *path, struct error *err)
{
	auto_issue struct issue issue = { 0 };

	if (issue_load_file(&issue, path, err) < 0)
		return -1;
	*out = to_json(&issue);
	return 0;
}

json_t *issue_text(const char *bytes, size_t len)
{
	auto_free char *text = issue_plain_text(bytes, len);

	return json_text(text);
}

void claim_read(struct claim *out, const json_t *json)
{
	auto_issue struct issue issue = from_json(json);

	claim_of_issue(out, &issue);
	if (!out->versions.table)
		out->versions.table = json_object();
	if (!out->good_versions.table)
		out->good_versions.table = json_object();
	out->packages = out->versions.table;
	out->works = out->good_versions.table;
	out->device = device_name(out->hardware);
	out->platform = platform_name(out->system);
	out->chinese = out->language == CHINESE;
	for (size_t i = 0; i < out->script_count; i++)
		if (out->scripts[i].defect)
			out->scripts[i].flaw =
				out->scripts[i].defect == DEFECT_NO_CALL ? "call" : "whole-script";
}

int github_list(json_t *out, struct github *github, const struct source *source,
		const struct strv *labels, struct error *err)
{
	auto_issues struct issues issues = { 0 };
	int result = github_list_issues(&issues, github, source, labels, err);

	for (size_t i = 0; i < issues.count; i++)
		json_array_append_new(out, to_json(&issues.items[i]));
	return result;
}

int github_add_comments(json_t *json, struct github *github, struct error *err)
{
	auto_issue struct issue issue = from_json(json);
	int result = github_read_comments(&issue, github, err);

	json_object_set_new(json, "comments", json_texts(&issue.comments));
	return result;
}

int github_post(json_t **outcome, struct github *github, const json_t *json, const char *reply,
		struct error *err)
{
	auto_issue struct issue issue = from_json(json);
	struct posting posting;

	if (github_post_reply(&posting, github, &issue, reply, err) < 0)
		return -1;
	*outcome = json_pack("{ss so}", "action", posting_action_name(posting.action), "url",
			     json_text(posting.url));
	free(posting.url);
	return 0;
}
