#include "unit.h"

#include "bundle/comparison.h"

/* A bug that was recorded on one Python, and a clean run in the operator's image of another. */
struct clean_replay {
	struct recorded_sandbox sandbox;
	struct manifest manifest;
	struct cell cell;
	struct trial_settings settings;
	struct recipe recipe;
	struct catalog_entry image;
	struct replay_spec spec;
};

static void clean_replay_init(struct clean_replay *out)
{
	*out = (struct clean_replay){
		.sandbox = { .gpus = "none" },
		.manifest.run = { .verdict = VERDICT_REPRODUCED,
				  .runs = 1,
				  .reproduced = 1,
				  .environment.python = "3.11.9",
				  .sandbox = &out->sandbox },
		.cell = { .verdict = VERDICT_NOT_REPRODUCED,
			  .runs = 1,
			  .environment.python = "3.14.0" },
		.spec = { .settings = &out->settings,
			  .recipe = &out->recipe,
			  .entry = &out->image },
	};
}

static enum replay_state state_of(const struct clean_replay *replay)
{
	struct replay_result result = { 0 };
	auto_strv struct strv notes = { 0 };

	replay_compare(&result, &notes, &replay->cell, &replay->manifest, &replay->spec);

	enum replay_state state = result.state;

	value_clear(&replay_result_type, &result);
	return state;
}

/* The state of that replay, once `change` is made to it. */
#define STATE_WITH(change) (clean_replay_init(&replay), (change), state_of(&replay))

TEST(a_clean_replay_is_a_fix_only_if_nothing_else_explains_it)
{
	struct clean_replay replay;
	const struct strv mount = { .items = (char *[]){ "--mount ...:/data", NULL }, .len = 1 };

	assert_int_equal(STATE_WITH((void)0), REPLAY_FIXED);
	assert_int_equal(STATE_WITH(replay.manifest.unchecked = true), REPLAY_UNKNOWN);
	assert_int_equal(STATE_WITH(replay.sandbox.gpus = "all"), REPLAY_UNKNOWN);
	assert_int_equal(STATE_WITH(replay.sandbox.network = true), REPLAY_UNKNOWN);
	assert_int_equal(STATE_WITH(replay.sandbox.network = replay.settings.network = true),
			 REPLAY_FIXED);
	assert_int_equal(STATE_WITH(replay.manifest.lacks = mount), REPLAY_UNKNOWN);
	assert_int_equal(STATE_WITH(replay.manifest.run.runs = 20), REPLAY_UNKNOWN);
	assert_int_equal(STATE_WITH(replay.cell.seed = 9), REPLAY_UNKNOWN);
	assert_int_equal(STATE_WITH(replay.cell.environment.python = "3.11.9"), REPLAY_CHANGED);
	assert_int_equal(STATE_WITH(replay.spec.entry = NULL), REPLAY_CHANGED);
}

TEST(other_replays_are_compared_by_their_verdicts)
{
	struct clean_replay replay;

	assert_int_equal(STATE_WITH(replay.cell.verdict = VERDICT_REPRODUCED), REPLAY_STILL_THERE);
	assert_int_equal(STATE_WITH(replay.cell.verdict = VERDICT_DIFFERENT_FAILURE),
			 REPLAY_CHANGED);
	assert_int_equal(STATE_WITH(replay.cell.verdict = VERDICT_INCONCLUSIVE), REPLAY_UNKNOWN);
	assert_int_equal(STATE_WITH(replay.manifest.run.verdict = VERDICT_NOT_REPRODUCED),
			 REPLAY_SAME);
	assert_int_equal(STATE_WITH(replay.manifest.run.verdict = VERDICT_INCONCLUSIVE),
			 REPLAY_CHANGED);
}
