/* What may be resumed: the journal's file, and the keys of its entries. */
#include "unit.h"

#include "base/file.h"
#include "runner/identity.h"
#include "runner/journal.h"

/* A cache for the journals, and a script's folder. */
struct scratch {
	char *root, *folder, *earlier_cache;
};

static void write_file(const struct scratch *scratch, const char *name, const char *text)
{
	auto_free char *path = path_join(scratch->folder, name);
	auto_error struct error err = { 0 };

	assert_int_equal(file_replace(path, text, strlen(text), 0644, &err), 0);
}

static void scratch_init(struct scratch *out)
{
	out->root = xstrdup("/tmp/repro-journal-XXXXXX");
	assert_non_null(mkdtemp(out->root));
	out->folder = path_join(out->root, "work");
	out->earlier_cache = copy_or_null(getenv("XDG_CACHE_HOME"));
	setenv("XDG_CACHE_HOME", out->root, 1);
	write_file(out, "helper.py", "one");
}

static void scratch_clear(struct scratch *scratch)
{
	auto_error struct error ignored = { 0 };

	if (scratch->earlier_cache)
		setenv("XDG_CACHE_HOME", scratch->earlier_cache, 1);
	else
		unsetenv("XDG_CACHE_HOME");
	remove_tree(scratch->root, &ignored);
	free(scratch->root);
	free(scratch->folder);
	free(scratch->earlier_cache);
}

/* An attempt that adds `key` and is interrupted. Returns the keys that it found, and any change. */
static char *attempt(const struct scratch *scratch, const char *key, bool fresh)
{
	static const char *const keys[] = { "a", "b", "c" };
	auto_strv struct strv outputs = { 0 }, found = { 0 };
	struct journal journal;

	strv_add_owned(&outputs, path_join(scratch->folder, "report.html"));
	journal_open(&journal, "test", fresh);

	auto_free char *changed = journal_check_input(&journal, scratch->folder, &outputs);

	if (changed)
		strv_add(&found, path_name(changed));
	for (size_t i = 0; i < COUNT(keys); i++)
		if (journal_find(&journal, keys[i]))
			strv_add(&found, keys[i]);
	journal_add(&journal, key, json_true());
	journal_close(&journal, true);
	return strv_join(&found, " ");
}

TEST(a_changed_file_voids_earlier_entries_for_good)
{
	CLEANUP(scratch_clear) struct scratch scratch;

	scratch_init(&scratch);
	assert_text(attempt(&scratch, "a", false), "");
	write_file(&scratch, "report.html", "the command's own output");
	assert_text(attempt(&scratch, "b", false), "a");
	write_file(&scratch, "helper.py", "another");
	assert_text(attempt(&scratch, "c", false), "helper.py");
	assert_text(attempt(&scratch, "a", false), "c");
	assert_text(attempt(&scratch, "b", true), "");
	assert_text(attempt(&scratch, "b", false), "b");
}

TEST(a_change_is_seen_in_a_hidden_folder_and_past_the_files_that_are_named)
{
	CLEANUP(scratch_clear) struct scratch scratch;

	scratch_init(&scratch);
	write_file(&scratch, ".data/table", "bad");
	assert_text(attempt(&scratch, "a", false), "");
	write_file(&scratch, ".git/index", "refreshed");
	assert_text(attempt(&scratch, "a", false), "a");
	write_file(&scratch, ".data/table", "good");
	assert_text(attempt(&scratch, "a", false), "table");

	auto_free char *original = path_join(scratch.folder, "helper.py");

	for (int i = 0; i < 20000; i++) {
		auto_free char *path = xformat("%s/%d", scratch.folder, i);

		assert_int_equal(link(original, path), 0);
	}
	assert_text(attempt(&scratch, "b", true), "");
	assert_text(attempt(&scratch, "b", false), "b");
	write_file(&scratch, ".data/table", "changed again");
	assert_text(attempt(&scratch, "b", false), "work");
}

TEST(a_journal_that_is_finished_or_empty_leaves_no_file)
{
	CLEANUP(scratch_clear) struct scratch scratch;
	struct journal journal;

	scratch_init(&scratch);
	journal_open(&journal, "test", false);

	auto_free char *path = xstrdup(journal.path);

	journal_close(&journal, true);
	assert_false(path_exists(path));
	assert_text(attempt(&scratch, "a", false), "");
	assert_true(path_exists(path));
	journal_open(&journal, "test", false);
	journal_close(&journal, false);
	assert_false(path_exists(path));
}

/* Whether no earlier call had a request with the same key. */
static bool has_new_key(struct map *seen, const struct cell_request *request)
{
	const struct hash bug = identity_of_case(request);
	const struct hash environment = identity_of_environment(request->environment);
	const struct hash key = identity_of_request(request, &bug, &environment, false);
	bool is_new = !map_has(seen, key.hex);

	map_set(seen, key.hex, NULL);
	return is_new;
}

#define assert_changes_key(change)                         \
	do {                                               \
		change;                                    \
		assert_true(has_new_key(&seen, &request)); \
	} while (0)

TEST(whatever_can_change_a_cell_changes_its_key)
{
	auto_env_spec struct env_spec environment = { 0 };
	auto_map struct map seen = { 0 }, files = { 0 };
	auto_strv struct strv variables = { 0 };
	struct catalog_entry entry = { .name = "python", .image = "python:3.11" };
	struct bug_case bug = { .script = "bug.py", .text = { .data = "\xfe", .len = 1 } };
	struct trial_settings settings = { 0 };
	struct cell_request request = { .bug = &bug,
					.environment = &environment,
					.settings = &settings };

	map_set(&files, "numpy.py", NULL);
	strv_add(&variables, "A=1");
	assert_true(has_new_key(&seen, &request));
	assert_changes_key(bug.text.data = "\xff");
	assert_changes_key(bug.folder = "/one");
	assert_changes_key(bug.expect.hang = true);
	assert_changes_key(bug.changed_files = files);
	assert_changes_key(environment.entry = &entry);
	assert_changes_key(entry.image = "python:3.12");
	assert_changes_key(env_spec_pin(&environment, "numpy", "2.0"));
	assert_changes_key(environment.recipe.python = xstrdup(">=3.9"));
	assert_changes_key(environment.wished_python = xstrdup("3.9"));
	assert_changes_key(environment.digest = xstrdup("sha256:1"));
	assert_changes_key(settings.env = variables);
	assert_changes_key(settings.network = true);
	assert_changes_key(settings.plain = true);
	assert_changes_key(settings.limits.timeout_ms = 1);
	assert_changes_key(request.seeds.count = 5);
	assert_changes_key(request.seeds_for_now = 2);
	assert_changes_key(request.until_reproduced = true);
	assert_changes_key(request.folder_digest = "1234");

	/* The folder's digest stands for it, and what the watcher says is no part of a result. */
	bug.folder = "/another";
	request.name = "the first";
	assert_false(has_new_key(&seen, &request));
}
