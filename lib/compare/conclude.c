#include "compare/conclude.h"

#include "base/file.h"
#include "compare/transcript.h"
#include "wire/wire.h"

/* What is known when the runs are over. */
struct evidence {
	const struct cell *plain[SIDE_COUNT], *watched[SIDE_COUNT];
	const struct recorder_report *report; /* of the other side */
	const struct doubt *doubt;	      /* of either side; may be NULL */
	const char *const *names;
};

static void set_finding(struct comparison *out, enum compare_finding_id id, char *owned_text)
{
	out->found.finding.id = id;
	set_owned(&out->found.finding.text, owned_text);
	if (id != COMPARED_DIVERGES)
		value_clear(POINTER_TO(&divergence_type), &out->found.divergence);
}

void conclude_unknown(struct comparison *out, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	set_finding(out, COMPARED_UNKNOWN, xvformat(format, args));
	va_end(args);
}

bool conclude_if_broken(struct comparison *out, const struct cell *cell, const char *name)
{
	if (cell->verdict != VERDICT_INCONCLUSIVE)
		return false;
	conclude_unknown(out, "%s: %s", name, cell_line(cell));
	set_owned(&out->next, copy_or_null(cell->next));
	return true;
}

bool ended_alike(const struct cell *one, const struct cell *other)
{
	const struct recorded_failure *a = one->failure, *b = other->failure;

	if (!a || !b)
		return a == b;
	/* Releases word the same exception differently. */
	return a->kind == b->kind && a->signal == b->signal && same_or_both_null(a->type, b->type);
}

static char *describe_divergence(const struct divergence *found)
{
	const char *file = found->file, *name = found->operation;
	long long line = found->line;

	if (found->kind == DIVERGENCE_EXCEPTION)
		return xformat(_("%s:%lld: %s fails in only one cell"), file, line, name);
	if (found->kind == DIVERGENCE_SHAPE)
		return xformat(_("%s:%lld: %s gives another shape"), file, line, name);
	if (found->kind == DIVERGENCE_DTYPE)
		return xformat(_("%s:%lld: %s gives another type"), file, line, name);
	if (found->phase == PHASE_BACKWARD)
		return xformat(_("%s:%lld: %s gives another gradient"), file, line, name);
	return xformat(_("%s:%lld: %s gives other values"), file, line, name);
}

static void conclude_diverges(struct comparison *out, const struct divergence *found)
{
	value_copy(&out->found.divergence, POINTER_TO(&divergence_type), &found);
	set_finding(out, COMPARED_DIVERGES, describe_divergence(found));
}

static void conclude_doubt(struct comparison *out, const struct evidence *seen)
{
	const struct doubt *doubt = seen->doubt;
	auto_free char *place =
		xformat("%s:%lld (%s)", doubt->file, (long long)doubt->line, doubt->operation);
	enum side side = doubt->id == DOUBT_ONLY_REFERENCE ? SIDE_REFERENCE : SIDE_OTHER;

	switch (doubt->id) {
	case DOUBT_NO_NUMPY:
		conclude_unknown(out, "%s",
				 _("values are read with NumPy, which is not installed"));
		set_owned(&out->next, xstrdup(_("add it with --with numpy")));
		break;
	case DOUBT_ONLY_REFERENCE:
	case DOUBT_ONLY_OTHER:
		conclude_unknown(out, _("the runs cannot be aligned: only %s runs %s"),
				 seen->names[side], place);
		break;
	case DOUBT_RAISED:
		conclude_unknown(out, _("the runs cannot be aligned: %s raises in only one cell"),
				 place);
		break;
	case DOUBT_UNEXPLAINED:
		conclude_unknown(
			out, _("the inputs of %s differ, and no operation was seen to cause that"),
			place);
		break;
	case DOUBT_MANY_STEPS:
		conclude_unknown(
			out,
			_("%s gives other values, but rounding can grow unseen over its many steps"),
			place);
		set_owned(&out->next, xstrdup(_("write the training loop out, step by step")));
		break;
	case DOUBT_TOO_LARGE:
	case DOUBT_TOO_LONG:
		conclude_unknown(out, _("from %s on, the run is too large for the trace"), place);
		set_owned(&out->next,
			  xstrdup(_("raise --trace-limit, or use fewer steps or a smaller batch")));
		break;
	default:
		conclude_unknown(out, _("%s could not be observed: %s"), place, doubt->detail);
	}
}

/* The innermost frame of a failure that is in the user's own code; NULL if there is none. */
static const struct frame *own_frame(const struct recorded_failure *failure)
{
	for (size_t i = failure ? failure->frame_count : 0; i > 0; i--) {
		const struct frame *frame = &failure->frames[i - 1];

		if (*frame->file != '<' && !strstr(frame->file, "-packages/") && frame->line > 0 &&
		    (*frame->file != '/' || path_within(frame->file, GUEST_WORKSPACE)))
			return frame;
	}
	return NULL;
}

/* The runs end differently, and no operation raised: it was a crash, an import or an attribute. */
static void conclude_from_failure(struct comparison *out, const struct evidence *seen)
{
	const struct cell *reference = seen->plain[SIDE_REFERENCE],
			  *other = seen->plain[SIDE_OTHER];
	const struct frame *frame = own_frame(other->failure ? other->failure : reference->failure);

	if (!frame) {
		conclude_unknown(out, "%s",
				 _("the cells end differently, at no line of the script"));
		return;
	}

	const char *relative = path_within(frame->file, GUEST_WORKSPACE);
	const struct divergence found = {
		.file = relative ? (char *)relative : frame->file,
		.line = frame->line,
		.operation = frame->source ? frame->source : frame->function,
		.occurrence = 1,
		.kind = DIVERGENCE_EXCEPTION,
		.reference = (char *)cell_line(reference),
		.other = (char *)cell_line(other),
	};

	conclude_diverges(out, &found);
}

static bool outputs_differ(struct parting *where, const struct cell *const *cells,
			   enum leeway leeway)
{
	return transcripts_differ(where, &cells[SIDE_REFERENCE]->output, &cells[SIDE_OTHER]->output,
				  leeway);
}

/* With values carried across, the runs under the recorder should print the same. */
static enum leeway watched_leeway(const struct comparison_course *course)
{
	if (course->has_drifted)
		return LEEWAY_ANY;
	return course->rounded ? LEEWAY_ROUNDING : LEEWAY_NONE;
}

/* Whether anything was found that would make the plain runs print different things. */
static bool may_print_otherwise(const struct evidence *seen)
{
	const struct comparison_course *course = &seen->report->course;

	if (course->rounded || course_has_carried(course, CARRIED_GENERATOR) ||
	    course_has_carried(course, CARRIED_ORDER))
		return true;
	/* A clock or unwritten memory that reaches the output changes it from run to run. */
	return course->carried_count &&
	       transcripts_differ(NULL, &seen->plain[SIDE_REFERENCE]->output,
				  &seen->watched[SIDE_REFERENCE]->output, LEEWAY_NONE);
}

/* No operation differs by more than rounding. That must also explain what the cells print. */
static bool conclude_agreement(struct comparison *out, const struct evidence *seen)
{
	const struct comparison_course *course = &seen->report->course;
	CLEANUP(parting_clear) struct parting lines = { 0 };

	if (outputs_differ(&lines, seen->watched, watched_leeway(course)) ||
	    (!may_print_otherwise(seen) && outputs_differ(&lines, seen->plain, LEEWAY_NONE))) {
		conclude_unknown(
			out,
			_("no operation that was seen explains why the cells print '%s' and '%s'"),
			lines.one, lines.other);
		return true;
	}
	if (course->rounded)
		set_finding(out, COMPARED_ROUNDING,
			    xformat(_("%lld of %lld operations differ, and only by rounding"),
				    (long long)course->rounded, (long long)course->operations));
	else
		set_finding(out, COMPARED_SAME,
			    xformat(translate_plural("%lld operation gives the same values",
						     "%lld operations give the same values",
						     course->operations),
				    (long long)course->operations));
	if (outputs_differ(&lines, seen->plain, LEEWAY_NONE))
		strv_add_format(&out->notes,
				_("run plainly, the two therefore print '%s' and '%s'"), lines.one,
				lines.other);
	if (seen->plain[SIDE_OTHER]->failure)
		strv_add_format(&out->notes, _("both cells then fail: %s"),
				cell_line(seen->plain[SIDE_OTHER]));
	return false;
}

static bool is_misaligned(const struct doubt *doubt)
{
	return doubt && doubt->id >= DOUBT_ONLY_REFERENCE && doubt->id <= DOUBT_UNEXPLAINED;
}

/* Whether a type or a caught exception that differs makes a difference to the script. */
static bool difference_shows(const struct evidence *seen)
{
	enum leeway leeway = watched_leeway(&seen->report->course);

	if (!ended_alike(seen->plain[SIDE_REFERENCE], seen->plain[SIDE_OTHER]))
		return !ended_alike(seen->watched[SIDE_REFERENCE], seen->watched[SIDE_OTHER]);
	return outputs_differ(NULL, seen->watched, leeway) &&
	       outputs_differ(NULL, seen->plain, leeway);
}

/* The side that ends in another way under the recorder than without; SIDE_COUNT for none. */
static enum side find_disturbed(const struct evidence *seen)
{
	enum side side = 0;

	while (side < SIDE_COUNT && ended_alike(seen->plain[side], seen->watched[side]))
		side++;
	return side;
}

bool conclude_comparison(struct comparison *out, const struct pass *recorded,
			 const struct pass *followed, const char *const *names)
{
	const struct recorder_report *report = &followed->report;
	const struct evidence seen = {
		.plain = { &out->cells[SIDE_REFERENCE], &out->cells[SIDE_OTHER] },
		.watched = { &recorded->cell, &followed->cell },
		.report = report,
		.doubt = recorded->report.doubt ? recorded->report.doubt : report->doubt,
		.names = names,
	};
	enum side disturbed = find_disturbed(&seen);
	bool end_alike = ended_alike(seen.plain[SIDE_REFERENCE], seen.plain[SIDE_OTHER]);
	/* A run that fails leaves the rest of the other's operations alone. */
	bool is_cut_short =
		!end_alike && is_misaligned(seen.doubt) && seen.doubt->id != DOUBT_UNEXPLAINED;

	value_copy(&out->found.course, &comparison_course_type, &report->course);
	if (report->divergence) {
		conclude_diverges(out, report->divergence);
		return true;
	}
	if (report->difference && report->rerun_from < 0 && difference_shows(&seen)) {
		conclude_diverges(out, report->difference);
		return true;
	}
	if (seen.doubt && !is_cut_short) {
		conclude_doubt(out, &seen);
		return is_misaligned(seen.doubt);
	}
	if (disturbed < SIDE_COUNT)
		conclude_unknown(
			out, _("%s ends in another way under the recorder: %s"), names[disturbed],
			cell_line(seen.watched[disturbed]->failure ? seen.watched[disturbed]
								   : seen.plain[disturbed]));
	else if (!end_alike)
		conclude_from_failure(out, &seen);
	else if (!report->course.operations && seen.plain[SIDE_OTHER]->failure)
		conclude_unknown(out, _("both cells fail before any values can be compared: %s"),
				 cell_line(seen.plain[SIDE_OTHER]));
	else if (!report->course.operations)
		conclude_unknown(out, "%s",
				 _("the script's own code was not seen to compute with a library"));
	else
		return conclude_agreement(out, &seen);
	return false;
}

void conclude_repeat(struct comparison *out, const struct pass *recorded,
		     const struct pass *repeated, const char *name)
{
	const struct recorder_report *report = &repeated->report;
	const struct divergence *found = report->divergence;
	const struct doubt *doubt = report->doubt;
	CLEANUP(parting_clear) struct parting lines = { 0 };
	bool ran_to_end = repeated->has_report && !report->stop && report->rerun_from < 0;

	if (conclude_if_broken(out, &repeated->cell, name))
		return;
	if (found || is_misaligned(doubt))
		conclude_unknown(out, _("the script differs from itself in %s, at %s:%lld (%s)"),
				 name, found ? found->file : doubt->file,
				 (long long)(found ? found->line : doubt->line),
				 found ? found->operation : doubt->operation);
	else if (ran_to_end &&
		 transcripts_differ(&lines, &recorded->cell.output, &repeated->cell.output,
				    watched_leeway(&report->course)))
		conclude_unknown(
			out, _("the script differs from itself in %s: it prints '%s', then '%s'"),
			name, lines.one, lines.other);
	else
		return;
	set_owned(
		&out->next,
		xstrdup(_(
			"try --deterministic, and take threads and process ids out of the values")));
}
