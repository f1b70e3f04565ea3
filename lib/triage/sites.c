#include "triage/sites.h"

#include "engine/engine.h"
#include "env/version.h"
#include "trial/mode.h"

/* For the seeds of one cell, unless the operator chose them. */
#define SEEDS_TIME_LIMIT_MS (300 * SECONDS)
/* If the last release before a day is older than this, the index has lost those of that time. */
#define OLDEST_OF_A_DAY_MONTHS 12
/* More than the witness writes. */
#define ROOM_FOR_ACCOUNT (2 * MIB)

/* NULL if the index could not be asked. */
static const struct releases *list_releases(const struct sites *sites)
{
	const struct triage_spec *spec = sites->reported.spec;
	const struct env_spec any_python = { .catalog = spec->catalog,
					     .recipe.indexes = spec->recipe->indexes,
					     .recipe.allow_source = spec->recipe->allow_source };
	auto_free char *package = subject_distribution(&sites->reported);
	auto_error struct error ignored = { 0 }; /* installing will fail too, and say why */
	auto_releases struct releases releases = { 0 };

	if (!triage_memory_releases(sites->memory, package) &&
	    runner_list_releases(&releases, sites->runner, package, &any_python, spec->settings,
				 &ignored) == 0)
		triage_memory_add_releases(sites->memory, package, &releases);
	return triage_memory_releases(sites->memory, package);
}

/* The first release that is not older than `version`, or else the newest. */
static const char *release_from(const struct releases *releases, const char *version)
{
	for (size_t i = 0; i < releases->count; i++)
		if (version_compare(releases->items[i].version, version) >= 0)
			return releases->items[i].version;
	return releases_newest(releases);
}

/* Another release can confirm the bug, but says nothing of one that is said to work. */
static void take_stand_in(struct sites *sites, struct site *site)
{
	auto_free char *package = subject_distribution(&sites->reported);

	strv_add_format(&sites->notes, _("%s %s was not run: the package index has no wheel of it"),
			package, site->target.version);
	site->rung = RUNG_NONE;
	if (site->target.role != CELL_ROLE_CLAIMED || !sites->releases)
		return;
	site->rung = RUNG_WHEEL;
	site->target.role = CELL_ROLE_NEAREST;
	site->target.version = release_from(sites->releases, site->target.version);
}

static void go_to_wheel(struct sites *sites, struct site *site)
{
	const char *stated = site->target.version;

	site->rung = RUNG_WHEEL;
	if (!stated)
		return;

	/* The list leaves previews out. */
	bool may_have_wheel = !sites->releases || version_is_preview(stated) ||
			      version_compare(release_from(sites->releases, stated), stated) == 0;

	if (version_is_unreleased(stated) || !may_have_wheel)
		take_stand_in(sites, site);
}

/* An old release may have wheels only for Pythons that are not to be had. Returns whether it did.
 */
static bool take_next_series(struct sites *sites, struct site *site)
{
	const struct releases *releases = sites->releases;
	const char *version = site->target.version;
	auto_free char *series = version_minor(version);

	for (size_t i = 0; releases && i < releases->count; i++) {
		auto_free char *other = version_minor(releases->items[i].version);

		if (version_compare(other, series) <= 0)
			continue;
		if (site->target.role == CELL_ROLE_CLAIMED)
			strv_add_format(&sites->notes,
					_("%s %s was not run: no Python for it is to be had"),
					sites->reported.claim->subject->package, version);
		site->target = (struct target){ .role = CELL_ROLE_NEAREST,
						.version = releases->items[i].version };
		return true;
	}
	return false;
}

/* Go down a rung if the cell's environment was not to be had. Returns whether it did. */
static bool fall_back(struct sites *sites, struct site *site, const struct asked_cell *result)
{
	enum cause cause = cell_cause(&result->cell);
	const char *version = site->target.version;

	if (site->rung == RUNG_IMAGE && (cause == CAUSE_PULL || cause == CAUSE_INSTALL)) {
		if (cause == CAUSE_PULL)
			strv_add(&sites->memory->unpulled, result->environment.entry->name);
		go_to_wheel(sites, site);
	} else if (site->rung == RUNG_WHEEL && (cause == CAUSE_INSTALL || cause == CAUSE_IMPORT)) {
		site->rung = RUNG_LOOSE;
		site->target.others = NULL;
		site->target.day = NULL;
	} else if (site->rung == RUNG_LOOSE && cause == CAUSE_INSTALL && version &&
		   version_is_preview(version)) {
		take_stand_in(sites, site);
	} else {
		return cause == CAUSE_PULL && version && site == sites->items[0] &&
		       take_next_series(sites, site);
	}
	return true;
}

static void site_environment(struct env_spec *out, const struct sites *sites,
			     const struct site *site, const struct triage_case *reported)
{
	target_environment(out, reported, &site->target,
			   site->rung == RUNG_IMAGE ? FROM_IMAGE : FROM_WHEEL);
	if (site->target.role != CELL_ROLE_NEWEST)
		return;

	auto_free char *package = subject_distribution(reported);

	/* The reporter's Python may be one that only older releases have wheels for. */
	set_owned(&out->wished_python, NULL);
	if (sites->releases)
		env_spec_add_newest(out, reported->spec->catalog, package, NULL,
				    releases_newest(sites->releases));
}

static struct site *add_site(struct sites *sites, const struct target *target)
{
	struct site *site = xcalloc(1, sizeof(*site));

	*site = (struct site){ .target = *target, .rung = RUNG_WHEEL };
	*APPEND(sites->items, sites->count) = site;
	return site;
}

/* A nightly is on an index only if the operator gives one. Returns whether the site has a build. */
static bool find_nightly(struct sites *sites, struct site *site)
{
	const struct triage_spec *spec = sites->reported.spec;
	auto_env_spec struct env_spec question = { .catalog = spec->catalog };
	auto_release_lists struct release_lists lists = { 0 };
	auto_strv struct strv left_out = { 0 };
	auto_error struct error ignored = { 0 }; /* then a release stands in */
	const char *stated = site->target.version;

	if (!spec->recipe->indexes.len || site->target.role != CELL_ROLE_CLAIMED)
		return false;
	strv_add_owned(&question.recipe.requirements, subject_distribution(&sites->reported));
	strv_add_all(&question.recipe.indexes, &spec->recipe->indexes);
	if (runner_find_releases(&lists, &left_out, sites->runner, &question,
				 (struct release_extras){ .previews = true }, spec->settings,
				 &ignored) < 0 ||
	    !lists.count || !lists.items->count)
		return false;
	sites->nightly = xstrdup(release_from(lists.items, stated));
	site->target.version = sites->nightly;
	if (version_compare(sites->nightly, stated) != 0) {
		site->target.role = CELL_ROLE_NEAREST;
		strv_add_format(&sites->notes,
				_("%s is no longer on the index; the nearest build is %s"), stated,
				sites->nightly);
	}
	return true;
}

/* Whether a release came out only after the issue's day. Its reporter then had a preview of it. */
static bool is_after_issue(const struct sites *sites, const char *version)
{
	const char *day = sites->reported.claim->day;

	for (size_t i = 0; day && sites->releases && i < sites->releases->count; i++)
		if (version_compare(sites->releases->items[i].version, version) == 0)
			return strcmp(sites->releases->items[i].day, day) > 0;
	return false;
}

static void add_stated_release(struct sites *sites, const struct target *target)
{
	struct site *site = add_site(sites, target);
	auto_env_spec struct env_spec environment = { 0 };

	if (version_is_unreleased(target->version) && find_nightly(sites, site))
		return;
	if (target->role == CELL_ROLE_CLAIMED && is_after_issue(sites, target->version))
		site->target.role = CELL_ROLE_NEAREST;
	target_environment(&environment, &sites->reported, target, FROM_IMAGE);
	if (environment.entry && !version_is_unreleased(target->version) &&
	    !strv_has(&sites->memory->unpulled, environment.entry->name))
		site->rung = RUNG_IMAGE;
	else
		go_to_wheel(sites, site);
}

static long months_of(const char *day)
{
	return strtol(day, NULL, 10) * 12 + strtol(day + strlen("YYYY-"), NULL, 10);
}

/* The newest release on the issue's day; or the next one, if the index has none of that time. */
static void add_dated_release(struct sites *sites, struct target target)
{
	const struct releases *releases = sites->releases;
	const struct release *chosen = NULL;

	if (!releases || !*releases->items[0].day)
		return;
	for (size_t i = 0; i < releases->count; i++)
		if (*releases->items[i].day && strcmp(releases->items[i].day, target.day) <= 0)
			chosen = &releases->items[i];
	if (!chosen || (chosen < &releases->items[releases->count - 1] &&
			months_of(target.day) - months_of(chosen->day) > OLDEST_OF_A_DAY_MONTHS)) {
		chosen = chosen ? chosen + 1 : releases->items;
		target.role = CELL_ROLE_NEAREST;
		target.day = NULL;
	}
	target.version = chosen->version;
	add_site(sites, &target);
}

static void add_newest_release(struct sites *sites, const struct target *target)
{
	const char *first = sites->count ? sites->items[0]->target.version : NULL;
	const char *newest = sites->releases ? releases_newest(sites->releases) : NULL;
	auto_free char *package = subject_distribution(&sites->reported);

	if (newest && first && version_compare(newest, first) <= 0 &&
	    !claims_toolkit_version(&sites->reported))
		strv_add_format(&sites->notes, _("%s %s is the newest release"), package, newest);
	else
		add_site(sites, target);
}

void sites_open(struct sites *sites, const struct targets *targets)
{
	if (sites->reported.claim->subject && !targets_are_given(&sites->reported))
		sites->releases = list_releases(sites);
	for (const struct target *it = targets->items; it < targets->items + targets->count; it++) {
		if (it->version)
			add_stated_release(sites, it);
		else if (it->role == CELL_ROLE_DATED)
			add_dated_release(sites, *it);
		else if (it->role == CELL_ROLE_NEWEST)
			add_newest_release(sites, it);
		else
			add_site(sites, it);
	}
}

void sites_add_release(struct sites *sites, enum cell_role role, const char *version)
{
	add_site(sites, &(struct target){ .role = role, .version = version });
}

bool sites_have_release(const struct sites *sites, const char *version)
{
	for (size_t i = 0; i < sites->count; i++) {
		const struct target *target = &sites->items[i]->target;
		bool is_newest = target->role == CELL_ROLE_NEWEST && sites->releases;
		const char *own = is_newest ? releases_newest(sites->releases) : target->version;

		if (own && version_compare(own, version) == 0)
			return true;
	}
	return false;
}

/* The errand's cell at its site's present rung. Returns NULL until that has been run. */
static const struct asked_cell *ask(struct sites *sites, const struct errand *errand)
{
	const struct target *target = &errand->site->target;
	const struct trial_settings shared = target_settings(errand->reported, target);
	struct trial_settings settings;
	auto_env_spec struct env_spec environment = { 0 };
	const struct cell_request request = {
		.bug = errand->bug,
		.environment = &environment,
		.settings = &settings,
		.seeds = errand->seeds,
		.until_reproduced = errand->until_reproduced,
		.time_limit_ms = errand->reported->spec->seeds.count ? 0 : SEEDS_TIME_LIMIT_MS,
		.is_unannounced = errand->is_witnessed,
	};

	site_environment(&environment, sites, errand->site, errand->reported);
	settings_copy_in_mode(&settings, &shared, errand->mode);
	if (errand->is_witnessed) {
		settings.limits.kept_output = ROOM_FOR_ACCOUNT;
		settings.unreviewed = true;
		settings.save = NULL;
	}

	/* The next issue will want the newest release, or the operator's environment, again. */
	const struct asked_cell *result =
		asked_cells_find_or_add(&sites->asked, &request, !target->version);

	settings_copy_clear(&settings);
	return result;
}

static void advance(struct sites *sites, struct errand *errand)
{
	do
		errand->result = errand->site->rung == RUNG_NONE ? NULL : ask(sites, errand);
	while (errand->result && fall_back(sites, errand->site, errand->result));

	enum cause cause = errand->result ? cell_cause(&errand->result->cell) : CAUSE_NONE;

	if (cause == CAUSE_INTERRUPTED || engine_is_lost(cause))
		sites->stopped = *errand;
}

void sites_run(struct sites *sites, struct errand *errands, size_t count)
{
	do {
		for (size_t i = 0; i < count; i++)
			advance(sites, &errands[i]);
	} while (!sites->stopped.result && asked_cells_run(&sites->asked, sites->runner));
}

void sites_clear(struct sites *sites)
{
	for (size_t i = 0; i < sites->count; i++)
		free(sites->items[i]);
	free(sites->items);
	free(sites->nightly);
	asked_cells_clear(&sites->asked);
	strv_clear(&sites->notes);
}
