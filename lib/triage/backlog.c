#include "triage/backlog.h"

#include "base/file.h"
#include "base/hash.h"
#include "record/store.h"

/* Its length goes first, so that no text can pass for two. */
static void add_part(struct str *identity, const char *text)
{
	str_add_format(identity, "%zu %s\n", strlen(text), text);
}

/* All that could change a record, but for the releases on the index. */
static void add_options(struct str *identity, const struct triage_spec *spec)
{
	auto_free char *settings = settings_identity(spec->settings);
	auto_free char *recipe = recipe_identity(spec->recipe);

	add_part(identity, settings);
	add_part(identity, recipe);
	/* The texts of a record are in the operator's language. */
	str_add_format(identity, "%d %d %d %d %d %lld %lld %lld\n", (int)messages_language(),
		       spec->gpus_given, spec->bisect, spec->minimize, spec->is_quick,
		       (long long)spec->seeds.first, (long long)spec->seeds.count,
		       (long long)spec->budget_ms);
	strv_foreach(package, spec->allowed)
		add_part(identity, *package);
	str_add_text(identity, "images\n");
	for (size_t i = 0; i < spec->images->count; i++)
		add_part(identity, spec->images->items[i]->image);
}

/* The file in the cache that names the record of this text under these options. */
static char *memo_path(const struct issue *issue, const struct triage_spec *spec)
{
	auto_str struct str identity = { 0 };

	add_part(&identity, issue->name);
	add_part(&identity, issue->title);
	add_part(&identity, issue->body);
	strv_foreach(comment, &issue->comments)
		add_part(&identity, *comment);
	str_add_format(&identity, "day %s, pictures\n", issue->day ? issue->day : "");
	strv_foreach(text, &issue->picture_texts)
		add_part(&identity, *text);
	str_add_text(&identity, "options\n");
	add_options(&identity, spec);

	auto_free char *name = xformat("triaged/%.32s", hash_text(str_text(&identity)).hex);

	return user_path(FOLDER_CACHE, name);
}

bool backlog_recall(struct record *out, const struct issue *issue, const struct triage_spec *spec)
{
	auto_free char *path = memo_path(issue, spec);
	auto_error struct error ignored = { 0 }; /* then it is run again */
	auto_json json_t *memo = NULL;

	if (json_read_file(&memo, path, KIB, &ignored) < 0)
		return false;

	const char *id = json_get_text(memo, "record");

	if (!*id || record_load(out, id, &ignored) < 0 || !out->triage) {
		record_clear(out);
		return false;
	}
	out->triage->unchanged = true;
	value_clear(POINTER_TO(&recorded_comment_type), &out->triage->posted);
	return true;
}

void backlog_remember(const struct record *record, const struct issue *issue,
		      const struct triage_spec *spec)
{
	auto_free char *path = memo_path(issue, spec);
	auto_json json_t *memo = must(json_pack("{ss}", "record", record->id));
	auto_error struct error ignored = { 0 }; /* then it is run again */

	/* A cell that never ran may only mean that the index was down. */
	for (size_t i = 0; i < record->cells.count; i++)
		if (!record->cells.items[i].runs)
			return;
	if (triage_is_answer(record))
		json_write_file(path, memo, 0, 0600, &ignored);
}

void backlog_mark_duplicate(struct triage_part *part, struct map *seen)
{
	const char *first = part->signature ? map_get(seen, part->signature) : NULL;

	set_owned(&part->duplicate_of, copy_or_null(first));
	if (part->signature && !first)
		map_set(seen, part->signature, part->issue.name);
}
