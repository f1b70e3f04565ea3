/* Reading hints.conf. */
#include "verdict/hints.h"

#include <stddef.h>

#include "base/file.h"
#include "base/ini_file.h"
#include "base/suggest.h"
#include "base/text.h"
#include "env/recipe.h"

#define HINTS_FILE "hints.conf"
#define MOST_RULES 2000

static const struct key {
	const char *name;
	size_t offset;
} keys[] = {
	{ "text", offsetof(struct hint_rule, text) },
	{ "zh", offsetof(struct hint_rule, zh) },
	{ "source", offsetof(struct hint_rule, source) },
	{ "output", offsetof(struct hint_rule, output) },
	{ "when", offsetof(struct hint_rule, when) },
	{ "failure", offsetof(struct hint_rule, failure) },
	{ "unless-package", offsetof(struct hint_rule, unless_package) },
	{ "unless-hint", offsetof(struct hint_rule, unless_hint) },
};

static char **field_of(struct hint_rule *rule, const struct key *key)
{
	return (char **)((char *)rule + key->offset);
}

static void rule_clear(struct hint_rule *rule)
{
	for (size_t i = 0; i < COUNT(keys); i++)
		free(*field_of(rule, &keys[i]));
	free(rule->id);
	free(rule->origin);
	strv_clear(&rule->packages);
	pattern_clear(&rule->compiled);
}

void hint_rules_clear(struct hint_rules *rules)
{
	for (size_t i = 0; i < rules->count; i++)
		rule_clear(&rules->items[i]);
	free(rules->items);
	*rules = (struct hint_rules){ 0 };
}

struct reading {
	struct hint_rules rules;
	const char *origin;
};

static int set_key(struct hint_rule *rule, const struct ini_entry *entry, struct error *err)
{
	struct suggestion nearest = { .typed = entry->key };

	if (streq(entry->key, "package")) {
		strv_add(&rule->packages, entry->value);
		if (!requirement_is_plain(entry->value))
			return error_set(err, "'%s' is not a requirement such as 'numpy>=2'",
					 entry->value);
		return 0;
	}
	suggestion_offer(&nearest, "package");
	for (const struct key *key = keys; key < keys + COUNT(keys); key++) {
		char **field = field_of(rule, key);

		suggestion_offer(&nearest, key->name);
		if (!streq(entry->key, key->name))
			continue;
		if (*field && !entry->continues)
			return error_set(err, "'%s' is in [%s] twice", entry->key, entry->section);
		set_owned(field,
			  *field ? xformat("%s %s", *field, entry->value) : xstrdup(entry->value));
		return 0;
	}

	auto_free char *hint = suggestion_text(&nearest, "");

	return error_set(err, "unknown key '%s' in [%s]%s", entry->key, entry->section, hint);
}

static int visit(void *context, const struct ini_entry *entry, struct error *err)
{
	static struct pattern id = { .source = "^\\w[\\w.-]{0,63}\\z" };
	struct reading *reading = context;
	struct hint_rules *rules = &reading->rules;

	if (entry->key)
		return set_key(&rules->items[rules->count - 1], entry, err);
	if (!pattern_matches(&id, entry->section))
		return error_set(err,
				 "'%s' cannot be a rule's id: use up to 64 letters, digits and _.-",
				 entry->section);
	if (rules->count == MOST_RULES)
		return error_set(err, "a file may have at most %d rules", MOST_RULES);
	*APPEND(rules->items, rules->count) =
		(struct hint_rule){ .id = xstrdup(entry->section),
				    .origin = xformat("%s:%d", reading->origin, entry->line) };
	return 0;
}

/* Ours are compiled only if a run gets as far as needing them. */
static int finish_rule(struct hint_rule *rule, bool trusted, struct error *err)
{
	static struct pattern kinds = { .source = "^(?:any|exception|signal|exit|timeout|oom)$" };

	if (!rule->text || !rule->source)
		return error_set(err, "it needs a 'text' and a 'source'");
	if (!rule->output && !rule->when && !rule->packages.len)
		return error_set(err, "it needs an 'output', a 'package' or a 'when'");
	if (rule->when && !hint_condition_exists(rule->when))
		return error_set(err, "there is no condition '%s'", rule->when);
	if (rule->failure && !pattern_matches(&kinds, rule->failure))
		return error_set(err,
				 "'failure' must be any, exception, signal, exit, timeout or oom");
	if (!rule->output)
		return 0;
	set_owned(&rule->output, xformat("(?m)%s", rule->output));
	rule->compiled.source = rule->output;
	return trusted ? 0 : pattern_compile(&rule->compiled, rule->output, err);
}

static void adopt(struct hint_rules *rules, struct hint_rule *rule)
{
	size_t place = 0;

	while (place < rules->count && !streq(rules->items[place].id, rule->id))
		place++;
	if (place < rules->count)
		rule_clear(&rules->items[place]);
	else
		(void)APPEND(rules->items, rules->count);
	rules->items[place] = *rule;
	*rule = (struct hint_rule){ 0 };
}

static int add_text(struct hint_rules *rules, const char *text, const char *origin, bool trusted,
		    struct error *err)
{
	struct reading reading = { .origin = origin };
	int result = ini_file_parse(text, origin, INI_PYTHON, visit, &reading, err);

	for (size_t i = 0; result == 0 && i < reading.rules.count; i++) {
		struct hint_rule *rule = &reading.rules.items[i];

		if (finish_rule(rule, trusted, err) < 0)
			result = error_wrap(err, "%s: [%s]", rule->origin, rule->id);
		else
			adopt(rules, rule);
	}
	hint_rules_clear(&reading.rules);
	return result;
}

int hint_rules_add_text(struct hint_rules *rules, const char *text, const char *origin,
			struct error *err)
{
	return add_text(rules, text, origin, false, err);
}

static int add_file(struct hint_rules *rules, char *owned_path, struct error *err)
{
	auto_free char *path = owned_path;
	auto_str struct str text = { 0 };

	if (!path_exists(path))
		return 0;
	if (text_read_file(&text, path, MIB, err) < 0)
		return -1;
	return hint_rules_add_text(rules, str_text(&text), path, err);
}

int hint_rules_load(struct hint_rules *out, const char *built_in, const struct catalog *catalog,
		    struct error *err)
{
	if (add_text(out, built_in, "built-in " HINTS_FILE, true, err) < 0 ||
	    add_file(out, user_path(FOLDER_CONFIG, HINTS_FILE), err) < 0)
		return -1;
	return add_file(out, path_join(catalog->project ? catalog->project : ".", HINTS_FILE), err);
}
