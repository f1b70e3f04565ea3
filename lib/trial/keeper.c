#include "trial/keeper.h"

#include <sys/param.h>

/* What the tracer has found by then is kept. */
#define TRACED_PATIENCE(first_ms) ((first_ms)*5 + 20 * SECONDS)

/* Whether the second trial got as far as the first one's leak, and not just to loading its data. */
static bool came_as_far(const struct memory_curve *first, const struct memory_curve *second)
{
	for (size_t i = 0; i < second->count; i++)
		if (second->points[i].reserved >= first->points[first->count / 2].reserved)
			return true;
	return false;
}

/* The tracer's last word is about the latest growth. */
static void copy_last_keeper(struct facts *to, const struct facts *from)
{
	auto_str struct str line = { 0 };

	facts_foreach(fact, from) {
		if (fact->kind != FACT_KEEPER)
			continue;
		str_truncate(&line, 0);
		fact_write(&line, "keeper", fact->subject, fact->file, fact->line);
	}
	facts_read(to, line.data);
}

void keeper_find(struct trial *first, const struct trial_plan *plan)
{
	const struct observation *seen = &first->seen;
	struct trial_settings settings = *plan->settings;
	struct trial_plan traced = *plan;
	CLEANUP(trial_clear) struct trial second = { 0 };
	auto_strv struct strv env = { 0 };

	if (seen->runs_no_script || !seen->timeline.memory.count)
		return;
	strv_add_all(&env, &settings.env);
	strv_add(&env, "REPRO_KEEPER=1");
	settings.env = env;
	settings.save = NULL;
	settings.limits.timeout_ms =
		MIN(TRACED_PATIENCE(seen->duration_ms), 2 * seen->limits.timeout_ms);
	traced.settings = &settings;
	traced.on_output = NULL;
	traced.reviews = false;
	progress_notice(plan->progress,
			_("running the script again, to see what keeps the memory"));
	trial_run(&second, &traced);
	first->was_repeated |= second.ran;
	if (came_as_far(&seen->timeline.memory, &second.seen.timeline.memory))
		copy_last_keeper(&first->seen.facts, &second.seen.facts);
}
