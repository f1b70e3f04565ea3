#include "reduce/python.h"

#define REQUEST_FILE GUEST_RUNTIME "/request"
#define START \
	"import sys; sys.path[0] = '" GUEST_RUNTIME "'; from reducer import server; server.main()"
#define LONGEST_ANSWER (256 * MIB)
#define PATIENCE_MS (300 * SECONDS)

void python_editor_init(struct python_editor *out, const struct trial_plan *plan)
{
	*out = (struct python_editor){ *plan->settings, *plan, .lasting = must(json_object()) };
	out->settings.gpus =
		(struct gpu_request){ .serves_gpu_run = gpus_wanted(&out->settings.gpus) };
	out->settings.network = false;
	out->settings.seed = NO_SEED;
	out->settings.limits = (struct limits){ .copy = plan->settings->limits.copy };
	out->plan.settings = &out->settings;
}

static void keep_answer(void *answer, bool is_stderr, const char *bytes, size_t len)
{
	if (!is_stderr && ((struct str *)answer)->len < LONGEST_ANSWER)
		str_add(answer, bytes, len);
}

static void stop(struct python_editor *editor)
{
	session_close(&editor->trial.session, NULL);
	trial_clear(&editor->trial);
	editor->trial = (struct trial){ 0 };
	editor->serving = false;
}

static bool all_have(const json_t *list, const char *key)
{
	const json_t *item;
	size_t i;

	json_array_foreach(list, i, item)
		if (!json_get_string(item, key))
			return false;
	return true;
}

/* It is an image's Python that answers, and that may be anyone's. */
static bool is_well_formed(const json_t *answer)
{
	const json_t *candidates = json_object_get(answer, "candidates");
	const char *name;
	json_t *text;

	json_object_foreach(json_object_get(answer, "cured"), name, text)
		if (!json_is_string(text))
			return false;
	return json_is_object(answer) && all_have(candidates, "program") &&
	       all_have(candidates, "text") && all_have(json_object_get(answer, "passes"), "name");
}

static int exchange(json_t **answer, struct python_editor *editor, const json_t *request,
		    struct error *err)
{
	auto_free char *text = must(json_dumps(request, JSON_COMPACT));
	auto_str struct str output = { 0 }, report = { 0 };
	struct link *link = &editor->trial.session.link;
	const struct command command = { .seed = &(int64_t){ 0 },
					 .timeout_ms = PATIENCE_MS,
					 .on_output = keep_answer,
					 .context = &output };

	if (link_send_file(link, REQUEST_FILE, 0600, (struct blob){ text, strlen(text) }, err) <
		    0 ||
	    link_fork(&report, link, &command, false, err) < 0)
		return -1;
	*answer = json_loads(str_text(&output), 0, NULL);
	if (is_well_formed(*answer))
		return 0;
	json_decref(TAKE(*answer));
	return error_set(err, "the image's Python stopped while it was editing the script");
}

static int start(struct python_editor *editor, struct error *err)
{
	struct session *session = &editor->trial.session;
	auto_strv struct strv args = { 0 }, env = { 0 };
	auto_str struct str report = { 0 }, output = { 0 };
	const struct command command = { .args = &args,
					 .env = &env,
					 .dir = GUEST_WORKSPACE,
					 .timeout_ms = PATIENCE_MS,
					 .serves = true,
					 .on_output = keep_answer,
					 .context = &output };
	const char *kind;
	json_t *request;

	trial_init(&editor->trial, &editor->plan);
	if (trial_prepare(&editor->trial, &editor->plan, err) < 0 ||
	    trial_open(&editor->trial, &editor->plan, err) < 0)
		return -1;
	strv_add_each(&args, session->inventory.interpreter, "-S", "-B", "-c", START, NULL);
	strv_add_all(&env, &session->env);
	/* The same edits in the same order, on every run. */
	strv_add_each(&env, "PYTHONHASHSEED=0", "PYTHONPATH", NULL);
	if (link_run(&report, &session->link, &command, err) < 0)
		return -1;
	if (!wire_get_number(&report, "serving", 0))
		return error_set(err, "the image's Python lacks a part of its standard library");
	json_object_foreach(editor->lasting, kind, request) {
		auto_json json_t *answer = NULL;

		if (exchange(&answer, editor, request, err) < 0)
			return -1;
	}
	editor->serving = true;
	return 0;
}

int python_ask(json_t **answer, struct python_editor *editor, json_t *request, struct error *err)
{
	auto_json json_t *owned = must(request);
	const char *kind = json_get_text(owned, "ask");

	/* A guest that is left idle through a long trial gives up. */
	if (editor->serving && exchange(answer, editor, request, err) < 0) {
		stop(editor);
		if (err->code == ERROR_CANCELLED)
			return -1;
	}
	if (!editor->serving &&
	    (start(editor, err) < 0 || exchange(answer, editor, request, err) < 0)) {
		stop(editor);
		return -1;
	}
	if (streq(kind, "open") || streq(kind, "settle") || streq(kind, "learn"))
		json_object_set(editor->lasting, kind, request);
	return 0;
}

void python_editor_clear(struct python_editor *editor)
{
	stop(editor);
	json_decref(editor->lasting);
}
