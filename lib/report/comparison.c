#include "report/comparison.h"

#include "report/plot.h"
#include "report/terminal.h"

#define MOST_SCRIPT_ROWS 12

static const char *finding_word(enum compare_finding_id id)
{
	static const char *const words[COMPARED_COUNT] = {
		[COMPARED_UNKNOWN] = N_("unknown"),
		[COMPARED_SAME] = N_("same"),
		[COMPARED_ROUNDING] = N_("rounding"),
		[COMPARED_DIVERGES] = N_("diverges"),
	};

	return _(words[id]);
}

char *comparison_headline(const struct comparison_part *comparison)
{
	return xformat("%s: %s", finding_word(comparison->finding.id), comparison->finding.text);
}

/* A row for each cell, with what that cell has. */
static void add_values(struct summary *summary, const struct record *record, const char *label,
		       const char *reference, const char *other)
{
	const char *values[] = { reference, other };

	for (size_t i = 0; i < COUNT(values) && i < record->cells.count; i++) {
		auto_free char *name =
			cell_full_name(record, &record->cells.items[i], messages_language());

		summary_add_row(summary, i ? "" : label, _("%s in %s"),
				*values[i] ? values[i] : _("no failure"), name);
	}
}

static void add_element(struct summary *summary, const struct divergence *found)
{
	auto_strv struct strv numbers = { 0 };

	for (size_t i = 0; i < found->index_count; i++)
		strv_add_format(&numbers, "%lld", (long long)found->index[i]);

	auto_free char *index = strv_join(&numbers, ", ");

	summary_add_row(summary, "", _("that is element [%s]; %lld of %lld differ"), index,
			(long long)found->differing, (long long)found->elements);
}

static void add_divergence(struct summary *summary, const struct record *record)
{
	const struct divergence *found = record->comparison->divergence;
	long long occurrence = found->occurrence;

	if (found->phase == PHASE_BACKWARD)
		summary_add_row(summary, _("when"), _("in the backward pass of call %lld"),
				occurrence);
	else
		summary_add_row(summary, _("when"), _("at call %lld"), occurrence);
	add_values(summary, record, _("values"), found->reference, found->other);
	if (found->elements > 1)
		add_element(summary, found);
	if (found->has_other_arguments)
		summary_add_row(summary, _("note"), "%s",
				_("its tensors agree, but a number among its arguments does not"));
	if (found->is_compiled)
		summary_add_row(summary, _("note"), "%s",
				_("a compiled function is compared as a whole"));
}

static void add_stage(struct summary *summary, const struct compiler_stage *stage)
{
	auto_free char *with = strv_join(&stage->with, ", ");
	auto_free char *without = strv_join(&stage->without, ", ");

	summary_add_row(summary, _("stage"), "%s", stage->name ? stage->name : _("unknown"));
	if (*with)
		summary_add_row(summary, "", _("it shows in mode %s"), with);
	if (*without)
		summary_add_row(summary, "", _("it is gone in mode %s"), without);
}

static void add_carried(struct summary *summary, const struct carried *carried)
{
	const char *label = _("carried");
	auto_free char *place = xformat("%s:%lld (%s)", carried->file, (long long)carried->line,
					carried->operation);

	if (carried->id == CARRIED_GENERATOR)
		summary_add_row(
			summary, label,
			_("random numbers differ from %s on; both runs got the reference's"),
			place);
	else if (carried->id == CARRIED_ORDER)
		summary_add_row(
			summary, label,
			_("an order that is not promised differs at %s; both runs got the reference's"),
			place);
	else if (carried->id == CARRIED_CLOCK)
		summary_add_row(summary, label,
				_("both runs got the reference's clock, from %s on"), place);
	else
		summary_add_row(
			summary, label,
			_("both runs got zeros for memory that nothing had written, from %s on"),
			place);
}

static void add_retyped(struct summary *summary, const struct record *record,
			const struct retyped *retyped)
{
	summary_add_row(summary, _("types"), _("the float types differ from %s:%lld (%s) on"),
			retyped->file, (long long)retyped->line, retyped->operation);
	add_values(summary, record, "", retyped->reference, retyped->other);
}

static void add_course(struct summary *summary, const struct record *record)
{
	const struct comparison_course *course = &record->comparison->course;

	if (course->rounded)
		summary_add_row(summary, _("rounding"), _("the largest error is %.1e"),
				course->largest_error);
	if (course->retyped)
		add_retyped(summary, record, course->retyped);
	for (size_t i = 0; i < course->carried_count; i++)
		add_carried(summary, &course->carried[i]);
	if (course->has_drifted)
		summary_add_row(
			summary, _("note"),
			_("in %lld operations past the trace's limit rounding built up, and could hide a small fault; --trace-limit raises the limit"),
			(long long)course->by_digest);
}

void comparison_add_rows(struct summary *summary, const struct record *record)
{
	const struct reproduction *reproduction = record->comparison->reproduction;

	if (record->comparison->divergence)
		add_divergence(summary, record);
	if (record->comparison->stage)
		add_stage(summary, record->comparison->stage);
	add_course(summary, record);
	if (!reproduction)
		return;
	summary_add_row(summary, _("minimal"), _("%s, %lld tokens; confirmed cold in both cells"),
			reproduction->path ? reproduction->path : "-",
			(long long)reproduction->tokens);
	add_values(summary, record, "", reproduction->reference, reproduction->other);
}

void comparison_plot(struct str *out, const struct comparison_part *comparison)
{
	const struct comparison_course *course = &comparison->course;
	const struct divergence *found = comparison->divergence;
	auto_free struct plot_point *points = xcalloc(course->curve_count + 1, sizeof(*points));
	auto_free char *label = NULL;

	for (size_t i = 0; i < course->curve_count; i++)
		points[i] = (struct plot_point){ .x = 1 + (double)i * (double)course->curve_step,
						 .y = course->curve[i] };
	if (found)
		label = xformat("%s:%lld %s", found->file, (long long)found->line,
				found->operation);

	const struct plot_line line = { .points = points, .count = course->curve_count };
	const struct plot_mark mark = { .x = (double)course->divergence_at, .label = label };

	plot_svg(out, &(struct plot){ .x_label = _("operation"),
				      .y_label = _("error, as a part of the values' size"),
				      .lines = &line,
				      .line_count = 1,
				      .marks = &mark,
				      .mark_count = found != NULL,
				      .is_logarithmic = true });
}

static void add_script(struct str *out, const char *script)
{
	auto_strv struct strv lines = { 0 };

	strv_add_split(&lines, script, "\n");
	if (lines.len <= MOST_SCRIPT_ROWS)
		terminal_list(out, _("script"), &lines);
}

void comparison_render(struct str *out, const struct record *record, const char *saved_at,
		       bool colour)
{
	const struct comparison_part *comparison = record->comparison;
	auto_summary struct summary summary = { 0 };

	summary_init(&summary, record);
	terminal_headline(out, finding_word(comparison->finding.id), comparison->finding.text,
			  colour);
	for (size_t i = 0; i < summary.count; i++)
		terminal_row(out, summary.rows[i].label, "%s", summary.rows[i].text);
	if (comparison->reproduction)
		add_script(out, comparison->reproduction->script);
	if (saved_at)
		terminal_row(out, _("record"), "%s", saved_at);
}
