/* What a record tells a scrubber: its runs' variables, and the secrets in its text. */
#include "record/teach.h"
#include "base/text.h"
#include "framework/framework.h"
#include "privacy/suspicion.h"
#include "privacy/variables.h"

/* As with -e LIBRARY=numpy: the value is the name of a package, a module or the script. */
static bool is_public_name(const char *value, const struct cell *cell,
			   const struct recorded_case *bug)
{
	auto_free char *script = xformat("%s.py", value), *call = xformat(".%s(", value);
	auto_strv struct strv modules = { 0 };

	python_imports(&modules, str_text(&bug->script));
	return map_has(&cell->environment.packages, value) || strv_has(&modules, value) ||
	       strv_has(&bug->command, script) ||
	       (bug->command.len && streq(bug->command.items[0], value)) ||
	       strstr(str_text(&bug->script), call);
}

static bool is_private_variable(const char *name, const struct cell *cell,
				const struct recorded_case *bug)
{
	const char *value = map_get(&cell->env, name);
	auto_free char *setting = xformat("%s=%s", name, value);
	enum variable_privacy privacy = variable_privacy(setting);

	if (privacy != VARIABLE_PRIVATE)
		return privacy == VARIABLE_SECRET;
	/* The values of --vary are what a table compares, so words among them are shown. */
	if (map_has(&cell->vary, name))
		return value_is_secret(value, SUSPECT_GENERATED) && strlen(value) >= 12;
	return !is_public_name(value, cell, bug);
}

static void teach_variables(struct scrubber *scrubber, const struct cell *cell,
			    const struct recorded_case *bug)
{
	map_foreach(name, &cell->env) {
		const char *value = map_get(&cell->env, name);

		if (!value)
			continue;
		if (strv_has(&scrubber->kept, name))
			strv_add(&scrubber->kept, value);
		else if (is_private_variable(name, cell, bug))
			scrubber_add_value(scrubber, value);
	}
	scrubber_add_secret_marks(scrubber, &cell->secret_marks);
}

static void teach_printed_secrets(struct scrubber *scrubber, const struct cell *cell)
{
	for (size_t i = 0; i < cell->printed_secret_count; i++) {
		const struct printed_secret *secret = &cell->printed_secrets[i];
		const struct str *stream =
			streq(secret->stream, "stdout") ? &cell->output : &cell->errors;
		size_t start = (size_t)secret->start, len = (size_t)secret->length;

		if (start >= stream->len || len > stream->len - start)
			continue;

		auto_free char *value = xstrndup(stream->data + start, len);

		scrubber_add_value(scrubber, value);
	}
}

/* An option and its value are two strings of a command, so they are also read as one line. */
static void teach_command(struct scrubber *scrubber, const struct strv *words)
{
	auto_free char *line = strv_join(words, " ");
	auto_str struct str as_list = { 0 };

	strv_foreach(word, words)
		str_add_format(&as_list, "\"%s\", ", *word);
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

int record_restore_kept(struct record *record, struct strv *kept, struct error *err)
{
	struct cell *cell = (struct cell *)record_shown_cell(record);

	for (size_t i = 0, given = kept->len; cell && i < given; i++) {
		const char *word = kept->items[i], *equals = strchr(word, '=');
		auto_free char *name = xstrndup(word, strcspn(word, "="));

		if (!map_has(&cell->env, name))
			continue;
		if (equals) {
			map_set(&cell->env, name, equals + 1);
			strv_add(kept, equals + 1);
		} else if (!map_get(&cell->env, name)) {
			return error_usage(
				err,
				"the value of %s looked like a secret and was not recorded; give --keep %s=VALUE",
				name, name);
		}
	}
	return 0;
}

/* --keep may name the script itself. */
static void keep_script(struct scrubber *scrubber, const struct recorded_case *bug)
{
	if (bug->script.data && strv_has(&scrubber->kept, bug->path))
		scrubber_keep_all_in(scrubber, bug->script.data, bug->script.len, TEXT_CODE);
}

void record_teach(struct scrubber *scrubber, const struct record *record)
{
	auto_json json_t *all_texts = record_to_json(record);
	auto_strv struct strv folders = { 0 };

	/* What is certain comes first, as there is a limit on what is learnt from text. */
	for (size_t i = 0; i < record->cells.count; i++) {
		const struct cell *cell = &record->cells.items[i];
		const struct recorded_case *bug = record_case_of(record, cell);

		teach_variables(scrubber, cell, bug);
		teach_printed_secrets(scrubber, cell);
		if (bug->folder && cell->runs && !strv_has(&folders, bug->folder)) {
			strv_add(&folders, bug->folder);
			teach_credential_files(scrubber, record, cell, bug->folder);
		}
	}
	teach_command(scrubber, &record->first_case.command);
	teach_strings(scrubber, all_texts, TEXT_PROSE);
	strv_foreach(folder, &folders)
		teach_small_files(scrubber, *folder);
	keep_script(scrubber, record_case_of(record, record_shown_cell(record)));
}
