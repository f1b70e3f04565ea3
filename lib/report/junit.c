#include "report/junit.h"

#include "report/markup.h"
#include "report/summary.h"
#include "trial/trial.h"

static void add_attribute(struct str *out, const char *name, const char *value)
{
	str_add_format(out, " %s=\"", name);
	markup_add(out, value);
	str_add_char(out, '"');
}

static void add_output(struct str *out, const char *element, const struct str *output)
{
	str_add_format(out, "<%s>", element);
	markup_add_bytes(out, str_text(output), output->len);
	str_add_format(out, "</%s>\n", element);
}

static void add_failure_or_error(struct str *out, const struct cell *cell)
{
	const char *element = cell->verdict == VERDICT_REPRODUCED ? "failure" : "error";
	auto_free char *verdict = summary_verdict(cell);

	str_add_format(out, "<%s", element);
	add_attribute(out, "type", verdict_name(cell->verdict));
	add_attribute(out, "message", cell_line(cell));
	str_add_char(out, '>');
	if (cell->seed == NO_SEED)
		str_add_text(out, verdict);
	else
		str_add_format(out, _("%s, shown with seed %lld"), verdict, (long long)cell->seed);
	str_add_format(out, "</%s>\n", element);
}

static void add_test_case(struct str *out, const struct record *record, const struct cell *cell)
{
	auto_free char *name = cell_full_name(record, cell, ENGLISH);
	long long ms = cell->duration_ms;

	str_add_text(out, "<testcase");
	add_attribute(out, "name", name);
	add_attribute(out, "classname", cell->script ? cell->script : "command");
	str_add_format(out, " time=\"%lld.%03lld\">\n", ms / 1000, ms % 1000);
	if (cell->verdict != VERDICT_NOT_REPRODUCED)
		add_failure_or_error(out, cell);
	add_output(out, "system-out", &cell->output);
	add_output(out, "system-err", &cell->errors);
	str_add_text(out, "</testcase>\n");
}

static void open_suite(struct str *out, const struct record *record, size_t tests, size_t failures,
		       size_t errors)
{
	str_add_format(
		out,
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
		"<testsuite name=\"repro %s\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"0\">\n",
		record_command_name(record->command), tests, failures, errors);
}

/* A comparison is one test, of both its cells. */
static void add_comparison(struct str *out, const struct record *record)
{
	const struct compare_finding *finding = &record->comparison->finding;
	const char *script = record->cells.count ? record->cells.items[0].script : NULL;
	bool is_failure = finding->id == COMPARED_DIVERGES,
	     is_error = finding->id == COMPARED_UNKNOWN;

	open_suite(out, record, 1, is_failure, is_error);
	str_add_text(out, "<testcase name=\"compare\"");
	add_attribute(out, "classname", script ? script : "command");
	str_add_text(out, ">\n");
	if (is_failure || is_error) {
		str_add_text(out, is_failure ? "<failure" : "<error");
		add_attribute(out, "type", compare_finding_id_name(finding->id));
		add_attribute(out, "message", finding->text);
		str_add_text(out, "/>\n");
	}
	str_add_text(out, "</testcase>\n");
}

static void add_cells(struct str *out, const struct record *record)
{
	const struct cells *cells = &record->cells;
	size_t failures = 0, errors = 0;

	for (size_t i = 0; i < cells->count; i++) {
		if (cells->items[i].verdict == VERDICT_REPRODUCED)
			failures++;
		else if (cells->items[i].verdict != VERDICT_NOT_REPRODUCED)
			errors++;
	}
	open_suite(out, record, cells->count, failures, errors);
	for (size_t i = 0; i < cells->count; i++)
		add_test_case(out, record, &cells->items[i]);
}

void junit_render(struct str *out, const struct public_record *public)
{
	if (public->record.comparison)
		add_comparison(out, &public->record);
	else
		add_cells(out, &public->record);
	str_add_text(out, "</testsuite>\n</testsuites>\n");
}
