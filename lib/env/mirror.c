#include "env/mirror.h"

#include "base/pattern.h"

bool is_registry(const char *host)
{
	auto_free char *example = xformat("%s/a/b", host);
	auto_reference struct reference ref = { 0 };
	auto_error struct error ignored = { 0 };

	return reference_parse(&ref, example, &ignored) == 0 && starts_with(host, ref.registry);
}

int mirror_set(struct map *mirrors, const char *registry, const char *host, struct error *err)
{
	/* Mirrors are published as URLs, for Docker's daemon.json. */
	static struct pattern decoration = { .source = "^https?://|/+$" };
	auto_free char *bare = pattern_replace(&decoration, host, "");

	if (!is_registry(registry))
		return error_usage(err, "'%s' is not a registry such as 'docker.io'", registry);
	if (!*bare || streq(bare, "none"))
		map_remove(mirrors, registry);
	else if (is_registry(bare))
		map_set(mirrors, registry, bare);
	else
		return error_usage(err, "'%s' is not a mirror such as 'mirror.example.com:5000'",
				   host);
	return 0;
}

char *mirrored_reference(const struct map *mirrors, const struct reference *ref)
{
	const char *mirror = map_get(mirrors, ref->registry);
	struct reference moved = *ref;

	if (mirror)
		moved.registry = (char *)mirror;
	return reference_text(&moved);
}
