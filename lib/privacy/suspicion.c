#include "privacy/suspicion.h"

#include <ctype.h>

#include "base/pattern.h"

#define SHORTEST_GENERATED 7
/* A value is judged by its start, so that a huge one costs no more. */
#define LONGEST_JUDGED 160

/* What may follow the telling word of a name, as in AWS_ACCESS_KEY_ID or token_2. */
#define NAME_END "(?:_?\\d+|_(?:value|str|string|b64|base64|prod|dev|test|old|new))?$"

/* "apiKey" and "X-Api-Key" become "api_key" and "x_api_key". */
static char *in_snake_case(const char *name)
{
	struct str snake = { 0 };

	for (const unsigned char *c = (const unsigned char *)name; *c; c++) {
		if (snake.len && isupper(*c) && islower(c[-1]))
			str_add_char(&snake, '_');
		str_add_char(&snake, (char)(*c == '-' ? '_' : tolower(*c)));
	}
	return str_take(&snake);
}

enum suspicion name_suspicion(const char *name)
{
	static struct pattern of_a_secret = {
		.source =
			"(?:passw(?:or)?d|passphrase|passcode|secret|(?:^|_)(?:pwd|credentials?|creds|authorization)|"
			"(?:^|_)(?:db|sql|mysql|pg|redis|mongo|smtp|mail|email|ftp|ssh|proxy|user|admin|root|login)_?(?:pass|pw)|"
			"(?:api|access|secret|private|auth|(?:^|_)app|licen[cs]e|encryption|signing|account|subscription)_?key(?:_?id)?|"
			"(?:access|auth|api|refresh|bearer|session|secret|security|private|personal|github|gitlab|slack|"
			"huggingface|(?:^|_)(?:bot|gh|hf|hub|pypi|npm))_?token)" NAME_END
	};
	static struct pattern of_a_model = {
		.source =
			"(?:^|_)(?:pad|padding|eos|bos|sos|eot|eod|unk|unknown|oov|sep|cls|mask|start|end|stop|go|blank|"
			"special|next|last|first|max|min|num|per|image|img|video|audio)_?token$"
	};
	static struct pattern ambiguous = {
		.source =
			"(?:token|(?:^|_)(?:pass|pw|auth|cookie|session_?id|sk|ak))" NAME_END "|"
			/* The telling word is not the last, as in password_db or api_keys. */
			"(?:passw(?:or)?d|secret|api_?key|(?:access|auth|api|my|hf)_token(?!i))"
			"(?!.*(?:id|file|path|dir|name|type|url|uri|env|var|len|length|hash|field|header|prompt)s?$)"
	};
	static struct pattern of_a_key = {
		.source =
			"^(?!.*(?:cache|hash|sort|public|pub|primary|foreign|object|idempotency)_?key).*key" NAME_END
	};
	static struct pattern capitals = { .source = "^[A-Z\\d_]+$" };
	auto_free char *snake = in_snake_case(name);

	if (pattern_matches(&of_a_secret, snake))
		return SUSPECT_ANYTHING;
	if (pattern_matches(&of_a_model, snake))
		return SUSPECT_RANDOM;

	enum suspicion suspicion = SUSPECT_NOTHING;

	if (pattern_matches(&ambiguous, snake))
		suspicion = SUSPECT_GENERATED;
	else if (pattern_matches(&of_a_key, snake))
		suspicion = SUSPECT_RANDOM;
	/* In capitals it is a constant or a variable of the environment, where secrets are kept. */
	if (suspicion != SUSPECT_NOTHING && pattern_matches(&capitals, name))
		suspicion++;
	return suspicion;
}

/* A UUID, or 16 letters and digits in a row that are more than words with a number at their end. */
static bool looks_random(const char *value)
{
	static struct pattern random = {
		.source = "(?i)(?<![a-z\\d])(?=[a-z\\d]{16})[a-z]*+\\d++[a-z]++\\d|"
			  "(?<![a-z\\d])(?=[a-z\\d]{16})[a-z]*+(?:\\d{2,}+[a-z]|\\d{6})|"
			  "\\b[a-f\\d]{8}(?:-[a-f\\d]{4}){3}-[a-f\\d]{12}\\b"
	};

	return pattern_matches(&random, value);
}

/* Not words: it mixes letters and digits, is unlike a word, or calls itself a secret. */
static bool looks_generated(const char *value)
{
	static struct pattern generated = {
		.source =
			"(?i)(?<![a-z\\d])(?=[a-z\\d]{7})(?:[a-z]++\\d|\\d++[a-z])|[a-z]{24}|"
			"[a-z][-_]\\d{3}|(?-i:[A-Z]{3}[a-z]{3})|^(?:\\w++-){3}|.secret|secret.|-token|token-"
	};

	return pattern_matches(&generated, value);
}

/* What stands where a secret would: a template, a path, another variable, or a prompt. */
static bool is_stand_in(const char *value)
{
	static struct pattern stand_in = {
		.source =
			"^(?:REMOVED|\\$(?:[({]|[A-Z_][A-Z\\d_]*$|[a-z_]+$)|\\{.*\\}|<.*>$|\\[.*\\]$|%(?:\\(|s|\\w+%$)|[\\s,)]|--?[a-z][a-z_-]*$|[+.%][\\s\\w]*[+(]|"
			"(?:~|\\.\\.?|/[a-z]+)/|/[a-z]+$|[A-Z]:\\\\|https?://|[A-Z_]*(?:KEY|TOKEN|SECRET|PASS|PWD)[A-Z_]*$|[A-Z]+(?:_[A-Z]+)+$)|"
			"\\.(?:json|txt|pem|ya?ml|key|py|toml|ini)$|\\*\\*\\*|[^ -~\\t]{3}"
	};

	return pattern_matches(&stand_in, value);
}

/* What people write for "put yours here", and words that follow a name in prose or in a type. */
static bool is_placeholder(const char *value)
{
	static struct pattern placeholder = {
		.source =
			"(?i)^(?:none|null|true|false|empty|unset|auto|default|required|optional|missing|invalid|hidden|redacted|"
			"test|dummy|example|placeholder|change_?me|todo|string|bytes|bool|secret(?:str|bytes)?|token|pass(?:w(?:or)?d)?|"
			"credentials?|(?:api|access|secret|private)[-_]?(?:key|token)|bearer|basic|digest|include|same-origin|"
			"option|argument|flag|parameter|instead|when|with|from|must|[\\w-]*x{4}[x-]*|\\W+)\\s*$|"
			"(?:^|[-_ ])(?:your|here|enter)(?:$|[-_ ])|^(?:bearer|basic|token) | (?:password|token|key)\\b"
	};

	return pattern_matches(&placeholder, value);
}

bool value_is_secret(const char *value, enum suspicion suspicion)
{
	size_t len = strnlen(value, LONGEST_JUDGED);
	size_t shortest = suspicion == SUSPECT_ANYTHING ? SHORTEST_SECRET : SHORTEST_GENERATED;

	if (suspicion == SUSPECT_NOTHING || len < shortest)
		return false;

	auto_free char *start = xstrndup(value, len);

	if (suspicion != SUSPECT_ANYTHING && strchr(start, ' '))
		return false;
	if (looks_random(start))
		return !is_stand_in(start);
	if (suspicion == SUSPECT_RANDOM ||
	    (suspicion == SUSPECT_GENERATED && !looks_generated(start)))
		return false;
	return !is_stand_in(start) && !is_placeholder(start);
}
