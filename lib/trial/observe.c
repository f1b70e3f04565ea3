#include "trial/observe.h"

#include "base/text.h"
#include "wire/wire.h"

#define LAST_LINES 3

void observer_start(struct observer *out, struct observation *seen, const struct expectation *want)
{
	*out = (struct observer){ .seen = seen, .want = want, .last_words.limit = 4 * KIB };
	sightings_init(&seen->sightings, want);
	for (size_t i = 0; i < 2; i++) {
		out->watches[i] = (struct watch){ .want = want, .sightings = &seen->sightings };
		out->scanners[i] = scanner_new(watch_listen, &out->watches[i]);
	}
}

void observer_feed(struct observer *observer, bool is_stderr, const char *bytes, size_t len)
{
	scanner_feed(observer->scanners[is_stderr], bytes, len);
	if (is_stderr)
		capture_add(&observer->last_words, bytes, len);
}

static char *last_lines(const struct capture *capture)
{
	auto_str struct str text = { 0 }, last = { 0 };
	auto_strv struct strv lines = { 0 };

	capture_text(&text, capture);
	strv_add_split(&lines, str_text(&text), "\r\n");
	for (size_t i = lines.len > LAST_LINES ? lines.len - LAST_LINES : 0; i < lines.len; i++) {
		auto_free char *line = text_one_line(lines.items[i], KIB);

		str_add_format(&last, "%s%s", last.len ? "\n" : "", line);
	}
	return last.len ? str_take(&last) : NULL;
}

static void read_ending(struct observation *seen, const struct str *report)
{
	int64_t signal = wire_get_number(report, "signal", 0);

	seen->ending = wire_get(report, "timeout") ? ENDED_BY_DEADLINE
		       : signal			   ? ENDED_BY_SIGNAL
						   : ENDED_BY_EXIT;
	seen->status = (int)(signal ? signal : wire_get_number(report, "exit", 0));
	seen->duration_ms = wire_get_number(report, "duration", 0);
	seen->silence_ms = wire_get_number(report, "silence", 0);
	seen->oom_kills = wire_get_number(report, "oom_kills", -1);
	seen->refused_forks = wire_get_number(report, "refused_forks", 0);
	wire_get_each(&seen->full_folders, report, "full");
}

static void read_notes(struct observer *observer, const struct str *report)
{
	struct observation *seen = observer->seen;
	const char *exception = wire_get(report, "exception"), *stacks = wire_get(report, "stacks");
	struct watch watch = { .want = observer->want, .sightings = &seen->sightings };

	seen->hooked = seen->is_python && wire_get(report, "seeded");
	/* pytest leaves its last exception behind even when the test expected it. */
	if (exception && (seen->ending != ENDED_BY_EXIT || seen->status))
		scan_text(&seen->uncaught, exception, watch_listen, &watch);
	if (stacks) {
		seen->stacks = xstrdup(stacks);
		scan_text(&seen->dumps, stacks, NULL, NULL);
	}
	watch_finish(&watch);
}

void observer_finish(struct observer *observer, const struct str *report)
{
	struct observation *seen = observer->seen;

	for (size_t i = 0; i < 2; i++) {
		scanner_finish(&seen->printed, observer->scanners[i]);
		watch_finish(&observer->watches[i]);
	}
	seen->last_words = last_lines(&observer->last_words);
	capture_clear(&observer->last_words);
	read_ending(seen, report);
	read_notes(observer, report);
}
