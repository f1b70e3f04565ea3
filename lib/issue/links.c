#include "issue/links.h"

#include <curl/curl.h>

#include "base/pattern.h"
#include "env/recipe.h"

#define MOST_LINKS 100

/* The start of a Markdown link, up to its target. In `layers[0](x)` there is none. */
#define LINK "(?<![\\w\\])])\\[[^\\]\\n]{0,200}\\]\\( *<?\\K"
#define TARGET "[^\\s<>()\"']{1,2000}"
#define QUERY "(?:[?#][^\\s<>()\"']*)?(?=[\\s>)])"
#define ATTACHED "\\.(?:py|ipynb|txt|log|md|zip)"

/* Append each match of `link`, but for those that `unwanted` matches. */
static void list_targets(struct strv *out, struct pattern *link, struct pattern *unwanted,
			 const char *markdown)
{
	/* Issue forms have examples in comments. */
	static struct pattern comment = {
		.source = "<!--(?:[^-]++|-(?!->))*+(?:-->|(*COMMIT)(*FAIL))"
	};
	static struct pattern ampersand = { .source = "&amp;" };
	auto_free char *text = pattern_replace(&comment, markdown, "");
	size_t len = strlen(text);
	struct span found = { 0 };

	while (out->len < MOST_LINKS &&
	       pattern_search(&found, link, text, len, found.end) == SEARCH_FOUND) {
		auto_free char *typed = xstrndup(text + found.start, found.end - found.start);
		auto_free char *target = pattern_replace(&ampersand, typed, "&");

		if (!pattern_matches(unwanted, target) && !strv_has(out, target))
			strv_add(out, target);
	}
}

void links_to_pictures(struct strv *out, const char *markdown)
{
	static struct pattern picture = { .source = "(?i)!\\[[^\\]\\n]{0,200}\\]\\( *<?\\K" TARGET
						    "|<img\\b[^<>]{0,300}?\\ssrc=[\"']?\\K" TARGET
						    "|" LINK TARGET "\\.(?:png|jpe?g|webp)" QUERY };
	static struct pattern drawing = { .source = "(?i)\\.svg(?:[?#]|\\z)" };

	list_targets(out, &picture, &drawing, markdown);
}

void links_to_attachments(struct strv *out, const char *markdown)
{
	static struct pattern attachment = {
		.source = "(?i)" LINK TARGET ATTACHED QUERY
			  "|https?://[\\w.:/-]{1,200}/files/\\d+/[\\w.%-]{1,200}" ATTACHED
			  "(?![\\w/]|\\.\\w)"
	};
	/* A page that shows a repository's file. */
	static struct pattern page = {
		.source =
			"^https?://[^/]+/[^/]+/[^/]+/(?:blob|tree|blame|edit|commits?|pull|archive|releases|wiki)/"
	};

	list_targets(out, &attachment, &page, markdown);
}

bool link_is_local(const char *target)
{
	static struct pattern scheme = { .source = "^(?:[A-Za-z][\\w+.-]*:|//)" };

	return !pattern_matches(&scheme, target);
}

char *link_path(const char *target)
{
	auto_free char *encoded = xstrndup(target, strcspn(target, "?#"));
	char *decoded = must(curl_easy_unescape(NULL, encoded, 0, NULL));
	char *path = issue_plain_text(decoded, strlen(decoded));

	curl_free(decoded);
	return path;
}

void link_note_failure(struct issue *issue, const char *target, const char *why)
{
	auto_free char *shown = without_credentials(target);

	strv_add_format(&issue->notes, _("'%.200s' was not read: %s"), shown, why);
}
