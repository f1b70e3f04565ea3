#include "base/reference.h"

#include "base/pattern.h"

#define WORD "[a-z0-9]+(?:(?:[._]|__|-+)[a-z0-9]+)*"
#define DIGEST "sha256:[0-9a-f]{64}"

bool is_digest(const char *text)
{
	static struct pattern digest = { .source = "^" DIGEST "\\z" };

	return text && pattern_matches(&digest, text);
}

int reference_parse(struct reference *out, const char *text, struct error *err)
{
	/* The first component is a registry only if it has a dot or a port, or is localhost. */
	static struct pattern syntax = {
		.source =
			"^(?:((?=[^/]*[.:]|localhost/)(?:[A-Za-z0-9.-]+|\\[[0-9a-fA-F:]+\\])(?::\\d+)?)/)?"
			"(" WORD "(?:/" WORD ")*)(?::(\\w[\\w.-]{0,127}))?(?:@(" DIGEST "))?\\z"
	};
	auto_strv struct strv parts = { 0 };

	if (strlen(text) > LONGEST_REFERENCE || !pattern_capture(&parts, &syntax, text))
		return error_set(err, "'%s' is not an image reference such as 'python:3.11-slim'",
				 text);

	const char *registry = parts.items[1], *repository = parts.items[2];
	const char *tag = parts.items[3], *digest = parts.items[4];
	bool on_hub =
		!*registry || streq(registry, DOCKER_HUB) || streq(registry, "index." DOCKER_HUB);
	bool is_official = on_hub && !strchr(repository, '/');

	*out = (struct reference){
		.registry = xstrdup(on_hub ? DOCKER_HUB : registry),
		.repository = xformat("%s%s", is_official ? "library/" : "", repository),
	};
	if (*digest)
		out->digest = xstrdup(digest);
	if (*tag)
		out->tag = xstrdup(tag);
	else if (!*digest)
		out->tag =
			xstrdup("latest"); /* with no tag, Docker would pull every tag there is */
	return 0;
}

char *reference_text(const struct reference *ref)
{
	if (ref->digest)
		return xformat("%s/%s@%s", ref->registry, ref->repository, ref->digest);
	return xformat("%s/%s:%s", ref->registry, ref->repository, ref->tag);
}

void reference_clear(struct reference *ref)
{
	free(ref->registry);
	free(ref->repository);
	free(ref->tag);
	free(ref->digest);
	*ref = (struct reference){ 0 };
}
