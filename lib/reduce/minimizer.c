#include "reduce/minimizer.h"

#include "base/file.h"
#include "reduce/lines.h"

/* The result appears in mid-search, and must not change what the script sees of its folder. */
static void hide_new_output(struct bug_case *bug, const char *output)
{
	auto_free char *parent = path_parent(output), *folder = realpath(parent, NULL);
	auto_free char *existing = realpath(output, NULL);

	if (existing || !folder || !bug->folder)
		return;

	auto_free char *path = path_join(folder, path_name(output));
	const char *inside = path_within(path, bug->folder);

	if (inside)
		map_set(&bug->changed_files, inside, NULL);
}

void minimizer_init(struct minimizer *out, struct runner *runner, const struct minimizer_spec *spec)
{
	*out = (struct minimizer){ .spec = spec,
				   .runner = runner,
				   .bug = *spec->bug,
				   .best = lines_candidate(str_text(&spec->bug->text)),
				   .seed = spec->seeds.first,
				   .tries = 1,
				   .began = now_ms(),
				   .step = _("starting") };
	out->original_tokens = out->best->tokens;
	out->bug.command = (struct strv){ 0 };
	strv_add_all(&out->bug.command, &spec->bug->command);
	out->bug.changed_files = (struct map){ 0 };
	hide_new_output(&out->bug, spec->output);
}

void confirmation_clear(struct confirmation *cells)
{
	cell_clear(&cells->bad);
	cell_clear(&cells->good);
}

void minimizer_clear(struct minimizer *minimizer)
{
	pool_clear(&minimizer->bad);
	pool_clear(&minimizer->good);
	editor_clear(&minimizer->editor);
	opening_clear(&minimizer->opening);
	env_spec_clear(&minimizer->bad_environment);
	env_spec_clear(&minimizer->good_environment);
	candidate_release(&minimizer->search.current);
	candidate_release(&minimizer->lightest);
	candidate_release(&minimizer->fallback);
	candidate_release(&minimizer->best);
	confirmation_clear(&minimizer->best_cells);
	map_clear(&minimizer->bug.changed_files);
	strv_clear(&minimizer->bug.command);
	strv_clear(&minimizer->cures);
	strv_clear(&minimizer->notes);
	value_clear(POINTER_TO(&divergence_type), &minimizer->divergence);
	map_clear(&minimizer->differing);
	free(minimizer->traced);
}

bool has_good(const struct minimizer *minimizer)
{
	return minimizer->spec->good.environment != NULL;
}

bool bug_is_hang(const struct minimizer *minimizer)
{
	return minimizer->original.kind == FAILURE_TIMEOUT;
}

bool budget_is_spent(const struct minimizer *minimizer)
{
	int64_t budget_ms = minimizer->spec->budget_ms;

	return budget_ms && now_ms() - minimizer->began >= budget_ms;
}

int64_t minimizer_trials(const struct minimizer *minimizer)
{
	return minimizer->first_trials + minimizer->bad.trials + minimizer->good.trials;
}

void minimizer_report(const struct minimizer *minimizer)
{
	const struct minimizer_spec *spec = minimizer->spec;
	const struct minimize_progress progress = { .step = minimizer->step,
						    .tokens = minimizer->search.current->tokens,
						    .trials = minimizer_trials(minimizer),
						    .elapsed_ms = now_ms() - minimizer->began };

	if (spec->on_progress)
		spec->on_progress(spec->context, &progress);
}
