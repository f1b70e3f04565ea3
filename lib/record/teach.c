/* What a record tells a scrubber: its runs' variables, and the secrets in its text. */
#include "base/text.h"
#include "env/project.h"
#include "privacy/suspicion.h"
#include "privacy/variables.h"
#include "record/old.h"
#include "record/public.h"

/* As with -e FRAMEWORK=paddle: the value is the name of a package, a module or the script. */
static bool is_public_name(const char *value, const json_t *cell, const json_t *bug)
{
	auto_free char *script = xformat("%s.py", value), *call = xformat(".%s(", value);
	auto_strv struct strv modules = { 0 };

	python_imports(&modules, json_get_text(bug, "script"));
	return json_object_get(old_record_cell_packages(cell), value) ||
	       strv_has(&modules, value) ||
	       json_has_text(json_object_get(bug, "command"), script) ||
	       streq(json_string_value(json_array_get(json_object_get(bug, "command"), 0)),
		     value) ||
	       strstr(json_get_text(bug, "script"), call);
}

static bool is_private_variable(const char *name, const json_t *cell, const json_t *bug)
{
	const char *value = json_get_text(json_object_get(cell, "env"), name);
	auto_free char *setting = xformat("%s=%s", name, value);
	enum variable_privacy privacy = variable_privacy(setting);

	if (privacy != VARIABLE_PRIVATE)
		return privacy == VARIABLE_SECRET;
	/* The values of --vary are what a table compares, so words among them are shown. */
	if (json_object_get(json_object_get(cell, "vary"), name))
		return value_is_secret(value, SUSPECT_GENERATED) && strlen(value) >= 12;
	return !is_public_name(value, cell, bug);
}

static void teach_variables(struct scrubber *scrubber, const json_t *cell, const json_t *bug)
{
	const char *name;
	json_t *value;

	json_object_foreach(json_object_get(cell, "env"), name, value) {
		if (!json_is_string(value))
			continue;
		if (strv_has(&scrubber->kept, name))
			strv_add(&scrubber->kept, json_string_value(value));
		else if (is_private_variable(name, cell, bug))
			scrubber_add_value(scrubber, json_string_value(value));
	}
	scrubber_add_marks(scrubber, json_object_get(cell, "secret_marks"));
}

static void teach_printed_secrets(struct scrubber *scrubber, const json_t *cell)
{
	const json_t *place;
	size_t i;

	json_array_foreach(json_object_get(cell, "printed_secrets"), i, place) {
		const json_t *stream = json_object_get(cell, json_get_text(place, "stream"));
		size_t start = (size_t)json_get_integer(place, "start"),
		       len = (size_t)json_get_integer(place, "length");

		if (start >= json_string_length(stream) || len > json_string_length(stream) - start)
			continue;

		auto_free char *value = xstrndup(json_string_value(stream) + start, len);

		scrubber_add_value(scrubber, value);
	}
}

/* An option and its value are two strings of a command, so they are also read as one line. */
static void teach_command(struct scrubber *scrubber, const json_t *bug)
{
	auto_strv struct strv words = { 0 };
	auto_str struct str as_list = { 0 };

	json_get_texts(&words, bug, "command");
	strv_foreach(word, &words)
		str_add_format(&as_list, "\"%s\", ", *word);

	auto_free char *line = strv_join(&words, " ");

	scrubber_learn(scrubber, line, strlen(line), TEXT_CODE);
	scrubber_learn(scrubber, str_text(&as_list), as_list.len, TEXT_CODE);
}

static void teach_strings(struct scrubber *scrubber, const json_t *value, enum text_kind kind)
{
	auto_str struct str plain = { 0 };
	const char *key;
	json_t *member;
	size_t i;

	if (json_is_string(value)) {
		add_without_escapes(&plain, json_string_value(value), json_string_length(value));
		scrubber_learn(scrubber, str_text(&plain), plain.len, kind);
	}
	json_object_foreach((json_t *)value, key, member)
		teach_strings(scrubber, member, member_text_kind(key, kind));
	json_array_foreach(value, i, member)
		teach_strings(scrubber, member, kind);
}

int old_record_restore_kept(json_t *record, struct strv *kept, struct error *err)
{
	json_t *env = json_object_get(old_record_shown_cell(record), "env");

	for (size_t i = 0, given = kept->len; i < given; i++) {
		const char *word = kept->items[i], *equals = strchr(word, '=');
		auto_free char *name = xstrndup(word, strcspn(word, "="));

		if (!json_object_get(env, name))
			continue;
		if (equals) {
			json_object_set_new(env, name, json_text(equals + 1));
			strv_add(kept, equals + 1);
		} else if (json_is_null(json_object_get(env, name))) {
			return error_usage(
				err,
				"the value of %s looked like a secret and was not recorded; give --keep %s=VALUE",
				name, name);
		}
	}
	return 0;
}

/* --keep may name the script itself. */
static void keep_script(struct scrubber *scrubber, const json_t *bug)
{
	const json_t *text = json_object_get(bug, "script");

	if (json_is_string(text) && strv_has(&scrubber->kept, json_get_text(bug, "path")))
		scrubber_keep_all_in(scrubber, json_string_value(text), json_string_length(text),
				     TEXT_CODE);
}

void old_record_teach(struct scrubber *scrubber, const json_t *record)
{
	auto_strv struct strv folders = { 0 };
	const json_t *cell;
	size_t i;

	/* What is certain comes first, as there is a limit on what is learnt from text. */
	json_array_foreach(json_object_get(record, "cells"), i, cell) {
		const json_t *bug = old_record_case_of(record, cell);
		const char *folder = json_get_string(bug, "folder");

		teach_variables(scrubber, cell, bug);
		teach_printed_secrets(scrubber, cell);
		if (folder && json_get_integer(cell, "runs") && !strv_has(&folders, folder)) {
			strv_add(&folders, folder);
			teach_credential_files(scrubber, record, cell, folder);
		}
	}
	teach_command(scrubber, json_object_get(record, "case"));
	teach_strings(scrubber, record, TEXT_PROSE);
	strv_foreach(folder, &folders)
		teach_small_files(scrubber, *folder);
	keep_script(scrubber, old_record_case_of(record, old_record_shown_cell(record)));
}
