#include "record/hinting.h"

/* Of a large matrix, which mostly repeats itself. */
#define MOST_KINDS 200
#define MOST_READ (64 * KIB) /* of each end of a stream */

static void add_ends(struct str *out, const char *text)
{
	size_t len = strlen(text), half = MOST_READ;

	if (len > 2 * half)
		str_add_format(out, "%.*s\n%s\n", (int)half, text, text + len - half);
	else if (len)
		str_add_format(out, "%s\n", text);
}

static bool fails_in_graph_mode_only(const struct cells *cells)
{
	bool in_graph = false, clean_otherwise = false;

	for (size_t i = 0; i < cells->count; i++) {
		const char *mode = map_get(&cells->items[i].vary, "mode");
		enum verdict verdict = cells->items[i].verdict;

		if (!mode)
			continue;
		if (streq(mode, "graph"))
			in_graph |= verdict == VERDICT_REPRODUCED;
		else if (verdict == VERDICT_NOT_REPRODUCED)
			clean_otherwise = true;
		else
			return false;
	}
	return in_graph && clean_otherwise;
}

static void hint_at(struct hints *hints, const struct cell *cell, bool graph_mode_only,
		    const struct hint_rules *rules, const struct catalog *catalog)
{
	const struct recorded_environment *environment = &cell->environment;
	const struct recorded_failure *failure = cell->failure;
	auto_str struct str output = { 0 };

	add_ends(&output, str_text(&cell->output));
	add_ends(&output, str_text(&cell->errors));
	if (failure && failure->stacks)
		add_ends(&output, failure->stacks);
	if (failure)
		add_ends(&output, failure->summary);
	if (cell->cause)
		add_ends(&output, cell->cause->text);

	struct situation situation = { .output = str_text(&output),
				       .failure_kind = failure ? failure->kind : FAILURE_NONE,
				       .versions = &environment->packages,
				       .graph_mode_only = graph_mode_only };

	gpu_fact_set(situation.gpu.cuda, environment->cuda);
	gpu_fact_set(situation.gpu.driver, environment->driver_cuda);
	if (environment->gpus.count)
		gpu_fact_set(situation.gpu.capability, environment->gpus.items[0].capability);
	hints_add_found(hints, rules, catalog, &situation);
}

/* The run on the host, as a cell that borrows from it. */
static struct cell host_as_cell(const struct recorded_host *host)
{
	return (struct cell){ .environment = { .packages = host->packages,
					       .cuda = host->cuda,
					       .driver_cuda = host->driver_cuda,
					       .gpus = host->gpus },
			      .failure = host->failure,
			      .output = host->output,
			      .errors = host->errors };
}

void record_add_hints(struct record *record, const struct hint_rules *rules,
		      const struct catalog *catalog)
{
	bool graph_mode_only = fails_in_graph_mode_only(&record->cells);
	auto_map struct map asked = { 0 };

	if (record->diagnosis) {
		const struct cell host = host_as_cell(&record->diagnosis->host);

		hint_at(&record->hints, &host, false, rules, catalog);
	}
	for (size_t i = 0; i < record->cells.count && map_size(&asked) < MOST_KINDS; i++) {
		const struct cell *cell = &record->cells.items[i];
		auto_free char *kind =
			xformat("%s %d %s", cell->environment.name, cell->verdict, cell_line(cell));

		/* Where the bug was seen, how another release fails is beside the point. */
		if (map_has(&asked, kind) || (cell->role && cell->verdict != record->verdict))
			continue;
		map_set(&asked, kind, NULL);
		hint_at(&record->hints, cell, graph_mode_only, rules, catalog);
	}
}
