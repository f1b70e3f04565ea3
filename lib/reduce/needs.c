/* Which of its arguments and of the files beside it the result still needs. */
#include "base/file.h"
#include "reduce/internal.h"

/* After so many cold runs, what has not been looked into counts as needed. */
#define MOST_RUNS 60

struct sifting {
	struct minimizer *m;
	struct strv *needed;
	int runs;
};

static int drop_arguments(struct minimizer *m, struct error *err)
{
	struct bug_case like = m->bug;
	auto_strv struct strv command = { 0 };

	for (size_t i = 0; i < m->bug.command.len - m->spec->argument_count; i++)
		strv_add(&command, m->bug.command.items[i]);
	like.command = command;

	int result = confirm_result(m, &like, err);
	if (result > 0) {
		command = m->bug.command;
		m->bug.command = like.command;
	}
	return result;
}

/* Returns 1 if it can do without all of them; then they stay left out. */
static int try_without(struct sifting *at, const char *folder, const struct node *nodes,
		       size_t count, struct error *err)
{
	struct bug_case *bug = &at->m->bug, like = *bug;
	auto_json json_t *overlay = like.overlay = must(json_copy(bug->overlay));

	for (size_t i = 0; i < count; i++) {
		auto_free char *path = path_join(folder, nodes[i].name);

		if (path_within(bug->script, path) && !streq(bug->script, path))
			return 0;
		if (!streq(bug->script, path))
			json_object_set_new_nocheck(overlay, path, json_null());
	}
	if (json_equal(overlay, bug->overlay))
		return 1;

	if (at->runs && budget_is_spent(at->m))
		at->runs = MOST_RUNS;

	int result = at->runs++ < MOST_RUNS ? confirm_result(at->m, &like, err) : 0;
	if (result > 0)
		json_object_update(bug->overlay, overlay);
	return result;
}

static int sift(struct sifting *at, const char *folder, const struct node *nodes, size_t count,
		struct error *err)
{
	int result = count ? try_without(at, folder, nodes, count, err) : 1;

	if (result != 0)
		return result;
	if (count > 1)
		return sift(at, folder, nodes, count / 2, err) < 0
			       ? -1
			       : sift(at, folder, nodes + count / 2, count - count / 2, err);

	auto_free char *path = path_join(folder, nodes->name);
	size_t before = at->needed->len;

	if (nodes->carriage == COPIED && at->runs < MOST_RUNS &&
	    sift(at, path, nodes->children, nodes->child_count, err) < 0)
		return -1;
	bool looked_inside = nodes->carriage == COPIED && at->runs < MOST_RUNS;

	if (at->needed->len == before && !(looked_inside && path_within(at->m->bug.script, path)) &&
	    !streq(at->m->bug.script, path))
		strv_add_owned(at->needed, xformat("%s%s", path, S_ISDIR(nodes->mode) ? "/" : ""));
	return 0;
}

int needs_find(struct strv *files, struct minimizer *m, struct error *err)
{
	CLEANUP(trial_clear) struct trial trial = { 0 };
	struct sifting at = { m, files, .runs = 0 };
	const struct node *top = &trial.workspace.tree;

	trial_init(&trial, &m->plan);
	if (trial_prepare(&trial, &m->plan, err) < 0 ||
	    (m->spec->argument_count && drop_arguments(m, err) < 0))
		return -1;
	return sift(&at, "", top->children, top->child_count, err) < 0 ? -1 : 0;
}
