/* Secrets that are known by their own shape, or by a fixed phrase. \K marks where one starts. */
#include "base/embed.h"
#include "privacy/finds.h"
#include "privacy/suspicion.h"

EMBED(chinese_phrase, "lib/privacy/chinese_phrase.regex");

/* In JSON and in repr(), a line starts after the two characters \n. */
#define WORD_START "(?:(?<![A-Za-z\\d])|(?<=\\\\[nt]))"
#define STRING_ARGUMENT "[bru]?(['\"])\\K[^'\"\\n]{4,200}+(?=\\1)"
#define SHELL_ARGUMENT "['\"]?\\K[^\\s'\"]{4,200}+"

/* Whatever these match is a secret. */
static struct pattern certain[] = {
	/* A key's lines, without the code that may follow one that was cut short. */
	{ .source = "-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
		    "(?:(?:[^-]++|-(?!----))*+-----END [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----|"
		    "(?:(?:\\s|\\\\[rn]){1,80}+[A-Za-z\\d+/=]{16,}+)++)" },
	/* GitHub's newer installation tokens are ghs_, the app's number, _ and a JWT. */
	{ .source = WORD_START "gh(?:s_\\d++_[\\w-]++(?:\\.[\\w-]++){1,2}|[pousr]_\\w{20,}+)" },
	{ .source = WORD_START "eyJ[\\w-]{8,4000}+\\.eyJ[\\w-]{8,}+(?:\\.[\\w-]*+)?" },
	{ .source = WORD_START
	  "(?:github_pat_\\w{20,}+|glpat-[\\w.-]{15,}[\\w-]|hf_[A-Za-z\\d]{20,}+|"
	  "sk-(?=[\\w-]{0,200}?[A-Za-z\\d]{16})[\\w-]{20,}+|[sr]k_(?:live|test)_\\w{16,}+|"
	  "pypi-[A-Za-z\\d]{16}[\\w-]{14,}+|npm_[A-Za-z\\d]{30,}+|xox[a-z]-[\\w-]{10,}+|"
	  "A[KS]IA[0-9A-Z]{16}|AKID[A-Za-z\\d]{28,40}+\\b|AIza[\\w-]{30,}+|ya29\\.[\\w-]{20,}+|"
	  "LTAI[A-Za-z\\d]{12,24}+\\b|bce-v3/[\\w/-]{20,}+|dckr_pat_[\\w-]{20,}+|nvapi-[\\w-]{30,}+|"
	  "gsk_[A-Za-z\\d]{30,}+|wandb_v1_\\w{30,}+|SG\\.[\\w-]{20,40}+\\.[\\w-]{20,}+)" },
	/* The address of a chat's webhook is all that it takes to post there. */
	{ .source =
		  "://(?:hooks\\.slack\\.com/services|discord(?:app)?\\.com/api/webhooks|"
		  "open\\.feishu\\.cn/open-apis/bot/v2/hook|api\\.telegram\\.org(?=/bot\\d))/\\K[\\w/:-]{16,}+" },
};

/* What these match is a secret if it looks like one under that much suspicion. */
static struct phrase_rule {
	struct pattern phrase;
	enum suspicion suspicion;
} phrases[] = {
	{ { .source = "[Bb]earer \\K[\\w.~+/=-]{8,}+" }, SUSPECT_GENERATED },
	{ { .source =
		    "(?i)Authorization\\W{1,8}(?:Bearer|Basic|token|ApiKey) \\K[\\w.~+/=-]{4,}+" },
	  SUSPECT_ANYTHING },
	{ { .source = "Cookie['\"]?: *['\"]?\\K[\\w.-]{1,80}=[^\\s'\";]++(?:; [^\\s'\";]++)*+" },
	  SUSPECT_ANYTHING },
	/* Parameters of a URL that are no secrets' names elsewhere. */
	{ { .source =
		    "(?i)[?&](?:[\\w-]{0,30}(?:signature|credential|token)|sig|key)=\\K[^&\\s'\"()<>]{4,2000}+" },
	  SUSPECT_GENERATED },
	{ { .source = "(?i)(?:api|access|secret) key(?: is| provided)?:? ['\"]?\\K[\\w+/=-]{8,}+" },
	  SUSPECT_GENERATED },
	/* auth=("user", "password"), HTTPBasicAuth(user, "password"), smtp.login(user, "password")
	 */
	{ { .source =
		    "(?:[aA]uth['\"]?\\s*+[=:]\\s*+[(\\[]|(?:Auth|login|Credentials|authenticate|basic_auth)\\()"
		    "[^,()\\n]{1,200}+,\\s*+" STRING_ARGUMENT },
	  SUSPECT_ANYTHING },
	/* A call whose first argument may be a token, or may be a user's name. */
	{ { .source = "(?:Auth|login|Github|(?:set|save)\\w{0,30}_token)\\(\\s*+" STRING_ARGUMENT },
	  SUSPECT_GENERATED },
	{ { .source = "wandb login (?:--relogin )?" SHELL_ARGUMENT }, SUSPECT_GENERATED },
	{ { .source =
		    "(?:sshpass|docker login|podman login)\\b[^\\n|;&]{0,200}? -p ?" SHELL_ARGUMENT },
	  SUSPECT_ANYTHING },
	{ { .source = "mysql(?:dump|admin)?\\b[^\\n|;&]{0,200}? -p" SHELL_ARGUMENT },
	  SUSPECT_ANYTHING },
	{ { .source = "redis-cli\\b[^\\n|;&]{0,200}? -a " SHELL_ARGUMENT }, SUSPECT_ANYTHING },
	{ { .source =
		    "curl\\b[^\\n|;&]{0,400}? (?:-u ?|--user[ =])['\"]?[^\\s:'\"]{1,80}+:" SHELL_ARGUMENT },
	  SUSPECT_ANYTHING },
	{ { .source = "ossutil\\w*+ [^\\n|;&]{0,200}?-k " SHELL_ARGUMENT }, SUSPECT_GENERATED },
	{ { .source = "echo " SHELL_ARGUMENT
		      "(?=['\"]? *\\|[^\\n]{0,200}--(?:password-stdin|with-token))" },
	  SUSPECT_ANYTHING },
	/* A .netrc */
	{ { .source = "login[ \\t]++\\S{1,80}+\\s++password[ \\t]++" SHELL_ARGUMENT },
	  SUSPECT_ANYTHING },
	{ { .source = chinese_phrase_start }, SUSPECT_ANYTHING },
};

static void find_after_phrase(struct finds *out, struct phrase_rule *rule, const char *text,
			      size_t len)
{
	auto_finds struct finds candidates = { 0 };

	finds_add_matches(&candidates, PRIVATE_TOKEN, &rule->phrase, text, len);
	for (size_t i = 0; i < candidates.count; i++) {
		auto_free char *value = span_text(text, candidates.items[i].span);

		if (value_is_secret(value, rule->suspicion))
			finds_add(out, PRIVATE_TOKEN, candidates.items[i].span);
	}
}

void find_secrets_by_shape(struct finds *out, const char *text, size_t len)
{
	/* Not git's own user, nor a template such as {user}:{password}@ or $USER:$TOKEN@. */
	static struct pattern login = {
		.source =
			"(?<=[a-z\\d]{2})://\\K(?=[^/\\s@]{1,2000}+@)(?!git@|[^@]*?(?:%s|\\$[A-Z_]++)@)"
			"[\\w.~%!$&*+,;=:#^@?-]{1,2000}@(?=[\\w\\[{$])"
	};

	for (size_t i = 0; i < COUNT(certain); i++)
		finds_add_matches(out, PRIVATE_TOKEN, &certain[i], text, len);
	for (size_t i = 0; i < COUNT(phrases); i++)
		find_after_phrase(out, &phrases[i], text, len);
	finds_add_matches(out, PRIVATE_LOGIN, &login, text, len);
}
