#include "base/pattern.h"
#include "engine/kube/internal.h"

static void build_command(struct strv *args, const struct kube *kube, const char *const *words)
{
	strv_add(args, "kubectl");
	strv_add_all(args, &kube->settings.options);
	for (; *words; words++)
		strv_add(args, *words);
}

/*
 * A user's kuberc changes the defaults of kubectl's options. It can make `delete` ask first, and
 * then do nothing and succeed. Before 1.33, kubectl has no kuberc and ignores the variable.
 */
static void build_environment(struct strv *env, const struct kube *kube)
{
	for (char **setting = environ; *setting; setting++)
		if (kube->reads_kuberc || !starts_with(*setting, "KUBERC="))
			strv_add(env, *setting);
	if (!kube->reads_kuberc)
		strv_add(env, "KUBERC=off");
}

const char *kubectl_timeout(const struct kube *kube, const char *option)
{
	return kube->uses_pod_account ? NULL : option;
}

int kubectl_explain(struct error *err)
{
	static struct pattern denied = { .source = "(?i)forbidden: User|cannot \\w+ resource" };
	static struct pattern stranger = {
		.source = "(?i)Unauthorized|must be logged in|provide credentials"
	};
	static struct pattern unreachable = {
		.source =
			"(?i)unable to connect|connection (?:to the server|refused|reset)|timeout|timed out|\\bEOF\\b|"
			"ServiceUnavailable|TooManyRequests|InternalError|error dialing|http2:"
	};

	if (err->code == ERROR_CANCELLED)
		return -1;
	if (err->code == ERROR_NOT_FOUND) {
		error_fill(err, ERROR_NOT_FOUND, "kubectl is not installed");
		error_add_advice(err, "put it on PATH");
	} else if (strstr(err->message, "exceeded quota")) {
		error_add_advice(err, "lower --jobs, or have the namespace's quota raised");
		error_blame(err, CAUSE_QUOTA);
	} else if (pattern_matches(&denied, err->message)) {
		error_add_advice(
			err,
			"check the namespace; 'repro doctor --engine kubernetes' lists what the role lacks");
		error_blame(err, CAUSE_DENIED);
	} else if (pattern_matches(&stranger, err->message)) {
		error_add_advice(err, "log in to the cluster again");
		error_blame(err, CAUSE_DENIED);
	} else if (err->code == ERROR_TIMEOUT || pattern_matches(&unreachable, err->message)) {
		error_add_advice(err, "check that 'kubectl version' reaches the cluster");
		error_blame(err, CAUSE_CONNECTION);
	} else {
		error_add_advice(
			err,
			"check KUBECONFIG and the REPRO_KUBE_ variables against 'kubectl config get-contexts'");
	}
	return error_blame(err, CAUSE_ENGINE);
}

int kubectl(struct str *out, const struct kube *kube, const char *const *words, const json_t *input,
	    int cancel, struct error *err)
{
	auto_free char *text = input ? must(json_dumps(input, JSON_COMPACT)) : NULL;
	auto_strv struct strv args = { 0 }, env = { 0 };
	auto_str struct str unwanted = { 0 };

	build_command(&args, kube, words);
	build_environment(&env, kube);
	/* One that is made in spite of an interrupt is only to tidy up. */
	if (process_run_with(out ? out : &unwanted, &args, &env, text,
			     patience_for(cancel < 0 ? 5 * SECONDS : CALL_PATIENCE_MS, cancel),
			     err) == 0)
		return 0;
	/* Ctrl-C reaches kubectl too. */
	auto_error struct error interrupt = { 0 };

	return pause_for(0, cancel, &interrupt) < 0 ? error_move(err, &interrupt)
						    : kubectl_explain(err);
}

int kubectl_json(json_t **out, const struct kube *kube, const char *const *words, int cancel,
		 struct error *err)
{
	auto_str struct str text = { 0 };

	if (kubectl(&text, kube, words, NULL, cancel, err) < 0)
		return -1;
	*out = json_loadb(str_text(&text), text.len, 0, NULL);
	return *out ? 0
		    : (error_fill(err, ERROR_OTHER, "'kubectl %s' did not print JSON", *words),
		       error_blame(err, CAUSE_ENGINE));
}

int kubectl_open(struct channel *out, const struct kube *kube, const char *const *words,
		 struct error *err)
{
	auto_strv struct strv args = { 0 }, env = { 0 };

	build_command(&args, kube, words);
	build_environment(&env, kube);
	return channel_open(out, &args, &env, err) < 0 ? kubectl_explain(err) : 0;
}
