#include "project/checkout.h"

#include <stdio.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/text.h"
#include "env/system_names.h"
#include "framework/framework.h"
#include "privacy/credentials.h"
#include "project/needs.h"

/* The files of one tree. */
struct listing {
	const struct repository *repository;
	const char *tree;
	struct strv paths;
};

static int list_files(struct listing *listing, struct error *err)
{
	auto_str struct str output = { 0 };

	if (repository_git(&output, listing->repository, err, "ls-tree", "-r", "-z", "--name-only",
			   listing->tree, NULL) < 0)
		return -1;
	for (size_t at = 0; at < output.len; at += strlen(output.data + at) + 1)
		strv_add(&listing->paths, output.data + at);
	return 0;
}

static char *read_file(const void *context, const char *path)
{
	const struct listing *listing = context;
	const char *plain = starts_with(path, "./") ? path + strlen("./") : path;
	auto_free char *object = xformat("%s:%s", listing->tree, plain);
	auto_error struct error ignored = { 0 }; /* making the archive will fail too */
	auto_str struct str bytes = { 0 };

	if (!strv_has(&listing->paths, plain) ||
	    repository_git(&bytes, listing->repository, &ignored, "cat-file", "blob", object,
			   NULL) < 0)
		return NULL;
	text_decode(&bytes);
	text_unix_newlines(&bytes);
	return xstrdup(str_text(&bytes));
}

static bool has_folder(const struct listing *listing, const char *name)
{
	strv_foreach(path, &listing->paths)
		if (path_within(*path, name))
			return true;
	return false;
}

/* The project as frameworks.conf has it, or NULL. */
static const struct project *find_known(const struct listing *listing, const char *name)
{
	auto_free char *package = requirement_name(name ? name : "");

	if (project_of_package(package))
		return project_of_package(package);
	project_foreach(project)
		strv_foreach(folder, &project->clone_folders)
			if (project->kind == PROJECT_TOOLKIT && has_folder(listing, *folder))
				return project;
	return NULL;
}

/* The operator's word on a package stands. */
static int add_requirements(struct recipe *recipe, const struct strv *wanted,
			    const struct strv *given, struct error *err)
{
	strv_foreach(requirement, wanted)
		if (!requirements_name_project(given, *requirement) &&
		    recipe_add_plain(recipe, *requirement, err) < 0)
			return -1;
	return 0;
}

static bool names_a_build_of(const struct recipe *recipe, const char *framework)
{
	strv_foreach(requirement, &recipe->requirements) {
		auto_free char *name = requirement_name(*requirement);

		if (project_of_package(name) == project_of_package(framework))
			return true;
	}
	return false;
}

static int add_known_needs(struct recipe *recipe, const struct project *known,
			   const struct checkout_choice *choice, struct error *err)
{
	auto_strv struct strv own = { 0 };

	strv_add(&own, known->package);
	system_names_add_implied(&recipe->system, &own);
	recipe->project.known_as = xstrdup(known->package);
	if (choice->has_image || !known->framework || names_a_build_of(recipe, known->framework) ||
	    requirements_name_project(choice->varied, known->framework))
		return 0;
	return recipe_add_plain(recipe, known->framework, err);
}

static int add_needs(struct recipe *recipe, const struct listing *listing,
		     const struct checkout_choice *choice, struct error *err)
{
	auto_project_needs struct project_needs needs = { 0 };
	auto_strv struct strv given = { 0 };

	project_needs_read(&needs, read_file, listing);
	strv_add_all(&recipe->notes, &needs.notes);
	strv_add_all(&given, &recipe->requirements);
	strv_add_all(&given, choice->varied);
	recipe->project.name = copy_or_null(needs.name);
	recipe->project.is_built = needs.has_extensions && recipe->allow_source;
	if (needs.has_extensions && !recipe->allow_source)
		strv_add(
			&recipe->notes,
			_("the project's extensions were not built; to build them, add --allow-source-builds"));
	if (strv_has(&listing->paths, ".gitmodules"))
		strv_add(&recipe->notes, _("the project's submodules were left out"));
	if (add_requirements(recipe, &needs.requirements, &given, err) < 0 ||
	    (recipe->project.is_built &&
	     add_requirements(recipe, &needs.build_requirements, &given, err) < 0))
		return -1;

	const struct project *known = find_known(listing, needs.name);

	return known ? add_known_needs(recipe, known, choice, err) : 0;
}

/* The operator's own checkout may have secrets. A fetched one is as public as its URL. */
static void list_withheld(struct strv *out, const struct listing *listing,
			  const struct strv *allowed)
{
	const struct repository *repository = listing->repository;

	strv_foreach(path, &listing->paths)
		if (repository->is_local && !ends_with(*path, ".py") && !strv_has(allowed, *path) &&
		    is_credential_path(repository->source, *path, false))
			strv_add(out, *path);
}

static int make_archive(char **out, const struct listing *listing, const struct strv *withheld,
			struct error *err)
{
	auto_free char *names = strv_join(withheld, "\n");
	auto_scratch char *folder = NULL;
	auto_strv struct strv arguments = { 0 };

	*out = xformat("%s/%s-%.8s.tar", listing->repository->git_dir, listing->tree,
		       hash_text(names).hex);
	if (path_exists(*out))
		return 0;
	if (scratch_folder_make(&folder, err) < 0)
		return -1;

	auto_free char *draft = path_join(folder, "files.tar");

	strv_add_each(&arguments, "archive", "--output", draft, listing->tree, "--", ".", NULL);
	strv_foreach(path, withheld)
		strv_add_format(&arguments, ":(exclude,literal)%s", *path);
	if (repository_git_with(NULL, listing->repository, &arguments, err) < 0)
		return -1;
	return rename(draft, *out) < 0 ? error_errno(err, "cannot write '%s'", *out) : 0;
}

static int find_tree(char **out, bool *has_changes, const struct repository *repository,
		     const struct checkout_choice *choice, struct error *err)
{
	auto_free char *question = xformat("%s^{tree}", choice->commit);
	auto_str struct str output = { 0 };

	if (repository_git(&output, repository, err, "rev-parse", question, NULL) < 0)
		return -1;

	auto_free char *committed = trimmed(str_text(&output));

	if (!choice->with_changes)
		*out = xstrdup(committed);
	else if (repository_working_tree(out, repository, choice->commit, err) < 0)
		return -1;
	*has_changes = !streq(*out, committed);
	return 0;
}

static int add_files(struct recipe *recipe, struct listing *listing,
		     const struct checkout_choice *choice, struct error *err)
{
	auto_strv struct strv withheld = { 0 };

	if (list_files(listing, err) < 0)
		return -1;
	list_withheld(&withheld, listing, choice->allowed_files);
	strv_foreach(path, &withheld)
		strv_add_format(
			&recipe->notes,
			_("the project's '%s' may hold credentials, and was left out; --allow-file lets it in"),
			*path);
	if (make_archive(&recipe->project.archive, listing, &withheld, err) < 0)
		return -1;
	return add_needs(recipe, listing, choice, err);
}

int checkout_add(struct recipe *recipe, const struct repository *repository,
		 const struct checkout_choice *choice, struct error *err)
{
	struct recipe_project *project = &recipe->project;
	auto_free char *tree = NULL;

	project->source = without_credentials(repository->source);
	project->commit = xstrdup(choice->commit);
	if (find_tree(&tree, &project->has_changes, repository, choice, err) < 0)
		return error_wrap(err, "cannot read the project");

	struct listing listing = { .repository = repository, .tree = tree };
	int result = add_files(recipe, &listing, choice, err);

	strv_clear(&listing.paths);
	return result < 0 ? error_wrap(err, "cannot read the project") : 0;
}
