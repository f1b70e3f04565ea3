#include "recognise/account.h"

#include "base/json.h"

#define EVENT_MARK "@witness "
#define MOST_EVENTS 3000
/* Of all events together, which keeps the matching quick. */
#define MOST_VALUES 4000
#define SHORTEST_NAMED_CALL 3

static const char *const kind_names[EVENT_KIND_COUNT] = {
	[EVENT_BEGAN] = "began",	   [EVENT_PRINTED] = "printed",
	[EVENT_EXPRESSION] = "expression", [EVENT_ASSIGNED] = "assigned",
	[EVENT_RAISED] = "raised",	   [EVENT_LACKED] = "lacked",
	[EVENT_FOLLOWED] = "followed",	   [EVENT_CAUGHT] = "caught",
	[EVENT_WARNED] = "warned",
};

void account_clear(struct account *account)
{
	for (size_t i = 0; i < account->count; i++) {
		struct event *event = &account->items[i];

		free(event->text);
		values_clear(&event->values);
		free(event->code);
		free(event->type);
		free(event->cause_type);
		free(event->cause);
		strv_clear(&event->calls);
	}
	free(account->items);
	*account = (struct account){ 0 };
}

bool call_computes(const char *call)
{
	static struct pattern plumbing = {
		.source =
			"(?i)^(?:print|repr|str|format|len|list|tuple|range|float|int|(?:to_|as_)?tensor|"
			"(?:as)?array|constant|from_numpy|(?:as)?numpy|tolist|item|detach|clone|cpu|to|"
			"astype|ones|zeros|arange|rand|randn|randint|random|\\w*seed|set_\\w+|main)\\z"
	};

	return !pattern_matches(&plumbing, call);
}

bool event_has_call(const struct event *event, struct pattern *name)
{
	strv_foreach(call, &event->calls)
		if (pattern_matches(name, *call))
			return true;
	return false;
}

static bool title_has_name(const char *title, const char *call)
{
	/* Chinese has no spaces around a name. */
	static struct pattern not_ascii = { .source = "[^\\x01-\\x7f]+" };
	auto_free char *spaced = pattern_replace(&not_ascii, title, " ");
	auto_free char *title_words = plain_words(spaced);
	auto_free char *call_words = plain_words(call);

	return strlen(call) >= SHORTEST_NAMED_CALL && !streq(call, "operator") &&
	       !has_no_words(call_words) &&
	       (strstr(title_words, call_words) ||
		(call_computes(call) && strstr(title, call) && strlen(call) > 4));
}

/* A plain word such as "tensor" names a call only with a dot before it. */
static bool title_names(const char *title, const char *call)
{
	auto_free char *dotted = xformat(".%s", call);

	return title_has_name(title, call) && (call_computes(call) || strstr(title, dotted));
}

/* Whether values that come from those modules are another library's than the subject's. */
static bool is_reference(const struct strv *modules, const struct project *subject)
{
	bool has_another = false;

	strv_foreach(module, modules) {
		const struct project *project = project_of_module(*module);

		if (!subject || !project || project->kind == PROJECT_HELPER)
			continue;

		bool gives_references = project->kind == PROJECT_FRAMEWORK ||
					streq(*module, "numpy") || streq(*module, "scipy");

		if (project == subject || !gives_references)
			return false;
		has_another = true;
	}
	return has_another;
}

/* Say what the event's calls make of its values. */
static void classify(struct event *event, const struct claim *claim)
{
	static struct pattern draws = {
		.source =
			"^(?:rand|uniform|normal|standard_normal|shuffle|bernoulli|multinomial|empty|"
			"[Dd]ropout|Linear|Dense|Conv|Embedding|LSTM|GRU|RNN|Transformer|Multi[Hh]ead)"
	};
	static struct pattern measures = {
		.source =
			"^(?:time|perf_counter|monotonic|timeit|id|getpid|getrusage|\\w*memory\\w*)\\z"
	};

	event->is_random = event_has_call(event, &draws);
	event->is_measured = event_has_call(event, &measures);
	strv_foreach(call, &event->calls) {
		if (title_names(claim->title, *call))
			event->named_call = *call;
		event->is_computed |= event->named_call || call_computes(*call);
	}
}

/* Importing a module may be what sets the bug off. `message` has its name in quotes. */
static bool is_module_discussed(const char *message, const struct claim *claim)
{
	static struct pattern quoted = { .source = "'(?:\\w+\\.)*(\\w+)'" };
	auto_strv struct strv groups = { 0 };

	if (!pattern_capture(&groups, &quoted, message))
		return true;

	auto_free char *name = plain_words(groups.items[1]);

	passages_foreach(passage, &claim->passages) {
		auto_free char *words = plain_words(passage->text);

		if (passage->kind == PASSAGE_PROSE && strstr(words, name))
			return true;
	}
	return false;
}

static void read_event(struct event *out, const json_t *json, const struct claim *claim)
{
	auto_strv struct strv modules = { 0 };

	out->statement = json_get_integer(json, "statement");
	out->line = json_get_integer(json, "line");
	out->text = xstrdup(json_get_text(json, "text"));
	out->code = xstrdup(json_get_text(json, "code"));
	out->type = xstrdup(json_get_text(json, "type"));
	out->cause_type = xstrdup(json_get_text(json, "cause_type"));
	out->cause = xstrdup(json_get_text(json, "cause"));
	out->is_conditional = json_is_true(json_object_get(json, "conditional"));
	out->is_import = json_is_true(json_object_get(json, "import"));
	out->is_check = json_is_true(json_object_get(json, "check"));
	json_get_texts(&out->calls, json, "calls");
	json_get_texts(&modules, json, "modules");
	out->is_reference = is_reference(&modules, claim->subject);
	classify(out, claim);
}

/* Add the event of one line of JSON. Returns it, or NULL if the line has none. */
static struct event *add_event(struct account *account, const char *line, const struct claim *claim)
{
	auto_json json_t *json = json_loads(line, 0, NULL);
	const char *name = json_get_text(json, "event");
	enum event_kind kind = 0;

	account->has_ended |= streq(name, "ended");
	while (kind < EVENT_KIND_COUNT && !streq(name, kind_names[kind]))
		kind++;
	if (kind == EVENT_KIND_COUNT)
		return NULL;

	struct event *event = APPEND(account->items, account->count);

	event->kind = kind;
	read_event(event, json, claim);
	event->is_needless = kind == EVENT_LACKED && event->is_import &&
			     !is_module_discussed(event->text, claim);
	event->is_of_handler =
		kind == EVENT_PRINTED && account->count > 1 && event[-1].kind == EVENT_CAUGHT;
	return event;
}

/* A name that is missed later may be one that an import would have set. */
static void doubt_needless_imports(struct account *account)
{
	bool misses_a_name = false;

	events_foreach(event, account)
		misses_a_name |= event->kind == EVENT_FOLLOWED && !event->is_reference;
	for (size_t i = 0; i < account->count; i++)
		account->items[i].is_needless &= !misses_a_name;
}

/* A script that only makes or converts values is about that, if the title has the call's name. */
static void find_plain_results(struct account *account, const struct claim *claim)
{
	events_foreach(event, account)
		if (event->values.count && event->is_computed && !event->is_reference)
			return;
	for (struct event *event = account->items; event < account->items + account->count; event++)
		strv_foreach(call, &event->calls)
			event->is_computed |=
				!streq(*call, "print") && title_has_name(claim->title, *call);
}

void account_read(struct account *out, const struct cell *cell, const struct claim *claim)
{
	auto_strv struct strv lines = { 0 };
	size_t value_count = 0;

	strv_add_split(&lines, str_text(&cell->output), "\n");
	strv_foreach(line, &lines) {
		const char *json = after_prefix(*line, EVENT_MARK);
		struct event *event =
			json && out->count < MOST_EVENTS ? add_event(out, json, claim) : NULL;

		if (!event || event->is_import || value_count > MOST_VALUES ||
		    !(event_is_shown(event) || event->kind == EVENT_ASSIGNED))
			continue;
		values_read(&event->values, event->text);
		value_count += event->values.count;
		out->has_named_call |=
			event->values.count && event->named_call && !event->is_reference;
	}
	doubt_needless_imports(out);
	find_plain_results(out, claim);
	out->is_obstructed = cell_cause(cell) != CAUSE_NONE && cell_cause(cell) != CAUSE_AMBIGUOUS;
	out->signal = cell->failure ? cell->failure->signal : 0;
}

bool event_is_failure(const struct event *event)
{
	return event->kind == EVENT_RAISED || event->kind == EVENT_LACKED ||
	       event->kind == EVENT_FOLLOWED;
}

bool event_is_shown(const struct event *event)
{
	return event->kind == EVENT_PRINTED || event->kind == EVENT_EXPRESSION;
}

bool event_is_result(const struct event *event, const struct account *account)
{
	return event->values.count && event->is_computed && !event->is_reference &&
	       !event->is_measured && !event->is_of_handler &&
	       (event->named_call || !account->has_named_call);
}

const struct event *account_first_error(const struct account *account)
{
	events_foreach(event, account)
		if (event->kind == EVENT_RAISED && !event->is_reference)
			return event;
	return NULL;
}

bool account_lacked_module(const struct account *account)
{
	events_foreach(event, account)
		if (event->kind == EVENT_LACKED)
			return true;
	return false;
}

bool account_is_whole(const struct account *account)
{
	events_foreach(event, account)
		if (event_is_failure(event) && !event->is_reference && !event->is_needless)
			return false;
	return account->has_ended;
}
