#include "record/record.h"

#include <sys/random.h>
#include <time.h>

#include "base/units.h"

/* Sorts by time, and is unique among processes that start together. */
static char *new_id(void)
{
	uint32_t salt = (uint32_t)getpid();
	struct timespec now;
	struct tm parts;
	char stamp[32];

	clock_gettime(CLOCK_REALTIME, &now);
	strftime(stamp, sizeof(stamp), "%Y%m%d-%H%M%S", gmtime_r(&now.tv_sec, &parts));
	if (getrandom(&salt, sizeof(salt), GRND_NONBLOCK) < 0)
		salt ^= (uint32_t)now.tv_nsec;
	return xformat("%s-%03ld%06x", stamp, now.tv_nsec / 1000000, salt & 0xffffff);
}

static json_t *describe_expectation(const struct expectation *want)
{
	json_t *expect = must(json_object());

	if (want->texts.len)
		json_object_set_new(expect, "text", json_texts(&want->texts));
	if (want->regexes.len)
		json_object_set_new(expect, "regex", json_texts(&want->regexes));
	if (want->log_count)
		json_object_set_new(expect, "log", json_array());
	for (size_t i = 0; i < want->log_count; i++) {
		json_t *failures = must(json_array());

		for (size_t j = 0; j < want->logs[i].count; j++)
			json_array_append_new(failures, record_signature(&want->logs[i].items[j]));
		json_array_append_new(json_object_get(expect, "log"), failures);
	}
	if (want->signal)
		json_object_set_new(expect, "signal", json_string(signal_text(want->signal).text));
	if (want->has_exit)
		json_object_set_new(expect, "exit", json_integer(want->exit));
	if (want->hang)
		json_object_set_new(expect, "hang", json_true());
	if (want->nan)
		json_object_set_new(expect, "nan", json_true());
	return expect;
}

static json_t *describe_case(const struct bug_case *bug)
{
	json_t *object = must(json_object());
	auto_strv struct strv expected = { 0 };

	expectation_describe(&expected, &bug->expect);
	json_object_set_new(object, "script",
			    bug->script ? json_bytes(str_text(&bug->text), bug->text.len)
					: json_null());
	json_object_set_new(object, "command", json_texts(&bug->command));
	json_object_set_new(object, "folder", json_text(bug->folder));
	json_object_set_new(object, "expect", describe_expectation(&bug->expect));
	json_object_set_new(object, "expected", json_texts(&expected));
	json_object_set_new(object, "claimed", json_pack("{s{}}", "packages"));
	json_object_set_new(object, "repairs", json_texts(&bug->repairs));
	return object;
}

json_t *record_new(const char *command, const struct bug_case *bug)
{
	auto_free char *id = new_id(), *now = timestamp_now();

	return must(json_pack("{si ss ss ss ss sn so s[] s[] s[] s[] si}", "format", RECORD_FORMAT,
			      "id", id, "command", command, "created", now, "repro", REPRO_VERSION,
			      "verdict", "case", describe_case(bug), "cells", "boundaries",
			      "culprits", "hints", "trials", 0));
}

static size_t count_cells(const json_t *record, enum verdict verdict)
{
	const json_t *cell;
	size_t i, count = 0;

	json_array_foreach(json_object_get(record, "cells"), i, cell)
		count += streq(json_get_string(cell, "verdict"), verdict_name(verdict));
	return count;
}

enum verdict record_verdict(const json_t *record)
{
	size_t clean = count_cells(record, VERDICT_NOT_REPRODUCED);

	if (count_cells(record, VERDICT_REPRODUCED))
		return VERDICT_REPRODUCED;
	if (clean && clean == json_array_size(json_object_get(record, "cells")))
		return VERDICT_NOT_REPRODUCED;
	return count_cells(record, VERDICT_DIFFERENT_FAILURE) ? VERDICT_DIFFERENT_FAILURE
							      : VERDICT_INCONCLUSIVE;
}

void record_add_trial(json_t *record, const struct trial_plan *plan, const struct trial *trial,
		      const struct judgement *judgement)
{
	json_t *cell = record_cell(plan, trial, judgement);

	json_array_append_new(json_object_get(record, "cells"), cell);
	json_object_set_new(
		record, "trials",
		json_integer(json_get_integer(record, "trials") + json_get_integer(cell, "runs")));
	json_object_set_new(record, "verdict", json_string(verdict_name(record_verdict(record))));
}
