#include "internal.h"

static bool uses_workers(const struct diagnosis *d, const json_t *cell)
{
	static struct pattern workers = {
		.source =
			"\\bnum_workers\\s*=(?!\\s*0\\b)|DataLoader worker|dataloader_iter\\.py|_utils/worker\\.py"
	};

	return pattern_matches(&workers, str_text(&d->bug.text)) ||
	       pattern_matches(&workers, json_get_text(cell, "stderr")) ||
	       pattern_matches(&workers, json_get_text(json_object_get(cell, "failure"), "stacks"));
}

static bool uses_threads(const struct diagnosis *d, const json_t *cell)
{
	(void)cell;
	return project_leading(&d->host->sought) && d->subject;
}

static bool uses_gpu(const struct diagnosis *d, const json_t *cell)
{
	(void)d;
	return old_record_cell_had_gpu(cell);
}

static const struct variation {
	const char *role;
	bool (*applies)(const struct diagnosis *, const json_t *cell);
	const char *env;
} variations[] = {
	{ "cpu", uses_gpu, "" },
	{ "no-workers", uses_workers, "REPRO_NO_WORKERS=1" },
	{ "one-thread", uses_threads,
	  "OMP_NUM_THREADS=1 MKL_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 CPU_NUM=1" },
};

void variations_try(struct diagnosis *d, const struct setting *shown)
{
	const json_t *cell = old_record_main_cell(d->record);
	const char *type = json_get_string(json_object_get(cell, "failure"), "type");

	/* None of these can bring a missing name back. */
	if (streq(type, "ImportError") || streq(type, "ModuleNotFoundError") || shown->restored.len)
		return;
	for (const struct variation *one = variations;
	     one < variations + COUNT(variations) && !d->interrupted; one++) {
		CLEANUP(setting_clear)
		struct setting setting = { .venue = shown->venue, .on_cpu = !*one->env };

		if (!one->applies(d, cell))
			continue;
		strv_add_all(&setting.env, &shown->env);
		strv_add_split(&setting.env, one->env, " ");
		diagnosis_keep(d, one->role,
			       diagnosis_run(d, one->role, &setting, diagnosis_seeds(d)));
	}
}
