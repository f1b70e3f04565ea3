#include "triage/extent.h"

#include "env/version.h"
#include "framework/framework.h"

/* The releases of one package that have the bug, and the nearest clean one on each side. */
struct extent {
	const char *package;
	const char *first, *last, *before, *after; /* each may be NULL */
	const struct cell *fixed;		   /* the cell of `after` */
};

static const char *version_in(const struct cell *cell, const char *package)
{
	return package_version(&cell->environment.packages, package);
}

static bool is_older(const char *version, const char *other)
{
	return version_compare(version, other) < 0;
}

static void widen_to_bad_releases(struct extent *extent, const struct evidence *evidence)
{
	for (size_t i = 0; i < evidence->count; i++) {
		const char *version = version_in(evidence->items[i].cell, extent->package);

		if (!version || weighed_verdict(&evidence->items[i]) != VERDICT_REPRODUCED)
			continue;
		if (is_older(version, extent->first))
			extent->first = version;
		if (is_older(extent->last, version))
			extent->last = version;
	}
}

/* Whether a cell shows that its release is free of the bug that `bad` has. */
static bool clears_its_release(const struct weighed_cell *weighed, const struct claim *claim,
			       const struct cell *bad)
{
	return weighed_verdict(weighed) == VERDICT_NOT_REPRODUCED &&
	       cell_had_gpu(weighed->cell) >= cell_had_gpu(bad) &&
	       (weighed->ruling || weighed->cell->runs >= runs_to_clear(bad, claim));
}

static struct extent extent_in(const char *package, const struct claim *claim,
			       const struct evidence *evidence, const struct cell *bad)
{
	const char *seen = version_in(bad, package);
	const char *claimed = map_get(&claim->versions, package);
	struct extent extent = { .package = package, .first = seen, .last = seen };

	if (!seen)
		return extent;
	widen_to_bad_releases(&extent, evidence);
	for (size_t i = 0; i < evidence->count; i++) {
		const struct cell *cell = evidence->items[i].cell;
		const char *version = version_in(cell, package);

		if (!version || !clears_its_release(&evidence->items[i], claim, bad))
			continue;

		/*
		 * The reporter saw the bug in the claimed release, whatever it did here. But a
		 * bisection has repeated the runs next to its boundary.
		 */
		bool is_before =
			is_older(version, extent.first) &&
			(!claimed || evidence->boundary_count || is_older(version, claimed));
		/* A fix on the CPU may leave the reporter's device as it was. */
		bool is_after =
			is_older(extent.last, version) &&
			(!claimed || is_older(claimed, version)) &&
			(!lacked_reported_device(cell, claim) || claim->viewpoint.compares_devices);

		if (is_before && (!extent.before || is_older(extent.before, version)))
			extent.before = version;
		if (is_after && (!extent.after || is_older(version, extent.after))) {
			extent.after = version;
			extent.fixed = cell;
		}
	}
	return extent;
}

/* The subject's extent; or, if that has no clean release, that of a package which tells more. */
static struct extent telling_extent(const struct triage_case *reported,
				    const struct evidence *evidence, const struct cell *bad)
{
	const struct claim *claim = reported->claim;
	const struct project *toolkit = script_toolkit(reported->script);
	struct extent subject =
		extent_in(claim->subject ? claim->subject->package : "", claim, evidence, bad);

	if (subject.before || subject.after)
		return subject;
	map_foreach(package, &claim->good_versions) {
		struct extent other = extent_in(package, claim, evidence, bad);

		if (other.before)
			return (struct extent){ .package = package,
						.first = other.first,
						.last = other.last,
						.before = other.before };
	}
	if (claims_toolkit_version(reported) && version_in(bad, toolkit->package))
		return extent_in(toolkit->package, claim, evidence, bad);
	return subject;
}

/* Whether a bisection found that `version` is the very release that fixed the bug. */
static bool fix_is_pinpointed(const struct evidence *evidence, const char *version)
{
	if (!evidence->boundary_count || !version)
		return false;

	const struct recorded_boundary *last = &evidence->boundaries[evidence->boundary_count - 1];
	const char *pin = last->after ? strrchr(last->after, '=') : NULL;

	return last->change == CHANGE_FIXED && !last->neighbour && pin &&
	       version_compare(pin + 1, version) == 0;
}

/* Any other stated package that differs between the two cells may be what mended the bug. */
static void list_other_changes(struct strv *out, const struct claim *claim, const struct cell *bad,
			       const struct extent *extent)
{
	project_foreach(project) {
		const char *then = version_in(bad, project->package);
		const char *now = version_in(extent->fixed, project->package);

		if (streq(project->package, extent->package) ||
		    !map_has(&claim->versions, project->package) || !then || streq(then, now))
			continue;
		if (now)
			strv_add_format(out, "%s %s", project->package, now);
		else
			strv_add_format(out, "no %s", project->package);
	}
}

static char *public_or_null(const char *version)
{
	return version ? version_public(version) : NULL;
}

static char *describe(const struct triage_finding *finding)
{
	if (finding->after && finding->exact)
		return xformat(_("confirmed in %s %s, and fixed in %s"), finding->package,
			       finding->last, finding->after);
	if (finding->after)
		return xformat(_("confirmed in %s %s, and fixed in %s or earlier"),
			       finding->package, finding->last, finding->after);
	if (finding->before)
		return xformat(_("a regression between %s %s and %s"), finding->package,
			       finding->before, finding->first);
	if (finding->first)
		return xformat(_("confirmed in %s %s"), finding->package, finding->first);
	return xstrdup(_("confirmed in a clean environment"));
}

void find_extent(struct triage_finding *out, const struct triage_case *reported,
		 const struct evidence *evidence, const struct cell *bad)
{
	struct extent extent = telling_extent(reported, evidence, bad);

	if (extent.after)
		out->id = CONCLUSION_FIXED;
	else if (extent.before)
		out->id = CONCLUSION_REGRESSION;
	else
		out->id = CONCLUSION_CONFIRMED;
	out->package = extent.first ? xstrdup(extent.package) : NULL;
	out->first = public_or_null(extent.first);
	out->last = public_or_null(extent.last);
	out->before = public_or_null(extent.before);
	out->after = public_or_null(extent.after);
	/* The operator's images may have releases between them. */
	out->exact = !reported->spec->images->count && fix_is_pinpointed(evidence, extent.after);
	if (extent.fixed)
		list_other_changes(&out->also, reported->claim, bad, &extent);
	out->text = describe(out);
}
