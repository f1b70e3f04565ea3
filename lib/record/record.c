#include "record/record.h"

#include <sys/random.h>
#include <time.h>

#include "base/units.h"

const char *record_command_name(enum record_command command)
{
	static const char *const names[RECORD_COMMAND_COUNT] = {
		[RECORD_RUN] = "run",		[RECORD_MATRIX] = "matrix",
		[RECORD_BISECT] = "bisect",	[RECORD_MINIMIZE] = "minimize",
		[RECORD_DIAGNOSE] = "diagnose", [RECORD_REPLAY] = "replay",
		[RECORD_TRIAGE] = "triage",	[RECORD_COMPARE] = "compare",
	};

	return names[command];
}

static const char *name_record_command(int value)
{
	return record_command_name(value);
}

/* The record of a command that a later release adds is shown as a table of its cells. */
static const struct type record_command_type =
	ENUM_TYPE(name_record_command, RECORD_COMMAND_COUNT, RECORD_MATRIX);

/* clang-format off */
static const struct type hint_type = STRUCT_TYPE(struct hint,
	FIELD(struct hint, id, 0),
	FIELD(struct hint, text, 0),
	FIELD(struct hint, text_zh, NULLABLE),
	FIELD(struct hint, source, NULLABLE));

static const struct type record_type = STRUCT_TYPE(struct record,
	FIELD(struct record, format, 0),
	FIELD(struct record, id, 0),
	FIELD_OF("command", struct record, command, &record_command_type, 0),
	FIELD(struct record, created, 0),
	FIELD(struct record, repro, 0),
	FIELD_OF("verdict", struct record, verdict, &verdict_type, 0),
	FIELD_OF("case", struct record, first_case, &recorded_case_type, 0),
	FIELD_OF("cases", struct record, cases, LIST_OF(&recorded_case_type), OPTIONAL),
	FIELD_OF("cells", struct record, cells, LIST_OF(&cell_type), 0),
	FIELD_OF("boundaries", struct record, boundaries, LIST_OF(&recorded_boundary_type), 0),
	FIELD_OF("culprits", struct record, culprits, LIST_OF(&culprit_type), 0),
	FIELD_OF("printed_differences", struct record, printed_differences, LIST_OF(&printed_difference_type), OPTIONAL),
	FIELD_OF("downloads", struct record, downloads, &downloaded_files_type, OPTIONAL),
	FIELD_OF("hints", struct record, hints, LIST_OF(&hint_type), 0),
	FIELD(struct record, trials, 0),
	FIELD(struct record, notes, 0),
	FIELD(struct record, next, NULLABLE),
	FIELD_OF("minimized", struct record, minimized, POINTER_TO(&minimal_type), OPTIONAL),
	FIELD_OF("replay", struct record, replay, POINTER_TO(&replay_result_type), OPTIONAL));
/* clang-format on */

/* Sorts by time, and is unique among processes that start together. */
static char *new_id(void)
{
	uint32_t salt = (uint32_t)getpid();
	struct timespec now;
	struct tm parts;
	char stamp[32];

	clock_gettime(CLOCK_REALTIME, &now);
	strftime(stamp, sizeof(stamp), "%Y%m%d-%H%M%S", gmtime_r(&now.tv_sec, &parts));
	if (getrandom(&salt, sizeof(salt), GRND_NONBLOCK) < 0)
		salt ^= (uint32_t)now.tv_nsec;
	return xformat("%s-%03ld%06x", stamp, now.tv_nsec / 1000000, salt & 0xffffff);
}

static void make_parts(struct record *record)
{
	if (record->command == RECORD_BISECT)
		record->bisection = xcalloc(1, sizeof(*record->bisection));
	if (record->command == RECORD_DIAGNOSE)
		record->diagnosis = xcalloc(1, sizeof(*record->diagnosis));
	if (record->command == RECORD_COMPARE)
		record->comparison = xcalloc(1, sizeof(*record->comparison));
	if (record->command == RECORD_TRIAGE) {
		record->triage = xcalloc(1, sizeof(*record->triage));
		record->claimed = xcalloc(1, sizeof(*record->claimed));
	}
}

void record_init(struct record *out, enum record_command command, const struct bug_case *bug)
{
	*out = (struct record){
		.format = RECORD_FORMAT,
		.id = new_id(),
		.created = timestamp_now(),
		.repro = xstrdup(REPRO_VERSION),
		.command = command,
		.verdict = VERDICT_INCONCLUSIVE,
	};
	recorded_case_init(&out->first_case, bug);
	make_parts(out);
}

void record_clear(struct record *record)
{
	value_clear(POINTER_TO(&bisect_part_type), &record->bisection);
	value_clear(POINTER_TO(&diagnosis_part_type), &record->diagnosis);
	value_clear(POINTER_TO(&comparison_part_type), &record->comparison);
	value_clear(POINTER_TO(&triage_part_type), &record->triage);
	value_clear(POINTER_TO(&recorded_claim_type), &record->claimed);
	json_decref(record->stored);
	value_clear(&record_type, record);
}

/* Every case has a `claimed`, which is empty unless an issue was read. */
static void add_claim(json_t *bug, const struct recorded_claim *claim)
{
	json_object_set_new(bug, "claimed",
			    claim ? value_to_json(&recorded_claim_type, claim)
				  : json_pack("{s{}}", "packages"));
}

json_t *record_to_json(const struct record *record)
{
	json_t *json = value_to_json(&record_type, record);

	add_claim(json_object_get(json, "case"), record->claimed);
	for (size_t i = 0; i < record->case_count; i++)
		add_claim(json_array_get(json_object_get(json, "cases"), i), NULL);
	if (record->is_dry_run)
		json_object_set_new(json, "verdict", json_null());
	/* The members of a command's part lie among the record's own. */
	if (record->bisection)
		value_add_members(json, &bisect_part_type, record->bisection);
	if (record->diagnosis)
		value_add_members(json, &diagnosis_part_type, record->diagnosis);
	if (record->comparison)
		value_add_members(json, &comparison_part_type, record->comparison);
	if (record->triage)
		triage_part_add_members(json, record->triage);
	return json;
}

void record_from_json(struct record *out, const json_t *json)
{
	*out = (struct record){ .is_dry_run = json_is_null(json_object_get(json, "verdict")) };
	value_from_json(out, &record_type, json);
	make_parts(out);
	if (out->bisection)
		value_from_json(out->bisection, &bisect_part_type, json);
	if (out->diagnosis)
		value_from_json(out->diagnosis, &diagnosis_part_type, json);
	if (out->comparison)
		value_from_json(out->comparison, &comparison_part_type, json);
	if (out->triage) {
		value_from_json(out->triage, &triage_part_type, json);
		value_from_json(out->claimed, &recorded_claim_type,
				json_object_get(json_object_get(json, "case"), "claimed"));
	}
}

void record_add_case(struct record *record, const struct bug_case *bug)
{
	recorded_case_init(APPEND(record->cases, record->case_count), bug);
}

struct cell *record_add_cell(struct record *record, struct cell *cell)
{
	struct cell *added = APPEND(record->cells.items, record->cells.count);

	*added = cell_take(cell);
	if (record->cells.count == 1)
		record->verdict = added->verdict;
	else
		record->verdict = verdict_of_both(added->verdict, record->verdict);
	record->trials += added->trials;
	return added;
}

void record_note(struct record *record, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	auto_free char *text = xvformat(_(format), args);
	va_end(args);
	if (!strv_has(&record->notes, text))
		strv_add(&record->notes, text);
}

const struct cell *record_main_cell(const struct record *record)
{
	for (size_t i = 0; i < record->cells.count; i++)
		if (record->cells.items[i].verdict == record->verdict)
			return &record->cells.items[i];
	return record->cells.count ? &record->cells.items[0] : NULL;
}

const struct cell *record_shown_cell(const struct record *record)
{
	if (record->minimized && record->cells.count > 1)
		return &record->cells.items[1];
	return record_main_cell(record);
}

const struct cell *record_cell_with_role(const struct record *record, enum cell_role role)
{
	for (size_t i = 0; i < record->cells.count; i++)
		if (record->cells.items[i].role == role)
			return &record->cells.items[i];
	return NULL;
}

const struct recorded_case *record_case_of(const struct record *record, const struct cell *cell)
{
	if (cell && cell->case_index >= 0 && (size_t)cell->case_index < record->case_count)
		return &record->cases[cell->case_index];
	return &record->first_case;
}

const char *record_finding_text(const struct record *record)
{
	if (record->bisection)
		return record->bisection->finding.text;
	if (record->diagnosis)
		return record->diagnosis->finding.text;
	if (record->comparison)
		return record->comparison->finding.text;
	if (record->triage && record->triage->finding)
		return record->triage->finding->text;
	return NULL;
}

int record_check_engine(const struct record *record, struct error *err)
{
	for (size_t i = 0; i < record->cells.count; i++) {
		const struct cell *cell = &record->cells.items[i];

		if (cell_had_no_engine(cell)) {
			error_fill(err, ERROR_OTHER, "stopped: %s", cell_line(cell));
			return error_advise(err, "%s", cell->next ? cell->next : "");
		}
	}
	return 0;
}
