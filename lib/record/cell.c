#include "record/cell.h"

#include "engine/engine.h"
#include "env/recipe.h"
#include "privacy/finds.h"

static const char *name_verdict(int value)
{
	return verdict_name(value);
}

const struct type verdict_type =
	ENUM_TYPE(name_verdict, VERDICT_INCONCLUSIVE + 1, VERDICT_INCONCLUSIVE);

static const char *name_cause(int value)
{
	return cause_name(value);
}

static const struct type cause_type = ENUM_TYPE(name_cause, CAUSE_COUNT, CAUSE_NONE);

const char *cell_role_name(enum cell_role value)
{
	static const char *const names[CELL_ROLE_COUNT] = {
		[CELL_ROLE_CLEAN] = "clean",	       [CELL_ROLE_CULPRIT] = "culprit",
		[CELL_ROLE_NEWEST] = "newest",	       [CELL_ROLE_CPU] = "cpu",
		[CELL_ROLE_NO_WORKERS] = "no-workers", [CELL_ROLE_ONE_THREAD] = "one-thread",
		[CELL_ROLE_CLAIMED] = "claimed",       [CELL_ROLE_NEAREST] = "nearest",
		[CELL_ROLE_WORKS] = "works",	       [CELL_ROLE_GIVEN] = "given",
		[CELL_ROLE_DATED] = "dated",	       [CELL_ROLE_OTHER] = "other",
	};

	return names[value];
}

static const char *name_cell_role(int value)
{
	return cell_role_name(value);
}

const struct type cell_role_type = ENUM_TYPE(name_cell_role, CELL_ROLE_COUNT, CELL_ROLE_NONE);

/* clang-format off */
static const struct type recorded_cause_type = STRUCT_TYPE(struct recorded_cause,
	FIELD_OF("id", struct recorded_cause, id, &cause_type, 0),
	FIELD(struct recorded_cause, text, 0));

const struct type recorded_seeding_type = STRUCT_TYPE(struct recorded_seeding,
	FIELD(struct recorded_seeding, entropy, 0),
	FIELD(struct recorded_seeding, addresses, 0),
	FIELD(struct recorded_seeding, missed_draws, 0),
	FIELD(struct recorded_seeding, deterministic, 0));

static const struct type seed_outcome_type = STRUCT_TYPE(struct seed_outcome,
	FIELD_OF("verdict", struct seed_outcome, verdict, &verdict_type, 0),
	FIELD(struct seed_outcome, summary, NULLABLE),
	FIELD(struct seed_outcome, count, 0),
	FIELD(struct seed_outcome, seed, NULLABLE));

static const struct type printed_secret_type = STRUCT_TYPE(struct printed_secret,
	FIELD(struct printed_secret, stream, 0),
	FIELD(struct printed_secret, start, 0),
	FIELD(struct printed_secret, length, 0));

static const struct type secret_mark_type = STRUCT_TYPE(struct secret_mark,
	FIELD(struct secret_mark, length, 0),
	FIELD(struct secret_mark, quick, 0),
	FIELD(struct secret_mark, hash, 0));

const struct type cell_type = STRUCT_TYPE(struct cell,
	FIELD_OF("environment", struct cell, environment, &recorded_environment_type, 0),
	FIELD(struct cell, script, NULLABLE),
	FIELD(struct cell, seed, NULLABLE),
	FIELD(struct cell, seeded, 0),
	FIELD_OF("seeding", struct cell, seeding, &recorded_seeding_type, 0),
	FIELD(struct cell, vary, 0),
	FIELD(struct cell, unused_mode, NULLABLE | OPTIONAL),
	FIELD(struct cell, env, 0),
	FIELD_OF("verdict", struct cell, verdict, &verdict_type, 0),
	FIELD(struct cell, runs, 0),
	FIELD(struct cell, trials, 0),
	FIELD(struct cell, reproduced, 0),
	FIELD_OF("failing_seeds", struct cell, failing_seeds, LIST_OF(&integer_type), 0),
	FIELD_OF("failure", struct cell, failure, POINTER_TO(&recorded_failure_type), 0),
	FIELD_OF("cause", struct cell, cause, POINTER_TO(&recorded_cause_type), 0),
	FIELD(struct cell, evidence, 0),
	FIELD(struct cell, notes, 0),
	FIELD(struct cell, next, NULLABLE),
	FIELD(struct cell, duration_ms, 0),
	FIELD_OF("nan_origin", struct cell, nan_origin, POINTER_TO(&nan_origin_type), OPTIONAL),
	FIELD_OF("memory", struct cell, memory, POINTER_TO(&recorded_memory_type), OPTIONAL),
	FIELD_OF("work", struct cell, work, POINTER_TO(&work_time_type), OPTIONAL),
	FIELD_OF("timing", struct cell, timing, POINTER_TO(&timing_type), OPTIONAL),
	FIELD_OF("divergence", struct cell, divergence, POINTER_TO(&divergence_type), OPTIONAL),
	FIELD_OF("sandbox", struct cell, sandbox, POINTER_TO(&recorded_sandbox_type), 0),
	FIELD_AS("stdout", struct cell, output, 0),
	FIELD_AS("stderr", struct cell, errors, 0),
	FIELD(struct cell, truncated, 0),
	FIELD_OF("secret_marks", struct cell, secret_marks, LIST_OF(&secret_mark_type), OPTIONAL),
	FIELD_OF("printed_secrets", struct cell, printed_secrets, LIST_OF(&printed_secret_type), OPTIONAL),
	FIELD(struct cell, warm_runs, NULLABLE | OPTIONAL),
	FIELD_OF("outcomes", struct cell, outcomes, POINTER_TO(LIST_OF(&seed_outcome_type)), OPTIONAL),
	FIELD_AS("case", struct cell, case_index, NULLABLE | OPTIONAL),
	FIELD_OF("role", struct cell, role, &cell_role_type, OPTIONAL),
	FIELD(struct cell, resumed, OPTIONAL));
/* clang-format on */

json_t *cell_to_json(const struct cell *cell)
{
	return value_to_json(&cell_type, cell);
}

void cell_from_json(struct cell *out, const json_t *json)
{
	value_from_json(out, &cell_type, json);
}

void cell_copy(struct cell *out, const struct cell *cell)
{
	value_copy(out, &cell_type, cell);
}

struct cell cell_take(struct cell *cell)
{
	struct cell taken = *cell;

	*cell = (struct cell){ 0 };
	return taken;
}

void cell_clear(struct cell *cell)
{
	value_clear(&cell_type, cell);
}

enum cause cell_cause(const struct cell *cell)
{
	return cell && cell->cause ? cell->cause->id : CAUSE_NONE;
}

const char *cell_line(const struct cell *cell)
{
	if (!cell)
		return "";
	if (cell->cause)
		return cell->cause->text;
	if (cell->failure)
		return cell->failure->summary;
	if (cell->evidence.len && cell->verdict == VERDICT_REPRODUCED)
		return cell->evidence.items[0];
	return "";
}

bool cell_was_cut_short(const struct cell *cell)
{
	enum cause cause = cell_cause(cell);

	return engine_is_lost(cause) || cause == CAUSE_INTERRUPTED || cause == CAUSE_SANDBOX ||
	       cause == CAUSE_GUEST_FAULT || cause == CAUSE_EVICTED;
}

bool cell_had_no_engine(const struct cell *cell)
{
	return engine_is_lost(cell_cause(cell)) && !cell->environment.engine_product;
}

bool cell_had_gpu(const struct cell *cell)
{
	return cell && cell->sandbox && *cell->sandbox->gpus && !streq(cell->sandbox->gpus, "none");
}

void cell_list_withheld(struct strv *names, const struct cell *cell)
{
	map_foreach(name, &cell->env) {
		const char *value = map_get(&cell->env, name);
		/* --vary unsets a variable with an empty value. */
		bool was_unset = streq(map_get(&cell->vary, name), "");

		if ((!value && !was_unset) || streq(value, REMOVED))
			strv_add(names, name);
	}
}

void cell_add_stand_ins(struct cell *cell)
{
	auto_strv struct strv names = { 0 };

	cell_list_withheld(&names, cell);
	strv_foreach(name, &names)
		map_set(&cell->env, *name, REMOVED);
}

/* A bundle stores these words, and a replay compares them, so they are not translated. */
void cell_list_unrecorded(struct strv *out, const struct cell *cell)
{
	auto_strv struct strv variables = { 0 };

	strv_foreach(requirement, &cell->environment.pip.requirements) {
		auto_free char *package = requirement_name(*requirement);

		if (!requirement_is_plain(*requirement))
			strv_add_owned(out, xformat("--with (a file or URL of %s)", package));
	}
	cell_list_withheld(&variables, cell);
	strv_foreach(name, &variables)
		strv_add_owned(out, xformat(UNRECORDED_VARIABLE, *name));
	if (cell->environment.project)
		strv_add_format(out, "--project ...@%s", cell->environment.project->commit);
	if (!cell->sandbox)
		return;
	if (cell->sandbox->workspace.downloads)
		strv_add(out, "--downloads");
	strv_foreach(target, &cell->sandbox->workspace.mounts)
		strv_add_owned(out, xformat("--mount ...:%s", *target));
}

void vary_describe(struct strv *out, const struct map *vary)
{
	map_foreach(name, vary) {
		const char *value = map_get(vary, name);

		if (value && *value)
			strv_add_owned(out, xformat("%s=%s", name, value));
		else
			strv_add_owned(out, xformat(_("%s unset"), name));
	}
}
