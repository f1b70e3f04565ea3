#include <inttypes.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/pattern.h"
#include "triage/internal.h"

/* All that could change a conclusion, but for the releases on the index. */
static char *describe_options(const struct triage_spec *spec)
{
	auto_strv struct strv lines = { 0 };

	strv_add_owned(&lines, settings_identity(spec->plan->settings));
	strv_add_owned(&lines, xformat("%d%d%d %" PRId64 " %" PRId64 " %" PRId64, spec->gpus_given,
				       spec->bisect, spec->minimize, spec->seeds.first,
				       spec->seeds.count, spec->budget_ms));
	strv_add_owned(&lines, recipe_identity(spec->recipe));
	strv_add_all(&lines, spec->allowed);
	for (size_t i = 0; i < spec->images->count; i++)
		strv_add(&lines, spec->images->items[i]->image);
	return strv_join(&lines, "\n");
}

static char *memo_path(const json_t *issue, const struct triage_spec *spec)
{
	auto_free char *options = describe_options(spec);
	auto_json json_t *identity =
		must(json_pack("[OOOOo]", json_object_get(issue, "name"),
			       json_object_get(issue, "title"), json_object_get(issue, "body"),
			       json_object_get(issue, "comments"), json_text(options)));
	auto_free char *text = must(json_dumps(identity, JSON_COMPACT)),
		       *name = xformat("triaged/%.32s", hash_text(text).hex);

	return user_path(FOLDER_CACHE, name);
}

json_t *backlog_recall(const json_t *issue, const struct triage_spec *spec)
{
	auto_free char *path = memo_path(issue, spec);
	auto_error struct error ignored = { 0 };
	auto_json json_t *memo = NULL, *record = NULL;

	if (json_read_file(&memo, path, KIB, &ignored) < 0 || !*json_get_text(memo, "record") ||
	    old_record_load(&record, json_get_text(memo, "record"), &ignored) < 0)
		return NULL;
	json_object_set_new(record, "unchanged", json_true());
	json_object_del(record, "posted");
	return TAKE(record);
}

void backlog_remember(const json_t *record, const json_t *issue, const struct triage_spec *spec)
{
	auto_free char *path = memo_path(issue, spec);
	auto_json json_t *memo = must(json_pack("{sO}", "record", json_object_get(record, "id")));
	auto_error struct error ignored = { 0 }; /* then it is run again */

	const json_t *cell;
	size_t i;

	/* The index may have been down. */
	json_array_foreach(json_object_get(record, "cells"), i, cell)
		if (!json_get_integer(cell, "runs"))
			return;
	if (triage_is_answer(record))
		json_write_file(path, memo, 0, 0600, &ignored);
}

/* The library's innermost function; or else the one that the script's own line calls. */
static char *place_of(const json_t *failure)
{
	static struct pattern call = { .source = ".*\\.(\\w+)\\(" };
	const json_t *frames = json_object_get(failure, "frames"),
		     *frame = json_array_get(frames, json_array_size(frames) - 1);
	auto_strv struct strv groups = { 0 };

	if (project_of_file(json_get_text(frame, "file")))
		return xstrdup(json_get_text(frame, "function"));
	return xstrdup(pattern_capture(&groups, &call, json_get_text(frame, "source"))
			       ? groups.items[1]
			       : "");
}

char *triage_signature(const struct triage *t, const json_t *failure)
{
	const char *type = json_get_string(failure, "type"),
		   *signal = json_get_string(failure, "signal");
	const char *subject = t->claim.subject ? t->claim.subject->package : "python";
	auto_free char *family = failure_family(json_get_text(failure, "message")),
		       *place = place_of(failure);
	const json_t *symbols = json_object_get(failure, "native_frames");
	const char *symbol =
		json_string_value(json_array_get(symbols, json_array_size(symbols) - 1));

	/* A long message tells bugs apart by itself. "SIGSEGV" or "index out of range" does not. */
	if (type && strlen(family) >= 30)
		return xformat("%s: %s: %s", subject, type, family);
	if ((!type && !signal) || (!*place && !symbol))
		return NULL;
	return xformat("%s: %s%s%s in %s", subject, type ? type : signal, type ? ": " : "",
		       type ? family : "", *place ? place : symbol);
}

void backlog_mark_duplicate(json_t *record, json_t *seen)
{
	const char *signature = json_get_string(record, "signature");
	json_t *first = signature ? json_object_get(seen, signature) : NULL;

	json_object_set(record, "duplicate_of", first ? first : json_null());
	if (signature && !first)
		json_object_set(seen, signature,
				json_object_get(json_object_get(record, "issue"), "name"));
}
