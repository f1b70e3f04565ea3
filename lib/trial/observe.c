#include "trial/observe.h"

#include "base/text.h"
#include "policy/syscalls.h"

#define LONGEST_REPETITION 3 /* lines */

/* An error signs off with a few lines; a script that gives up, with one. */
static const size_t last_line_counts[] = { 1, 3 };

void observer_start(struct observer *out, struct observation *seen, const struct expectation *want)
{
	*out = (struct observer){ .seen = seen, .want = want };
	sightings_init(&seen->sightings, want);
	for (size_t i = 0; i < 2; i++) {
		out->last_words[i].limit = 4 * KIB;
		out->watches[i] = (struct watch){ .want = want, .sightings = &seen->sightings };
		out->scanners[i] = scanner_new(watch_listen, &out->watches[i], !seen->is_python);
	}
}

void observer_feed(struct observer *observer, bool is_stderr, const char *bytes, size_t len)
{
	scanner_feed(observer->scanners[is_stderr], bytes, len);
	capture_add(&observer->last_words[is_stderr], bytes, len);
}

static void read_ending(struct observation *seen, const struct str *report)
{
	int64_t signal = wire_get_number(report, "signal", 0);

	if (wire_get(report, "timeout"))
		seen->ending = ENDED_BY_DEADLINE;
	else if (signal)
		seen->ending = ENDED_BY_SIGNAL;
	else
		seen->ending = ENDED_BY_EXIT;
	seen->status = (int)(signal ? signal : wire_get_number(report, "exit", 0));
	seen->duration_ms = wire_get_number(report, "duration", 0);
	seen->silence_ms = wire_get_number(report, "silence", 0);
	seen->held_ms = wire_get_number(report, "held", 0);
	seen->cpu_limit = wire_get_number(report, "cpu_limit", 0);
	seen->cpu_limited_ms = wire_get_number(report, "cpu_limited", 0);
	seen->oom_kills = wire_get_number(report, "oom_kills", -1);
	seen->oom_nearby = wire_get_number(report, "oom_nearby", 0);
	seen->refused_forks = wire_get_number(report, "refused_forks", 0);
	seen->left_processes = wire_get_number(report, "survivors", 0);
	seen->ended_late = wire_get_number(report, "ended_late", 0);
	seen->printed_late = wire_get_number(report, "printed_late", 0);
	wire_get_each(&seen->full_folders, report, "full");
}

static void read_refusals(struct observation *seen, const struct str *report)
{
	auto_strv struct strv hosts = { 0 }, calls = { 0 };

	/* One that was refused early, and not tried again, was only a library's probe. */
	seen->connection_refused =
		wire_get_number(report, "refused_age", INT64_MAX) < seen->duration_ms * 2 / 3;
	wire_get_each(&hosts, report, "unreached");
	wire_get_each(&calls, report, "refused_call");
	strv_foreach(host, &hosts)
		strv_add_owned(&seen->unreached_hosts, text_one_line(*host, 100));
	strv_foreach(number, &calls)
		strv_add_owned(&seen->refused_calls, syscall_name((int)strtol(*number, NULL, 10)));
}

/* Give ROLE_TASK to each printed error that is the same as `error`. Returns whether there was any.
 */
static bool mark_if_printed(struct observation *seen, const struct signature *error)
{
	bool found = false;

	for (size_t i = 0; i < seen->printed.count; i++) {
		struct signature *printed = &seen->printed.items[i];

		if (printed->role != ROLE_CHAINED && signature_compare(error, printed) == SAME) {
			printed->role = ROLE_TASK;
			found = true;
		}
	}
	return found;
}

/*
 * Give ROLE_TASK to every error that ended some process. A Python script that hides
 * its child's error is handling it; a shell script has only redirected it.
 */
static void mark_fatal_errors(struct observation *seen, const char *child_exceptions, bool watched,
			      struct watch *watch)
{
	auto_signatures struct signatures children = { 0 }, all = { 0 };

	scan_text(&children, child_exceptions, seen->is_python ? NULL : watch_listen, watch);
	for (size_t i = 0; i < children.count; i++)
		if (!mark_if_printed(seen, &children.items[i]) && !seen->is_python)
			signatures_add(&all, &children.items[i]);
	signatures_move(&all, &seen->printed);
	signatures_move(&seen->printed, &all);
	for (size_t i = 0; !seen->is_python && i < seen->printed.count; i++) {
		struct signature *printed = &seen->printed.items[i];

		if (printed->role == ROLE_PRINTED) {
			printed->role = ROLE_TASK;
			/* A Python that we watch would have reported one that ended it. */
			printed->maybe_caught = watched && printed->kind == SIGNATURE_EXCEPTION;
		}
	}
}

/* Add the errors of tests and threads, if the script kept all of those from its output. */
static void add_hidden_failures(struct observation *seen, const char *tracebacks,
				struct watch *watch)
{
	auto_signatures struct signatures hidden = { 0 };

	for (size_t i = 0; i < seen->printed.count; i++)
		if (seen->printed.items[i].role == ROLE_TASK)
			return;
	scan_text(&hidden, tracebacks, watch_listen, watch);
	for (size_t i = 0; i < hidden.count; i++)
		if (hidden.items[i].role == ROLE_PRINTED)
			hidden.items[i].role = ROLE_TASK;
	signatures_move(&seen->printed, &hidden);
}

static void read_python_reports(struct observer *observer, const struct str *report)
{
	struct observation *seen = observer->seen;
	const char *exception = wire_get(report, "exception"), *stacks = wire_get(report, "stacks");
	const char *children = wire_get(report, "child_exceptions");
	struct watch watch = { .want = observer->want, .sightings = &seen->sightings };

	seen->hooked = seen->is_python && wire_get(report, "seeded");
	facts_read(&seen->facts, wire_get(report, "facts"));
	/* pytest leaves its last exception behind even when the test expected it. */
	if (exception && (seen->ending != ENDED_BY_EXIT || seen->status))
		scan_text(&seen->uncaught, exception, watch_listen, &watch);
	if (stacks) {
		seen->stacks = xstrdup(stacks);
		scan_text(&seen->dumps, stacks, NULL, NULL);
	}
	if (wire_get(report, "marks"))
		seen->marks = xstrdup(wire_get(report, "marks"));
	seen->marks_age_ms = wire_get_number(report, "marks_age", seen->duration_ms);
	mark_fatal_errors(seen, children ? children : "", wire_get(report, "seeded"), &watch);
	if (wire_get(report, "failed_tasks") && seen->ending == ENDED_BY_EXIT && !seen->status)
		add_hidden_failures(seen, wire_get(report, "failed_tasks"), &watch);
	watch_finish(&watch);
}

/* Whether a stream's last line is, but for its time, one of the few before it. */
static bool ends_in_repetition(const struct capture *end)
{
	auto_free char *text = capture_last_lines(end, LONGEST_REPETITION + 1);
	auto_strv struct strv lines = { 0 };

	strv_add_split(&lines, text, "\n");
	strv_foreach(line, &lines)
		set_owned(line, message_normalise(*line));
	for (size_t i = 0; i + 1 < lines.len; i++)
		if (streq(lines.items[i], lines.items[lines.len - 1]))
			return true;
	return false;
}

void observer_finish(struct observer *observer, const struct str *report)
{
	struct observation *seen = observer->seen;

	for (size_t i = 0; i < 2; i++) {
		scanner_finish(&seen->printed, observer->scanners[i]);
		watch_finish(&observer->watches[i]);
		seen->last_words[i] =
			capture_last_lines(&observer->last_words[i], last_line_counts[i]);
		seen->output_repeats |= ends_in_repetition(&observer->last_words[i]);
		capture_clear(&observer->last_words[i]);
	}
	read_ending(seen, report);
	read_refusals(seen, report);
	timeline_read(&seen->timeline, report);
	native_stacks_read(&seen->native, wire_get(report, "native"));
	read_python_reports(observer, report);
}
