/* What `repro doctor` asks of a cluster. */
#include "base/units.h"
#include "engine/kube/internal.h"

/* contrib/kubernetes.yml grants these, and the listing of the namespace's rules. */
static const struct permission {
	const char *verb, *resource, *subresource;
} needs[] = {
	{ "create", "jobs", "" },	{ "get", "jobs", "" },	     { "list", "jobs", "" },
	{ "patch", "jobs", "" },	{ "delete", "jobs", "" },    { "get", "pods", "" },
	{ "list", "pods", "" },		{ "watch", "pods", "" },     { "list", "events", "" },
	{ "create", "pods", "attach" }, { "get", "pods", "attach" },
};

int kube_list_denied(struct strv *out, struct engine *engine, struct error *err)
{
	for (const struct permission *need = needs; need < needs + COUNT(needs); need++) {
		auto_free char *subresource = xformat("--subresource=%s", need->subresource);
		auto_str struct str answer = { 0 };

		if (kubectl(&answer, kube_of(engine),
			    WORDS("auth", "can-i", need->verb, need->resource, subresource), NULL,
			    engine->cancel, err) == 0)
			continue;
		if (!starts_with(str_text(&answer), "no"))
			return -1;
		error_clear(err);
		strv_add_owned(out, xformat("%s %s%s%s", need->verb, need->resource,
					    *need->subresource ? "/" : "", need->subresource));
	}
	return 0;
}

bool kube_rules_are_hidden(struct engine *engine)
{
	return kube_of(engine)->rules_are_hidden;
}

/* Say what the script's container was given, where the cluster may have added to our request. */
static char *describe_resources(const struct pod_resources *given)
{
	auto_strv struct strv parts = { 0 };

	strv_add_format(&parts, _("%s of memory"), size_text((int64_t)given->memory_limit).text);
	if (given->disk_limit > 0)
		strv_add_format(&parts, _("%s of disk"),
				size_text((int64_t)given->disk_limit).text);
	if (given->cpu_limit > 0)
		strv_add_format(&parts, _("%g CPU with a limit of %g"), given->cpu_request,
				given->cpu_limit);
	else
		strv_add_format(&parts, _("%g CPU"), given->cpu_request);
	return strv_join(&parts, ", ");
}

int kube_try_pod(char **resources, struct engine *engine, const char *image, struct error *err)
{
	CLEANUP(job_delete) struct job job = { .kube = kube_of(engine) };
	auto_json json_t *manifest = NULL;

	if (manifest_for_admission(&manifest, job.kube, image, err) < 0 ||
	    job_create(&job, manifest, err) < 0 || job_await_admission(&job, err) < 0)
		return -1;
	*resources = describe_resources(&job.pod.resources);
	return 0;
}
