#include "survey/vary.h"

#include "framework/framework.h"
#include "privacy/variables.h"
#include "trial/mode.h"

#define DEVICE "device"
#define MODE "mode"

static struct axis *find_or_add(struct axes *axes, const char *name)
{
	for (size_t i = 0; i < axes->count; i++)
		if (streq(axes->items[i].name, name))
			return &axes->items[i];

	struct axis *axis = APPEND(axes->items, axes->count);
	axis->name = xstrdup(name);
	return axis;
}

/* The modes that the frameworks have, for a sentence. */
static char *list_modes(void)
{
	auto_strv struct strv modes = { 0 };

	frameworks_modes(&modes);
	return strv_join(&modes, _(" or "));
}

static int add_value(struct axis *axis, const char *value, struct error *err)
{
	if (streq(axis->name, DEVICE) && !streq(value, "cpu") && !streq(value, "gpu"))
		return error_usage(err, "a device is cpu or gpu, not '%s'", value);
	if (streq(axis->name, MODE) && !project_with_mode(value)) {
		auto_free char *modes = list_modes();

		return error_usage(err, "a mode is %s, not '%s'", modes, value);
	}
	if (!strv_has(&axis->values, value))
		strv_add(&axis->values, value);
	return 0;
}

int axes_add(struct axes *axes, const char *text, struct error *err)
{
	static struct pattern syntax = { .source = "^([A-Za-z_][\\w.]*)=" };
	auto_strv struct strv groups = { 0 };
	auto_str struct str value = { 0 };

	if (!pattern_capture(&groups, &syntax, text))
		return error_usage(err, "expected NAME=A,B or device=cpu,gpu or mode=%s, not '%s'",
				   "eager,compiled", text);

	struct axis *axis = find_or_add(axes, groups.items[1]);
	for (const char *c = text + strlen(groups.items[0]);; c++) {
		if (*c && *c != ',') {
			c += starts_with(c, "\\,");
			str_add_char(&value, *c);
			continue;
		}
		if (add_value(axis, str_text(&value), err) < 0)
			return -1;
		if (!*c)
			return 0;
		str_truncate(&value, 0);
	}
}

size_t axes_variants(const struct axes *axes)
{
	size_t count = 1;

	for (size_t i = 0; i < axes->count; i++)
		if (__builtin_mul_overflow(count, axes->items[i].values.len, &count))
			return SIZE_MAX;
	return count;
}

int axes_check_for_search(const struct axes *axes, bool compares, struct error *err)
{
	size_t count = axes_variants(axes);

	if (count == 1 || (count == 2 && compares))
		return 0;
	error_fill(err, ERROR_USAGE, "--vary makes %zu settings, which is too many for a search",
		   count);
	return error_advise(err,
			    "give one, such as --vary mode=eager; or two, with --expect-different");
}

void axes_clear(struct axes *axes)
{
	for (size_t i = 0; i < axes->count; i++) {
		free(axes->items[i].name);
		strv_clear(&axes->items[i].values);
	}
	free(axes->items);
	*axes = (struct axes){ 0 };
}

static void apply_device(struct trial_settings *settings, const char *device)
{
	if (streq(device, "cpu"))
		settings->gpus = (struct gpu_request){ 0 };
	else if (!gpus_wanted(&settings->gpus))
		settings->gpus.count = -1;
}

static void apply(struct trial_settings *settings, const char *name, const char *value)
{
	if (streq(name, DEVICE))
		apply_device(settings, value);
	else if (streq(name, MODE))
		settings_set_mode(settings, value);
	else if (*value)
		strv_add_format(&settings->env, "%s=%s", name, value);
	else
		strv_add(&settings->env, name); /* which unsets it */
}

/*
 * A value as the record has it. Secrets are numbered, so that their cells can still be told apart.
 */
static char *shown_value(const struct axis *axis, size_t index)
{
	const char *value = axis->values.items[index];
	auto_free char *assignment = xformat("%s=%s", axis->name, value);

	if (*value && variable_privacy(assignment) == VARIABLE_SECRET)
		return xformat("****%zu", index + 1);
	return xstrdup(value);
}

void variant_init(struct variant *out, const struct axes *axes, size_t which,
		  const struct trial_settings *settings, bool gpus_given,
		  const struct catalog_entry *entry)
{
	size_t stride = axes_variants(axes);

	*out = (struct variant){ .settings = *settings };
	out->settings.env = (struct strv){ 0 };
	strv_add_all(&out->settings.env, &settings->env);
	settings_suit_image(&out->settings, gpus_given, entry);
	for (const struct axis *axis = axes->items; axis < axes->items + axes->count; axis++) {
		stride /= axis->values.len;

		size_t index = which / stride % axis->values.len;
		auto_free char *shown = shown_value(axis, index);

		apply(&out->settings, axis->name, axis->values.items[index]);
		map_set(&out->vary, axis->name, shown);
	}
}

void variant_clear(struct variant *variant)
{
	strv_clear(&variant->settings.env);
	map_clear(&variant->vary);
}
