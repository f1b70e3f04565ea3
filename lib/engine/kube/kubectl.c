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

/* `said` is as kubectl_explain() takes it. */
static bool is_unreachable(const struct error *failure, const char *said)
{
	static struct pattern words = {
		.source =
			"(?i)unable to connect|connection (?:to the server|refused|reset)|timeout|timed out|\\bEOF\\b|"
			"ServiceUnavailable|TooManyRequests|InternalError|error dialing|http2:"
	};

	return failure->code == ERROR_TIMEOUT || !said || pattern_matches(&words, said);
}

int kubectl_explain(struct error *err, const char *said)
{
	static struct pattern denied = { .source = "(?i)forbidden: User|cannot \\w+ resource" };
	static struct pattern stranger = {
		.source = "(?i)Unauthorized|must be logged in|provide credentials"
	};
	const char *words = said ? said : "";

	if (err->code == ERROR_CANCELLED)
		return -1;
	if (err->code == ERROR_NOT_FOUND) {
		error_fill(err, ERROR_NOT_FOUND, "kubectl is not installed");
		error_add_advice(err, "put it on PATH");
	} else if (strstr(words, "exceeded quota")) {
		error_add_advice(err, "lower --jobs, or have the namespace's quota raised");
		error_blame(err, CAUSE_QUOTA);
	} else if (pattern_matches(&denied, words)) {
		error_add_advice(
			err,
			"check the namespace; 'repro doctor --engine kubernetes' lists what the role lacks");
		error_blame(err, CAUSE_DENIED);
	} else if (pattern_matches(&stranger, words)) {
		error_add_advice(err, "log in to the cluster again");
		error_blame(err, CAUSE_DENIED);
	} else if (is_unreachable(err, said)) {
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

	/* A call that is made in spite of an interrupt is only to tidy up. */
	int64_t patience_ms = cancel < 0 ? 5 * SECONDS : CALL_PATIENCE_MS;

	if (process_run_with(out ? out : &unwanted, &args, &env, text,
			     patience_for(patience_ms, cancel), err) == 0)
		return 0;

	auto_error struct error interrupt = { 0 };
	/* A program's failure has the last line that it printed for a message. */
	auto_free char *said = xstrdup(err->message);

	/* Ctrl-C reaches kubectl too. */
	if (pause_for(0, cancel, &interrupt) < 0)
		return error_move(err, &interrupt);
	return kubectl_explain(err, said);
}

int kubectl_json(json_t **out, const struct kube *kube, const char *const *words, int cancel,
		 struct error *err)
{
	auto_str struct str text = { 0 };

	if (kubectl(&text, kube, words, NULL, cancel, err) < 0)
		return -1;
	*out = json_loadb(str_text(&text), text.len, 0, NULL);
	if (*out)
		return 0;
	error_fill(err, ERROR_OTHER, "'kubectl %s' did not print JSON", *words);
	return error_blame(err, CAUSE_ENGINE);
}

int kubectl_open(struct channel *out, const struct kube *kube, const char *const *words,
		 struct error *err)
{
	auto_strv struct strv args = { 0 }, env = { 0 };

	build_command(&args, kube, words);
	build_environment(&env, kube);
	if (channel_open(out, &args, &env, err) < 0)
		return kubectl_explain(err, "");
	return 0;
}
