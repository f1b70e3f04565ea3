#include "survey/vary.h"

#include "record/old.h"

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

static int add_value(struct axis *axis, const char *value, struct error *err)
{
	if (streq(axis->name, DEVICE) && !streq(value, "cpu") && !streq(value, "gpu"))
		return error_usage(err, "a device is cpu or gpu, not '%s'", value);
	if (streq(axis->name, MODE) && !streq(value, "graph") && !streq(value, "pynative"))
		return error_usage(err, "a mode is graph or pynative, not '%s'", value);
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
		return error_usage(
			err, "expected NAME=A,B or device=cpu,gpu or mode=graph,pynative, not '%s'",
			text);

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

void axes_clear(struct axes *axes)
{
	for (size_t i = 0; i < axes->count; i++) {
		free(axes->items[i].name);
		strv_clear(&axes->items[i].values);
	}
	free(axes->items);
	*axes = (struct axes){ 0 };
}

static void apply(struct trial_settings *settings, const char *name, const char *value)
{
	if (streq(name, MODE))
		strv_add_owned(&settings->env, xformat("REPRO_MODE=%s", value));
	else if (!streq(name, DEVICE))
		strv_add_owned(&settings->env,
			       *value ? xformat("%s=%s", name, value) : xstrdup(name));
	else if (streq(value, "cpu"))
		settings->gpus = (struct gpu_request){ 0 };
	else if (!gpus_wanted(&settings->gpus))
		settings->gpus.count = -1;
}

/* Secrets are numbered, so that their cells can still be told apart. */
static json_t *show_value(const struct axis *axis, size_t place)
{
	const char *value = axis->values.items[place];
	auto_free char *setting = xformat("%s=%s", axis->name, value);

	return *value && record_is_secret(setting) ? json_sprintf("****%zu", place + 1)
						   : json_text(value);
}

void variant_init(struct variant *out, const struct axes *axes, size_t which,
		  const struct trial_settings *settings, bool gpus_given,
		  const struct catalog_entry *entry)
{
	size_t stride = axes_variants(axes);

	out->vary = must(json_object());
	out->settings = *settings;
	out->settings.env = (struct strv){ 0 };
	strv_add_all(&out->settings.env, &settings->env);
	settings_suit_image(&out->settings, gpus_given, entry);
	for (const struct axis *axis = axes->items; axis < axes->items + axes->count; axis++) {
		stride /= axis->values.len;

		size_t place = which / stride % axis->values.len;
		apply(&out->settings, axis->name, axis->values.items[place]);
		json_object_set_new(out->vary, axis->name, show_value(axis, place));
	}
}

void variant_clear(struct variant *variant)
{
	strv_clear(&variant->settings.env);
	json_decref(TAKE(variant->vary));
}
