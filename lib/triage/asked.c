#include "triage/asked.h"

#include "runner/identity.h"
#include "trial/mode.h"

static bool is_same_environment(const struct env_spec *one, const struct env_spec *other)
{
	return same_or_both_null(one->label, other->label) &&
	       streq(identity_of_environment(one).hex, identity_of_environment(other).hex);
}

static bool is_same_run(const struct asked_cell *asked, const struct cell_request *request)
{
	return asked->request.bug == request->bug &&
	       asked->request.seeds.first == request->seeds.first &&
	       same_or_both_null(settings_mode(&asked->settings),
				 settings_mode(request->settings)) &&
	       is_same_environment(&asked->environment, request->environment);
}

/* Whether a finished cell tells all that the request's seeds would. This holds for its own request.
 */
static bool has_enough_seeds(const struct asked_cell *asked, const struct cell_request *request)
{
	const struct cell *cell = &asked->cell;

	if (cell->runs >= request->seeds.count)
		return true;
	/* It stopped at the bug, which is too early only if the request is to tell how rare that
	 * is. */
	if (asked->request.until_reproduced && cell->reproduced)
		return request->until_reproduced;
	/* What kept it from its own seeds, such as a failed installation, would stop more seeds
	 * too. */
	return cell->runs < asked->request.seeds.count;
}

const struct asked_cell *asked_cells_find_or_add(struct asked_cells *all,
						 const struct cell_request *request,
						 bool keeps_environment)
{
	for (size_t i = 0; i < all->count; i++) {
		const struct asked_cell *asked = all->items[i];

		if (!is_same_run(asked, request))
			continue;
		if (i >= all->finished)
			return NULL;
		if (has_enough_seeds(asked, request))
			return asked;
	}

	struct asked_cell *added = xcalloc(1, sizeof(*added));

	*added = (struct asked_cell){ .request = *request, .keeps_environment = keeps_environment };
	settings_copy_in_mode(&added->settings, request->settings, NULL);
	env_spec_copy(&added->environment, request->environment);
	added->request.environment = &added->environment;
	added->request.settings = &added->settings;
	*APPEND(all->items, all->count) = added;
	return NULL;
}

bool asked_cells_run(struct asked_cells *all, struct runner *runner)
{
	size_t count = all->count - all->finished;

	if (!count)
		return false;

	struct asked_cell **waiting = all->items + all->finished;
	auto_free struct cell_request *requests = xcalloc(count, sizeof(*requests));
	auto_free struct cell *cells = xcalloc(count, sizeof(*cells));

	for (size_t i = 0; i < count; i++)
		requests[i] = waiting[i]->request;
	runner_run(cells, runner, requests, count);
	for (size_t i = 0; i < count; i++)
		waiting[i]->cell = cell_take(&cells[i]);
	all->finished = all->count;
	return true;
}

int64_t asked_cells_trials(const struct asked_cells *all)
{
	int64_t trials = 0;

	for (size_t i = 0; i < all->finished; i++)
		trials += all->items[i]->cell.trials;
	return trials;
}

void asked_cells_release(const struct asked_cells *all, struct runner *runner)
{
	/* Images stay, since other issues' environments are built on them. */
	for (size_t i = 0; i < all->finished; i++)
		if (!all->items[i]->keeps_environment)
			runner_release(runner, &all->items[i]->environment, true);
}

void asked_cells_clear(struct asked_cells *all)
{
	for (size_t i = 0; i < all->count; i++) {
		env_spec_clear(&all->items[i]->environment);
		settings_copy_clear(&all->items[i]->settings);
		cell_clear(&all->items[i]->cell);
		free(all->items[i]);
	}
	free(all->items);
	*all = (struct asked_cells){ 0 };
}
