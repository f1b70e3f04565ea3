#include "publish.h"

#include "env/system_names.h"

#include "record/store.h"

/* clang-format off */
const struct cli_option no_check_option[] = {
	{ "no-check", 0, NULL, HEADING_CHECK, N_("do not make it, and say so in the result"),
	  FLAG(struct publish_options, no_check) },
	{ 0 },
};
/* clang-format on */

void publish_options_init(void *options)
{
	trial_options_init(&((struct publish_options *)options)->trial);
}

void publish_options_clear(void *options)
{
	struct publish_options *shared = options;

	trial_options_clear(&shared->trial);
	strv_clear(&shared->kept);
}

static int add_system_packages(struct record *record, const struct strv *names, struct error *err)
{
	for (size_t i = 0; i < record->cells.count; i++) {
		struct recorded_system *system = &record->cells.items[i].environment.system;

		if (system_names_add_all(&system->chosen, names, err) < 0 ||
		    system_names_add_all(&system->packages, names, err) < 0)
			return -1;
	}
	return 0;
}

int publish_load_record(struct record *out, const struct publish_options *options,
			struct error *err)
{
	const struct command_line *line = &options->line;
	const struct strv *ids = &line->operands;

	if (ids->len > 1 || line->after_dashes.len)
		return error_usage(err, "unexpected '%s': give one record's id, or none",
				   ids->len > 1 ? ids->items[1] : "--");
	if (record_load(out, ids->len ? ids->items[0] : NULL, err) < 0)
		return -1;
	/* Neither of its cells has the bug by itself, so one of them would tell a false story. */
	if (out->comparison) {
		error_fill(err, ERROR_OTHER, "record %s is of a comparison", out->id);
		return error_advise(
			err, "give 'repro compare' --markdown FILE and -o FILE to pass it on");
	}
	return add_system_packages(out, &options->trial.recipe.system, err);
}

int publish_prepare_check(struct checker *out, struct setup *setup,
			  const struct trial_options *options, struct error *err)
{
	if (recipe_check(&options->recipe, err) < 0 || setup_choose_image(setup, options, err) < 0)
		return -1;
	setup_plan(setup, options);
	*out = (struct checker){ .plan = &setup->plan,
				 .catalog = &setup->catalog,
				 .recipe = &options->recipe,
				 .gpus_given = options->gpus_given };
	return 0;
}
