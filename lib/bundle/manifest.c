#include "bundle/manifest.h"

#include "env/recipe.h"

#define MOST_ARGUMENTS 1000

/* These tables are all that a bundle can say of a run: a member that is not here stays at home. */

/* clang-format off */
static const struct type case_part = STRUCT_TYPE(struct recorded_case,
	FIELD(struct recorded_case, path, NULLABLE),
	FIELD(struct recorded_case, command, 0),
	FIELD_OF("expect", struct recorded_case, expect, &recorded_expectation_type, 0));

static const struct type packages_part = STRUCT_TYPE(struct recorded_packages,
	FIELD(struct recorded_packages, requirements, 0),
	FIELD(struct recorded_packages, chosen, 0),
	FIELD(struct recorded_packages, exclude_newer, NULLABLE),
	FIELD(struct recorded_packages, source_builds, 0),
	FIELD(struct recorded_packages, no_deps, 0),
	FIELD(struct recorded_packages, spares, OPTIONAL),
	FIELD(struct recorded_packages, installed, 0));

static const struct type environment_part = STRUCT_TYPE(struct recorded_environment,
	FIELD(struct recorded_environment, name, 0),
	FIELD(struct recorded_environment, base, 0),
	FIELD(struct recorded_environment, engine, 0),
	FIELD(struct recorded_environment, image, NULLABLE),
	FIELD(struct recorded_environment, digest, NULLABLE),
	FIELD(struct recorded_environment, image_id, NULLABLE),
	FIELD(struct recorded_environment, local_only, 0),
	FIELD_OF("system", struct recorded_environment, system, &recorded_system_type, OPTIONAL),
	FIELD(struct recorded_environment, python, NULLABLE),
	FIELD(struct recorded_environment, packages, 0),
	FIELD(struct recorded_environment, cuda, NULLABLE),
	FIELD_OF("pip", struct recorded_environment, pip, &packages_part, 0));

static const struct type seeding_part = STRUCT_TYPE(struct recorded_seeding,
	FIELD(struct recorded_seeding, deterministic, 0));

static const struct type sandbox_part = STRUCT_TYPE(struct recorded_sandbox,
	FIELD(struct recorded_sandbox, gpus, 0),
	FIELD(struct recorded_sandbox, network, 0),
	FIELD(struct recorded_sandbox, timeout_ms, 0),
	FIELD(struct recorded_sandbox, chosen_open_files, NULLABLE));

static const struct type manifest_type = STRUCT_TYPE(struct manifest,
	FIELD(struct manifest, format, 0),
	FIELD_OF("case", struct manifest, bug, &case_part, 0),
	FIELD_OF("environment", struct manifest, run.environment, &environment_part, 0),
	FIELD_AS("seed", struct manifest, run.seed, NULLABLE),
	FIELD_OF("seeding", struct manifest, run.seeding, &seeding_part, 0),
	FIELD_AS("env", struct manifest, run.env, 0),
	FIELD_OF("sandbox", struct manifest, run.sandbox, POINTER_TO(&sandbox_part), 0),
	FIELD_OF("verdict", struct manifest, run.verdict, &verdict_type, 0),
	FIELD_AS("runs", struct manifest, run.runs, 0),
	FIELD_AS("reproduced", struct manifest, run.reproduced, 0),
	FIELD_OF("failure", struct manifest, run.failure, POINTER_TO(&recorded_failure_type), 0),
	FIELD_AS("stdout", struct manifest, run.output, 0),
	FIELD_AS("stderr", struct manifest, run.errors, 0),
	FIELD_AS("truncated", struct manifest, run.truncated, 0),
	FIELD(struct manifest, files, 0),
	FIELD(struct manifest, lacks, 0),
	FIELD(struct manifest, notes, 0),
	FIELD(struct manifest, unchecked, OPTIONAL));
/* clang-format on */

static struct manifest *manifest_from_json(const json_t *json)
{
	struct manifest *manifest = xcalloc(1, sizeof(*manifest));

	value_from_json(manifest, &manifest_type, json);
	if (!manifest->run.sandbox) {
		manifest->run.sandbox = xcalloc(1, sizeof(*manifest->run.sandbox));
		value_from_json(manifest->run.sandbox, &sandbox_part, NULL);
	}
	return manifest;
}

struct manifest *manifest_copy(const struct manifest *manifest)
{
	auto_json json_t *json = value_to_json(&manifest_type, manifest);

	return manifest_from_json(json);
}

void manifest_free(struct manifest **manifest)
{
	value_clear(POINTER_TO(&manifest_type), manifest);
}

char *manifest_text(const struct manifest *manifest)
{
	auto_json json_t *json = value_to_json(&manifest_type, manifest);
	auto_free char *text = must(json_dumps(json, JSON_INDENT(2) | JSON_SORT_KEYS));

	return xformat("%s\n", text);
}

bool path_stays_inside(const char *path)
{
	static struct pattern leaves = { .source = "^/|^\\z|(?:^|/)\\.\\.(?:/|\\z)" };

	return !pattern_matches(&leaves, path);
}

int manifest_read(struct manifest **out, const char *path, struct error *err)
{
	auto_json json_t *json = NULL;

	if (json_read_file(&json, path, BUNDLE_LARGEST_MANIFEST, err) < 0)
		return -1;
	*out = manifest_from_json(json);

	const struct recorded_case *bug = &(*out)->bug;

	if ((*out)->format < 1)
		return error_set(err, "its %s is not that of a bundle", BUNDLE_MANIFEST);
	if ((*out)->format > BUNDLE_FORMAT)
		return error_set(err, "it was packed by a newer repro");
	if (!bug->command.len || bug->command.len > MOST_ARGUMENTS ||
	    (bug->path && !path_stays_inside(bug->path)) ||
	    !json_is_object(json_object_get(json, "environment")))
		return error_set(err,
				 "its %s lacks a command, a script inside it or an environment",
				 BUNDLE_MANIFEST);
	return 0;
}

/* A logged failure is compared by the ends of its paths, and by which of them are in a library. */
static void shorten_paths(struct signatures *log)
{
	static struct pattern own_part = {
		.source =
			"^.*(?=[/\\\\](?:site|dist)-packages[/\\\\])|^.*(?=/lib(?:64)?/python\\d)|^(?!.*\\.pyx$).*[/\\\\]"
	};

	for (size_t i = 0; i < log->count; i++) {
		for (size_t j = 0; j < log->items[i].frame_count; j++) {
			struct frame *frame = &log->items[i].frames[j];

			set_owned(&frame->file, pattern_replace(&own_part, frame->file, ""));
		}
	}
}

/* A wheel's path would name a folder of this machine; its version is among those installed. */
static void name_wheels_by_package(struct strv *requirements)
{
	strv_foreach(requirement, requirements)
		if (!requirement_is_plain(*requirement))
			set_owned(requirement, requirement_name(*requirement));
}

struct manifest *manifest_of_record(const struct public_record *public,
				    const struct recorded_environment *environment)
{
	const struct cell *cell = record_shown_cell(&public->record);
	struct manifest borrowed = { .format = BUNDLE_FORMAT,
				     .bug = *record_case_of(&public->record, cell),
				     .run = *cell };

	borrowed.run.environment = *environment;

	struct manifest *manifest = manifest_copy(&borrowed);

	/* A variable that --vary unset is left out, or it would pass for a withheld one. */
	map_foreach(name, &cell->vary)
		if (streq(map_get(&cell->vary, name), ""))
			map_remove(&manifest->run.env, name);
	for (size_t i = 0; i < manifest->bug.expect.log_count; i++)
		shorten_paths(&manifest->bug.expect.logs[i]);
	name_wheels_by_package(&manifest->run.environment.pip.requirements);
	name_wheels_by_package(&manifest->run.environment.pip.chosen);
	cell_list_unrecorded(&manifest->lacks, cell);
	return manifest;
}
