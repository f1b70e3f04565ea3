/* A pod's status and a namespace's rules, in more states than a real cluster has time for. */
#include "unit.h"

#include <signal.h>

#include "engine/kube/internal.h"
#include "verdict/verdict.h"

#define WAITING(reason, message)                                                                                            \
	"{\"status\": {\"initContainerStatuses\": [{\"name\": \"deliver\", \"state\": {\"waiting\": {\"reason\": \"" reason \
	"\", \"message\": \"" message "\"}}}]}}"

/* Takes over `object`. */
static struct pod pod_of(json_t *object)
{
	struct pod pod = { 0 };

	assert_non_null(object);
	pod_read(&pod, object);
	json_decref(object);
	return pod;
}

TEST(a_pull_is_waited_for_only_if_another_try_may_help)
{
	static const struct {
		const char *pod;
		enum outlook outlook;
	} cases[] = {
		{ WAITING("PodInitializing", ""), ON_ITS_WAY },
		{ WAITING("ImagePullBackOff", "dial tcp: i/o timeout"), STRUGGLING },
		{ WAITING("ErrImagePull", "401 Unauthorized"), HOPELESS },
		{ WAITING("InvalidImageName", ""), HOPELESS },
	};

	for (size_t i = 0; i < COUNT(cases); i++) {
		auto_pod struct pod pod = pod_of(json_loads(cases[i].pod, 0, NULL));
		auto_error struct error why = { 0 };

		assert_int_equal(pod_outlook(&why, &pod, STEP_DELIVER), cases[i].outlook);
	}
}

TEST(a_quota_is_waited_for_only_if_something_can_free_it)
{
	auto_error struct error why = { 0 };

	assert_int_equal(
		refusal_outlook(&why,
				"exceeded quota: q, requested: cpu=1, used: cpu=4, limited: cpu=4"),
		QUEUED);
	assert_int_equal(
		refusal_outlook(&why,
				"exceeded quota: q, requested: cpu=9, used: cpu=0, limited: cpu=4"),
		HOPELESS);
	/* Some of it is in use, but the pod is larger than the whole. */
	assert_int_equal(
		refusal_outlook(
			&why,
			"exceeded quota: q, requested: cpu=1,memory=4294967296, used: cpu=4,memory=1Gi, limited: cpu=4,memory=3Gi"),
		HOPELESS);
	assert_int_equal(
		refusal_outlook(&why, "Operation cannot be fulfilled on resourcequotas \"q\""),
		QUEUED);
	assert_int_equal(
		refusal_outlook(&why, "forbidden: failed quota: q: must specify limits.cpu"),
		HOPELESS);
}

TEST(an_eviction_by_the_node_and_an_injected_sidecar_are_noticed)
{
	auto_pod struct pod evicted =
		pod_of(json_pack("{s{ss ss ss}}", "status", "phase", "Failed", "reason", "Evicted",
				 "message", "low on disk"));
	auto_pod struct pod failed = pod_of(
		json_pack("{s{ss} s{s[{}]}}", "status", "phase", "Failed", "spec", "containers"));
	auto_pod struct pod meshed = pod_of(
		json_pack("{s{s[{ss}]}}", "spec", "initContainers", "restartPolicy", "Always"));
	auto_error struct error why = { 0 };

	assert_false(pod_was_evicted(&why, &failed) || pod_has_sidecar(&why, &failed));
	assert_true(pod_was_evicted(&why, &evicted));
	assert_contains(why.message, "low on disk");
	assert_true(pod_has_sidecar(&why, &meshed));
}

static void follow(struct pod *pod, const char *line)
{
	pod_follow_watch(pod, line, strlen(line));
}

TEST(a_watch_tells_how_a_step_ended_and_a_deletion_is_not_forgotten)
{
	auto_error struct error why = { 0 };
	auto_pod struct pod pod = { 0 };

	follow(&pod, "{\"type\": \"ERROR\", \"object\": {\"kind\": \"Status\"}}");
	assert_false(pod.exists);
	assert_int_equal(pod_outlook(&why, &pod, STEP_GUEST), ON_ITS_WAY);
	follow(&pod,
	       "{\"type\": \"MODIFIED\", \"object\": {\"kind\": \"Pod\", \"status\": {\"initContainerStatuses\": "
	       "[{\"name\": \"install\", \"state\": {\"terminated\": {\"exitCode\": 137, \"reason\": \"OOMKilled\"}}}]}}}");
	assert_int_equal(pod_outlook(&why, &pod, STEP_DELIVER), ON_ITS_WAY);
	assert_int_equal(pod_outlook(&why, &pod, STEP_GUEST), HOPELESS);
	assert_contains(why.message, "OOMKilled");
	assert_false(pod_was_evicted(&why, &pod));
	follow(&pod, "{\"type\": \"DELETED\", \"object\": {\"kind\": \"Pod\"}}");
	follow(&pod, "{\"type\": \"MODIFIED\", \"object\": {\"kind\": \"Pod\"}}");
	assert_true(pod_was_evicted(&why, &pod));
}

TEST(kubectls_failure_is_explained_alike_in_every_language)
{
	auto_error struct error err = { 0 };

	messages_use(CHINESE);
	error_fill(&err, ERROR_OTHER, "the connection reset");
	messages_use(ENGLISH);
	kubectl_explain(&err, NULL);
	assert_int_equal(err.cause, CAUSE_CONNECTION);
	error_fill(&err, ERROR_OTHER, "timeout");
	kubectl_explain(&err, "error: You must be logged in to the server");
	assert_int_equal(err.cause, CAUSE_DENIED);
}

TEST(quantities_are_read_in_every_notation)
{
	assert_true(quantity_parse("1500m") == 1.5 && quantity_parse("0.5") == 0.5);
	assert_true(quantity_parse("2Gi") == 2.0 * GIB && quantity_parse("2G") == 2e9);
	assert_true(quantity_parse("12e6") == 12e6 && quantity_parse("1E") == 1e18);
	assert_true(quantity_parse("") < 0 && quantity_parse("1x") < 0 && quantity_parse(NULL) < 0);
}

#define RANGE(item) "{'kind': 'LimitRange', 'spec': {'limits': [{'type': " item "}]}}"
#define QUOTA(spec) "{'kind': 'ResourceQuota', 'spec': {" spec "}}"

/* `objects` is JSON with single quotes, and commas between. */
static struct namespace_rules rules_of(const char *objects)
{
	auto_free char *text = xformat("[%s]", objects);

	for (char *quote; (quote = strchr(text, '\''));)
		*quote = '"';
	auto_json json_t *list = json_loads(text, 0, NULL);

	assert_non_null(list);
	return rules_read(list);
}

TEST(the_default_cpu_meets_the_strictest_of_a_namespaces_rules)
{
	static const struct {
		const char *objects;
		int64_t request, limit;
	} cases[] = {
		{ "", 1000, 0 },
		{ QUOTA("'hard': {'cpu': '500m'}"), 250, 0 },
		{ QUOTA("'hard': {'limits.cpu': '64'}"), 1000, 2000 },
		{ QUOTA("'hard': {'limits.cpu': '3'}"), 1000, 1500 },
		{ QUOTA("'hard': {'limits.cpu': '1'}"), 1000, 1000 },
		{ QUOTA("'hard': {'limits.cpu': '1'}, 'scopes': ['Terminating']"), 1000, 0 },
		{ QUOTA("'hard': {'limits.cpu': '0'}, 'scopeSelector': {'matchExpressions': [{'scopeName': 'PriorityClass'}]}"),
		  1000, 2000 },
		{ RANGE("'Container', 'min': {'cpu': '3'}"), 3000, 0 },
		{ RANGE("'Container', 'default': {'cpu': '100m'}"), 1000, 2000 },
		{ RANGE("'Container', 'default': {'cpu': '8'}"), 1000, 8000 },
		{ RANGE("'Container', 'maxLimitRequestRatio': {'cpu': '1'}"), 1000, 1000 },
		{ RANGE("'Container', 'default': {'cpu': '8'}") "," RANGE(
			  "'Pod', 'max': {'cpu': '500m'}"),
		  500, 500 },
		{ RANGE("'PersistentVolumeClaim', 'max': {'cpu': '1m'}"), 1000, 0 },
	};

	for (size_t i = 0; i < COUNT(cases); i++) {
		struct resource_rule rule = rules_of(cases[i].objects).cpu;
		struct allowance cpu = rules_allow_cpu(&rule, rules_fit_default(&rule, ONE_CPU));

		assert_int_equal(cpu.request, cases[i].request);
		assert_int_equal(cpu.limit, cases[i].limit);
	}
}

TEST(disk_is_asked_for_only_where_a_limit_range_has_a_say)
{
	static const struct {
		const char *objects;
		int64_t request, limit;
	} cases[] = {
		{ QUOTA("'hard': {'limits.ephemeral-storage': '1Gi'}"), 0, 0 },
		{ RANGE("'Pod', 'min': {'ephemeral-storage': '1Gi'}"), GIB, 0 },
		{ RANGE("'Container', 'default': {'ephemeral-storage': '1Gi'}"), 16 * MIB,
		  16 * GIB },
		{ RANGE("'Pod', 'maxLimitRequestRatio': {'ephemeral-storage': '2'}"), 8 * GIB,
		  16 * GIB },
		{ RANGE("'Pod', 'maxLimitRequestRatio': {'ephemeral-storage': '2'}") "," QUOTA(
			  "'hard': {'requests.ephemeral-storage': '4Gi'}"),
		  2 * GIB, 4 * GIB },
	};

	for (size_t i = 0; i < COUNT(cases); i++) {
		struct resource_rule rule = rules_of(cases[i].objects).disk;
		struct allowance disk = rules_allow_disk(&rule, 16 * GIB);

		assert_int_equal(disk.request, cases[i].request);
		assert_int_equal(disk.limit, cases[i].limit);
	}
}

/* The verdict on a minute's run that ended so, having spent `limited_ms` at a CPU limit. */
static enum verdict verdict_under_limit(enum ending ending, int status, int64_t limited_ms)
{
	const struct observation seen = { .ending = ending,
					  .status = status,
					  .duration_ms = 60000,
					  .silence_ms = 60000,
					  .limits.timeout_ms = 60000,
					  .last_words = { "", "" },
					  .cpu_limit = 500,
					  .cpu_limited_ms = limited_ms };
	const struct expectation want = { .hang = ending == ENDED_BY_DEADLINE };
	CLEANUP(judgement_clear) struct judgement judgement = { 0 };

	judge(&judgement, &seen, &want);
	return judgement.verdict;
}

TEST(a_cpu_limit_casts_doubt_only_on_verdicts_that_rest_on_time)
{
	assert_int_equal(verdict_under_limit(ENDED_BY_DEADLINE, 0, 2000), VERDICT_REPRODUCED);
	assert_int_equal(verdict_under_limit(ENDED_BY_DEADLINE, 0, 20000), VERDICT_INCONCLUSIVE);
	assert_int_equal(verdict_under_limit(ENDED_BY_SIGNAL, SIGALRM, 20000),
			 VERDICT_INCONCLUSIVE);
	assert_int_equal(verdict_under_limit(ENDED_BY_EXIT, 124, 20000), VERDICT_INCONCLUSIVE);
	assert_int_equal(verdict_under_limit(ENDED_BY_SIGNAL, SIGSEGV, 60000), VERDICT_REPRODUCED);
	assert_int_equal(verdict_under_limit(ENDED_BY_EXIT, 0, 60000), VERDICT_NOT_REPRODUCED);
}

/* How many tolerations the pod of a sandbox with those GPUs has. */
static size_t count_tolerations(const struct kube *kube, struct gpu_request gpus)
{
	const struct sandbox_spec spec = { .image = &(struct image){ .reference = "python" },
					   .memory = GIB,
					   .gpus = &gpus };
	auto_error struct error err = { 0 };
	auto_json json_t *job = NULL;
	json_t *tolerations;

	assert_int_equal(manifest_for_sandbox(&job, kube, &spec, &err), 0);
	assert_int_equal(json_unpack(job, "{s{s{s{so}}}}", "spec", "template", "spec",
				     "tolerations", &tolerations),
			 0);
	return json_array_size(tolerations);
}

TEST(only_the_pods_of_a_gpu_run_tolerate_gpu_nodes)
{
	const struct kube kube = { .rules = rules_read(NULL) };

	assert_int_equal(count_tolerations(&kube, (struct gpu_request){ .count = 1 }), 1);
	assert_int_equal(count_tolerations(&kube, (struct gpu_request){ .serves_gpu_run = true }),
			 1);
	assert_int_equal(count_tolerations(&kube, (struct gpu_request){ 0 }), 0);
}
