#include "base/pattern.h"
#include "env/version.h"
#include "triage/internal.h"

static bool wants_device(const struct claim *claim)
{
	return claim->device && !streq(claim->device, "cpu");
}

static bool lacked_device(const struct triage *t, const json_t *cell)
{
	return wants_device(&t->claim) &&
	       !(streq(t->claim.device, "gpu") && old_record_cell_had_gpu(cell));
}

const char *reason_not_to_run(const struct triage *t)
{
	const struct triage_spec *spec = t->spec;

	if (!t->script || t->script->undefined.len)
		return "needs-information";
	/* The operator's own image may have anything in it. */
	if (!t->claim.needs_device || spec->images->count)
		return NULL;
	return streq(t->claim.device, "gpu") && gpus_wanted(&spec->plan->settings->gpus)
		       ? NULL
		       : "needs-gpu";
}

static void find(struct triage *t, const char *id, char *owned_text)
{
	auto_free char *text = owned_text;

	json_object_set_new(t->record, "conclusion", json_string(id));
	old_record_set_finding(t->record, id, text);
}

static void ask_for(struct triage *t, const char *id, const char *detail)
{
	json_array_append_new(json_object_get(t->record, "missing"),
			      json_pack("{ss so}", "id", id, "detail", json_text(detail)));
}

static const char *version_in(const json_t *cell, const char *package)
{
	return package_version(old_record_cell_packages(cell), package);
}

/* The releases of one package that have the bug, and the nearest on each side that are free of it.
 */
struct extent {
	const char *first, *last, *before, *after;
	const json_t *fixed; /* the cell of `after` */
};

static struct extent extent_in(const struct triage *t, const char *package, const json_t *bad)
{
	const json_t *cells = json_object_get(t->record, "cells"), *cell;
	struct extent at = { .first = version_in(bad, package), .last = version_in(bad, package) };
	const char *claimed = json_get_string(t->claim.packages, package);
	size_t i;

	json_array_foreach(cells, i, cell) {
		const char *version = version_in(cell, package);

		if (at.first && version && shows_bug(t, cell)) {
			at.first = version_compare(version, at.first) < 0 ? version : at.first;
			at.last = version_compare(version, at.last) > 0 ? version : at.last;
		}
	}
	json_array_foreach(cells, i, cell) {
		const char *version = version_in(cell, package);

		if (!at.first || !version || old_record_verdict(cell) != VERDICT_NOT_REPRODUCED ||
		    lacked_device(t, cell) ||
		    json_get_integer(cell, "runs") < runs_to_clear(t, bad))
			continue;
		/* The reporter saw the bug in the claimed one, whatever it did here; but a
		 * bisection has repeated the runs next to its boundary. */
		if (version_compare(version, at.first) < 0 &&
		    (!claimed || json_array_size(json_object_get(t->record, "boundaries")) ||
		     version_compare(version, claimed) < 0) &&
		    (!at.before || version_compare(version, at.before) > 0))
			at.before = version;
		if (version_compare(version, at.last) > 0 &&
		    (!claimed || version_compare(version, claimed) > 0) &&
		    (!at.after || version_compare(version, at.after) < 0)) {
			at.after = version;
			at.fixed = cell;
		}
	}
	return at;
}

static json_t *public_version(const char *version)
{
	auto_free char *text = version ? version_public(version) : NULL;

	return json_text(text);
}

static bool fix_is_pinpointed(const json_t *record, const char *version)
{
	const json_t *boundaries = json_object_get(record, "boundaries");
	const json_t *last = json_array_get(boundaries, json_array_size(boundaries) - 1);
	const char *pin = strrchr(json_get_text(last, "after"), '=');

	return streq(json_get_string(last, "change"), "fixed") && pin && version &&
	       version_compare(pin + 1, version) == 0 &&
	       !json_is_object(json_object_get(last, "neighbour"));
}

/* Any of these may be what mended it. */
static json_t *other_changes(const struct triage *t, const json_t *bad, const json_t *fixed)
{
	json_t *changes = must(json_array());

	for (const struct project *project = known_projects; fixed && project->package; project++) {
		const char *then = version_in(bad, project->package),
			   *now = version_in(fixed, project->package);

		if (project != t->claim.subject &&
		    json_object_get(t->claim.packages, project->package) && then &&
		    !streq(then, now))
			json_array_append_new(changes,
					      json_sprintf("%s %s", now ? project->package : "no",
							   now ? now : project->package));
	}
	return changes;
}

static void confirm(struct triage *t, const json_t *bad)
{
	const char *package = t->claim.subject ? t->claim.subject->package : "", *other;
	struct extent at = extent_in(t, package, bad);
	json_t *version;

	json_object_foreach(t->claim.works, other, version) {
		struct extent others = extent_in(t, other, bad);

		if (!at.before && !at.after && others.before) {
			at = (struct extent){ others.first, others.last, others.before, NULL,
					      NULL };
			package = other;
		}
	}
	auto_json json_t *where = json_pack(
		"{so so so so so sb}", "package", json_text(at.first ? package : NULL), "first",
		public_version(at.first), "last", public_version(at.last), "before",
		public_version(at.before), "after", public_version(at.after), "exact",
		!t->spec->images->count && fix_is_pinpointed(t->record, at.after));
	const char *first = json_get_text(where, "first");

	if (at.after)
		find(t, "fixed",
		     xformat("confirmed in %s %s, and fixed in %s%s", package,
			     json_get_text(where, "last"), json_get_text(where, "after"),
			     json_is_true(json_object_get(where, "exact")) ? "" : " or earlier"));
	else if (at.before)
		find(t, "regression",
		     xformat("a regression between %s %s and %s", package,
			     json_get_text(where, "before"), first));
	else
		find(t, "confirmed",
		     at.first ? xformat("confirmed in %s %s", package, first)
			      : xstrdup("confirmed in a clean environment"));
	json_object_set_new(where, "also", other_changes(t, bad, at.fixed));
	json_object_update(json_object_get(t->record, "finding"), where);
}

/* Its frames outside any library quote lines, and the script has none of them. */
static bool log_is_of_other_code(const struct triage *t)
{
	const struct signature *failure =
		t->claim.expect.log_count ? signatures_final(t->claim.expect.logs) : NULL;
	bool quotes = false;

	for (size_t i = 0; failure && i < failure->frame_count; i++) {
		const struct frame *frame = &failure->frames[i];

		if (!frame->source || in_library(frame))
			continue;
		if (strstr(str_text(&t->bug.text), frame->source))
			return false;
		quotes = true;
	}
	return quotes;
}

static bool is_same_release(const char *version, const char *stated)
{
	return version && !version_is_unreleased(stated) && version_compare(version, stated) == 0;
}

static bool has_claimed_python(const struct triage *t, const json_t *cell)
{
	auto_free char *stated = version_minor(t->claim.python ? t->claim.python : ""),
		       *own = version_minor(
			       json_get_text(json_object_get(cell, "environment"), "python"));

	return !*stated || streq(stated, own);
}

/* Whether it had the stated version of the subject, and of each other package that was asked for.
 */
static bool is_as_claimed(const struct triage *t, const json_t *cell)
{
	auto_strv struct strv packages = { 0 };

	list_packages(&packages, t, t->claim.packages);
	if (t->claim.subject)
		strv_add(&packages, t->claim.subject->package);
	strv_foreach(package, &packages)
		if (json_get_string(t->claim.packages, *package) &&
		    !is_same_release(version_in(cell, *package),
				     json_get_text(t->claim.packages, *package)))
			return false;
	return t->claim.subject || has_claimed_python(t, cell);
}

/* "2.6" may be any of its patch releases, and of two versions the other may be the one. */
static bool version_is_loose(const struct triage *t, const json_t *cell)
{
	const char *package = t->claim.subject ? t->claim.subject->package : "",
		   *stated = json_get_string(t->claim.packages, package);
	const char *version = version_in(cell, package),
		   *rest = stated && version ? after_prefix(version, stated) : NULL;

	return (rest && *rest == '.') || t->claim.has_rival_version;
}

static void ask_for_what_the_text_lacks(struct triage *t)
{
	const struct claim *claim = &t->claim;
	auto_free char *names = t->script ? strv_join(&t->script->undefined, ", ") : NULL;

	if (!t->script)
		ask_for(t, "script", NULL);
	else if (*names)
		ask_for(t, "names", names);
	else if (t->script->flaw)
		ask_for(t, t->script->flaw, NULL);
	if (claim->symptom <= SYMPTOM_SOME_ERROR)
		ask_for(t, claim->has_picture ? "text" : "symptom", NULL);
	if (claim->subject && !json_object_get(claim->packages, claim->subject->package) &&
	    !stages_are_given(t))
		ask_for(t, "version", claim->subject->package);
}

/* Returns whether the script is at fault, whatever the device. */
static bool ask_for_what_the_run_lacked(struct triage *t, const json_t *cell)
{
	static struct pattern broken = { .source = "^(?:Name|Syntax|Indentation|Tab)Error" };
	static const char *const wants[][2] = {
		{ "missing-module", "module" }, { "missing-file", "data" },
		{ "missing-input", "data" },	{ "network", "download" },
		{ "timeout", "smaller" },	{ "memory", "smaller" },
		{ "limit", "smaller" },		{ "skipped", "call" },
		{ "ambiguous", "assertion" },
	};
	const char *cause = cause_name(old_record_cell_cause(cell)),
		   *id = *cause && !streq(cause, "gpu") ? "standalone" : NULL;

	for (size_t i = 0; i < COUNT(wants); i++)
		id = streq(cause, wants[i][0]) ? wants[i][1] : id;
	if (pattern_matches(&broken, json_get_text(json_object_get(cell, "failure"), "type")))
		id = "standalone";
	if (id && !streq(id, t->script->flaw))
		ask_for(t, id, old_record_cell_line(cell));
	return id && !streq(id, "assertion") && !streq(id, "smaller");
}

static void need_device(struct triage *t)
{
	bool is_gpu = !wants_device(&t->claim) || streq(t->claim.device, "gpu");
	json_t *cell;
	size_t i;

	json_array_foreach(json_object_get(t->record, "cells"), i, cell)
		if (old_record_verdict(cell) == VERDICT_NOT_REPRODUCED && lacked_device(t, cell))
			make_inconclusive(
				cell, CAUSE_GPU,
				"it ran cleanly on a CPU, which says nothing of the reporter's device",
				"run it on that device");
	if (old_record_verdict(t->record) == VERDICT_NOT_REPRODUCED)
		json_object_set_new(t->record, "verdict", json_string("inconclusive"));
	find(t, "needs-gpu",
	     xformat("needs %s%s",
		     is_gpu ? "a GPU" : "an accelerator: ", is_gpu ? "" : t->claim.device));
	json_object_set_new(
		t->record, "next",
		json_string(is_gpu ? "run this with --gpus all on a machine that has one"
				   : "run the script on a machine that has that device"));
}

static void need_information(struct triage *t)
{
	find(t, "needs-information", xstrdup("needs information"));
}

/* The run that is the nearest to the reporter's. */
static const json_t *telling_cell(const struct triage *t)
{
	for (size_t i = 0; i < t->stage_count; i++)
		if (t->stages[i].cell && !streq(t->stages[i].role, "works"))
			return t->stages[i].cell;
	return NULL;
}

/* Then the report may only have abridged it. */
static bool begins_as_reported(const struct triage *t, const char *message)
{
	const size_t enough = 24;
	const struct signature *logged =
		t->claim.expect.log_count ? signatures_final(t->claim.expect.logs) : NULL;

	return logged && strlen(message) >= enough &&
	       strncmp(logged->message, message, enough) == 0;
}

static void conclude_without_bug(struct triage *t, const json_t *cell)
{
	const struct claim *claim = &t->claim;
	const json_t *missing = json_object_get(t->record, "missing");
	const char *message = json_get_text(json_object_get(cell, "failure"), "message");

	ask_for_what_the_text_lacks(t);
	if (!ask_for_what_the_run_lacked(t, cell) &&
	    (lacked_device(t, cell) || old_record_cell_cause(cell) == CAUSE_GPU)) {
		need_device(t);
		return;
	}
	if (old_record_verdict(cell) == VERDICT_NOT_REPRODUCED && log_is_of_other_code(t))
		ask_for(t, "same-script", NULL);
	if (old_record_verdict(cell) == VERDICT_NOT_REPRODUCED && claim->has_outside_trigger &&
	    !t->script->flaw)
		ask_for(t, "trigger", NULL);
	/* A session goes on after an error, and a script does not. */
	if (old_record_verdict(cell) == VERDICT_DIFFERENT_FAILURE && !json_array_size(missing) &&
	    strlen(message) > 8 && strstr(claim->whole, message))
		ask_for(t, "standalone", old_record_cell_line(cell));
	if (claim->is_vague || (old_record_verdict(cell) == VERDICT_DIFFERENT_FAILURE &&
				begins_as_reported(t, message)))
		ask_for(t, "symptom", NULL);
	if (claim->sometimes && json_get_integer(cell, "runs") < triage_seeds(t).count &&
	    !json_array_size(missing))
		ask_for(t, "smaller", "there was no time for many runs");
	if (!stages_are_given(t) && version_is_loose(t, cell))
		ask_for(t, "version", claim->subject->package);
	if (claim->platform_matters)
		ask_for(t, "platform", NULL);
	if (!stages_are_given(t) && !is_as_claimed(t, cell))
		ask_for(t, "retest", json_get_text(json_object_get(cell, "environment"), "name"));
	if (json_array_size(missing))
		need_information(t);
	else if (old_record_verdict(cell) == VERDICT_NOT_REPRODUCED)
		find(t, "not-reproduced", xstrdup("does not reproduce in a clean environment"));
	else
		find(t, "fails-differently", xstrdup("fails differently"));
}

/* The trouble is on our side, as when the image has no compiler. */
static bool is_unanswered(const json_t *cell)
{
	static struct pattern ours = { .source = "^(?:pull|install|workspace|missing-command)$" };

	return !json_get_integer(cell, "runs") || old_record_cell_was_cut_short(cell) ||
	       pattern_matches(&ours, cause_name(old_record_cell_cause(cell))) ||
	       starts_with(old_record_cell_line(cell), "the image has no library");
}

void conclude_triage(struct triage *t)
{
	const char *unrun = reason_not_to_run(t);
	const struct stage *bad = stage_with_bug(t);
	const json_t *cell = telling_cell(t);

	if (unrun || t->spec->dry_run)
		ask_for_what_the_text_lacks(t);
	if (t->spec->dry_run)
		return;
	if (streq(unrun, "needs-gpu")) {
		need_device(t);
	} else if (unrun) {
		need_information(t);
	} else if (bad) {
		confirm(t, bad->cell);
	} else if (is_unanswered(cell)) {
		find(t, "unknown",
		     xformat("could not be run: %s", *old_record_cell_line(cell)
							     ? old_record_cell_line(cell)
							     : "the index has no release to try"));
		json_object_set_new(t->record, "next", json_text(json_get_string(cell, "next")));
	} else {
		conclude_without_bug(t, cell);
	}
}
