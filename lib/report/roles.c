/* The cells that diagnose and triage run for a purpose, in words. */
#include "record/old.h"
#include "report/formats.h"
#include "report/grid.h"
#include "report/terminal.h"

static const struct phrase roles[] = {
	{ "clean", "in a clean environment", "在干净的环境中" },
	{ "culprit", "with the culprit moved in", "加入可疑的差异后" },
	{ "newest", "on the newest release", "在最新版本上" },
	{ "cpu", "on the CPU", "改用 CPU" },
	{ "no-workers", "with no DataLoader workers", "不使用 DataLoader 子进程" },
	{ "one-thread", "with one thread", "只用一个线程" },
	{ "claimed", "on the reported version", "在报告的版本上" },
	{ "nearest", "on the nearest release to the reported one",
	  "在与报告的版本最接近的发布版本上" },
	{ "works", "on the version said to work", "在据称正常的版本上" },
	{ "given", "in the given environment", "在指定的环境中" },
};

const struct phrase *role_of(const json_t *cell)
{
	for (size_t i = 0; i < COUNT(roles); i++)
		if (streq(roles[i].id, json_get_string(cell, "role")))
			return &roles[i];
	return NULL;
}

char *role_place(const json_t *cell, const char *subject)
{
	const char *version =
		subject ? package_version(old_record_cell_packages(cell), subject) : NULL;
	const char *name = json_get_text(json_object_get(cell, "environment"), "name");

	if (version && streq(name, subject))
		return xformat("%s %s", subject, version);
	return version && !strstr(name, version) ? xformat("%s, %s %s", name, subject, version)
						 : xstrdup(name);
}

void terminal_role_rows(struct str *out, const json_t *record, const char *subject)
{
	const json_t *cell;
	size_t i;

	json_array_foreach(json_object_get(record, "cells"), i, cell) {
		auto_free char *place = role_place(cell, subject);
		auto_free char *verdict = summary_of_cell(cell);
		bool explains = old_record_verdict(cell) != VERDICT_REPRODUCED &&
				*old_record_cell_line(cell);

		if (!role_of(cell))
			continue;
		terminal_row(out, i ? "" : "tried", "%s %s (%s)%s%s", verdict,
			     role_of(cell)->english, place, explains ? ": " : "",
			     explains ? old_record_cell_line(cell) : "");
	}
}
