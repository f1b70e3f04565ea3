/* A secret's value is not recorded, and its file may change. A cell has signs of it instead. */
#include "base/file.h"
#include "privacy/credentials.h"
#include "privacy/marks.h"
#include "privacy/values.h"
#include "record/from_trial.h"

#define MOST_PLACES 100
#define MOST_MARKED 100

static void add_secret_variables(struct strv *values, const struct strv *settings)
{
	strv_foreach(setting, settings)
		if (strchr(*setting, '=') && record_is_secret(*setting))
			strv_add(values, strchr(*setting, '=') + 1);
}

/* Those of the credential files that --allow-file or --mount put within the script's reach. */
static void add_granted_values(struct strv *values, const struct trial_plan *plan,
			       const struct trial *trial)
{
	const struct mounts *mounts = &plan->settings->mounts;

	strv_foreach(relative, &trial->workspace.credentials.let_in) {
		auto_free char *path = path_join(plan->bug->folder, *relative);

		credential_file_values(values, path, true);
	}
	for (const struct sandbox_mount *mount = mounts->items;
	     mount < mounts->items + mounts->count; mount++)
		if (is_credential_path("/", mount->source, false) ||
		    is_credential_path("/", mount->target, false))
			credential_file_values(values, mount->source, true);
}

/* One place for each value, or each part of one, that a stream has. */
static void note_printed_in(struct cell *cell, const struct known_values *known,
			    const struct str *text, const char *stream)
{
	auto_finds struct finds finds = { 0 };
	auto_strv struct strv seen = { 0 };

	known_values_find(&finds, known, str_text(text), text->len);
	for (size_t i = 0; i < finds.count && seen.len < MOST_PLACES; i++) {
		struct span span = finds.items[i].span;
		auto_free char *value = span_text(str_text(text), span);

		if (strv_has(&seen, value))
			continue;
		strv_add(&seen, value);
		*APPEND(cell->printed_secrets, cell->printed_secret_count) =
			(struct printed_secret){ .stream = xstrdup(stream),
						 .start = (int64_t)span.start,
						 .length = (int64_t)(span.end - span.start) };
	}
}

static void note_printed(struct cell *cell, const struct strv *values)
{
	CLEANUP(known_values_clear) struct known_values known = { 0 };

	strv_foreach(value, values)
		known_values_add(&known, *value);
	note_printed_in(cell, &known, &cell->output, "stdout");
	note_printed_in(cell, &known, &cell->errors, "stderr");
}

/* With these a secret is also known in a message, in another cell, and in the folder's files. */
static void note_marks(struct cell *cell, const struct strv *values)
{
	auto_free char *key = values->len ? marks_key() : NULL;

	for (size_t i = 0; key && i < values->len && i < MOST_MARKED; i++)
		secret_marks_add(&cell->secret_marks, key, values->items[i]);
}

void cell_note_secrets(struct cell *cell, const struct trial_plan *plan, const struct trial *trial)
{
	auto_strv struct strv values = { 0 };

	add_secret_variables(&values, &plan->settings->env);
	add_granted_values(&values, plan, trial);
	note_marks(cell, &values);
	/* What the image's entrypoint sets is not in the reporter's files. */
	add_secret_variables(&values, &trial->session.inherited);
	note_printed(cell, &values);
}
