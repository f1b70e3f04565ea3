#include "record/case.h"

/* clang-format off */
const struct type recorded_expectation_type = STRUCT_TYPE(struct recorded_expectation,
	FIELD_AS("text", struct recorded_expectation, texts, OPTIONAL),
	FIELD_AS("regex", struct recorded_expectation, regexes, OPTIONAL),
	FIELD_OF("log", struct recorded_expectation, logs, LIST_OF(LIST_OF(&signature_type)), OPTIONAL),
	FIELD_OF("signal", struct recorded_expectation, signal, &signal_type, OPTIONAL),
	FIELD(struct recorded_expectation, exit, NULLABLE | OPTIONAL),
	FIELD(struct recorded_expectation, plain_exit, OPTIONAL),
	FIELD(struct recorded_expectation, hang, OPTIONAL),
	FIELD(struct recorded_expectation, nan, OPTIONAL),
	FIELD(struct recorded_expectation, leak, OPTIONAL),
	FIELD(struct recorded_expectation, different, OPTIONAL),
	FIELD(struct recorded_expectation, slower, NULLABLE | OPTIONAL));

const struct type recorded_case_type = STRUCT_TYPE(struct recorded_case,
	FIELD(struct recorded_case, script, NULLABLE),
	FIELD(struct recorded_case, path, NULLABLE),
	FIELD(struct recorded_case, command, 0),
	FIELD(struct recorded_case, folder, NULLABLE),
	FIELD_OF("expect", struct recorded_case, expect, &recorded_expectation_type, 0),
	FIELD(struct recorded_case, expected, 0),
	FIELD(struct recorded_case, repairs, 0));
/* clang-format on */

void recorded_case_init(struct recorded_case *out, const struct bug_case *bug)
{
	const struct expectation *want = &bug->expect;
	const struct recorded_expectation borrowed = {
		.texts = want->texts,
		.regexes = want->regexes,
		.logs = want->logs,
		.log_count = want->log_count,
		.signal = want->signal,
		.exit = want->has_exit ? want->exit : -1,
		.plain_exit = want->exit_is_plain,
		.hang = want->hang,
		.nan = want->nan,
		.leak = want->leak,
		.different = want->different,
		.slower = want->slower > 0 ? want->slower : -1,
	};

	if (bug->script)
		str_add(&out->script, str_text(&bug->text), bug->text.len);
	out->path = copy_or_null(bug->script);
	out->folder = copy_or_null(bug->folder);
	strv_add_all(&out->command, &bug->command);
	strv_add_all(&out->repairs, &bug->repairs);
	value_copy(&out->expect, &recorded_expectation_type, &borrowed);
	expectation_describe(&out->expected, want);
}

void recorded_case_clear(struct recorded_case *recorded)
{
	value_clear(&recorded_case_type, recorded);
}
