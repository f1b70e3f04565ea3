/* A test case for each cell. One that gave no answer is an error: skipped, it would pass unseen. */
#include "record/old.h"
#include "report/formats.h"
#include "report/grid.h"

static void add_attribute(struct str *out, const char *name, const char *value)
{
	str_add_format(out, " %s=\"", name);
	markup_add(out, value);
	str_add_char(out, '"');
}

static void add_output(struct str *out, const char *element, const json_t *cell, const char *key)
{
	str_add_format(out, "<%s>", element);
	markup_add_member(out, cell, key);
	str_add_format(out, "</%s>\n", element);
}

static void add_case(struct str *out, const json_t *record, const json_t *cell)
{
	const char *element = old_record_verdict(cell) == VERDICT_REPRODUCED ? "failure" : "error";
	auto_free char *name = summary_cell_name(record, cell), *text = summary_of_cell(cell);
	long long ms = json_get_integer(cell, "duration_ms");

	str_add_text(out, "<testcase");
	add_attribute(out, "name", name);
	add_attribute(out, "classname",
		      json_get_string(cell, "script") ? json_get_text(cell, "script") : "command");
	str_add_format(out, " time=\"%lld.%03lld\">\n", ms / 1000, ms % 1000);
	if (old_record_verdict(cell) != VERDICT_NOT_REPRODUCED) {
		str_add_format(out, "<%s", element);
		add_attribute(out, "type", json_get_text(cell, "verdict"));
		add_attribute(out, "message", old_record_cell_line(cell));
		str_add_format(out, ">%s", text);
		if (json_is_integer(json_object_get(cell, "seed")))
			str_add_format(out, ", shown with seed %lld",
				       (long long)json_get_integer(cell, "seed"));
		str_add_format(out, "</%s>\n", element);
	}
	add_output(out, "system-out", cell, "stdout");
	add_output(out, "system-err", cell, "stderr");
	str_add_text(out, "</testcase>\n");
}

void junit_render(struct str *out, const struct old_public_record *public)
{
	const json_t *record = public->json;
	const json_t *cells = json_object_get(record, "cells"), *cell;
	size_t i, failures = 0, clean = 0;

	json_array_foreach(cells, i, cell) {
		failures += old_record_verdict(cell) == VERDICT_REPRODUCED;
		clean += old_record_verdict(cell) == VERDICT_NOT_REPRODUCED;
	}
	str_add_format(
		out,
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
		"<testsuite name=\"repro %s\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"0\">\n",
		json_get_text(record, "command"), json_array_size(cells), failures,
		json_array_size(cells) - failures - clean);
	json_array_foreach(cells, i, cell)
		add_case(out, record, cell);
	str_add_text(out, "</testsuite>\n</testsuites>\n");
}
