#include "doctor/cluster.h"

#include "base/reference.h"
#include "engine/kube/kube.h"
#include "env/mirror.h"

/* Append a finding, as doctor.h describes it. `fix` may be NULL. */
static void add_finding(json_t *findings, const char *name, const char *status, const char *text,
			const char *fix)
{
	json_array_append_new(findings, json_pack("{ss ss so so}", "name", name, "status", status,
						  "text", json_text(text), "fix", json_text(fix)));
}

/* Returns whether the role allows a Job to be run. */
static bool check_role(json_t *findings, struct engine *cluster, const struct strv *denied)
{
	if (denied->len) {
		auto_free char *list = strv_join(denied, ", ");
		auto_free char *text = xformat("you may not: %s", list);

		add_finding(
			findings, "role", "problem", text,
			"check REPRO_KUBE_NAMESPACE, and have the role of contrib/kubernetes.yml bound to you");
		return false;
	}
	if (kube_rules_are_hidden(cluster))
		add_finding(
			findings, "role", "warning",
			"you may not list limitranges and resourcequotas, so pods are not fitted to them",
			"have contrib/kubernetes.yml applied again");
	else
		add_finding(findings, "role", "ok", "it allows all that a run needs", NULL);
	return true;
}

/* A cluster may admit only the images of some registries, so ask for one as a run would. */
static int try_pod(char **resources, struct engine *cluster, const json_t *mirrors,
		   struct error *err)
{
	auto_reference struct reference python = { 0 };

	if (reference_parse(&python, "python:3.11-slim", err) < 0)
		return -1;
	auto_free char *image = mirror_apply(mirrors, &python);

	return kube_try_pod(resources, cluster, image, err);
}

static void check_pod(json_t *findings, struct engine *cluster, const json_t *mirrors)
{
	auto_error struct error err = { 0 };
	auto_free char *resources = NULL;

	if (try_pod(&resources, cluster, mirrors, &err) == 0) {
		auto_free char *text = xformat(
			"admitted with %s; only a run shows whether a node takes it", resources);

		add_finding(findings, "pod", "ok", text, NULL);
	} else if (err.code == ERROR_PASSING) {
		add_finding(findings, "pod", "warning", err.message, err.advice);
	} else {
		add_finding(findings, "pod", "problem", err.message, err.advice);
	}
}

void doctor_check_cluster(json_t *findings, struct engine **cluster, const json_t *mirrors,
			  int cancel)
{
	auto_error struct error err = { 0 };
	auto_strv struct strv denied = { 0 };

	if (engine_open(cluster, "kubernetes", cancel, &err) < 0 ||
	    kube_list_denied(&denied, *cluster, &err) < 0) {
		add_finding(findings, "cluster", "problem", err.message, err.advice);
		return;
	}
	auto_free char *text =
		xformat("Kubernetes %s at %s", (*cluster)->version, (*cluster)->address);

	add_finding(findings, "cluster", "ok", text, NULL);
	if (check_role(findings, *cluster, &denied))
		check_pod(findings, *cluster, mirrors);
}
