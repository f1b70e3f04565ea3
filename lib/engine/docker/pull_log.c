#include "engine/docker/internal.h"

#include "base/pattern.h"
#include "base/reference.h"
#include "base/text.h"

#define LINE_LIMIT MIB
#define MOST_LAYERS 1024

static void set_number(json_t *layer, const char *key, int64_t value)
{
	json_object_set_new(layer, key, json_integer(value < 0 || value > 1024 * GIB ? 0 : value));
}

static void note_layer(struct pull_log *log, const char *id, const char *status,
		       const json_t *detail)
{
	if (!log->layers)
		log->layers = must(json_object());
	if (!json_object_get(log->layers, id) && json_object_size(log->layers) < MOST_LAYERS)
		json_object_set_new(log->layers, id, json_object());

	json_t *layer = json_object_get(log->layers, id);
	/* The containerd store counts the seconds of unpacking, and says so with `units`. */
	bool counts_bytes = !*json_get_text(detail, "units");
	int64_t current = counts_bytes ? json_get_integer(detail, "current") : 0;

	if (counts_bytes && json_get_integer(detail, "total") > 0)
		set_number(layer, "size", json_get_integer(detail, "total"));

	int64_t size = json_get_integer(layer, "size");
	bool extracting = streq(status, "Extracting"), complete = streq(status, "Pull complete");

	if (streq(status, "Downloading"))
		set_number(layer, "downloaded", current);
	else if (extracting || complete || streq(status, "Download complete"))
		set_number(layer, "downloaded", size);
	if (extracting || complete)
		set_number(layer, "extracted", complete ? size : current);
}

static void read_line(struct pull_log *log)
{
	auto_json json_t *event =
		json_loadb(str_text(&log->partial_line), log->partial_line.len, 0, NULL);
	const char *failure = json_get_string(json_object_get(event, "errorDetail"), "message");
	const char *status = json_get_text(event, "status"), *id = json_get_string(event, "id");

	if (!event)
		return;
	str_truncate(&log->partial_line, 0);
	if (!failure)
		failure = json_get_string(event, "error");
	if (failure)
		set_owned(&log->failure, text_one_line(failure, 1000));
	else if (is_digest(after_prefix(status, "Digest: ")))
		set_owned(&log->digest, xstrdup(after_prefix(status, "Digest: ")));
	else if (id)
		note_layer(log, id, status, json_object_get(event, "progressDetail"));
}

void pull_log_feed(struct pull_log *log, const char *bytes, size_t len)
{
	while (len) {
		const char *end = memchr(bytes, '\n', len);
		size_t take = end ? (size_t)(end - bytes) + 1 : len;

		if (log->partial_line.len < LINE_LIMIT)
			str_add(&log->partial_line, bytes, take);
		/* Also with no line end, which the last event may lack. */
		read_line(log);
		if (end)
			str_truncate(&log->partial_line, 0);
		bytes += take;
		len -= take;
	}
}

struct pull_totals pull_log_totals(const struct pull_log *log)
{
	struct pull_totals totals = { 0 };
	const char *id;
	json_t *layer;

	json_object_foreach(log->layers, id, layer) {
		totals.size += json_get_integer(layer, "size");
		totals.downloaded += json_get_integer(layer, "downloaded");
		totals.extracted += json_get_integer(layer, "extracted");
	}
	return totals;
}

void pull_log_clear(struct pull_log *log)
{
	str_clear(&log->partial_line);
	json_decref(log->layers);
	free(log->digest);
	free(log->failure);
	*log = (struct pull_log){ 0 };
}

#define TRY_A_MIRROR "use a registry mirror (--mirror HOST)"

/* Engines pass on the registry's words under any status, so only the words tell. First match wins.
 */
static struct {
	struct pattern words;
	enum error_code code;
	const char *meaning, *advice;
} failures[] = {
	{ { .source = "(?i)no space left|disk quota exceeded" },
	  ERROR_NO_SPACE,
	  "the engine's disk is full",
	  "free some space ('docker system df' shows what uses it); GPU images need 10 to 30 GB" },
	{ { .source =
		    "(?i)toomanyrequests|too many requests|rate limit|(?:status|HTTP)\\D{0,12}429" },
	  ERROR_OTHER,
	  "the registry's rate limit is used up",
	  "wait and run again, or " TRY_A_MIRROR },
	{ { .source = "(?i)no matching manifest|no match for platform" },
	  ERROR_OTHER,
	  "it is not published for this machine's CPU architecture",
	  "choose an image that is, such as python-3.11" },
	{ { .source = "(?i)access denied|unauthorized|denied:|authentication required|"
		      "no basic auth|forbidden" },
	  ERROR_OTHER,
	  "the repository does not exist, or is private",
	  "check the name ('repro images' lists the known ones); for a private image, 'docker login' first" },
	{ { .source = "(?i)manifest unknown|name unknown|not found" },
	  ERROR_NOT_FOUND,
	  "the registry has no such tag or digest",
	  "check the tag; 'repro images' lists the known ones" },
	{ { .source = "(?i)x509:|HTTP response to HTTPS" },
	  ERROR_OTHER,
	  "the engine does not trust the registry",
	  "add its certificate under /etc/docker/certs.d, or list it in the engine's insecure-registries" },
	{ { .source = "(?i)no such host|network is unreachable|no route to host" },
	  ERROR_OTHER,
	  "the registry cannot be reached",
	  "check the network and the engine's proxy settings, or " TRY_A_MIRROR },
	{ { .source =
		    "(?i)timeout|timed out|deadline exceeded|connection (?:refused|reset)|\\bEOF\\b|"
		    "broken pipe|temporary failure|misbehaving|request canceled" },
	  ERROR_PASSING,
	  "the connection to the registry failed",
	  "check the network and the engine's proxy settings, or " TRY_A_MIRROR },
	{ { .source = "(?i)verification failed|digest mismatch|unexpected (?:commit )?digest" },
	  ERROR_PASSING,
	  "a layer arrived damaged",
	  "run again later, or " TRY_A_MIRROR },
	{ { .source =
		    "(?i)(?:status|HTTP)\\D{0,12}5\\d\\d|internal server error|bad gateway|unavailable" },
	  ERROR_PASSING,
	  "the registry is having trouble",
	  "run again later, or " TRY_A_MIRROR },
};

int pull_explain(const char *reference, const char *words, struct error *err)
{
	for (size_t i = 0; i < COUNT(failures); i++) {
		if (pattern_matches(&failures[i].words, words)) {
			error_fill(err, failures[i].code, "cannot pull '%s': %s (%s)", reference,
				   failures[i].meaning, words);
			error_add_advice(err, "%s", failures[i].advice);
			return error_blame(err, CAUSE_PULL);
		}
	}
	error_fill(err, ERROR_OTHER, "cannot pull '%s': %s", reference, words);
	error_add_advice(err, "run again later, or " TRY_A_MIRROR);
	return error_blame(err, CAUSE_PULL);
}
