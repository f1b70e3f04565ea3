#include <math.h>

#include "base/pattern.h"
#include "base/units.h"
#include "engine/kube/internal.h"

#define VARIABLE(name) "REPRO_KUBE_" name

void kube_settings_clear(struct kube_settings *settings)
{
	for (size_t i = 0; i < settings->toleration_count; i++) {
		free(settings->tolerations[i].key);
		free(settings->tolerations[i].value);
		free(settings->tolerations[i].effect);
	}
	free(settings->tolerations);
	map_clear(&settings->node_selector);
	strv_clear(&settings->options);
}

/* `advice` is translated, and says what the variable takes. Returns -1. */
static int refuse(const char *variable, const char *advice, struct error *err)
{
	error_fill(err, ERROR_OTHER, "%s cannot be '%s'", variable, getenv(variable));
	return error_advise(err, "%s", advice);
}

static void split_variable(struct strv *out, const char *variable)
{
	strv_add_split(out, env_value(variable) ? env_value(variable) : "", ", ");
}

static int read_selector(struct map *selector, struct error *err)
{
	static struct pattern pair = { .source = "^([\\w./-]+)=([\\w.-]*)\\z" };
	auto_strv struct strv items = { 0 }, groups = { 0 };

	split_variable(&items, VARIABLE("NODE_SELECTOR"));
	strv_foreach(item, &items) {
		if (!pattern_capture(&groups, &pair, *item))
			return refuse(VARIABLE("NODE_SELECTOR"),
				      _("it takes labels as KEY=VALUE,KEY=VALUE"), err);
		map_set(selector, groups.items[1], groups.items[2]);
	}
	return 0;
}

static int read_tolerations(struct kube_settings *out, struct error *err)
{
	static struct pattern taint = {
		.source =
			"^([\\w./-]+)(?:=([\\w.-]+))?(?::(NoSchedule|PreferNoSchedule|NoExecute))?\\z"
	};
	auto_strv struct strv items = { 0 }, groups = { 0 };

	split_variable(&items, VARIABLE("TOLERATIONS"));
	strv_foreach(item, &items) {
		if (!pattern_capture(&groups, &taint, *item))
			return refuse(
				VARIABLE("TOLERATIONS"),
				_("it takes taints as KEY[=VALUE][:EFFECT], with commas between"),
				err);
		*APPEND(out->tolerations, out->toleration_count) =
			(struct toleration){ .key = xstrdup(groups.items[1]),
					     .value = xstrdup(groups.items[2]),
					     .effect = xstrdup(groups.items[3]) };
	}
	return 0;
}

static int read_time(int64_t *ms, const char *variable, struct error *err)
{
	if (env_value(variable) && (!parse_duration(ms, env_value(variable)) || *ms < SECONDS ||
				    *ms > SECONDS * 3600 * 24 * 7))
		return refuse(variable,
			      _("it takes a time from a second to a week, such as 90 or 10m"), err);
	return 0;
}

static int read_size(int64_t *bytes, const char *variable, struct error *err)
{
	if (env_value(variable) && (!parse_size(bytes, env_value(variable)) || *bytes < 16 * MIB))
		return refuse(variable, _("it takes a size, such as 8G"), err);
	return 0;
}

static int read_cpu(int64_t *thousandths, struct error *err)
{
	static struct pattern cpus = { .source = "^(?:\\d{1,9}m|\\d{1,6}(?:\\.\\d+)?)\\z" };
	const char *text = env_value(VARIABLE("CPU"));

	if (!text)
		return 0;
	if (!pattern_matches(&cpus, text))
		return refuse(VARIABLE("CPU"), _("it takes a number of CPUs, such as 2 or 500m"),
			      err);
	/* The least that Kubernetes counts is 1m. */
	*thousandths = llround(fmax(quantity_parse(text) * ONE_CPU, 1));
	return 0;
}

static void add_options(struct strv *options)
{
	const char *file = env_value("KUBECONFIG");
	/* Children do not start in our folder. */
	auto_free char *absolute = file && *file != '/' ? realpath(file, NULL) : NULL;

	if (absolute)
		strv_add_owned(options, xformat("--kubeconfig=%s", absolute));
	if (env_value(VARIABLE("CONTEXT")))
		strv_add_owned(options, xformat("--context=%s", env_value(VARIABLE("CONTEXT"))));
}

int kube_settings_load(struct kube_settings *out, struct error *err)
{
	*out = (struct kube_settings){ .namespace = env_value(VARIABLE("NAMESPACE")),
				       .pull_secret = env_value(VARIABLE("PULL_SECRET")),
				       .runtime_class = env_value(VARIABLE("RUNTIME_CLASS")),
				       .store_claim = env_value(VARIABLE("STORE_CLAIM")),
				       .disk = 16 * GIB,
				       .wait_ms = SECONDS * 60 * 20,
				       .ttl_ms = SECONDS * 60 };
	add_options(&out->options);
	if (read_cpu(&out->cpu, err) < 0 || read_size(&out->memory, VARIABLE("MEMORY"), err) < 0 ||
	    read_size(&out->disk, VARIABLE("DISK"), err) < 0 ||
	    read_selector(&out->node_selector, err) < 0 || read_tolerations(out, err) < 0 ||
	    read_time(&out->wait_ms, VARIABLE("WAIT"), err) < 0)
		return -1;
	return read_time(&out->ttl_ms, VARIABLE("TTL"), err);
}
