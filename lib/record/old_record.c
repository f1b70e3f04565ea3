#include "record/old.h"

#include <sys/random.h>
#include <time.h>

#include "base/units.h"
#include "env/recipe.h"
#include "privacy/finds.h"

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
			json_array_append_new(failures,
					      old_record_signature(&want->logs[i].items[j]));
		json_array_append_new(json_object_get(expect, "log"), failures);
	}
	if (want->signal)
		json_object_set_new(expect, "signal", json_string(signal_text(want->signal).text));
	if (want->has_exit)
		json_object_set_new(expect, "exit", json_integer(want->exit));
	if (want->exit_is_plain)
		json_object_set_new(expect, "plain_exit", json_true());
	if (want->hang)
		json_object_set_new(expect, "hang", json_true());
	if (want->nan)
		json_object_set_new(expect, "nan", json_true());
	return expect;
}

json_t *old_record_describe_case(const struct bug_case *bug)
{
	json_t *object = must(json_object());
	auto_strv struct strv expected = { 0 };

	expectation_describe(&expected, &bug->expect);
	json_object_set_new(object, "script",
			    bug->script ? json_bytes(str_text(&bug->text), bug->text.len)
					: json_null());
	json_object_set_new(object, "path", json_text(bug->script));
	json_object_set_new(object, "command", json_texts(&bug->command));
	json_object_set_new(object, "folder", json_text(bug->folder));
	json_object_set_new(object, "expect", describe_expectation(&bug->expect));
	json_object_set_new(object, "expected", json_texts(&expected));
	json_object_set_new(object, "claimed", json_pack("{s{}}", "packages"));
	json_object_set_new(object, "repairs", json_texts(&bug->repairs));
	return object;
}

json_t *old_record_new(const char *command, const struct bug_case *bug)
{
	auto_free char *id = new_id(), *now = timestamp_now();

	return must(json_pack("{si ss ss ss ss sn so s[] s[] s[] s[] si}", "format", RECORD_FORMAT,
			      "id", id, "command", command, "created", now, "repro", REPRO_VERSION,
			      "verdict", "case", old_record_describe_case(bug), "cells",
			      "boundaries", "culprits", "hints", "trials", 0));
}

void old_record_add_case(json_t *record, const struct bug_case *bug)
{
	if (!json_object_get(record, "cases"))
		json_object_set_new(record, "cases", json_array());
	json_array_append_new(json_object_get(record, "cases"), old_record_describe_case(bug));
}

enum verdict old_record_verdict(const json_t *record)
{
	return verdict_named(json_get_string(record, "verdict"));
}

void old_record_set_finding(json_t *record, const char *id, const char *text)
{
	json_object_set_new(record, "finding",
			    json_pack("{ss so}", "id", id, "text", json_text(text)));
}

void old_record_note(json_t *record, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	auto_free char *text = xvformat(format, args);
	va_end(args);
	if (!json_has_text(json_object_get(record, "notes"), text))
		json_array_append_new(json_object_get(record, "notes"), json_text(text));
}

void old_record_add_trials(json_t *record, int64_t trials)
{
	json_object_set_new(record, "trials",
			    json_integer(json_get_integer(record, "trials") + trials));
}

void old_record_add_cell(json_t *record, json_t *cell)
{
	json_t *cells = json_object_get(record, "cells");
	enum verdict verdict = old_record_verdict(cell);

	if (json_array_size(cells))
		verdict = verdict_of_both(verdict, old_record_verdict(record));
	json_object_set_new(record, "verdict", json_string(verdict_name(verdict)));
	old_record_add_trials(record, json_get_integer(cell, "trials"));
	json_array_append_new(cells, cell);
}

const json_t *old_record_main_cell(const json_t *record)
{
	const json_t *cell;
	size_t i;

	json_array_foreach(json_object_get(record, "cells"), i, cell)
		if (old_record_verdict(cell) == old_record_verdict(record))
			return cell;
	return json_array_get(json_object_get(record, "cells"), 0);
}

const json_t *old_record_shown_cell(const json_t *record)
{
	const json_t *result = json_array_get(json_object_get(record, "cells"), 1);

	return result && json_object_get(record, "minimized") ? result
							      : old_record_main_cell(record);
}

const json_t *old_record_cell_with_role(const json_t *record, const char *role)
{
	const json_t *cell;
	size_t i;

	json_array_foreach(json_object_get(record, "cells"), i, cell)
		if (streq(json_get_string(cell, "role"), role))
			return cell;
	return NULL;
}

enum cause old_record_cell_cause(const json_t *cell)
{
	return cause_named(json_get_text(json_object_get(cell, "cause"), "id"));
}

bool old_record_cell_was_cut_short(const json_t *cell)
{
	enum cause cause = old_record_cell_cause(cell);

	return engine_is_lost(cause) || cause == CAUSE_INTERRUPTED || cause == CAUSE_SANDBOX ||
	       cause == CAUSE_EVICTED;
}

bool old_record_cell_had_no_engine(const json_t *cell)
{
	return engine_is_lost(old_record_cell_cause(cell)) &&
	       !json_get_string(json_object_get(cell, "environment"), "engine_product");
}

int old_record_check_engine(const json_t *record, struct error *err)
{
	const json_t *cell;
	size_t i;

	json_array_foreach(json_object_get(record, "cells"), i, cell) {
		if (old_record_cell_had_no_engine(cell)) {
			error_fill(err, ERROR_OTHER, "stopped: %s", old_record_cell_line(cell));
			return error_advise(err, "%s", json_get_text(cell, "next"));
		}
	}
	return 0;
}

const json_t *old_record_cell_packages(const json_t *cell)
{
	return json_object_get(json_object_get(cell, "environment"), "packages");
}

bool old_record_cell_had_gpu(const json_t *cell)
{
	const char *gpus = json_get_string(json_object_get(cell, "sandbox"), "gpus");

	return gpus && !streq(gpus, "none");
}

const char *old_record_cell_line(const json_t *cell)
{
	const char *cause = json_get_string(json_object_get(cell, "cause"), "text");
	const char *failure = json_get_string(json_object_get(cell, "failure"), "summary");
	const char *evidence =
		json_string_value(json_array_get(json_object_get(cell, "evidence"), 0));

	return cause							    ? cause
	       : failure						    ? failure
	       : evidence && old_record_verdict(cell) == VERDICT_REPRODUCED ? evidence
									    : "";
}

void old_record_name_variant(struct strv *out, const json_t *vary)
{
	const char *name;
	json_t *value;

	json_object_foreach((json_t *)vary, name, value) {
		const char *text = json_is_string(value) ? json_string_value(value) : "";

		strv_add_owned(out,
			       *text ? xformat("%s=%s", name, text) : xformat("%s unset", name));
	}
}

const json_t *old_record_case_of(const json_t *record, const json_t *cell)
{
	const json_t *own = json_array_get(json_object_get(record, "cases"),
					   (size_t)json_get_integer(cell, "case"));

	return own ? own : json_object_get(record, "case");
}

void old_record_cell_list_withheld(struct strv *names, const json_t *cell)
{
	const char *name;
	json_t *value;

	json_object_foreach(json_object_get(cell, "env"), name, value) {
		/* --vary unsets a variable with an empty value. */
		bool was_unset = streq(json_get_string(json_object_get(cell, "vary"), name), "");

		if ((json_is_null(value) && !was_unset) || streq(json_string_value(value), REMOVED))
			strv_add(names, name);
	}
}

void old_record_cell_add_stand_ins(json_t *cell)
{
	auto_strv struct strv names = { 0 };

	old_record_cell_list_withheld(&names, cell);
	strv_foreach(name, &names)
		json_object_set_new(json_object_get(cell, "env"), *name, json_string(REMOVED));
}

void old_record_cell_list_unrecorded(struct strv *out, const json_t *cell)
{
	auto_strv struct strv requirements = { 0 }, variables = { 0 }, mounts = { 0 };

	json_get_texts(&requirements, json_object_get(json_object_get(cell, "environment"), "pip"),
		       "requirements");
	strv_foreach(requirement, &requirements) {
		auto_free char *package = requirement_name(*requirement);

		if (!requirement_is_plain(*requirement))
			strv_add_owned(out, xformat("--with (a file or URL of %s)", package));
	}
	old_record_cell_list_withheld(&variables, cell);
	strv_foreach(name, &variables)
		strv_add_owned(out, xformat(UNRECORDED_VARIABLE, *name));
	json_get_texts(&mounts, json_object_get(json_object_get(cell, "sandbox"), "workspace"),
		       "mounts");
	strv_foreach(target, &mounts)
		strv_add_owned(out, xformat("--mount ...:%s", *target));
}
