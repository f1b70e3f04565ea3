#include "project/repository.h"

#include <stdarg.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/pattern.h"
#include "base/process.h"
#include "env/recipe.h"

#define PATIENCE_MS (3600 * SECONDS)
#define FETCHED_HEAD "refs/repro/head"
/* Whatever a project says of its archives, a trial gets the files as they are. */
#define ATTRIBUTES "* -export-ignore -export-subst -filter\n"

/* The operator may be in a hook of another repository, whose variables would redirect git. */
static void begin_command(struct strv *out, const char *index_file)
{
	strv_add_each(out, "env", "-u", "GIT_DIR", "-u", "GIT_WORK_TREE", "-u", "GIT_INDEX_FILE",
		      "GIT_TERMINAL_PROMPT=0", "GIT_ALLOW_PROTOCOL=https:http:ssh:git:file", NULL);
	if (index_file)
		strv_add_format(out, "GIT_INDEX_FILE=%s", index_file);
	strv_add(out, "git");
}

static int run_command(struct str *output, const struct strv *command, int cancel,
		       struct error *err)
{
	auto_str struct str unwanted = { 0 };

	if (process_run(output ? output : &unwanted, command, NULL,
			patience_for(PATIENCE_MS, cancel), err) == 0)
		return 0;
	set_owned(&err->message, without_credentials(err->message));
	return -1;
}

int repository_git_with(struct str *output, const struct repository *repository,
			const struct strv *arguments, struct error *err)
{
	auto_strv struct strv command = { 0 };

	begin_command(&command, NULL);
	strv_add_each(&command, "--git-dir", repository->git_dir, NULL);
	strv_add_all(&command, arguments);
	return run_command(output, &command, repository->cancel, err);
}

int repository_git(struct str *output, const struct repository *repository, struct error *err, ...)
{
	auto_strv struct strv arguments = { 0 };
	va_list rest;

	va_start(rest, err);
	for (const char *word; (word = va_arg(rest, const char *));)
		strv_add(&arguments, word);
	va_end(rest);
	return repository_git_with(output, repository, &arguments, err);
}

/* What `git rev-parse` prints in the checkout itself. That command runs nothing of the checkout's.
 */
static int ask_checkout(char **out, const struct repository *repository, const char *option,
			const char *argument, struct error *err)
{
	auto_strv struct strv command = { 0 };
	auto_str struct str output = { 0 };

	begin_command(&command, NULL);
	strv_add_each(&command, "-C", repository->source, "rev-parse", option, argument, NULL);
	if (run_command(&output, &command, repository->cancel, err) < 0)
		return -1;
	set_owned(out, trimmed(str_text(&output)));
	return 0;
}

static int read_source(struct repository *out, const char *given, struct error *err)
{
	/* An @ before the path is a login's. */
	static struct pattern url = {
		.source =
			"^((?:(?:https?|ssh|git|file)://[^/\\s]*/|\\w[\\w.-]*@[\\w.-]+:)[^@\\s]+)(?:@(\\S+))?\\z"
	};
	auto_strv struct strv groups = { 0 };
	const char *at = strrchr(given, '@');

	if (!path_exists(given) && pattern_capture(&groups, &url, given)) {
		out->source = xstrdup(groups.items[1]);
		out->ref = *groups.items[2] ? xstrdup(groups.items[2]) : NULL;
		return 0;
	}

	bool has_ref = at && !path_exists(given);
	auto_free char *path = has_ref ? xstrndup(given, (size_t)(at - given)) : xstrdup(given);
	auto_free char *shown = without_credentials(path);

	out->is_local = true;
	out->ref = has_ref ? xstrdup(at + 1) : NULL;
	out->source = realpath(path, NULL);
	if (!out->source)
		return error_errno(err, "cannot use the project '%s'", shown);
	if (ask_checkout(&out->source, out, "--show-toplevel", NULL, err) == 0)
		return 0;
	error_add_context(err, "'%s' is not a git checkout", shown);
	return error_advise(err, "give a plain folder with --dir");
}

static int write_in_git_dir(const struct repository *repository, const char *name, const char *text,
			    struct error *err)
{
	auto_free char *path = path_join(repository->git_dir, name);

	return file_replace(path, text, strlen(text), 0600, err);
}

static int make_git_dir(struct repository *repository, const char *kind, struct error *err)
{
	auto_free char *key = xformat("%s %s", kind, repository->source);
	auto_free char *name = xformat("projects/%.32s", hash_text(key).hex);

	set_owned(&repository->git_dir, user_path(FOLDER_CACHE, name));
	if (make_folders(repository->git_dir, 0700, err) < 0 ||
	    repository_git(NULL, repository, err, "init", "--quiet", "--bare",
			   "--template=", NULL) < 0)
		return -1;
	return write_in_git_dir(repository, "info/attributes", ATTRIBUTES, err);
}

/* Read the checkout's objects in place. A shallow one's history ends where its own does. */
static int borrow_objects(struct repository *repository, struct error *err)
{
	auto_free char *common = NULL;
	auto_str struct str ends = { 0 };

	if (ask_checkout(&common, repository, "--git-common-dir", NULL, err) < 0 ||
	    make_git_dir(repository, "local", err) < 0)
		return -1;
	if (*common != '/')
		set_owned(&common, path_join(repository->source, common));

	auto_free char *objects = xformat("%s/objects\n", common);
	auto_free char *theirs = path_join(common, "shallow");
	auto_free char *ours = path_join(repository->git_dir, "shallow");

	if (write_in_git_dir(repository, "objects/info/alternates", objects, err) < 0)
		return -1;
	if (!path_exists(theirs))
		return remove_tree(ours, err);
	if (file_read(&ends, theirs, 16 * MIB, err) < 0)
		return -1;
	return write_in_git_dir(repository, "shallow", str_text(&ends), err);
}

static int fetch_history(struct repository *repository, struct error *err)
{
	if (make_git_dir(repository, "whole", err) < 0)
		return -1;
	return repository_git(NULL, repository, err, "fetch", "--quiet", "--force", "--prune",
			      "--tags", "--", repository->source, "+refs/heads/*:refs/heads/*",
			      "+HEAD:" FETCHED_HEAD, NULL);
}

/* On success the repository's ref is the name under which its commit was stored. */
static int fetch_one_commit(struct repository *repository, struct error *err)
{
	const char *ref = repository->ref ? repository->ref : "HEAD";
	auto_free char *stored = xformat(FETCHED_HEAD "-%.16s", hash_text(ref).hex);
	auto_free char *mapping = xformat("+%s:%s", ref, stored);

	if (make_git_dir(repository, "shallow", err) < 0 ||
	    repository_git(NULL, repository, err, "fetch", "--quiet", "--depth=1", "--no-tags",
			   "--", repository->source, mapping, NULL) < 0)
		return -1;
	set_owned(&repository->ref, TAKE(stored));
	return 0;
}

int repository_open(struct repository *out, const char *given, bool with_history,
		    struct progress *progress, int cancel, struct error *err)
{
	*out = (struct repository){ .cancel = cancel };
	if (read_source(out, given, err) < 0)
		return -1;
	if (out->is_local)
		return borrow_objects(out, err);

	auto_free char *shown = without_credentials(out->source);

	progress_notice(progress, _("fetching %s"), shown);
	/* A server gives one commit only by its name, and not by a part of its hash or by "v1~2".
	 */
	if (!with_history && fetch_one_commit(out, err) == 0)
		return 0;
	if (err->code == ERROR_CANCELLED)
		return -1;
	error_clear(err);
	return fetch_history(out, err) < 0 ? error_wrap(err, "cannot fetch '%s'", shown) : 0;
}

void repository_clear(struct repository *repository)
{
	free(repository->source);
	free(repository->ref);
	free(repository->git_dir);
	*repository = (struct repository){ 0 };
}

static int find_commit(char **out, const struct repository *repository, const char *revision,
		       struct error *err)
{
	auto_free char *commit = xformat("%s^{commit}", revision);
	auto_str struct str output = { 0 };

	if (repository->is_local)
		return ask_checkout(out, repository, "--verify", commit, err);
	if (repository_git(&output, repository, err, "rev-parse", "--verify", commit, NULL) < 0)
		return -1;
	set_owned(out, trimmed(str_text(&output)));
	return 0;
}

int repository_resolve(char **out, const struct repository *repository, const char *revision,
		       struct error *err)
{
	if (!revision)
		revision = repository->ref ? repository->ref : "HEAD";
	if (!repository->is_local && streq(revision, "HEAD"))
		revision = FETCHED_HEAD;

	/* A fresh clone has its other branches only under that name. */
	auto_free char *of_origin = xformat("origin/%s", revision);
	auto_free char *shown = without_credentials(repository->source);

	if (*revision != '-' && (find_commit(out, repository, revision, err) == 0 ||
				 find_commit(out, repository, of_origin, err) == 0)) {
		error_clear(err);
		return 0;
	}
	if (err->code == ERROR_CANCELLED)
		return -1;
	return error_usage(err, "'%s' has no branch, tag or commit '%s'", shown, revision);
}

/* Run git on the checkout's files, with an index of our own. */
static int with_index(struct str *output, const struct repository *repository, const char *index,
		      const char *const *arguments, struct error *err)
{
	auto_strv struct strv command = { 0 };

	begin_command(&command, index);
	strv_add_each(&command, "-C", repository->source, "--git-dir", repository->git_dir,
		      "--work-tree", repository->source, NULL);
	for (; *arguments; arguments++)
		strv_add(&command, *arguments);
	return run_command(output, &command, repository->cancel, err);
}

int repository_working_tree(char **out, const struct repository *repository, const char *commit,
			    struct error *err)
{
	const char *const read_commit[] = { "read-tree", commit, NULL };
	static const char *const add_changes[] = { "add", "--update", NULL };
	static const char *const add_new[] = { "add", "--", "*.py", NULL };
	static const char *const write_tree[] = { "write-tree", NULL };
	auto_scratch char *folder = NULL;
	auto_error struct error none_matched = { 0 };
	auto_str struct str output = { 0 };

	if (scratch_folder_make(&folder, err) < 0)
		return -1;

	auto_free char *index = path_join(folder, "index");

	if (with_index(NULL, repository, index, read_commit, err) < 0 ||
	    with_index(NULL, repository, index, add_changes, err) < 0)
		return -1;
	with_index(NULL, repository, index, add_new, &none_matched);
	if (with_index(&output, repository, index, write_tree, err) < 0)
		return -1;
	*out = trimmed(str_text(&output));
	return 0;
}

/* The URL of a checkout's origin, read as a plain file. */
static char *origin_of(const struct repository *repository)
{
	auto_free char *settings = path_join(repository->source, ".git/config");
	auto_error struct error none = { 0 };
	auto_str struct str output = { 0 };

	repository_git(&output, repository, &none, "config", "--file", settings, "--get",
		       "remote.origin.url", NULL);
	return trimmed(str_text(&output));
}

char *repository_link(const struct repository *repository, const char *commit)
{
	static struct pattern forge = {
		.source =
			"^(?:https://(?:[^/@]*@)?|(?:ssh://)?git@)([\\w.-]+)[:/]([\\w.-]+(?:/[\\w.-]+?)+?)(?:\\.git)?/?\\z"
	};
	auto_free char *url =
		repository->is_local ? origin_of(repository) : xstrdup(repository->source);
	auto_strv struct strv groups = { 0 };

	if (!pattern_capture(&groups, &forge, url))
		return NULL;
	return xformat("https://%s/%s/commit/%s", groups.items[1], groups.items[2], commit);
}
