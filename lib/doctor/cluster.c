#include "doctor/internal.h"

#include "base/reference.h"
#include "engine/kube/kube.h"
#include "env/mirror.h"

/* Returns whether the role allows a Job to be run. */
static bool check_role(struct checks *out, struct engine *cluster, const struct strv *denied)
{
	auto_free char *list = strv_join(denied, ", ");

	if (denied->len)
		checks_add(
			out, "role", CHECK_PROBLEM,
			_("check REPRO_KUBE_NAMESPACE, and have the role of contrib/kubernetes.yml bound to you"),
			_("you may not: %s"), list);
	else if (kube_rules_are_hidden(cluster))
		checks_add(
			out, "role", CHECK_WARNING, _("have contrib/kubernetes.yml applied again"),
			_("you may not list limitranges and resourcequotas, so pods are not fitted to them"));
	else
		checks_add(out, "role", CHECK_OK, NULL, _("it allows all that a run needs"));
	return !denied->len;
}

/* A cluster may admit only the images of some registries, so ask for one as a run would. */
static int try_pod(char **resources, struct engine *cluster, const struct map *mirrors,
		   struct error *err)
{
	auto_reference struct reference python = { 0 };

	if (reference_parse(&python, "python:3.11-slim", err) < 0)
		return -1;

	auto_free char *image = mirrored_reference(mirrors, &python);

	return kube_try_pod(resources, cluster, image, err);
}

static void check_pod(struct checks *out, struct engine *cluster, const struct map *mirrors)
{
	auto_error struct error err = { 0 };
	auto_free char *resources = NULL;

	if (try_pod(&resources, cluster, mirrors, &err) == 0)
		checks_add(out, "pod", CHECK_OK, NULL,
			   _("admitted with %s; only a run shows whether a node takes it"),
			   resources);
	else
		checks_add_error(out, "pod",
				 err.code == ERROR_PASSING ? CHECK_WARNING : CHECK_PROBLEM, &err);
}

void doctor_check_cluster(struct checks *out, struct engine **cluster, const struct map *mirrors,
			  int cancel)
{
	auto_error struct error err = { 0 };
	auto_strv struct strv denied = { 0 };

	if (engine_open(cluster, "kubernetes", cancel, &err) < 0 ||
	    kube_list_denied(&denied, *cluster, &err) < 0) {
		checks_add_error(out, "cluster", CHECK_PROBLEM, &err);
		return;
	}
	checks_add(out, "cluster", CHECK_OK, NULL, _("%s %s at %s"), (*cluster)->product,
		   (*cluster)->version, (*cluster)->address);
	if (check_role(out, *cluster, &denied))
		check_pod(out, *cluster, mirrors);
}
