#include "survey/differences.h"

#include <sys/param.h>

#include "base/text.h"
#include "survey/printed.h"

#define MOST_DIFFERENCES 3
#define MOST_RERUNS 4
/* How far back a cell's counterpart is looked for. */
#define MOST_STEPS_BACK 100
#define LONGEST_SHOWN 200

struct finder {
	struct record *record;
	const struct matrix *matrix;
	struct runner *runner;
	bool may_rerun;
	int reruns;
	struct map unsteady; /* the values that changed in a rerun, named by name_value() */
};

/* A cell with what it printed. */
struct side {
	const struct cell *cell;
	struct printouts printouts;
};

static void side_init(struct side *out, const struct cell *cell)
{
	out->cell = cell;
	printouts_read(&out->printouts, &cell->output, cell->truncated);
}

static void side_clear(struct side *side)
{
	printouts_clear(&side->printouts);
}

/* The same for a value that one script prints at one place, in each time round its loops. */
static char *name_value(const struct cell *cell, const struct printout *printout, size_t index)
{
	const char *key = printout->key;
	/* Lines with no label have nothing in common. */
	size_t len = *key == ' ' ? strlen(key) : strcspn(key, " ");

	return xformat("%lld %.*s %zu", (long long)cell->case_index, (int)len, key, index);
}

/* Whether `text` is the version, or its first parts. */
static bool starts_version(const char *version, const char *text)
{
	const char *rest = version ? after_prefix(version, text) : NULL;

	return rest && strchr(text, '.') && (!*rest || *rest == '.');
}

/* Whether each cell only printed its own version of something, or its own --vary setting. */
static bool are_echoes(const struct cell *a, const char *one, const struct cell *b,
		       const char *other)
{
	const struct map *packages = &a->environment.packages;

	map_foreach(name, &a->vary)
		if (streq(map_get(&a->vary, name), one) && streq(map_get(&b->vary, name), other))
			return true;
	map_foreach(name, packages)
		if (starts_version(map_get(packages, name), one) &&
		    starts_version(map_get(&b->environment.packages, name), other))
			return true;
	return starts_version(a->environment.python, one) &&
	       starts_version(b->environment.python, other);
}

/* Append the name of each value that differs. One that the other line lacks differs too. */
static void list_unequal(struct strv *out, const struct cell *a, const struct printout *one,
			 const struct cell *b, const struct printout *other)
{
	char **ours = one->values.items, **theirs = other->values.items;
	size_t common = MIN(one->values.len, other->values.len);

	for (size_t i = 0; i < MAX(one->values.len, other->values.len); i++)
		if (i >= common || !(printed_values_agree(ours[i], theirs[i]) ||
				     are_echoes(a, ours[i], b, theirs[i])))
			strv_add_owned(out, name_value(a, one, i));
}

/* The first printout of `a` with a steady value that `b` prints otherwise; NULL if it has none. */
static const struct printout *first_difference(const struct finder *finder, const struct side *a,
					       const struct side *b)
{
	for (size_t i = 0; i < a->printouts.count; i++) {
		const struct printout *one =
			printouts_find(&a->printouts, a->printouts.items[i].key);
		const struct printout *other = one ? printouts_find(&b->printouts, one->key) : NULL;
		auto_strv struct strv names = { 0 };

		if (other)
			list_unequal(&names, a->cell, one, b->cell, other);
		strv_foreach(name, &names)
			if (!map_has(&finder->unsteady, *name))
				return one;
	}
	return NULL;
}

/* Run a cell again, and note the values that change. Returns whether it ended as before. */
static bool learn_unsteady(struct finder *finder, const struct side *first)
{
	struct cell_request request =
		finder->matrix->requests[first->cell - finder->record->cells.items];
	struct trial_settings settings = *request.settings;
	auto_cell struct cell cell = { 0 };
	CLEANUP(side_clear) struct side again = { 0 };

	settings.seed = first->cell->seed;
	settings.unreviewed = true;
	request.settings = &settings;
	request.seeds = (struct seeds){ 0 };
	request.is_unannounced = true;
	runner_run(&cell, finder->runner, &request, 1);
	finder->reruns++;
	finder->record->trials += cell.trials;
	side_init(&again, &cell);
	for (size_t i = 0; i < first->printouts.count; i++) {
		const struct printout *one = &first->printouts.items[i];
		const struct printout *other = printouts_find(&again.printouts, one->key);
		auto_strv struct strv names = { 0 };

		if (other)
			list_unequal(&names, first->cell, one, first->cell, other);
		strv_foreach(name, &names)
			map_set(&finder->unsteady, *name, NULL);
	}
	return cell.verdict != VERDICT_INCONCLUSIVE;
}

static void add_difference(struct finder *finder, const struct side *reference,
			   const struct side *other, const struct printout *printout)
{
	struct record *record = finder->record;
	const struct strv *scripts = finder->matrix->spec.scripts;

	*APPEND(record->printed_differences,
		record->printed_difference_count) = (struct printed_difference){
		.reference = reference->cell - record->cells.items,
		.other = other->cell - record->cells.items,
		.script = scripts->len ? xstrdup(scripts->items[MAX(other->cell->case_index, 0)])
				       : NULL,
		.reference_line = text_one_line(printout->text, LONGEST_SHOWN),
		.other_line = text_one_line(printouts_find(&other->printouts, printout->key)->text,
					    LONGEST_SHOWN),
	};
}

static void compare_cells(struct finder *finder, const struct cell *earlier,
			  const struct cell *later)
{
	CLEANUP(side_clear) struct side reference = { 0 }, other = { 0 };

	if (streq(str_text(&earlier->output), str_text(&later->output)))
		return;
	side_init(&reference, earlier);
	side_init(&other, later);
	if (!first_difference(finder, &reference, &other) ||
	    (finder->may_rerun && !learn_unsteady(finder, &reference)))
		return;

	const struct printout *printout = first_difference(finder, &reference, &other);

	if (printout)
		add_difference(finder, &reference, &other, printout);
}

/* With no seed, any value may be luck. A script that was stopped printed only as far as it came. */
static bool can_be_compared(const struct cell *cell)
{
	return cell->verdict != VERDICT_INCONCLUSIVE && cell->seed != NO_SEED &&
	       !(cell->failure && cell->failure->kind == FAILURE_TIMEOUT);
}

static size_t count_other_settings(const struct cell *a, const struct cell *b)
{
	size_t count = 0;

	map_foreach(name, &a->vary)
		count += !same_or_both_null(map_get(&a->vary, name), map_get(&b->vary, name));
	return count;
}

/* 0 for the same environment; else how many of its image and its requirements are others. */
static size_t count_other_parts(const struct env_spec *a, const struct env_spec *b)
{
	size_t count = a->entry != b->entry;

	strv_foreach(requirement, &a->recipe.requirements)
		count += !strv_has(&b->recipe.requirements, *requirement);
	return count;
}

/* The nearest earlier cell that is unlike this one only in its environment, or only in a setting.
 */
static const struct cell *find_counterpart(const struct finder *finder, size_t index,
					   bool by_environment)
{
	const struct cell *cell = &finder->record->cells.items[index];
	const struct cell_request *requests = finder->matrix->requests;

	for (size_t back = 1; back <= MIN(index, MOST_STEPS_BACK); back++) {
		const struct cell *earlier = cell - back;

		if (can_be_compared(earlier) && earlier->seed == cell->seed &&
		    earlier->case_index == cell->case_index &&
		    count_other_settings(earlier, cell) == !by_environment &&
		    count_other_parts(requests[index - back].environment,
				      requests[index].environment) == by_environment)
			return earlier;
	}
	return NULL;
}

static bool has_enough(const struct finder *finder)
{
	return finder->record->printed_difference_count == MOST_DIFFERENCES ||
	       finder->reruns == MOST_RERUNS || runner_was_stopped(finder->runner);
}

static void compare_neighbours(struct finder *finder, bool by_environment)
{
	const struct cells *cells = &finder->record->cells;

	for (size_t i = 1; i < cells->count && !has_enough(finder); i++) {
		const struct cell *earlier = find_counterpart(finder, i, by_environment);

		if (earlier && can_be_compared(&cells->items[i]))
			compare_cells(finder, earlier, &cells->items[i]);
	}
}

void differences_find(struct record *record, const struct matrix *matrix, struct runner *runner,
		      bool may_rerun)
{
	struct finder finder = {
		.record = record, .matrix = matrix, .runner = runner, .may_rerun = may_rerun
	};

	compare_neighbours(&finder, true);
	compare_neighbours(&finder, false);
	map_clear(&finder.unsteady);
}
