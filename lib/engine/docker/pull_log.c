#include "engine/docker/internal.h"

#include "base/pattern.h"
#include "base/text.h"

#define LINE_LIMIT MIB
#define MOST_LAYERS 1024

/* A count of bytes from the engine; 0 if it is absurd. */
static int64_t plausible(int64_t bytes)
{
	return bytes < 0 || bytes > 1024 * GIB ? 0 : bytes;
}

/* The progress of the layer with that id, which is added if it is new; NULL if there are too many.
 */
static struct pull_totals *find_layer(struct pull_log *log, const char *id)
{
	for (size_t i = 0; i < log->layer_count; i++)
		if (streq(log->layers[i].id, id))
			return &log->layers[i].bytes;
	if (log->layer_count == MOST_LAYERS)
		return NULL;

	struct pulled_layer *added = APPEND(log->layers, log->layer_count);

	added->id = xstrdup(id);
	return &added->bytes;
}

static void note_layer(struct pull_log *log, const struct pull_event *event)
{
	struct pull_totals *layer = find_layer(log, event->layer);

	if (!layer)
		return;
	if (event->total > 0)
		layer->size = plausible(event->total);
	if (event->phase == LAYER_DOWNLOADING)
		layer->downloaded = plausible(event->done);
	else if (event->phase != LAYER_WAITING)
		layer->downloaded = layer->size;
	if (event->phase == LAYER_EXTRACTING)
		layer->extracted = plausible(event->done);
	else if (event->phase == LAYER_COMPLETE)
		layer->extracted = layer->size;
}

/* Take in the line so far, if it is a whole event. */
static void read_line(struct pull_log *log)
{
	auto_json json_t *line =
		json_loadb(str_text(&log->partial_line), log->partial_line.len, 0, NULL);

	if (!line)
		return;
	str_truncate(&log->partial_line, 0);

	const struct pull_event event = answer_pull_event(line);

	if (event.failure)
		set_owned(&log->failure, text_one_line(event.failure, 1000));
	else if (event.digest)
		set_owned(&log->digest, xstrdup(event.digest));
	else if (event.layer)
		note_layer(log, &event);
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

	for (size_t i = 0; i < log->layer_count; i++) {
		totals.size += log->layers[i].bytes.size;
		totals.downloaded += log->layers[i].bytes.downloaded;
		totals.extracted += log->layers[i].bytes.extracted;
	}
	return totals;
}

void pull_log_clear(struct pull_log *log)
{
	str_clear(&log->partial_line);
	for (size_t i = 0; i < log->layer_count; i++)
		free(log->layers[i].id);
	free(log->layers);
	free(log->digest);
	free(log->failure);
	*log = (struct pull_log){ 0 };
}

/* Engines pass on the registry's words under any status, so only the words tell. First match wins.
 */
static struct {
	struct pattern words;
	enum error_code code;
	const char *meaning, *advice;
} failures[] = {
	{ { .source = "(?i)no space left|disk quota exceeded" },
	  ERROR_NO_SPACE,
	  N_("the engine's disk is full"),
	  N_("free some space ('docker system df' shows what uses it); GPU images need 10 to 30 GB") },
	{ { .source =
		    "(?i)toomanyrequests|too many requests|rate limit|(?:status|HTTP)\\D{0,12}429" },
	  ERROR_OTHER,
	  N_("the registry's rate limit is used up"),
	  N_("wait and run again, or use a registry mirror (--mirror HOST)") },
	{ { .source = "(?i)no matching manifest|no match for platform" },
	  ERROR_OTHER,
	  N_("it is not published for this machine's CPU architecture"),
	  N_("choose an image that is, such as python-3.11") },
	{ { .source = "(?i)access denied|unauthorized|denied:|authentication required|"
		      "no basic auth|forbidden" },
	  ERROR_OTHER,
	  N_("the repository does not exist, or is private"),
	  N_("check the name ('repro images' lists the known ones); for a private image, 'docker login' first") },
	{ { .source = "(?i)manifest unknown|name unknown|not found" },
	  ERROR_NOT_FOUND,
	  N_("the registry has no such tag or digest"),
	  N_("check the tag; 'repro images' lists the known ones") },
	{ { .source = "(?i)x509:|HTTP response to HTTPS" },
	  ERROR_OTHER,
	  N_("the engine does not trust the registry"),
	  N_("add its certificate under /etc/docker/certs.d, or list it in the engine's insecure-registries") },
	{ { .source = "(?i)no such host|network is unreachable|no route to host" },
	  ERROR_OTHER,
	  N_("the registry cannot be reached"),
	  N_("check the network and the engine's proxy settings, or use a registry mirror (--mirror HOST)") },
	{ { .source =
		    "(?i)timeout|timed out|deadline exceeded|connection (?:refused|reset)|\\bEOF\\b|"
		    "broken pipe|temporary failure|misbehaving|request canceled" },
	  ERROR_PASSING,
	  N_("the connection to the registry failed"),
	  N_("check the network and the engine's proxy settings, or use a registry mirror (--mirror HOST)") },
	{ { .source = "(?i)verification failed|digest mismatch|unexpected (?:commit )?digest" },
	  ERROR_PASSING,
	  N_("a layer arrived damaged"),
	  N_("run again later, or use a registry mirror (--mirror HOST)") },
	{ { .source =
		    "(?i)(?:status|HTTP)\\D{0,12}5\\d\\d|internal server error|bad gateway|unavailable" },
	  ERROR_PASSING,
	  N_("the registry is having trouble"),
	  N_("run again later, or use a registry mirror (--mirror HOST)") },
};

int pull_explain(const char *reference, const char *words, struct error *err)
{
	for (size_t i = 0; i < COUNT(failures); i++) {
		if (pattern_matches(&failures[i].words, words)) {
			error_fill(err, failures[i].code, "cannot pull '%s': %s (%s)", reference,
				   _(failures[i].meaning), words);
			error_add_advice(err, "%s", _(failures[i].advice));
			return error_blame(err, CAUSE_PULL);
		}
	}
	error_fill(err, ERROR_OTHER, "cannot pull '%s': %s", reference, words);
	error_add_advice(err, "run again later, or use a registry mirror (--mirror HOST)");
	return error_blame(err, CAUSE_PULL);
}
