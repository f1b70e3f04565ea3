#include "internal.h"

#include <sys/param.h>

#include "base/file.h"
#include "base/text.h"
#include "env/version.h"
#include "record/restore.h"

/* The host's run had no seed, so a clean run may only have been lucky. */
#define USUAL_SEEDS 10
#define SEEDS_BUDGET_MS (60 * SECONDS)
#define RENAMED_SCRIPT "repro_script.py"

void setting_clear(struct setting *setting)
{
	strv_clear(&setting->env);
	strv_clear(&setting->restored);
}

void diagnosis_find(struct diagnosis *d, const char *id, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	auto_free char *text = xvformat(format, args);
	va_end(args);
	old_record_set_finding(d->record, id, text);
}

const json_t *diagnosis_keep(struct diagnosis *d, const char *role, json_t *cell)
{
	json_int_t trials = json_get_integer(d->record, "trials");

	json_object_set_new(cell, "role", json_string(role));
	old_record_add_cell(d->record, cell);
	json_object_set_new(d->record, "trials", json_integer(trials));
	return cell;
}

struct seeds diagnosis_seed(const struct diagnosis *d)
{
	const json_t *seed = json_object_get(old_record_main_cell(d->record), "seed");

	return (struct seeds){ json_is_integer(seed) ? json_integer_value(seed) : d->settings.seed,
			       1 };
}

static struct seeds clean_seeds(const struct diagnosis *d)
{
	int64_t took = MAX(json_get_integer(d->host->description, "duration_ms"), 1);

	return d->spec->seeds.count
		       ? d->spec->seeds
		       : (struct seeds){ d->settings.seed,
					 MAX(MIN(SEEDS_BUDGET_MS / took, USUAL_SEEDS), 1) };
}

struct seeds diagnosis_seeds(const struct diagnosis *d)
{
	int64_t needed = json_get_integer(old_record_main_cell(d->record), "runs");

	return (struct seeds){ diagnosis_seed(d).first,
			       needed > 1 ? 5 * needed + USUAL_SEEDS
					  : MIN(clean_seeds(d).count, USUAL_SEEDS) };
}

/* A script that hides a module itself runs under another name. */
static void hide_files(struct bug_case *bug, const struct diagnosis *d,
		       const struct setting *setting)
{
	auto_strv struct strv created = { 0 };

	json_get_texts(&created, d->host->description, "created");
	strv_foreach(file, &created)
		json_object_set_new(bug->overlay, *file, json_null());
	strv_foreach(file, &d->hidden) {
		if (strv_has(&setting->restored, *file))
			continue;
		json_object_set_new(bug->overlay, *file, json_null());
		if (streq(*file, d->bug.script)) {
			set_owned(&bug->command.items[1],
				  xformat("%.*s" RENAMED_SCRIPT, (int)(path_name(*file) - *file),
					  *file));
			bug->script = bug->command.items[1];
		}
	}
}

static void count(struct diagnosis *d, const struct env_spec *venue, const json_t *cell)
{
	auto_free char *recipe = recipe_identity(&venue->recipe);
	auto_free char *identity =
		xformat("%s\n%s", venue->entry ? venue->entry->name : "", recipe);

	if (venue->recipe.requirements.len || venue->recipe.spares.len ||
	    !json_get_string(json_object_get(cell, "environment"), "image"))
		json_object_set_new(d->built, identity, json_true());
	old_record_add_trials(d->record, json_get_integer(cell, "trials"));
	d->interrupted |= old_record_cell_cause(cell) == CAUSE_INTERRUPTED;
}

json_t *diagnosis_run(struct diagnosis *d, const char *doing, const struct setting *setting,
		      struct seeds seeds)
{
	auto_json json_t *overlay = must(json_object());
	struct trial_settings settings = d->settings;
	struct trial_plan plan = *d->spec->plan;
	struct bug_case bug = d->bug;

	bug.overlay = overlay;
	bug.command = settings.env = (struct strv){ 0 };
	strv_add_all(&bug.command, &d->bug.command);
	strv_add_all(&settings.env, &d->settings.env);
	strv_add_all(&settings.env, &setting->env);
	hide_files(&bug, d, setting);
	if (setting->on_cpu)
		settings.gpus = (struct gpu_request){ 0 };
	plan.bug = &bug;
	plan.settings = &settings;
	plan.on_output = NULL;

	json_t *cell = venue_run(setting->venue, d->spec->catalog, &plan, seeds, true);

	strv_clear(&bug.command);
	strv_clear(&settings.env);
	count(d, setting->venue, cell);
	if (d->spec->on_run)
		d->spec->on_run(doing, cell);
	return cell;
}

static void list_hidden(struct diagnosis *d, const char *script)
{
	const char *module;
	json_t *path;

	json_object_foreach(d->host->shadows, module, path) {
		const char *whole = json_string_value(path);
		const char *relative = d->bug.folder ? path_within(whole, d->bug.folder)
				       : streq(path_name(whole), script) ? script
									 : NULL;

		if (relative && strv_has(&d->host->sought, module))
			strv_add(&d->hidden, relative);
	}
}

/* Returns false, with the finding, if the host showed nothing to look for. */
static bool take_expectation(struct diagnosis *d, struct expectation *own)
{
	const json_t *failure = json_object_get(d->host->description, "failure");
	const char *summary = json_get_text(failure, "summary");
	auto_error struct error err = { 0 };

	if (!expectation_is_empty(&d->bug.expect)) {
		if (d->host->verdict != VERDICT_REPRODUCED)
			diagnosis_find(d, "host-passes",
				       "the expected symptom was not seen on this machine%s%s",
				       *summary ? ", but: " : "", summary);
		return d->host->verdict == VERDICT_REPRODUCED;
	}
	if (!*summary)
		diagnosis_find(
			d, "host-passes",
			"the script ends cleanly on this machine; for a wrong result, say what it looks like with --expect or --expect-nan, and if it fails only sometimes, try 'repro run --seeds 0..99'");
	else if (streq(json_get_string(failure, "kind"), "timeout"))
		diagnosis_find(
			d, "unknown",
			"on this machine the script was %s; raise --timeout, or add --expect-hang if that is the bug",
			summary);
	else if (streq(json_get_string(failure, "signal"), "SIGKILL"))
		diagnosis_find(
			d, "unknown",
			"the script was killed on this machine, most likely for want of memory");
	else if (old_expect_failure_of(own, d->host->description, &err) < 0)
		diagnosis_find(d, "unknown", "%s", err.message);
	d->bug.expect = *own;
	return !json_object_get(d->record, "finding");
}

/* The module that the host lacks altogether, as opposed to a part that a release has dropped. */
static char *absent_module(const struct diagnosis *d)
{
	char *module = missing_module(d->host->description);

	if (module && !strchr(module, '.'))
		return module;
	if (module && !host_package_of(d->host, strsep(&(char *){ module }, ".")) && !d->hidden.len)
		return module;
	free(module);
	return NULL;
}

/* Returns whether the clean environment has what the host lacks. */
static bool blame_absence(struct diagnosis *d, const char *module)
{
	const struct project *project = project_of_module(module);
	auto_free char *package = requirement_name(project ? project->package : module);
	const char *clean = package_version(old_record_cell_packages(d->clean_cell), package);
	auto_free char *python = text_shell_word(json_get_text(d->host->description, "executable"));

	if (!clean || package_version(host_packages(d->host), package))
		return false;
	json_array_append_new(json_object_get(d->record, "culprits"),
			      difference_describe(&(struct difference){ DIFFERENT_PACKAGE, package,
									.clean = clean }));
	json_array_append_new(json_object_get(d->record, "fix"),
			      json_sprintf("%s -m pip install '%s==%s'", python, package, clean));
	diagnosis_find(d, "culprit",
		       "%s is not installed on this machine; the clean environment has %s", package,
		       clean);
	return true;
}

/* The same failure in both places clears neither, if both only lack something. */
static bool lacks_the_same(struct diagnosis *d, const char *absent)
{
	const char *summary =
		json_get_text(json_object_get(d->host->description, "failure"), "summary");
	enum cause cause = d->host->obstacle.cause;

	if (!cause ||
	    (cause == CAUSE_MISSING_MODULE && !absent && strstr(summary, "No module named")) ||
	    strstr(summary, "-packages/"))
		return false;
	if (absent)
		diagnosis_find(
			d, "prerequisite",
			"the module %s is not installed, here or in the clean environment; install the package that has it",
			absent);
	else
		diagnosis_find(
			d, "prerequisite",
			"the script lacks something on this machine and in the clean environment alike, which says nothing about the framework: %s (it ran in %s; --dir changes that)",
			summary, d->bug.folder ? d->bug.folder : "its own folder");
	return true;
}

/* A library that cannot even be imported is more likely out of step with another than broken. */
static bool fails_on_import(const json_t *cell)
{
	const json_t *frame;
	size_t i;

	json_array_foreach(json_object_get(json_object_get(cell, "failure"), "frames"), i, frame)
		if (streq(json_get_string(frame, "function"), "<module>") &&
		    strstr(json_get_text(frame, "file"), "-packages/"))
			return true;
	return false;
}

/* The clean run has the newest of a package that is not known, and the newest may be the trouble.
 */
static void note_untried_releases(struct diagnosis *d)
{
	const char *package = outermost_package(d->host);
	const char *version =
		package ? package_version(old_record_cell_packages(d->clean_cell), package) : NULL;

	if (version && !streq(package, d->subject))
		old_record_note(
			d->record,
			"the error comes from %s, which is %s here and was %s in the clean run; an older release may work, which 'repro bisect --across %s' would show",
			package, json_get_text(host_packages(d->host), package), version, package);
}

static void clear_environment(struct diagnosis *d)
{
	const json_t *cell = d->clean_cell;
	auto_free char *packages = strv_join(&d->direct, ", ");
	auto_strv struct strv files = { 0 };

	if ((d->has_hosts_pins && d->direct.len > 1) ||
	    (!d->clean.entry && !d->spec->recipe->chosen.len && fails_on_import(cell)))
		diagnosis_find(
			d, "packages",
			"a new environment with %s fails in the same way: the versions of these and of what they need may not fit together",
			packages);
	else
		diagnosis_find(d, "cleared",
			       "your environment is cleared: the same happens in a clean %s",
			       json_get_text(json_object_get(cell, "environment"), "name"));
	note_untried_releases(d);
	files_named_by(&files, d->bug.folder, d->bug.script, str_text(&d->bug.text),
		       &d->bug.command);
	auto_free char *list = strv_join(&files, ", ");

	if (files.len)
		old_record_note(
			d->record,
			"the clean run had a copy of your %s, so a damaged file is not ruled out",
			list);
	if (json_get_integer(cell, "runs") > 1)
		old_record_note(d->record, "it depends on chance: it took %lld runs to show",
				(long long)json_get_integer(cell, "runs"));
	if (d->subject && version_is_unreleased(json_get_text(host_packages(d->host), d->subject)))
		old_record_note(d->record,
				"your %s is not a release, so the clean one is not the same build",
				d->subject);
	variations_try(d, &(struct setting){ .venue = &d->clean });
	if (!d->interrupted)
		clean_try_newest(d);
}

static void investigate(struct diagnosis *d)
{
	CLEANUP(setting_clear) struct setting shown = { 0 };
	auto_env_spec struct env_spec guilty = { 0 };

	list_hidden(d, d->bug.script);
	clean_choose_subject(d);
	if (!d->spec->gpus_given &&
	    (d->spec->entry
		     ? d->spec->entry->gpu
		     : json_get_string(d->host->description, "cuda") &&
			       json_array_size(json_object_get(d->host->description, "gpus"))))
		d->settings.gpus.count = -1;
	clean_run(d, clean_seeds(d));
	diagnosis_keep(d, "clean", json_incref(d->clean_cell));

	auto_free char *absent = absent_module(d);
	enum verdict verdict = old_record_verdict(d->clean_cell);

	if (verdict == VERDICT_REPRODUCED) {
		if (!lacks_the_same(d, absent))
			clear_environment(d);
	} else if (absent && json_get_integer(d->clean_cell, "runs") && blame_absence(d, absent)) {
		return;
	} else if (verdict == VERDICT_INCONCLUSIVE) {
		diagnosis_find(d, "unknown", "the clean run says nothing: %s",
			       old_record_cell_line(d->clean_cell));
		json_object_set(d->record, "next", json_object_get(d->clean_cell, "next"));
	} else {
		blame(d, &guilty, &shown);
		if (shown.venue)
			variations_try(d, &shown);
	}
}

json_t *diagnose(const struct host *host, const struct diagnose_spec *spec)
{
	CLEANUP(expectation_clear) struct expectation own = { 0 };
	struct diagnosis d = { spec,
			       host,
			       old_record_new("diagnose", spec->plan->bug),
			       *spec->plan->bug,
			       *spec->plan->settings,
			       .built = must(json_object()) };
	auto_json json_t *more =
		json_pack("{ss sO s[] s[] s[] s[]}", "verdict", verdict_name(VERDICT_INCONCLUSIVE),
			  "host", host->description, "steps", "fix", "differences", "notes");

	json_object_update(d.record, more);
	if (take_expectation(&d, &own)) {
		json_object_set_new(d.record, "case", old_record_describe_case(&d.bug));
		investigate(&d);
	}
	if (d.interrupted && !diagnosis_is_answer(d.record))
		diagnosis_find(&d, "unknown", "it was interrupted");
	json_object_set_new(d.record, "subject", json_text(d.subject));
	json_object_set_new(d.record, "builds",
			    json_integer((json_int_t)json_object_size(d.built)));
	strv_clear(&d.direct);
	strv_clear(&d.hidden);
	free(d.subject);
	env_spec_clear(&d.clean);
	json_decref(d.clean_cell);
	json_decref(d.built);
	return d.record;
}

bool diagnosis_is_answer(const json_t *record)
{
	const char *id = json_get_string(json_object_get(record, "finding"), "id");

	return id && !streq(id, "unknown") && !streq(id, "host-passes");
}
