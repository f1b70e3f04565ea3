#include "runner/releases.h"

#include "runner/batch.h"
#include "trial/install.h"
#include "trial/system.h"

int runner_find_releases(struct release_lists *out, struct strv *notes, struct runner *runner,
			 const struct env_spec *question, struct release_extras extras,
			 const struct trial_settings *settings, struct error *err)
{
	auto_engine struct engine *engine = NULL;
	auto_image struct image image = { 0 };

	if (engine_open(&engine, settings->engine, runner->options.cancel, err) < 0 ||
	    system_check(&question->recipe, engine, err) < 0)
		return -1;

	const struct context context = { .engine = engine,
					 .guest = runner->options.guest,
					 .progress = runner->options.progress };

	if (obtain_any_python(&image, &context, question->catalog, question->entry, err) < 0)
		return -1;
	return install_find_releases(out, notes, &context, &image, &question->recipe, extras, err);
}

int runner_list_releases(struct releases *out, struct runner *runner, const char *package,
			 const struct env_spec *where, const struct trial_settings *settings,
			 struct error *err)
{
	auto_env_spec struct env_spec question = { .catalog = where->catalog,
						   .entry = where->entry,
						   .recipe.allow_source =
							   where->recipe.allow_source };
	const struct release_extras extras = { .days = true };
	auto_release_lists struct release_lists lists = { 0 };
	auto_strv struct strv notes = { 0 };

	strv_add_all(&question.recipe.indexes, &where->recipe.indexes);
	if (recipe_add_plain(&question.recipe, package, err) < 0 ||
	    runner_find_releases(&lists, &notes, runner, &question, extras, settings, err) < 0)
		return -1;
	if (!lists.count || !lists.items[0].count)
		return error_set(err, "the index lists no %s", package);
	*out = lists.items[0];
	lists.items[0] = (struct releases){ 0 };
	return 0;
}
