#include "diagnose/variations.h"

#include "diagnose/clean.h"

static bool uses_gpu(const struct diagnosis *diagnosis, const struct cell *cell)
{
	(void)diagnosis;
	return cell_had_gpu(cell);
}

static bool uses_workers(const struct diagnosis *diagnosis, const struct cell *cell)
{
	static struct pattern workers = {
		.source =
			"\\bnum_workers\\s*=(?!\\s*0\\b)|DataLoader worker|dataloader_iter\\.py|_utils/worker\\.py"
	};
	const char *stacks = cell->failure ? cell->failure->stacks : NULL;

	return pattern_matches(&workers, str_text(&diagnosis->bug.text)) ||
	       pattern_matches(&workers, str_text(&cell->errors)) ||
	       (stacks && pattern_matches(&workers, stacks));
}

static bool uses_threads(const struct diagnosis *diagnosis, const struct cell *cell)
{
	(void)cell;
	return diagnosis->subject && project_leading(&diagnosis->host->sought);
}

static const struct variation {
	enum cell_role role;
	const char *name;
	bool (*applies)(const struct diagnosis *, const struct cell *with_bug);
	const char *variables; /* between spaces */
} variations[] = {
	{ CELL_ROLE_CPU, "cpu", uses_gpu, "" },
	{ CELL_ROLE_NO_WORKERS, N_("no-workers"), uses_workers, "REPRO_NO_WORKERS=1" },
	{ CELL_ROLE_ONE_THREAD, N_("one-thread"), uses_threads,
	  "OMP_NUM_THREADS=1 MKL_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 CPU_NUM=1" },
};

/* The variations, and last the newest release. */
#define MOST_IN_BATCH (COUNT(variations) + 1)

struct batch {
	struct experiment experiments[MOST_IN_BATCH];
	enum cell_role roles[MOST_IN_BATCH];
	size_t count;
};

static bool is_import_error(const struct recorded_failure *failure)
{
	return failure &&
	       (streq(failure->type, "ImportError") || streq(failure->type, "ModuleNotFoundError"));
}

static void add_variations(struct batch *batch, const struct diagnosis *diagnosis,
			   const struct experiment *shown)
{
	const struct cell *with_bug = record_main_cell(diagnosis->record);

	/* No variation can bring a missing name back. */
	if (is_import_error(with_bug->failure) || shown->restored.len)
		return;
	for (const struct variation *variation = variations;
	     variation < variations + COUNT(variations); variation++) {
		struct experiment *experiment = &batch->experiments[batch->count];

		if (!variation->applies(diagnosis, with_bug))
			continue;
		*experiment = (struct experiment){
			.name = _(variation->name),
			.environment = shown->environment,
			.seeds = diagnosis_enough_seeds(diagnosis),
			.on_cpu = variation->role == CELL_ROLE_CPU,
		};
		strv_add_all(&experiment->variables, &shown->variables);
		strv_add_split(&experiment->variables, variation->variables, " ");
		batch->roles[batch->count++] = variation->role;
	}
}

void variations_try(struct diagnosis *diagnosis, const struct experiment *shown,
		    struct env_spec *newest)
{
	struct cell cells[MOST_IN_BATCH];
	struct batch batch = { 0 };

	if (diagnosis->interrupted)
		return;
	add_variations(&batch, diagnosis, shown);
	if (newest) {
		batch.experiments[batch.count] = (struct experiment){
			.name = _("newest"),
			.environment = newest,
			.seeds = diagnosis_enough_seeds(diagnosis),
		};
		batch.roles[batch.count++] = CELL_ROLE_NEWEST;
	}
	if (batch.count)
		experiments_run(cells, diagnosis, batch.experiments, batch.count);
	for (size_t i = 0; i < batch.count; i++) {
		if (batch.roles[i] == CELL_ROLE_NEWEST)
			clean_add_missing(&cells[i], newest, diagnosis, &batch.experiments[i],
					  false);
		diagnosis_keep(diagnosis, batch.roles[i], &cells[i]);
		experiment_clear(&batch.experiments[i]);
	}
}
