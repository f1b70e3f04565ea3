#include "project_setup.h"

#include "base/file.h"
#include "console.h"
#include "issue/notebook_script.h"

int project_open(struct repository *out, const struct trial_options *options, bool with_history,
		 struct error *err)
{
	if (!options->project)
		return 0;
	return repository_open(out, options->project, with_history, console_progress(),
			       interrupts_fd(), err);
}

struct checkout_choice project_choice(const struct trial_options *options)
{
	return (struct checkout_choice){ .has_image = options->where.images.len > 0,
					 .varied = &options->where.across,
					 .allowed_files = &options->settings.allowed_files };
}

int project_add(struct trial_options *options, const struct repository *repository,
		struct error *err)
{
	struct checkout_choice choice = project_choice(options);
	auto_free char *commit = NULL;

	if (!repository->source)
		return 0;
	if (repository_resolve(&commit, repository, NULL, err) < 0)
		return -1;
	choice.commit = commit;
	choice.with_changes = repository->is_local && !repository->ref;
	return checkout_add(&options->recipe, repository, &choice, err);
}

int project_load_case(struct bug_case *out, const char *script, const struct strv *args,
		      const struct trial_options *options, const struct repository *repository,
		      struct error *err)
{
	auto_free char *path = NULL;

	if (repository->is_local && (script || options->dir))
		path = realpath(options->dir ? options->dir : script, NULL);

	/* The checkout's own files would hide those of the commit that is to be run. */
	bool is_within = path && path_within(path, repository->source);
	bool is_in_project = is_within || (repository->source && !script && !options->dir);

	if (case_load_any(out, script, is_within ? repository->source : options->dir, args, err) <
	    0)
		return -1;
	if (is_in_project) {
		set_owned(&out->folder, NULL);
		if (!script)
			strv_clear(&out->notes);
	}
	return 0;
}

int project_obtain_downloads(struct cell_options *options, struct runner *runner,
			     const struct bug_case *bug, const struct env_spec *environment,
			     struct error *err)
{
	struct trial_settings settings = options->trial.settings;
	const struct cell_request request = { .bug = bug,
					      .environment = environment,
					      .settings = &settings };

	if (!options->wants_downloads)
		return 0;
	settings_suit_image(&settings, options->trial.gpus_given, environment->entry);
	if (downloads_obtain(&options->downloads, runner, &request, console_progress(), err) < 0)
		return -1;
	options->trial.settings.downloads = options->downloads.archive;
	return 0;
}
