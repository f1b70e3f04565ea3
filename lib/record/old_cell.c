/* One trial as a cell of the record. */
#include "record/old.h"

#include "base/units.h"
#include "policy/gpu.h"
#include "privacy/variables.h"

#define put json_object_set_new

static json_t *number_or_null(int64_t number)
{
	return number < 0 ? json_null() : json_integer(number);
}

static json_t *describe_frames(const struct signature *signature)
{
	json_t *frames = must(json_array());

	for (size_t i = 0; signature && i < signature->frame_count; i++) {
		const struct frame *frame = &signature->frames[i];

		json_array_append_new(frames,
				      json_pack("{so sI so so}", "file", json_text(frame->file),
						"line", (json_int_t)frame->line, "function",
						json_text(frame->function), "source",
						json_text(frame->source)));
	}
	return frames;
}

json_t *old_record_signature(const struct signature *signature)
{
	json_t *object = must(json_object());

	put(object, "kind", json_string(signature_kind_name(signature->kind)));
	put(object, "type", json_text(signature->type));
	put(object, "message", json_text(signature->message));
	put(object, "rest", json_text(str_text(&signature->rest)));
	put(object, "signal",
	    json_text(signature->signal ? signal_text(signature->signal).text : NULL));
	put(object, "frames", describe_frames(signature));
	put(object, "native_frames", json_texts(&signature->native));
	return object;
}

json_t *old_record_failure(const struct failure *failure, const struct observation *seen)
{
	bool is_exception = failure->kind == FAILURE_EXCEPTION;

	if (failure->kind == FAILURE_NONE)
		return json_null();

	json_t *object = must(json_object());
	put(object, "kind", json_string(failure_kind_name(failure->kind)));
	put(object, "summary", json_text(failure->summary));
	put(object, "type", json_text(is_exception ? failure->signature->type : NULL));
	put(object, "message", json_text(is_exception ? failure->signature->message : NULL));
	put(object, "signal",
	    json_text(failure->signal ? signal_text(failure->signal).text : NULL));
	put(object, "exit",
	    number_or_null(!seen->broken.message && seen->ending == ENDED_BY_EXIT ? seen->status
										  : -1));
	put(object, "frames",
	    describe_frames(failure->kind == FAILURE_EXIT ? NULL : failure->signature));
	put(object, "stacks", json_text(seen->stacks));
	return object;
}

static json_t *describe_requirements(const struct strv *requirements)
{
	auto_strv struct strv safe = { 0 };

	strv_foreach(requirement, requirements)
		strv_add_owned(&safe, without_credentials(*requirement));
	return json_texts(&safe);
}

static json_t *describe_layer(const struct environment *env, const struct recipe *asked)
{
	json_t *object = must(json_object());
	const json_t *installed = json_object_get(env->layer.manifest, "installed");

	put(object, "requirements", describe_requirements(&asked->requirements));
	put(object, "chosen", describe_requirements(&asked->chosen));
	put(object, "exclude_newer", json_text(asked->exclude_newer));
	put(object, "source_builds", json_boolean(asked->allow_source));
	put(object, "no_deps", json_boolean(asked->no_deps));
	if (asked->spares.len)
		json_object_set(object, "spares", json_object_get(env->layer.manifest, "spares"));
	put(object, "installed", installed ? json_deep_copy(installed) : json_object());
	return object;
}

static json_t *describe_environment(const struct trial_plan *plan, const struct trial *trial)
{
	const struct inventory *found = &trial->session.inventory;
	const struct environment *env = &trial->environment;
	const struct engine *engine = trial->engine;
	const struct image *image = &env->image;
	const char *chosen = plan->settings->engine;
	const char *wanted = chosen && !streq(chosen, ENGINE_FALLBACK) ? chosen : "docker";
	bool has_image = engine && engine->has_images && image->id;
	json_t *object = must(json_object());

	put(object, "name",
	    json_text(plan->environment->label ? plan->environment->label : env->name));
	put(object, "base", json_text(env->name));
	put(object, "engine", json_string(engine ? engine->name : wanted));
	put(object, "engine_product", json_text(engine ? engine->product : NULL));
	put(object, "engine_version", json_text(engine ? engine->version : NULL));
	put(object, "remote", json_boolean(engine && engine->is_remote));
	put(object, "image", json_text(env->pin.key));
	put(object, "digest",
	    json_text(!has_image      ? NULL
		      : image->digest ? image->digest
				      : image->id));
	put(object, "image_id", json_text(has_image ? image->id : NULL));
	put(object, "pinned", json_boolean(has_image && env->pin.ref.digest));
	put(object, "local_only", json_boolean(has_image && !image->digest));
	put(object, "pip", describe_layer(env, &plan->environment->recipe));
	put(object, "python", json_text(found->python));
	put(object, "interpreter", json_text(has_image ? found->interpreter : NULL));
	put(object, "packages", found->packages ? json_incref(found->packages) : json_object());
	put(object, "cuda", json_text(found->cuda));
	put(object, "driver_cuda", json_text(found->driver_cuda));
	put(object, "gpus", found->gpus ? json_incref(found->gpus) : json_array());
	return object;
}

bool record_is_secret(const char *setting)
{
	return variable_privacy(setting) == VARIABLE_SECRET;
}

json_t *old_record_variables(const struct strv *env)
{
	json_t *object = must(json_object());

	strv_foreach(setting, env) {
		auto_free char *name = xstrndup(*setting, strcspn(*setting, "="));

		put(object, name,
		    json_text(record_is_secret(*setting) || !strchr(*setting, '=')
				      ? NULL
				      : *setting + strlen(name) + 1));
	}
	return object;
}

static json_t *describe_workspace(const struct trial_settings *settings, const struct trial *trial)
{
	json_t *object = must(json_object()), *granted = must(json_array());

	for (size_t i = 0; i < settings->mounts.count; i++)
		json_array_append_new(granted, json_text(settings->mounts.items[i].target));
	put(object, "method", json_string("copy"));
	put(object, "copied_bytes", json_integer(trial->workspace.tree.bytes));
	put(object, "read_only", json_texts(&trial->workspace.read_only));
	put(object, "mounts", granted);
	put(object, "withheld_files", json_texts(&trial->workspace.credentials.withheld));
	put(object, "allowed_files", json_texts(&trial->workspace.credentials.let_in));
	put(object, "saved_to", json_text(settings->save));
	put(object, "saved_files", json_integer(trial->saved_files));
	return object;
}

/* What the guest found in force, not what was asked for. */
static json_t *describe_sandbox(const struct trial_settings *settings, const struct trial *trial)
{
	const struct str *facts = &trial->session.enforced;

	if (!facts->len)
		return json_null();

	auto_free char *gpus = gpu_request_text(&settings->gpus);
	int64_t open_files = trial->session.limits.open_files;
	bool has_route = wire_get_number(facts, "network", 1);
	json_t *object = must(json_object());

	put(object, "uid", json_integer(wire_get_number(facts, "uid", 0)));
	put(object, "capabilities", json_boolean(wire_get_number(facts, "capabilities", 1)));
	put(object, "network", json_boolean(has_route && !trial->session.cuts_network));
	put(object, "isolation",
	    json_text(trial->session.cuts_network ? "filter"
		      : has_route		  ? NULL
						  : "namespace"));
	put(object, "gpus", json_string(gpus));
	put(object, "timeout_ms", json_integer(trial->seen.limits.timeout_ms));
	put(object, "millicpus", number_or_null(wire_get_number(facts, "cpu_limit", -1)));
	put(object, "memory", number_or_null(wire_get_number(facts, "memory", -1)));
	put(object, "processes", number_or_null(wire_get_number(facts, "processes", -1)));
	put(object, "open_files",
	    number_or_null(trial->session.open_files ? trial->session.open_files : -1));
	put(object, "chosen_open_files",
	    number_or_null(open_files != USUAL_OPEN_FILES ? open_files : -1));
	put(object, "entrypoint", json_boolean(trial->session.wraps_commands));
	put(object, "scratch", json_integer(wire_get_number(facts, "scratch", 0)));
	put(object, "workspace", describe_workspace(settings, trial));
	return object;
}

json_t *old_record_output(const struct capture *capture)
{
	auto_str struct str text = { 0 };

	capture_text(&text, capture);
	return json_bytes(str_text(&text), text.len);
}

static json_t *gather_notes(const struct bug_case *bug, const struct trial *trial,
			    const struct judgement *judgement)
{
	auto_strv struct strv notes = { 0 };

	strv_add_all(&notes, &judgement->notes);
	trial_notes(&notes, trial);
	strv_add_all(&notes, &bug->notes);
	return json_texts(&notes);
}

json_t *old_record_cell(const struct trial_plan *plan, const struct trial *trial,
			const struct judgement *judgement)
{
	const struct trial_settings *settings = plan->settings;
	const struct error *obstacle = &judgement->obstacle;
	bool reproduced = judgement->verdict == VERDICT_REPRODUCED;
	json_t *cell = must(json_object()), *failing_seeds = must(json_array());

	if (reproduced && settings->seed != NO_SEED)
		json_array_append_new(failing_seeds, json_integer(settings->seed));
	put(cell, "environment", describe_environment(plan, trial));
	put(cell, "script", json_text(plan->bug->script));
	put(cell, "seed", number_or_null(settings->seed));
	put(cell, "seeded", json_texts(&trial->seeding.libraries));
	put(cell, "seeding",
	    json_pack("{sb sb sI sb}", "entropy", trial->seeding.entropy, "addresses",
		      trial->seeding.addresses, "missed_draws",
		      (json_int_t)trial->seeding.missed_draws, "deterministic",
		      settings->deterministic));
	put(cell, "vary", json_object());
	put(cell, "env", old_record_variables(&settings->env));
	put(cell, "verdict", json_string(verdict_name(judgement->verdict)));
	put(cell, "runs", json_integer(trial->ran));
	put(cell, "trials", json_integer(trial->ran));
	put(cell, "reproduced", json_integer(reproduced));
	put(cell, "failing_seeds", failing_seeds);
	put(cell, "failure", old_record_failure(&judgement->failure, &trial->seen));
	put(cell, "cause",
	    obstacle->message ? json_pack("{ss so}", "id", cause_name(obstacle->cause), "text",
					  json_text(obstacle->message))
			      : json_null());
	put(cell, "evidence", json_texts(&judgement->evidence));
	put(cell, "notes", gather_notes(plan->bug, trial, judgement));
	put(cell, "next", json_text(judgement->next));
	put(cell, "duration_ms", json_integer(trial->seen.duration_ms));
	put(cell, "sandbox", describe_sandbox(settings, trial));
	put(cell, "stdout", old_record_output(&trial->output[0]));
	put(cell, "stderr", old_record_output(&trial->output[1]));
	put(cell, "truncated",
	    json_boolean(capture_is_truncated(&trial->output[0]) ||
			 capture_is_truncated(&trial->output[1])));
	old_record_note_secrets(cell, plan, trial);
	return cell;
}
