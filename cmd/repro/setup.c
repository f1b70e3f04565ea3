#include "setup.h"

#include "console.h"

int load_catalog(struct catalog *out, const struct strv *mirrors, struct error *err)
{
	if (catalog_load(out, embedded_catalog(), err) < 0)
		return -1;
	strv_foreach(mirror, mirrors)
		if (catalog_set_mirror(out, *mirror, err) < 0)
			return error_wrap(err, "--mirror");
	return 0;
}

static int choose_entry(struct setup *setup, const struct trial_options *options, struct error *err)
{
	auto_selection struct selection chosen = { 0 };

	strv_foreach(name, &options->where.images)
		if (catalog_select(&chosen, &setup->catalog, *name, err) < 0)
			return -1;
	if (chosen.count > 1)
		return error_usage(
			err,
			"this command takes one image, not %zu ('%s', '%s'%s); 'repro matrix' takes several",
			chosen.count, chosen.items[0]->name, chosen.items[1]->name,
			chosen.count > 2 ? ", ..." : "");
	if (chosen.count) {
		const char *given = options->where.images.items[0];

		setup->environment.entry = chosen.items[0];
		if (catalog_find(&setup->catalog, given))
			set_owned(&setup->environment.alias, xstrdup(given));
	}
	return 0;
}

int setup_choose_image(struct setup *setup, const struct trial_options *options, struct error *err)
{
	setup->environment.catalog = &setup->catalog;
	if (load_catalog(&setup->catalog, &options->mirrors, err) < 0)
		return -1;
	return choose_entry(setup, options, err);
}

void setup_plan(struct setup *setup, const struct trial_options *options)
{
	setup->guest = embedded_guest();
	setup->plan = (struct trial_plan){
		.bug = &setup->bug,
		.environment = &setup->environment,
		.settings = &options->settings,
		.guest = &setup->guest,
		.progress = console_progress(),
		.cancel = interrupts_fd(),
	};
}

int setup_finish(struct setup *setup, struct trial_options *options, struct error *err)
{
	const struct catalog_entry *entry = setup->environment.entry;

	recipe_copy(&setup->environment.recipe, &options->recipe);
	settings_suit_image(&options->settings, options->gpus_given, entry);
	setup_plan(setup, options);
	return environment_check(&setup->environment, err);
}

void setup_clear(struct setup *setup)
{
	env_spec_clear(&setup->environment);
	case_clear(&setup->bug);
	catalog_clear(&setup->catalog);
}
