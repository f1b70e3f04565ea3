#include "privacy/identity.h"

#include <ctype.h>
#include <pwd.h>

#include "base/file.h"
#include "framework/framework.h"

/* What may come before a name. For a user called max, x.max and max() stay. */
#define BEFORE_AT "(?<![\\w.])(?=[\\w.-]{1,80}@)"
#define IN_PROSE "[/\\\\@'\"-]|(?i:user(?:name)?|by|for|owner|host)[:=]? |" BEFORE_AT
#define IN_CODE "[/\\\\]|(?i:user(?:name)?|owner|host) ?[:=] ?['\"]|" BEFORE_AT

static void compile_names(struct pattern *out, struct own_names *own, const char *contexts,
			  const char *names)
{
	auto_error struct error ignored = { 0 }; /* the names were checked */

	strv_add_owned(&own->sources, xformat("(?:%s)\\K(?:\\Q%s\\E)(?![\\w(])", contexts, names));
	pattern_compile(out, own->sources.items[own->sources.len - 1], &ignored);
}

void own_names_init(struct own_names *out, const struct strv *homes, const struct strv *names)
{
	struct pattern *personal_name = frameworks_pattern(
		"(?i)^(?!(?:root|user|admin|test|data|work|home|repro|python|ubuntu|debian|localhost|"
		"nobody|runner|workspace|docker|app|dev|gpu|cpu|cuda|" WORDS_ACCOUNT
		")$)[\\pL\\w.-]{3,}\\z");
	static struct pattern shared_folder = {
		.source = "^(?:/(?:tmp|workspace|home/repro)?/?)?\\z"
	};

	*out = (struct own_names){ 0 };
	strv_foreach(home, homes)
		if (!pattern_matches(&shared_folder, *home) && !strv_has(&out->homes, *home))
			strv_add_owned(&out->homes,
				       xstrndup(*home, strlen(*home) - ends_with(*home, "/")));
	strv_foreach(name, names)
		if (pattern_matches(personal_name, *name))
			strv_add(&out->names, *name);

	auto_free char *any = strv_join(&out->names, "\\E|\\Q");

	if (out->names.len) {
		compile_names(&out->in_prose, out, IN_PROSE, any);
		compile_names(&out->in_code, out, IN_CODE, any);
	}
}

void own_names_load(struct own_names *out)
{
	auto_strv struct strv homes = { 0 }, names = { 0 };
	struct passwd entry, *account = NULL;
	char texts[4 * KIB], machine[256] = { 0 };

	getpwuid_r(getuid(), &entry, texts, sizeof(texts), &account);
	gethostname(machine, sizeof(machine) - 1);
	strv_add(&homes, home_folder());
	strv_add(&names, machine);
	if (account) {
		strv_add(&homes, account->pw_dir);
		strv_add(&names, account->pw_name);
	}
	if (env_value("USER"))
		strv_add(&names, env_value("USER"));
	if (env_value("SUDO_USER"))
		strv_add(&names, env_value("SUDO_USER"));
	own_names_init(out, &homes, &names);
}

void own_names_clear(struct own_names *own)
{
	strv_clear(&own->homes);
	strv_clear(&own->names);
	pattern_clear(&own->in_prose);
	pattern_clear(&own->in_code);
	strv_clear(&own->sources);
}

static bool continues_a_name(char c)
{
	return isalnum((unsigned char)c) || c == '_' || c == '-';
}

static void find_own_home(struct finds *out, const char *home, const char *text, size_t len)
{
	size_t width = strlen(home);
	/* A home such as /root is also the end of many other paths. */
	bool must_start_path = !strchr(home + 1, '/');

	for (const char *found = text;
	     (found = memmem(found, len - (size_t)(found - text), home, width)); found++) {
		struct span span = { (size_t)(found - text), (size_t)(found - text) + width };

		if (must_start_path && span.start &&
		    (continues_a_name(found[-1]) || strchr(".<", found[-1])))
			continue;
		if (span.end == len || !continues_a_name(text[span.end]))
			finds_add(out, PRIVATE_PATH, span);
	}
}

void find_home_folders(struct finds *out, const struct own_names *own, const char *text, size_t len)
{
	static struct pattern on_windows = {
		.source =
			"(?i)(?:\\b[A-Z]:|/mnt/[a-z])[/\\\\]{1,4}Users[/\\\\]{1,4}[^/\\\\\\n'\":]{1,40}(?=[/\\\\])"
	};
	static struct pattern on_unix = {
		.source =
			"(?:(?<![\\w.~-])|(?<=-[IL]|\\\\[nt]))(?:/data\\d*|/mnt|/nfs)?/(?:home\\d*|Users)/"
			"(?!repro\\b)[\\pL\\w][\\pL\\w.@-]{0,80}+"
	};

	strv_foreach(home, &own->homes)
		find_own_home(out, *home, text, len);
	finds_add_matches(out, PRIVATE_PATH, &on_windows, text, len);
	finds_add_matches(out, PRIVATE_PATH, &on_unix, text, len);
}

void find_own_names(struct finds *out, struct own_names *own, const char *text, size_t len,
		    bool is_code)
{
	struct pattern *in_context = is_code ? &own->in_code : &own->in_prose;
	bool is_there = false;

	/* The pattern is slow, and most texts have none of the names. */
	strv_foreach(name, &own->names)
		is_there |= memmem(text, len, *name, strlen(*name)) != NULL;
	if (is_there && in_context->code)
		finds_add_matches(out, PRIVATE_NAME, in_context, text, len);
}
