/*
 * One build keeps each of the host's packages aside, in a folder of its own. A trial then puts any
 * of them first on the path, so the search builds nothing. Its result is confirmed in a real
 * install.
 */
#include "internal.h"

#include "base/text.h"
#include "env/version.h"
#include "search/culprit.h"

#define MOST_SPARES 150

struct blaming {
	struct diagnosis *d;
	struct differences all;
	struct env_spec store; /* the clean environment, with the spares */
	json_t *answers;       /* the verdict of each set that was tried */
	json_t *unmovable;     /* the installer's reason for each spare, or "" */
};

/* The clean environment again, with nothing left to pip's choice. */
static void copy_clean(struct env_spec *out, const struct diagnosis *d)
{
	const json_t *environment = json_object_get(d->clean_cell, "environment");

	env_spec_clear(out);
	out->wished_python = version_minor(json_get_text(environment, "python"));
	if (json_get_string(environment, "image"))
		out->entry = d->clean.entry ? d->clean.entry
					    : catalog_find(d->spec->catalog,
							   json_get_text(environment, "base"));
	out->recipe.allow_source = d->clean.recipe.allow_source;
	venue_add_installed(out, d->clean_cell);
	strv_foreach(requirement, &d->spec->recipe->chosen) {
		auto_error struct error ignored = { 0 };

		/* A URL or a wheel file, which the index may not have. */
		if (!requirement_is_plain(*requirement)) {
			recipe_drop_project(&out->recipe, *requirement);
			recipe_add(&out->recipe, *requirement, &ignored);
		}
	}
}

/* A package comes with what it needs, where the clean environment has no version of that at all. */
static void add_dependencies(bool *made, const struct blaming *b, size_t of)
{
	const json_t *needs = json_object_get(b->d->host->requires, b->all.items[of].name);

	for (size_t i = 0; b->all.items[of].kind == DIFFERENT_PACKAGE && i < b->all.count; i++) {
		const struct difference *other = &b->all.items[i];

		if (!made[i] && !other->clean && !other->stuck &&
		    json_has_text(needs, other->name)) {
			made[i] = true;
			add_dependencies(made, b, i);
		}
	}
}

static bool *completed(const struct blaming *b, const bool *chosen)
{
	bool *made = xcalloc(b->all.count + 1, sizeof(*made));

	memcpy(made, chosen, b->all.count * sizeof(*made));
	for (size_t i = 0; i < b->all.count; i++)
		if (chosen[i])
			add_dependencies(made, b, i);
	return made;
}

/* With `installing`, packages go into that; otherwise they are taken from the spares. */
static void make_changes(struct setting *out, struct strv *names, struct env_spec *installing,
			 const struct blaming *b, const bool *chosen)
{
	auto_free bool *made = completed(b, chosen);

	for (size_t i = 0; i < b->all.count; i++) {
		const struct difference *one = &b->all.items[i];
		auto_free char *version = version_public(one->host ? one->host : "");

		if (!made[i])
			continue;
		strv_add(names, one->name);
		if (one->kind == DIFFERENT_FILE)
			strv_add(&out->restored, one->name);
		else if (one->kind == DIFFERENT_VARIABLE)
			strv_add_owned(&out->env, xformat("%s=%s", one->name, one->host));
		else if (installing)
			env_spec_pin(installing, one->name, version);
		else
			strv_add_owned(&out->env,
				       xformat("PYTHONPATH+=" SPARES_FOLDER "/%s", one->name));
	}
}

static enum verdict try_changes(struct blaming *b, const bool *chosen)
{
	CLEANUP(setting_clear) struct setting setting = { .venue = &b->store };
	auto_strv struct strv names = { 0 };

	make_changes(&setting, &names, NULL, b, chosen);

	auto_free char *key = strv_join(&names, ", "), *brief = text_one_line(key, 60);
	auto_free char *doing = names.len > 3 ? xformat("with %zu of yours", names.len)
					      : xformat("with your %s", brief);

	if (!names.len)
		return old_record_verdict(b->d->clean_cell);
	if (b->d->interrupted)
		return VERDICT_INCONCLUSIVE;
	if (!json_object_get(b->answers, key)) {
		auto_json json_t *cell = diagnosis_run(b->d, doing, &setting, diagnosis_seed(b->d));
		json_t *step = json_pack("{so ss so}", "moved", json_texts(&names), "verdict",
					 json_get_text(cell, "verdict"), "summary",
					 json_text(old_record_cell_line(cell)));

		json_assign(&b->unmovable,
			    json_object_get(
				    json_object_get(json_object_get(cell, "environment"), "pip"),
				    "spares"));
		json_object_set(b->answers, key, step);
		json_array_append_new(json_object_get(b->d->record, "steps"), step);
	}
	return old_record_verdict(json_object_get(b->answers, key));
}

static bool shows_bug(void *context, const bool *made)
{
	return try_changes(context, made) == VERDICT_REPRODUCED;
}

/* Mark those below that rank, and have the store hold them. Returns whether that adds any. */
static bool stock(bool *made, struct blaming *b, int below)
{
	bool gained = false;

	for (size_t i = 0; i < b->all.count; i++) {
		struct difference *one = &b->all.items[i];

		if (!made[i] && one->rank < below && !one->stuck && i < MOST_SPARES)
			made[i] = gained = true;
	}

	auto_free bool *all = completed(b, made);

	if (!gained)
		return false;
	if (b->store.recipe.spares.len)
		venue_drop(&b->store, b->d->spec->catalog, b->d->spec->plan);
	strv_clear(&b->store.recipe.spares);
	for (size_t i = 0; i < b->all.count; i++) {
		const struct difference *one = &b->all.items[i];
		auto_free char *version = version_public(one->host ? one->host : "");

		if (all[i] && one->kind == DIFFERENT_PACKAGE)
			strv_add_owned(&b->store.recipe.spares,
				       xformat("%s==%s", one->name, version));
	}
	return true;
}

static void note_unmovable(bool *made, struct blaming *b)
{
	for (size_t i = 0; i < b->all.count; i++) {
		if (b->all.items[i].kind == DIFFERENT_PACKAGE &&
		    *json_get_text(b->unmovable, b->all.items[i].name)) {
			b->all.items[i].stuck =
				"the index has no wheel of that version for the clean Python";
			made[i] = false;
		}
	}
}

/* One that others only need in order to load is no culprit: without it the script fails otherwise.
 */
static void mark_culprits(int *cause_of, int cause, struct blaming *b, bool *needed)
{
	auto_free bool *own = xcalloc(b->all.count, sizeof(*own));
	bool any = false;

	for (size_t i = 0; i < b->all.count; i++) {
		if (!needed[i])
			continue;
		needed[i] = false;
		any |= own[i] = try_changes(b, needed) == old_record_verdict(b->d->clean_cell);
		needed[i] = true;
	}
	for (size_t i = 0; i < b->all.count; i++)
		if (any ? own[i] : needed[i])
			cause_of[i] = cause;
}

/* Returns whether a real install of them shows the bug, and the clean environment still does not.
 */
static bool confirm(struct blaming *b, const bool *needed, struct env_spec *venue,
		    struct setting *shown)
{
	struct diagnosis *d = b->d;
	auto_strv struct strv names = { 0 };

	copy_clean(venue, d);
	make_changes(shown, &names, venue, b, needed);

	auto_free char *list = strv_join(&names, ", ");

	venue->label =
		xformat("%s with your %s",
			json_get_text(json_object_get(d->clean_cell, "environment"), "name"), list);
	shown->venue = venue;

	auto_json json_t *cell = diagnosis_run(d, "confirming", shown, diagnosis_seed(d));
	auto_json json_t *again = diagnosis_run(
		d, "clean, again", &(struct setting){ .venue = &d->clean }, diagnosis_seed(d));

	if (old_record_verdict(cell) == VERDICT_REPRODUCED &&
	    old_record_verdict(again) == old_record_verdict(d->clean_cell))
		return diagnosis_keep(d, "culprit", TAKE(cell));
	if (old_record_verdict(cell) == VERDICT_INCONCLUSIVE)
		diagnosis_find(d, "unknown",
			       "the search pointed at %s, which could not be confirmed: %s", list,
			       old_record_cell_line(cell));
	else
		diagnosis_find(
			d, "unknown",
			"the search pointed at %s, and running it again did not bear that out: the failure may come and go",
			list);
	shown->venue = NULL;
	return false;
}

/* A second cause is not installed for real, but must show twice. */
static bool shows_again(struct blaming *b, const bool *needed)
{
	json_object_clear(b->answers);
	return shows_bug(b, needed);
}

static void search(struct blaming *b, bool *made, struct env_spec *venue, struct setting *shown)
{
	const struct culprit_search question = { b->all.count, shows_bug, b };
	auto_free int *cause_of = xcalloc(b->all.count, sizeof(*cause_of));
	auto_free bool *needed = xcalloc(b->all.count, sizeof(*needed));
	enum verdict without = VERDICT_REPRODUCED;

	for (int cause = 1; cause <= MOST_CAUSES && without == VERDICT_REPRODUCED; cause++) {
		memcpy(needed, made, b->all.count * sizeof(*made));
		culprit_narrow(needed, &question);
		if (b->d->interrupted || (cause == 1 && !confirm(b, needed, venue, shown)))
			return;
		if (cause > 1 && !shows_again(b, needed))
			break;
		mark_culprits(cause_of, cause, b, needed);
		for (size_t i = 0; i < b->all.count; i++)
			made[i] &= !cause_of[i];
		without = try_changes(b, made);
	}
	culprits_announce(b->d, &b->all, cause_of);
	if (old_record_verdict(b->d->clean_cell) == VERDICT_NOT_REPRODUCED &&
	    without != VERDICT_NOT_REPRODUCED)
		old_record_note(
			b->d->record,
			"with the rest of your packages and that change alone, the script still did not end cleanly: more may have to change with it");
}

static void give_up(struct blaming *b, const bool *made)
{
	struct diagnosis *d = b->d;
	const json_t *steps = json_object_get(d->record, "steps");
	const json_t *last = json_array_get(steps, json_array_size(steps) - 1);
	size_t moved = 0, left = 0;

	for (size_t i = 0; i < b->all.count; i++) {
		moved += made[i];
		left += !made[i] && b->all.items[i].rank >= RANK_NOT_IMPORTED;
	}
	json_object_set_new(d->record, "differences", differences_remaining(&b->all, d));
	if (left)
		old_record_note(d->record,
				"%zu packages that the script never imported were not tried", left);
	if (old_record_verdict(d->clean_cell) != VERDICT_NOT_REPRODUCED)
		diagnosis_find(
			d, "unknown",
			"in the clean environment the script fails in another way, so your failure could not be looked for");
	else if (last && old_record_verdict(last) != VERDICT_NOT_REPRODUCED)
		diagnosis_find(
			d, "unknown",
			"it does not happen in a clean environment, and your packages could not be tried there: %s",
			json_get_text(last, "summary"));
	else
		diagnosis_find(
			d, "unexplained",
			"it does not happen in a clean environment, and no package or variable explains it (%zu were tried; a variable that only your script knows is not among them)",
			moved);
}

void blame(struct diagnosis *d, struct env_spec *venue, struct setting *shown)
{
	struct blaming b = { d, .answers = must(json_object()) };
	enum verdict verdict = VERDICT_NOT_REPRODUCED;

	differences_list(&b.all, d);
	copy_clean(&b.store, d);

	auto_free bool *made = xcalloc(b.all.count + 1, sizeof(*made));

	/* What the script imported, and then the rest. */
	for (int round = 0; round < 2 && verdict == VERDICT_NOT_REPRODUCED; round++) {
		if (!stock(made, &b, round ? INT32_MAX : RANK_NOT_IMPORTED))
			continue;
		verdict = try_changes(&b, made);
		note_unmovable(made, &b);
	}
	if (verdict == VERDICT_REPRODUCED)
		search(&b, made, venue, shown);
	else
		give_up(&b, made);
	if (b.store.recipe.spares.len && b.unmovable)
		venue_drop(&b.store, d->spec->catalog, d->spec->plan);
	env_spec_clear(&b.store);
	free(b.all.items);
	json_decref(b.answers);
	json_decref(b.unmovable);
}
