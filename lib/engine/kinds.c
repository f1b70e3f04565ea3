/* The kinds of engine, and choosing one. */
#include "engine/engine.h"

#include "base/suggest.h"
#include "engine/bwrap/bwrap.h"
#include "engine/docker/docker.h"
#include "engine/kube/kube.h"

static const struct kind {
	const char *name;
	int (*open)(struct engine **out, int cancel, struct error *);
} kinds[] = { { "docker", docker_open }, { "bwrap", bwrap_open }, { "kubernetes", kube_open } };

static int find_kind(const struct kind **out, const char *name, struct error *err)
{
	struct suggestion nearest = { .typed = name };

	for (*out = kinds; *out < kinds + COUNT(kinds); ++*out) {
		if (streq(name, (*out)->name))
			return 0;
		suggestion_offer(&nearest, (*out)->name);
	}

	auto_free char *hint = suggestion_text(&nearest, "");

	if (*hint)
		return error_usage(err, "unknown engine '%s'%s", name, hint);
	return error_usage(err,
			   "unknown engine '%s'; use docker (also for Podman), bwrap or kubernetes",
			   name);
}

int engine_check_name(const char *name, struct error *err)
{
	const struct kind *kind;

	return find_kind(&kind, name, err);
}

const char *engine_default(void)
{
	/* An engine that is remote, or there and unwell, was meant. */
	return docker_is_absent() ? ENGINE_FALLBACK : "docker";
}

/* Open bwrap, and keep the reason why Docker is not used. */
static int open_fallback(struct engine **out, int cancel, struct error *err)
{
	auto_engine struct engine *docker = NULL;
	auto_error struct error no_bwrap = { 0 };

	if (docker_open(&docker, cancel, err) == 0) {
		error_fill(err, ERROR_OTHER, "no Docker engine answered when this command began");
		error_add_advice(err, "run it again");
	}
	if (bwrap_open(out, cancel, &no_bwrap) < 0) {
		error_add_advice(err, "%s; or, to do without Docker, %s",
				 err->advice ? err->advice : _("start Docker"),
				 no_bwrap.advice ? no_bwrap.advice : _("run 'repro doctor'"));
		set_owned(&err->message, xformat(_("%s; and %s"), err->message, no_bwrap.message));
		return -1;
	}
	(*out)->passed_over = TAKE(err->message);
	error_clear(err);
	return 0;
}

int engine_open(struct engine **out, const char *name, int cancel, struct error *err)
{
	static const struct kind fallback = { ENGINE_FALLBACK, open_fallback };
	const struct kind *kind = &fallback;

	if (!name)
		name = engine_default();
	if (!streq(name, ENGINE_FALLBACK) && find_kind(&kind, name, err) < 0)
		return -1;
	if (kind->open(out, cancel, err) < 0)
		return error_blame(err, CAUSE_ENGINE);
	return 0;
}
