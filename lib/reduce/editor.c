/* The editor's requests and replies are JSON. No other file of lib/reduce sees them. */
#include "reduce/editor.h"

#define REQUEST_FILE GUEST_RUNTIME "/request"
#define START \
	"import sys; sys.path[0] = '" GUEST_RUNTIME "'; from reducer import server; server.main()"
#define LONGEST_REPLY (256 * MIB)
#define PATIENCE_MS (300 * SECONDS)

void editor_init(struct editor *out, const struct trial_plan *plan)
{
	*out = (struct editor){ .settings = *plan->settings, .plan = *plan };
	out->settings.gpus =
		(struct gpu_request){ .serves_gpu_run = gpus_wanted(&out->settings.gpus) };
	out->settings.network = false;
	out->settings.seed = NO_SEED;
	out->settings.limits = (struct limits){ .copy = plan->settings->limits.copy };
	out->plan.settings = &out->settings;
}

static void keep_reply(void *reply, bool is_stderr, const char *bytes, size_t len)
{
	if (!is_stderr && ((struct str *)reply)->len < LONGEST_REPLY)
		str_add(reply, bytes, len);
}

static void stop_server(struct editor *editor)
{
	session_close(&editor->trial.session, NULL);
	trial_clear(&editor->trial);
	editor->trial = (struct trial){ 0 };
	editor->is_serving = false;
}

void editor_clear(struct editor *editor)
{
	stop_server(editor);
	map_clear(&editor->lasting);
	free(editor->complaint);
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

/* An image's Python answers, and the image may be anyone's. */
static bool is_well_formed(const json_t *reply)
{
	const json_t *candidates = json_object_get(reply, "candidates");
	const char *name;
	json_t *text;

	json_object_foreach(json_object_get(reply, "cured"), name, text)
		if (!json_is_string(text))
			return false;
	return json_is_object(reply) && all_have(candidates, "program") &&
	       all_have(candidates, "text") && all_have(json_object_get(reply, "passes"), "name");
}

static int exchange(json_t **reply, struct editor *editor, const char *request, struct error *err)
{
	auto_str struct str output = { 0 }, report = { 0 };
	struct link *link = &editor->trial.session.link;
	const struct command command = { .seed = &(int64_t){ 0 },
					 .timeout_ms = PATIENCE_MS,
					 .on_output = keep_reply,
					 .context = &output };
	const struct blob file = { request, strlen(request) };

	if (link_send_file(link, REQUEST_FILE, 0600, file, err) < 0 ||
	    link_fork(&report, link, &command, false, err) < 0)
		return -1;
	*reply = json_loads(str_text(&output), 0, NULL);
	if (is_well_formed(*reply))
		return 0;
	json_decref(TAKE(*reply));
	return error_set(err, "the image's Python stopped while it was editing the script");
}

static int start_server(struct editor *editor, struct error *err)
{
	struct session *session = &editor->trial.session;
	auto_strv struct strv args = { 0 }, env = { 0 };
	auto_str struct str report = { 0 }, output = { 0 };
	const struct command command = { .args = &args,
					 .env = &env,
					 .dir = GUEST_WORKSPACE,
					 .timeout_ms = PATIENCE_MS,
					 .serves = true,
					 .on_output = keep_reply,
					 .context = &output };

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
	map_foreach(kind, &editor->lasting) {
		auto_json json_t *reply = NULL;

		if (exchange(&reply, editor, map_get(&editor->lasting, kind), err) < 0)
			return -1;
	}
	editor->is_serving = true;
	return 0;
}

/* Send a request, which this takes, and start a server first if there is none. */
static int ask(json_t **reply, struct editor *editor, json_t *request, struct error *err)
{
	auto_json json_t *owned = must(request);
	auto_free char *text = must(json_dumps(owned, JSON_COMPACT));
	const char *kind = json_get_text(owned, "ask");

	set_owned(&editor->complaint, NULL);
	/* A guest that is left idle through a long trial gives up. */
	if (editor->is_serving && exchange(reply, editor, text, err) < 0) {
		stop_server(editor);
		if (err->code == ERROR_CANCELLED)
			return -1;
	}
	if (!editor->is_serving &&
	    (start_server(editor, err) < 0 || exchange(reply, editor, text, err) < 0)) {
		stop_server(editor);
		return -1;
	}
	if (streq(kind, "open") || streq(kind, "settle") || streq(kind, "learn"))
		map_set(&editor->lasting, kind, text);
	if (json_object_get(*reply, "error"))
		editor->complaint = xstrdup(json_get_text(*reply, "error"));
	return 0;
}

static void read_candidates(struct candidates *out, const json_t *reply)
{
	const json_t *item;
	size_t i;

	json_array_foreach(json_object_get(reply, "candidates"), i, item) {
		struct candidate *candidate =
			candidate_new(json_get_text(item, "program"), json_get_text(item, "text"));

		candidate->imports = xstrdup(json_get_text(item, "imports"));
		candidate->tokens = json_get_integer(item, "tokens");
		candidate->weight = json_get_integer(item, "weight");
		candidate->first_edit = json_get_integer(item, "at");
		candidate->is_careful = json_is_true(json_object_get(item, "careful"));
		candidates_add(out, candidate);
	}
}

static void read_passes(struct opening *out, const json_t *list)
{
	const json_t *item;
	size_t count = 0, i;

	json_array_foreach(list, i, item) {
		strv_add(&out->pass_names, json_get_text(item, "name"));
		*APPEND(out->passes, count) = (struct pass){
			.name = out->pass_names.items[i],
			.tier = json_get_integer(item, "tier"),
			.is_chunked = json_is_true(json_object_get(item, "chunked")),
			.needs_trace = json_is_true(json_object_get(item, "traced")),
			.is_once = json_is_true(json_object_get(item, "once")),
			.renumbers = json_is_true(json_object_get(item, "renumbers")),
		};
	}
}

int editor_open(struct opening *out, struct editor *editor, const struct opening_request *request,
		struct error *err)
{
	json_t *frames = must(json_array());
	auto_json json_t *reply = NULL;

	for (size_t i = 0; i < request->frame_count; i++)
		json_array_append_new(frames, json_pack("[oI]", json_text(request->frames[i].file),
							(json_int_t)request->frames[i].number));
	if (ask(&reply, editor,
		json_pack("{ss so so sb sb sb so so so}", "ask", "open", "script",
			  json_text(request->script), "frames", frames, "hangs", request->hangs,
			  "is_error", request->is_error, "has_good", request->has_good, "evidence",
			  json_text(request->evidence), "exception", json_text(request->exception),
			  "message", json_text(request->message)),
		err) < 0)
		return -1;
	/* A complaint starts with the name of Python's exception. */
	out->is_invalid = editor->complaint && (starts_with(editor->complaint, "SyntaxError") ||
						starts_with(editor->complaint, "IndentationError"));
	out->tokens = json_get_integer(reply, "tokens");
	out->weight = json_get_integer(reply, "weight");
	json_get_texts(&out->modules, reply, "modules");
	read_candidates(&out->candidates, reply);
	read_passes(out, json_object_get(reply, "passes"));
	return 0;
}

void opening_clear(struct opening *opening)
{
	candidates_clear(&opening->candidates);
	strv_clear(&opening->modules);
	strv_clear(&opening->pass_names);
	free(opening->passes);
	*opening = (struct opening){ 0 };
}

int editor_instrument(char **out, struct editor *editor, const char *program, bool crashes,
		      struct error *err)
{
	auto_json json_t *reply = NULL;

	if (ask(&reply, editor,
		json_pack("{ss ss sb}", "ask", "instrument", "program", program, "crashes",
			  crashes),
		err) < 0)
		return -1;
	*out = xstrdup(json_get_text(reply, "program"));
	return 0;
}

int editor_learn(struct editor *editor, const char *program, const char *log, struct error *err)
{
	auto_json json_t *reply = NULL;

	return ask(
		&reply, editor,
		json_pack("{ss ss so}", "ask", "learn", "program", program, "log", json_text(log)),
		err);
}

int editor_refine(struct candidates *out, struct editor *editor, bool fails, struct error *err)
{
	auto_json json_t *reply = NULL;

	if (ask(&reply, editor, json_pack("{ss sb}", "ask", "refine", "fails", fails), err) < 0)
		return -1;
	read_candidates(out, reply);
	return 0;
}

int editor_edit(struct edits *out, struct editor *editor, const struct edits_request *request,
		struct error *err)
{
	auto_json json_t *reply = NULL;

	if (ask(&reply, editor,
		json_pack("{ss ss ss sI sI sI}", "ask", "edit", "program",
			  request->candidate->program, "pass", request->pass->name, "at",
			  (json_int_t)request->first_edit, "chunk", (json_int_t)request->chunk,
			  "wanted", (json_int_t)request->wanted),
		err) < 0)
		return -1;
	read_candidates(&out->candidates, reply);
	out->next_edit = json_get_integer(reply, "next");
	out->edit_count = json_get_integer(reply, "count");
	return 0;
}

int editor_seed(struct candidates *out, struct editor *editor, const char *program,
		const int64_t *seeds, size_t count, struct error *err)
{
	json_t *list = must(json_array());
	auto_json json_t *reply = NULL;

	for (size_t i = 0; i < count; i++)
		json_array_append_new(list, json_integer(seeds[i]));
	if (ask(&reply, editor,
		json_pack("{ss ss so}", "ask", "seed", "program", program, "seeds", list), err) < 0)
		return -1;
	read_candidates(out, reply);
	return 0;
}

int editor_print(struct candidates *out, struct editor *editor, const char *program, int64_t line,
		 struct error *err)
{
	auto_json json_t *reply = NULL;

	if (ask(&reply, editor,
		json_pack("{ss ss sI}", "ask", "show", "program", program, "line",
			  (json_int_t)line),
		err) < 0)
		return -1;
	read_candidates(out, reply);
	return 0;
}

int editor_cure(struct map *out, struct editor *editor, const char *program, const char *number,
		struct error *err)
{
	auto_json json_t *reply = NULL;
	const char *name;
	json_t *cured;

	if (ask(&reply, editor,
		json_pack("{ss ss ss?}", "ask", "cure", "program", program, "number", number),
		err) < 0)
		return -1;
	json_object_foreach(json_object_get(reply, "cured"), name, cured)
		map_set(out, name, json_string_value(cured));
	return 0;
}

int editor_settle(struct editor *editor, const struct strv *cures, struct error *err)
{
	auto_json json_t *reply = NULL;

	return ask(&reply, editor,
		   json_pack("{ss so}", "ask", "settle", "cures", json_texts(cures)), err);
}
