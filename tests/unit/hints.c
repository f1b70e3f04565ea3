#include "unit.h"

#include <stdio.h>

#include "base/file.h"
#include "base/ini_file.h"
#include "base/text.h"
#include "verdict/hints.h"

static int collect(void *samples, const struct ini_entry *at, struct error *err)
{
	json_t *sample = json_object_get(samples, at->section);

	(void)err;
	if (!at->key)
		return json_object_set_new(samples, at->section, json_object());
	return json_object_set_new(sample, at->key,
				   json_sprintf("%s%s%s", json_get_text(sample, at->key),
						at->continues ? "\n" : "", at->value));
}

static char *read_source(const char *path)
{
	auto_error struct error err = { 0 };
	struct str text = { 0 };

	assert_int_equal(text_read_file(&text, path, MIB, &err), 0);
	return str_take(&text);
}

/* The text of that rule's hint, or NULL. */
static char *hint_for(const char *id, const json_t *sample, const struct hint_rules *rules,
		      const struct catalog *catalog)
{
	CLEANUP(hints_clear) struct hints hints = { 0 };
	auto_map struct map versions = { 0 };
	auto_strv struct strv words = { 0 }, gpu = { 0 };
	struct situation situation = { .output = json_get_text(sample, "output"),
				       .failure_kind = FAILURE_EXCEPTION,
				       .versions = &versions,
				       .graph_mode_only =
					       json_object_get(sample, "graph-mode-only") };
	char *const facts[] = { situation.gpu.cuda, situation.gpu.driver,
				situation.gpu.capability };

	for (enum failure_kind kind = FAILURE_NONE; kind <= FAILURE_OOM; kind++)
		if (streq(json_get_string(sample, "failure"), failure_kind_name(kind)))
			situation.failure_kind = kind;
	strv_add_split(&words, json_get_text(sample, "packages"), " =");
	strv_add_split(&gpu, json_get_text(sample, "gpu"), " ");
	for (size_t i = 0; i + 1 < words.len; i += 2)
		map_set(&versions, words.items[i], words.items[i + 1]);
	for (size_t i = 0; i < gpu.len && i < COUNT(facts); i++)
		snprintf(facts[i], 8, "%s", gpu.items[i]);
	hints_add_found(&hints, rules, catalog, &situation);
	for (size_t i = 0; i < hints.count; i++)
		if (streq(hints.items[i].id, id))
			return xformat("%s %s", hints.items[i].text, hints.items[i].text_zh);
	return NULL;
}

TEST(every_hint_fires_on_its_sample_and_stays_quiet_on_a_near_one)
{
	auto_free char *text = read_source("hints.conf"), *tests = read_source("tests/hints.ini"),
		       *images = read_source("images.conf");
	CLEANUP(hint_rules_clear) struct hint_rules rules = { 0 };
	auto_catalog struct catalog catalog = { 0 };
	auto_json json_t *samples = json_object();
	auto_error struct error err = { 0 };

	assert_int_equal(hint_rules_add_text(&rules, text, "hints.conf", &err), 0);
	assert_int_equal(catalog_add_text(&catalog, images, "images.conf", &err), 0);
	assert_int_equal(ini_file_parse(tests, "hints.ini", INI_PYTHON, collect, samples, &err), 0);
	assert_int_equal(json_object_size(samples), 2 * rules.count);
	for (const struct hint_rule *rule = rules.items; rule < rules.items + rules.count; rule++) {
		auto_free char *loud = xformat("%s fires", rule->id),
			       *quiet = xformat("%s quiet", rule->id);
		auto_free char *said =
			hint_for(rule->id, json_object_get(samples, loud), &rules, &catalog);
		auto_free char *unsaid =
			hint_for(rule->id, json_object_get(samples, quiet), &rules, &catalog);

		if (!said || strchr(said, '{') || !rule->zh || unsaid ||
		    !json_object_get(samples, quiet))
			fail_msg("%s: %s / %s", rule->id, said ? said : "quiet",
				 unsaid ? unsaid : "quiet");
		else
			assert_contains(said,
					json_get_text(json_object_get(samples, loud), "says"));
	}
}

TEST(a_bad_rule_is_refused_with_its_place)
{
	static const char *const bad[][2] = {
		{ "[a]\noutput = x\n", "f:1: [a]: it needs a 'text'" },
		{ "[a]\ntext = t\nsource = s\n", "it needs an 'output'" },
		{ "[a]\ntext = t\nsource = s\noutput = (\n", "bad regular expression" },
		{ "[a]\ntext = t\nsource = s\nwhen = rain\n", "no condition 'rain'" },
		{ "[a]\n\nouptut = x\n",
		  "f:3: unknown key 'ouptut' in [a]; did you mean 'output'?" },
	};

	for (size_t i = 0; i < COUNT(bad); i++) {
		CLEANUP(hint_rules_clear) struct hint_rules rules = { 0 };
		auto_error struct error err = { 0 };

		assert_int_equal(hint_rules_add_text(&rules, bad[i][0], "f", &err), -1);
		assert_contains(err.message, bad[i][1]);
	}
}
