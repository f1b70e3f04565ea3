#include "divergence.h"

#include "base/text.h"
#include "embedded.h"
#include "reduce/minimize.h"
#include "report/pair_commands.h"

#define LONGEST_SHOWN 400

/* Whether the divergence lies in code that the recorder cannot look into. */
static bool needs_narrowing(const struct comparison_part *found)
{
	return found->divergence && !found->reproduction &&
	       (found->divergence->is_compiled || found->stage);
}

static struct minimize_side side_of(const struct cell_request *request)
{
	return (struct minimize_side){ .environment = request->environment,
				       .settings = request->settings,
				       .vary = request->vary };
}

static void show_progress(void *context, const struct minimize_progress *now)
{
	struct progress *progress = context;
	auto_free char *line = xformat(_("narrowing it down: %lld tokens"), (long long)now->tokens);

	progress->update(progress, line, 0, 0);
}

/* What a run printed, or else how it failed. */
static char *describe_run(const struct cell *cell)
{
	auto_free char *printed = trimmed(str_text(&cell->output));

	return text_one_line(cell->failure ? cell->failure->summary : printed, LONGEST_SHOWN);
}

/* The second and third cells of a minimisation are its result's, on the bad and the good side. */
static void take_result(struct comparison *comparison, const struct record *reduced)
{
	const struct minimal_script *result = reduced->minimized;

	comparison->found.reproduction = xcalloc(1, sizeof(struct reproduction));
	*comparison->found.reproduction = (struct reproduction){
		.script = xstrdup(str_text(&result->script)),
		.tokens = result->tokens,
		.reference = describe_run(&reduced->cells.items[2]),
		.other = describe_run(&reduced->cells.items[1]),
	};
	strv_add_all(&comparison->notes, &reduced->notes);
	if (result->files && result->files->len)
		strv_add(&comparison->notes,
			 _("the reproduction needs other files of the script's folder"));
}

void divergence_narrow(struct comparison *comparison, struct runner *runner,
		       const struct compare_spec *spec, const char *output)
{
	const struct guest_kit guest = embedded_reducing_guest();
	const struct cell_request *other = &spec->sides[SIDE_OTHER];
	const struct minimizer_spec reduction = {
		.bug = other->bug,
		.bad = side_of(other),
		.good = side_of(&spec->sides[SIDE_REFERENCE]),
		.compared = comparison,
		.guest = &guest,
		.seeds = { .first = other->settings->seed, .count = 1 },
		.output = output,
		.context = spec->progress,
		.on_progress = spec->progress ? show_progress : NULL,
	};
	auto_record struct record reduced = { 0 };
	auto_error struct error err = { 0 };

	if (!needs_narrowing(&comparison->found))
		return;
	if (other->bug->script && other->settings->seed != NO_SEED)
		minimize_script(&reduced, runner, &reduction, &err);
	if (spec->progress)
		spec->progress->update(spec->progress, NULL, 0, 0);
	comparison->other_trials += reduced.trials;
	if (reduced.minimized && reduced.cells.count > 2)
		take_result(comparison, &reduced);
	else
		strv_add(&comparison->notes,
			 _("no reproduction was written: the script could not be reduced"));
	if (err.message)
		strv_add(&comparison->notes, err.message);
}

void divergence_offer_commands(struct record *record, const char *script)
{
	const struct cell *reference = &record->cells.items[SIDE_REFERENCE];
	const struct cell *other = &record->cells.items[SIDE_OTHER];
	const struct recorded_case *bug = &record->first_case;

	if (!record->comparison->divergence || !script || record->next)
		return;

	auto_free char *bisect = command_to_bisect(reference, other, script, bug);
	auto_free char *minimize = command_to_minimize(reference, other, script, bug);

	if (bisect)
		record->next = xformat(_("find the release that brought it: %s"), bisect);
	if (needs_narrowing(record->comparison) &&
	    streq(reference->environment.name, other->environment.name))
		record_note(record, "to find the lines inside that matter, add -o FILE, or run: %s",
			    minimize);
}
