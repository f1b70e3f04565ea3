#include "survey/commits.h"

#include "base/text.h"

#define MOST_COMMITS 20000
#define LONGEST_SUBJECT 200

static void add_commit(struct commit_range *range, const struct env_spec *base, const char *commit)
{
	struct env_spec *added = APPEND(range->environments.items, range->environments.count);

	env_spec_copy(added, base);
	set_owned(&added->label, xstrdup(commit));
}

/* A parent that is not listed is an ancestor of the good commit, which stands for it. */
static size_t index_of(const struct env_list *list, const char *commit)
{
	for (size_t i = list->count; i--;)
		if (streq(list->items[i].label, commit))
			return i;
	return 0;
}

/* Each line has a commit, and then its parents. */
static void add_commits(struct commit_range *range, const struct env_spec *base,
			const struct strv *lines)
{
	range->parents = xcalloc(lines->len + 1, sizeof(*range->parents));
	strv_foreach(line, lines) {
		struct parents *parents = &range->parents[range->environments.count];
		auto_strv struct strv hashes = { 0 };

		strv_add_split(&hashes, *line, " ");
		for (size_t i = 1; i < hashes.len; i++)
			*APPEND(parents->items, parents->count) =
				index_of(&range->environments, hashes.items[i]);
		add_commit(range, base, hashes.items[0]);
	}
}

/* The good commit; or, as git has it, the one where its branch left the bad commit's. */
static int find_start(char **out, const struct repository *repository, const char *good,
		      const char *bad, struct error *err)
{
	auto_str struct str output = { 0 };

	if (repository_git(&output, repository, err, "merge-base", good, bad, NULL) < 0) {
		if (err->code == ERROR_CANCELLED)
			return -1;
		error_fill(err, ERROR_USAGE, "the project has no history between --good and --bad");
		return error_advise(err,
				    "if it is a shallow clone, run 'git fetch --unshallow' in it");
	}
	*out = trimmed(str_text(&output));
	if (streq(good, bad))
		return error_usage(err, "--good and --bad name the same commit");
	if (streq(*out, bad))
		return error_usage(err,
				   "--bad is older than --good; this finds the first bad commit");
	return 0;
}

int commit_range_list(struct commit_range *range, const struct env_spec *base, const char *good,
		      const char *bad, struct error *err)
{
	const struct repository *repository = range->repository;
	auto_free char *good_commit = NULL, *bad_commit = NULL, *start = NULL;
	auto_str struct str output = { 0 };
	auto_strv struct strv lines = { 0 };

	if (repository_resolve(&good_commit, repository, good, err) < 0 ||
	    repository_resolve(&bad_commit, repository, bad, err) < 0 ||
	    find_start(&start, repository, good_commit, bad_commit, err) < 0 ||
	    repository_git(&output, repository, err, "rev-list", "--topo-order", "--reverse",
			   "--parents", bad_commit, "--not", start, NULL) < 0)
		return -1;
	strv_add_split(&lines, str_text(&output), "\n");
	if (lines.len > MOST_COMMITS)
		return error_usage(err, "there are more than %d commits between --good and --bad",
				   MOST_COMMITS);
	if (!streq(start, good_commit))
		strv_add_format(
			&range->environments.notes,
			_("%s is on another branch, so the search starts where that left: %.12s"),
			good, start);
	add_commit(range, base, start);
	add_commits(range, base, &lines);
	return 0;
}

int commit_range_complete(struct env_spec *environment, const struct commit_range *range,
			  struct error *err)
{
	struct checkout_choice choice = range->choice;

	choice.commit = environment->label;
	return checkout_add(&environment->recipe, range->repository, &choice, err);
}

char *commit_subject(const struct commit_range *range, const char *commit)
{
	auto_error struct error ignored = { 0 }; /* the hash is the answer */
	auto_str struct str output = { 0 };

	repository_git(&output, range->repository, &ignored, "log", "-1", "--no-show-signature",
		       "--format=format:%s", commit, NULL);
	return text_one_line(str_text(&output), LONGEST_SUBJECT);
}

void commit_range_clear(struct commit_range *range)
{
	for (size_t i = 0; range->parents && i < range->environments.count; i++)
		free(range->parents[i].items);
	free(TAKE(range->parents));
	env_list_clear(&range->environments);
}
