#include "reduce/needs.h"

#include "base/file.h"
#include "reduce/confirm.h"

/* After so many cold trials, what has not been looked into counts as needed. */
#define MOST_TRIALS 60

struct sifting {
	struct minimizer *minimizer;
	struct strv *needed;
	int trials;
};

/* Leave out all of the script's arguments, if the result can do without them. */
static int drop_arguments(struct minimizer *minimizer, struct error *err)
{
	struct strv *command = &minimizer->bug.command;
	struct bug_case without = minimizer->bug;

	without.command = (struct strv){ 0 };
	for (size_t i = 0; i < command->len - minimizer->spec->argument_count; i++)
		strv_add(&without.command, command->items[i]);

	int result = confirm_result_in(minimizer, &without, err);

	if (result > 0) {
		strv_clear(command);
		*command = without.command;
	} else {
		strv_clear(&without.command);
	}
	return result;
}

/* Returns 1 if the result can do without all of these entries of `folder`. They then stay out. */
static int try_without(struct sifting *sifting, const char *folder, const struct node *nodes,
		       size_t count, struct error *err)
{
	struct bug_case *bug = &sifting->minimizer->bug, without = *bug;
	auto_map struct map changed = { 0 };

	map_set_all(&changed, &bug->changed_files);
	for (size_t i = 0; i < count; i++) {
		auto_free char *path = path_join(folder, nodes[i].name);

		if (streq(bug->script, path))
			continue;
		/* The script's own folder cannot go. */
		if (path_within(bug->script, path))
			return 0;
		map_set(&changed, path, NULL);
	}
	if (map_equals(&changed, &bug->changed_files))
		return 1;
	if (sifting->trials && budget_is_spent(sifting->minimizer))
		sifting->trials = MOST_TRIALS;
	if (sifting->trials >= MOST_TRIALS)
		return 0;
	sifting->trials++;
	without.changed_files = changed;

	int result = confirm_result_in(sifting->minimizer, &without, err);

	if (result > 0)
		map_set_all(&bug->changed_files, &changed);
	return result;
}

static bool can_look_inside(const struct sifting *sifting, const struct node *node)
{
	return node->carriage == COPIED && sifting->trials < MOST_TRIALS;
}

/* Find which of these entries of `folder` are needed, by halves. */
static int sift(struct sifting *sifting, const char *folder, const struct node *nodes, size_t count,
		struct error *err)
{
	int result = try_without(sifting, folder, nodes, count, err);

	if (result != 0)
		return result < 0 ? -1 : 0;
	if (count > 1) {
		if (sift(sifting, folder, nodes, count / 2, err) < 0)
			return -1;
		return sift(sifting, folder, nodes + count / 2, count - count / 2, err);
	}

	auto_free char *path = path_join(folder, nodes->name);
	size_t needed_before = sifting->needed->len;

	if (can_look_inside(sifting, nodes) &&
	    sift(sifting, path, nodes->children, nodes->child_count, err) < 0)
		return -1;

	bool holds_only_script = can_look_inside(sifting, nodes) &&
				 path_within(sifting->minimizer->bug.script, path);

	if (sifting->needed->len == needed_before && !holds_only_script)
		strv_add_owned(sifting->needed,
			       xformat("%s%s", path, S_ISDIR(nodes->mode) ? "/" : ""));
	return 0;
}

int needs_find(struct strv *files, struct minimizer *minimizer, struct error *err)
{
	const struct trial_plan *plan = &minimizer->bad.plan;
	struct sifting sifting = { .minimizer = minimizer, .needed = files };
	/* Nothing runs in this trial: preparing it lists the files that a sandbox would get. */
	CLEANUP(trial_clear) struct trial trial = { 0 };
	const struct node *top = &trial.workspace.tree;

	trial_init(&trial, plan);
	if (trial_prepare(&trial, plan, err) < 0)
		return -1;
	if (minimizer->spec->argument_count && drop_arguments(minimizer, err) < 0)
		return -1;
	return sift(&sifting, "", top->children, top->child_count, err);
}
