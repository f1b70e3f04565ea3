/*
 * One build keeps each of the host's packages aside, as a spare in a folder of its own. A trial
 * then puts any of them first on the path, so the search builds nothing. Its result is confirmed in
 * a real install.
 */
#include "diagnose/blame.h"

#include "base/text.h"
#include "diagnose/culprits.h"
#include "env/version.h"

#define MOST_NAMES_SHOWN 3

/* What the search's test works with. */
struct tester {
	struct diagnosis *diagnosis;
	struct differences differences;
	struct env_spec with_spares; /* the clean environment, and the spares of this round */
	bool has_built_spares;

	/* Of the confirmation. The first two are the caller's. */
	struct experiment *confirmation;
	struct env_spec *confirmation_environment;
	struct cell confirmation_cell;
	char *suspects; /* their names */
};

/* Fill a zeroed `out` with the clean environment again, with nothing left to pip's choice. */
static void copy_clean(struct env_spec *out, const struct diagnosis *diagnosis)
{
	const struct recorded_environment *clean = &diagnosis->clean_cell.environment;

	out->catalog = diagnosis->options->catalog;
	out->wished_python = version_minor(clean->python ? clean->python : "");
	if (clean->image)
		out->entry = env_spec_image_of_run(&diagnosis->clean, clean->base, clean->python);
	out->recipe.allow_source = diagnosis->clean.recipe.allow_source;
	strv_add_all(&out->recipe.system, &diagnosis->clean.recipe.system);
	env_spec_pin_exactly(out, &clean->pip.installed);
	strv_foreach(requirement, &diagnosis->options->recipe->chosen) {
		auto_error struct error ignored = { 0 };

		/* A URL or a wheel file, which the index may not have. */
		if (!requirement_is_plain(*requirement)) {
			recipe_drop_project(&out->recipe, *requirement);
			recipe_add(&out->recipe, *requirement, &ignored);
		}
	}
}

static void list_names(struct strv *out, const struct differences *differences, const bool *moved)
{
	for (size_t i = 0; i < differences->count; i++)
		if (moved[i])
			strv_add(out, differences->items[i].name);
}

/* Move differences into an experiment. Packages go into `installing`, or come from the spares if
 * that is NULL. */
static void move_differences(struct experiment *out, struct env_spec *installing,
			     const struct differences *differences, const bool *moved)
{
	for (size_t i = 0; i < differences->count; i++) {
		const struct difference *one = &differences->items[i];

		if (!moved[i])
			continue;
		if (one->kind == DIFFERENT_FILE) {
			strv_add(&out->restored, one->name);
		} else if (one->kind == DIFFERENT_VARIABLE) {
			strv_add_format(&out->variables, "%s=%s", one->name, one->host);
		} else if (installing) {
			auto_free char *version = version_public(one->host);

			env_spec_pin(installing, one->name, version);
		} else {
			strv_add_format(&out->variables, "PYTHONPATH+=" SPARES_FOLDER "/%s",
					one->name);
		}
	}
}

/* Spares are of no use to any later command, so they do not wait for --drop. */
static void remove_spares(struct tester *tester)
{
	if (tester->has_built_spares)
		runner_remove_packages(tester->diagnosis->options->runner, &tester->with_spares);
	tester->has_built_spares = false;
	strv_clear(&tester->with_spares.recipe.spares);
}

static void replace_spares(struct tester *tester, const bool *moved)
{
	remove_spares(tester);
	for (size_t i = 0; i < tester->differences.count; i++) {
		const struct difference *one = &tester->differences.items[i];

		if (moved[i] && one->kind == DIFFERENT_PACKAGE) {
			auto_free char *version = version_public(one->host);

			strv_add_format(&tester->with_spares.recipe.spares, "%s==%s", one->name,
					version);
		}
	}
}

/* `troubles` has, for each spare, why it could not be installed, or "". */
static void note_missing_spares(struct differences *differences, const struct map *troubles)
{
	for (size_t i = 0; i < differences->count; i++) {
		struct difference *one = &differences->items[i];
		const char *trouble = map_get(troubles, one->name);

		if (one->kind == DIFFERENT_PACKAGE && trouble && *trouble)
			one->hindrance = HINDRANCE_NO_WHEEL;
	}
}

static char *name_step(const struct strv *names)
{
	auto_free char *list = strv_join(names, ", "), *brief = text_one_line(list, 60);

	if (names->len > MOST_NAMES_SHOWN)
		return xformat(_("with %zu of yours"), names->len);
	return xformat(_("with your %s"), brief);
}

/* Run one step of the search on the spares, and add it to the record. */
static enum verdict run_step(struct tester *tester, const bool *moved, enum test_purpose purpose)
{
	struct diagnosis_part *part = tester->diagnosis->record->diagnosis;
	struct diagnosis_step step = { 0 };
	auto_cell struct cell cell = { 0 };

	list_names(&step.moved, &tester->differences, moved);

	auto_free char *name = name_step(&step.moved);
	auto_experiment struct experiment experiment = {
		.name = name,
		.environment = &tester->with_spares,
		.seeds = diagnosis_one_seed(tester->diagnosis),
		.is_repeat = purpose == TEST_AGAIN,
	};

	move_differences(&experiment, NULL, &tester->differences, moved);
	experiments_run(&cell, tester->diagnosis, &experiment, 1);
	tester->has_built_spares |= map_size(&cell.environment.pip.spares) > 0;
	if (purpose == TEST_ROUND)
		note_missing_spares(&tester->differences, &cell.environment.pip.spares);
	step.verdict = cell.verdict;
	step.summary = xstrdup(cell_line(&cell));
	*APPEND(part->steps, part->step_count) = step;
	return cell.verdict;
}

/* Reproduced if a real install of them shows the bug, and the clean environment still does not. */
static enum verdict confirm(struct tester *tester, const bool *moved)
{
	struct diagnosis *diagnosis = tester->diagnosis;
	struct env_spec *environment = tester->confirmation_environment;
	struct seeds seed = diagnosis_one_seed(diagnosis);
	auto_strv struct strv names = { 0 };
	struct cell cells[2];

	list_names(&names, &tester->differences, moved);
	tester->suspects = strv_join(&names, ", ");
	copy_clean(environment, diagnosis);
	environment->label = xformat("%s with your %s", diagnosis->clean_cell.environment.name,
				     tester->suspects);
	*tester->confirmation = (struct experiment){
		.name = _("confirming"),
		.environment = environment,
		.seeds = seed,
		.is_repeat = true,
	};
	move_differences(tester->confirmation, environment, &tester->differences, moved);

	const struct experiment both[] = {
		*tester->confirmation,
		{ .name = _("clean, again"),
		  .environment = &diagnosis->clean,
		  .seeds = seed,
		  .is_repeat = true },
	};

	experiments_run(cells, diagnosis, both, COUNT(both));

	bool clean_holds = cells[1].verdict == diagnosis->clean_cell.verdict;

	cell_clear(&cells[1]);
	tester->confirmation_cell = cells[0];
	if (cells[0].verdict == VERDICT_REPRODUCED && !clean_holds)
		return VERDICT_NOT_REPRODUCED;
	return cells[0].verdict;
}

static enum verdict test(void *context, const bool *moved, enum test_purpose purpose)
{
	struct tester *tester = context;

	if (tester->diagnosis->interrupted)
		return VERDICT_INCONCLUSIVE;
	if (purpose == TEST_CONFIRM)
		return confirm(tester, moved);
	if (purpose == TEST_ROUND)
		replace_spares(tester, moved);
	return run_step(tester, moved, purpose);
}

static void record_culprit(struct record *record, const struct difference *difference)
{
	struct culprit *culprit = APPEND(record->culprits, record->culprit_count);

	if (difference->kind == DIFFERENT_FILE)
		culprit->file = xstrdup(difference->name);
	else if (difference->kind == DIFFERENT_VARIABLE)
		culprit->variable = xstrdup(difference->name);
	else
		culprit->package = xstrdup(difference->name);
	culprit->host = copy_or_null(difference->host);
	culprit->clean = copy_or_null(difference->clean);
}

/* What the operator can do to make the host like the clean environment in that difference. */
static char *fix_command(const struct difference *difference, const struct host *host)
{
	auto_free char *python = text_shell_word(host->recorded.executable);
	auto_free char *name = text_shell_word(difference->name);

	if (difference->kind == DIFFERENT_FILE)
		return xformat(_("rename %s"), name);
	if (difference->kind == DIFFERENT_VARIABLE)
		return xformat("unset %s", name);
	if (!difference->clean)
		return xformat("%s -m pip uninstall %s", python, name);

	auto_free char *version = version_public(difference->clean);

	return xformat("%s -m pip install '%s==%s'", python, difference->name, version);
}

static char *describe_culprit(const struct difference *difference)
{
	if (difference->kind == DIFFERENT_FILE)
		return xformat(_("your file %s, which hides the module of that name,"),
			       difference->name);
	if (difference->kind == DIFFERENT_VARIABLE)
		return xformat("%s=%s", difference->name, difference->host);
	return xformat("%s %s", difference->name, difference->host);
}

/* Add `more` to a phrase, which may be NULL, of things that act together. */
static void add_together(char **phrase, const char *more)
{
	set_owned(phrase, *phrase ? xformat(_("%s with %s"), *phrase, more) : xstrdup(more));
}

/* Record the culprits of one cause, and add their clean versions to `cures`. Returns them in words;
 * NULL if there are none. */
static char *record_cause(char **cures, struct tester *tester, const int *cause_of, int cause)
{
	struct diagnosis *diagnosis = tester->diagnosis;
	char *phrase = NULL;

	for (size_t i = 0; i < tester->differences.count; i++) {
		const struct difference *one = &tester->differences.items[i];

		if (cause_of[i] != cause)
			continue;
		auto_free char *described = describe_culprit(one);

		record_culprit(diagnosis->record, one);
		add_together(&phrase, described);
		if (one->clean)
			add_together(cures, one->clean);
		if (diagnosis->clean_cell.verdict == VERDICT_NOT_REPRODUCED)
			strv_add_owned(&diagnosis->record->diagnosis->fix,
				       fix_command(one, diagnosis->host));
	}
	return phrase;
}

static void conclude_with_culprits(struct tester *tester, const struct culprit_answer *answer)
{
	struct diagnosis *diagnosis = tester->diagnosis;
	auto_free char *cures = NULL;
	auto_free char *causes = record_cause(&cures, tester, answer->cause_of, 1);

	for (int cause = 2; cause <= MOST_CAUSES; cause++) {
		auto_free char *another = record_cause(&cures, tester, answer->cause_of, cause);

		if (another)
			set_owned(&causes, xformat(_("%s or %s"), causes, another));
	}
	diagnosis_keep(diagnosis, CELL_ROLE_CULPRIT, &tester->confirmation_cell);
	if (diagnosis->clean_cell.verdict != VERDICT_NOT_REPRODUCED) {
		diagnosis_conclude(
			diagnosis, DIAGNOSIS_CULPRIT,
			_("this failure comes with %s; without that the script fails in another way"),
			causes);
		return;
	}
	if (cures)
		diagnosis_conclude(diagnosis, DIAGNOSIS_CULPRIT, _("%s causes this; %s works"),
				   causes, cures);
	else
		diagnosis_conclude(diagnosis, DIAGNOSIS_CULPRIT, _("%s causes this"), causes);
	if (!answer->is_cured)
		record_note(
			diagnosis->record,
			"with the rest of your packages and that change alone, the script still did not end cleanly: more may have to change with it");
}

/* No set of differences showed the bug. */
static void conclude_without_suspects(struct tester *tester, const struct culprit_answer *answer)
{
	struct diagnosis *diagnosis = tester->diagnosis;
	struct diagnosis_part *part = diagnosis->record->diagnosis;

	differences_record_unmoved(part, &tester->differences, diagnosis->host,
				   &diagnosis->clean_cell.environment,
				   diagnosis->bug.folder != NULL);
	if (answer->skipped)
		record_note(diagnosis->record,
			    "%zu packages that the script never imported were not tried",
			    answer->skipped);
	if (diagnosis->clean_cell.verdict != VERDICT_NOT_REPRODUCED)
		diagnosis_conclude(
			diagnosis, DIAGNOSIS_UNKNOWN,
			_("in the clean environment the script fails in another way, so your failure could not be looked for"));
	else if (answer->outcome == CULPRITS_UNTESTABLE)
		diagnosis_conclude(
			diagnosis, DIAGNOSIS_UNKNOWN,
			_("it does not happen in a clean environment, and your packages could not be tried there: %s"),
			part->steps[part->step_count - 1].summary);
	else
		diagnosis_conclude(
			diagnosis, DIAGNOSIS_UNEXPLAINED,
			_("it does not happen in a clean environment, and no package or variable explains it (%zu were tried; a variable that only your script knows is not among them)"),
			answer->tried);
}

static void conclude(struct tester *tester, const struct culprit_answer *answer)
{
	switch (answer->outcome) {
	case CULPRITS_FOUND:
		conclude_with_culprits(tester, answer);
		break;
	case CULPRITS_NONE:
	case CULPRITS_UNTESTABLE:
		conclude_without_suspects(tester, answer);
		break;
	case CULPRITS_UNCONFIRMED:
		diagnosis_conclude(tester->diagnosis, DIAGNOSIS_UNKNOWN,
				   _("the search pointed at %s, which could not be confirmed: %s"),
				   tester->suspects, cell_line(&tester->confirmation_cell));
		break;
	case CULPRITS_REFUTED:
		diagnosis_conclude(
			tester->diagnosis, DIAGNOSIS_UNKNOWN,
			_("the search pointed at %s, and running it again did not bear that out: the failure may come and go"),
			tester->suspects);
		break;
	}
}

bool blame_differences(struct experiment *shown, struct env_spec *environment,
		       struct diagnosis *diagnosis)
{
	struct tester tester = {
		.diagnosis = diagnosis,
		.confirmation = shown,
		.confirmation_environment = environment,
	};
	const struct culprit_question question = {
		.differences = &tester.differences,
		.clean = diagnosis->clean_cell.verdict,
		.test = test,
		.context = &tester,
	};

	differences_list(&tester.differences, diagnosis->host, &diagnosis->clean_cell.environment,
			 &diagnosis->hidden);
	copy_clean(&tester.with_spares, diagnosis);

	struct culprit_answer answer = culprits_find(&question);

	/* After an interrupt no test was answered, so the search may have blamed a bystander. */
	if (!diagnosis->interrupted)
		conclude(&tester, &answer);
	free(answer.cause_of);
	remove_spares(&tester);
	env_spec_clear(&tester.with_spares);
	differences_clear(&tester.differences);
	cell_clear(&tester.confirmation_cell);
	free(tester.suspects);
	return diagnosis->record->diagnosis->finding.id == DIAGNOSIS_CULPRIT;
}

bool blame_absence(struct diagnosis *diagnosis, const char *module)
{
	const struct recorded_host *host = &diagnosis->host->recorded;
	const struct project *project = project_of_module(module);
	auto_free char *package = requirement_name(project ? project->package : module);
	auto_free char *python = text_shell_word(host->executable);
	const struct difference absence = {
		.kind = DIFFERENT_PACKAGE,
		.name = package,
		.clean = package_version(&diagnosis->clean_cell.environment.packages, package),
	};

	if (!absence.clean || package_version(&host->packages, package))
		return false;
	record_culprit(diagnosis->record, &absence);
	strv_add_format(&diagnosis->record->diagnosis->fix, "%s -m pip install '%s==%s'", python,
			package, absence.clean);
	diagnosis_conclude(diagnosis, DIAGNOSIS_CULPRIT,
			   _("%s is not installed on this machine; the clean environment has %s"),
			   package, absence.clean);
	return true;
}
