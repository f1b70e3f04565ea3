#include "diagnose/diagnose.h"

#include <signal.h>

#include "diagnose/blame.h"
#include "diagnose/clean.h"
#include "diagnose/newest.h"
#include "diagnose/subject.h"
#include "diagnose/variations.h"
#include "env/version.h"
#include "record/restore.h"

/* Whether the host showed the symptom that the operator gave. If not, this sets the finding. */
static bool host_shows_symptom(struct diagnosis *diagnosis)
{
	const struct recorded_failure *failure = diagnosis->host->recorded.failure;

	if (diagnosis->host->verdict == VERDICT_REPRODUCED)
		return true;
	if (diagnosis->host->doubt)
		diagnosis_conclude(diagnosis, DIAGNOSIS_UNKNOWN,
				   _("the run on this machine does not tell: %s"),
				   diagnosis->host->doubt);
	else if (failure)
		diagnosis_conclude(diagnosis, DIAGNOSIS_HOST_PASSES,
				   _("the expected symptom was not seen on this machine, but: %s"),
				   failure->summary);
	else
		diagnosis_conclude(diagnosis, DIAGNOSIS_HOST_PASSES,
				   _("the expected symptom was not seen on this machine"));
	return false;
}

/* Expect the host's failure. Returns false, and sets the finding, if there is none to look for. */
static bool expect_hosts_failure(struct expectation *out, struct diagnosis *diagnosis)
{
	const struct recorded_host *host = &diagnosis->host->recorded;
	const struct recorded_failure *failure = host->failure;
	auto_error struct error err = { 0 };

	if (!failure)
		diagnosis_conclude(
			diagnosis, DIAGNOSIS_HOST_PASSES,
			_("the script ends cleanly on this machine; for a wrong result, say what it looks like with --expect or --expect-nan, and if it fails only sometimes, try 'repro run --seeds 0..99'"));
	else if (failure->kind == FAILURE_TIMEOUT)
		diagnosis_conclude(
			diagnosis, DIAGNOSIS_UNKNOWN,
			_("on this machine the script was %s; raise --timeout, or add --expect-hang if that is the bug"),
			failure->summary);
	else if (failure->signal == SIGKILL)
		diagnosis_conclude(
			diagnosis, DIAGNOSIS_UNKNOWN,
			_("the script was killed on this machine, most likely for want of memory"));
	else if (expect_failure(out, failure, &host->output, &host->errors, &err) < 0)
		diagnosis_conclude(diagnosis, DIAGNOSIS_UNKNOWN, "%s", err.message);
	else
		return true;
	return false;
}

/*
 * The top-level module that the host lacks altogether, as opposed to a part that a release has
 * dropped; NULL if there is none.
 */
static char *absent_module(const struct diagnosis *diagnosis)
{
	auto_free char *module = missing_module(diagnosis->host->recorded.failure);
	char *dot = module ? strchr(module, '.') : NULL;

	if (!dot)
		return TAKE(module);
	*dot = '\0';

	auto_free char *provider = host_package_of(diagnosis->host, module);

	return provider || diagnosis->hidden.len ? NULL : TAKE(module);
}

/* Whether the host's failure is only for want of something that is no part of any package. */
static bool host_lacks_prerequisite(const struct host *host, const char *absent)
{
	const struct recorded_failure *failure = host->recorded.failure;

	if (!host->lacked || strstr(failure->summary, "-packages/"))
		return false;
	return host->lacked != CAUSE_MISSING_MODULE || absent ||
	       !strstr(failure->summary, "No module named");
}

/* The same failure in both places clears neither, if both only lack something. */
static void conclude_prerequisite(struct diagnosis *diagnosis, const char *absent)
{
	const char *folder = diagnosis->bug.folder;

	if (absent)
		diagnosis_conclude(
			diagnosis, DIAGNOSIS_PREREQUISITE,
			_("the module %s is not installed, here or in the clean environment; install the package that has it"),
			absent);
	else
		diagnosis_conclude(
			diagnosis, DIAGNOSIS_PREREQUISITE,
			_("the script lacks something on this machine and in the clean environment alike, which says nothing about the framework: %s (it ran in %s; --dir changes that)"),
			diagnosis->host->recorded.failure->summary,
			folder ? folder : _("its own folder"));
}

static bool fails_on_import(const struct recorded_failure *failure)
{
	for (size_t i = 0; failure && i < failure->frame_count; i++) {
		const struct frame *frame = &failure->frames[i];

		if (streq(frame->function, "<module>") && frame->file &&
		    strstr(frame->file, "-packages/"))
			return true;
	}
	return false;
}

/* Whether the clean environment may itself have packages that do not fit together. */
static bool packages_may_clash(const struct diagnosis *diagnosis)
{
	bool is_our_choice = !diagnosis->clean.entry && !diagnosis->options->recipe->chosen.len;

	if (diagnosis->has_hosts_pins && diagnosis->direct.len > 1)
		return true;
	/* A library that cannot even be imported is more likely out of step with another than
	 * broken. */
	return is_our_choice && fails_on_import(diagnosis->clean_cell.failure);
}

/* The clean run has the newest of a package that is not known, and the newest may be the trouble.
 */
static void note_untried_releases(struct diagnosis *diagnosis)
{
	auto_free char *package = host_failing_package(diagnosis->host);
	const char *version =
		package ? package_version(&diagnosis->clean_cell.environment.packages, package)
			: NULL;

	if (version && !streq(package, diagnosis->subject))
		record_note(
			diagnosis->record,
			"the error comes from %s, which is %s here and was %s in the clean run; an older release may work, which 'repro bisect --across %s' would show",
			package, host_version(diagnosis->host, package), version, package);
}

/* Note what a failure in the clean environment does not rule out. */
static void note_caveats(struct diagnosis *diagnosis)
{
	const struct bug_case *bug = &diagnosis->bug;
	const char *subject = diagnosis->subject;
	auto_strv struct strv files = { 0 };

	note_untried_releases(diagnosis);
	files_named_by(&files, bug->folder, bug->script, str_text(&bug->text), &bug->command);

	auto_free char *list = strv_join(&files, ", ");

	if (files.len)
		record_note(
			diagnosis->record,
			"the clean run had a copy of your %s, so a damaged file is not ruled out",
			list);
	if (diagnosis->clean_cell.runs > 1)
		record_note(diagnosis->record, "it depends on chance: it took %lld runs to show",
			    (long long)diagnosis->clean_cell.runs);
	if (subject && version_is_unreleased(host_version(diagnosis->host, subject)))
		record_note(diagnosis->record,
			    "your %s is not a release, so the clean one is not the same build",
			    subject);
}

/* The clean environment fails as the host does. */
static void clear_host(struct diagnosis *diagnosis)
{
	const struct experiment shown = { .environment = &diagnosis->clean };
	auto_free char *packages = strv_join(&diagnosis->direct, ", ");
	auto_env_spec struct env_spec newest = { 0 };

	if (packages_may_clash(diagnosis))
		diagnosis_conclude(
			diagnosis, DIAGNOSIS_PACKAGES,
			_("a new environment with %s fails in the same way: the versions of these and of what they need may not fit together"),
			packages);
	else
		diagnosis_conclude(
			diagnosis, DIAGNOSIS_CLEARED,
			_("your environment is not the cause: the same happens in a clean %s"),
			diagnosis->clean_cell.environment.name);
	note_caveats(diagnosis);
	variations_try(diagnosis, &shown, newest_choose(&newest, diagnosis) ? &newest : NULL);
}

/* The clean environment does not fail as the host does. */
static void blame_host(struct diagnosis *diagnosis)
{
	auto_env_spec struct env_spec with_culprits = { 0 };
	auto_experiment struct experiment shown = { 0 };

	if (blame_differences(&shown, &with_culprits, diagnosis))
		variations_try(diagnosis, &shown, NULL);
}

/* Unless the operator has said otherwise, the clean runs get the GPUs if the host's run could use
 * one. */
static bool wants_gpus(const struct diagnosis *diagnosis)
{
	const struct diagnose_options *options = diagnosis->options;
	const struct recorded_host *host = &diagnosis->host->recorded;

	if (options->gpus_given)
		return false;
	return options->image ? options->image->gpu : host->cuda && host->gpus.count;
}

static void investigate(struct diagnosis *diagnosis)
{
	const struct cell *clean = &diagnosis->clean_cell;
	struct cell kept = { 0 };

	subject_choose(diagnosis);
	if (wants_gpus(diagnosis))
		diagnosis->settings.gpus.count = -1; /* all of them */
	clean_run(diagnosis);
	cell_copy(&kept, clean);
	diagnosis_keep(diagnosis, CELL_ROLE_CLEAN, &kept);

	auto_free char *absent = absent_module(diagnosis);

	if (clean->verdict == VERDICT_REPRODUCED) {
		if (host_lacks_prerequisite(diagnosis->host, absent))
			conclude_prerequisite(diagnosis, absent);
		else
			clear_host(diagnosis);
		return;
	}
	if (absent && clean->runs && blame_absence(diagnosis, absent))
		return;
	if (clean->verdict == VERDICT_INCONCLUSIVE) {
		diagnosis_conclude(diagnosis, DIAGNOSIS_UNKNOWN,
				   _("the clean run says nothing: %s"), cell_line(clean));
		diagnosis->record->next = copy_or_null(clean->next);
		return;
	}
	blame_host(diagnosis);
}

void diagnose(struct record *out, const struct host *host, const struct diagnose_options *options)
{
	CLEANUP(expectation_clear) struct expectation hosts_failure = { 0 };
	CLEANUP(diagnosis_clear)
	struct diagnosis diagnosis = {
		.options = options,
		.host = host,
		.record = out,
		.bug = *options->bug,
		.settings = *options->settings,
	};

	record_init(out, RECORD_DIAGNOSE, options->bug);
	value_copy(&out->diagnosis->host, &recorded_host_type, &host->recorded);
	if (!expectation_is_empty(&options->bug->expect)) {
		if (host_shows_symptom(&diagnosis))
			investigate(&diagnosis);
	} else if (expect_hosts_failure(&hosts_failure, &diagnosis)) {
		diagnosis.bug.expect = hosts_failure;
		recorded_case_clear(&out->first_case);
		recorded_case_init(&out->first_case, &diagnosis.bug);
		investigate(&diagnosis);
	}
	if (diagnosis.interrupted && !diagnosis_finding_is_answer(out->diagnosis->finding.id))
		diagnosis_conclude(&diagnosis, DIAGNOSIS_UNKNOWN, _("it was interrupted"));
	out->trials = diagnosis.trials;
	out->diagnosis->subject = TAKE(diagnosis.subject);
	out->diagnosis->builds = (int64_t)map_size(&diagnosis.built);
}
