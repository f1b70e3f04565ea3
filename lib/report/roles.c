#include "report/roles.h"

#include "framework/framework.h"
#include "report/summary.h"
#include "report/terminal.h"

const char *role_phrase(enum cell_role role)
{
	static const char *const phrases[CELL_ROLE_COUNT] = {
		[CELL_ROLE_CLEAN] = N_("in a clean environment"),
		[CELL_ROLE_CULPRIT] = N_("with the culprit moved in"),
		[CELL_ROLE_NEWEST] = N_("on the newest release"),
		[CELL_ROLE_CPU] = N_("on the CPU"),
		[CELL_ROLE_NO_WORKERS] = N_("with no DataLoader workers"),
		[CELL_ROLE_ONE_THREAD] = N_("with one thread"),
		[CELL_ROLE_CLAIMED] = N_("on the reported version"),
		[CELL_ROLE_NEAREST] = N_("on the nearest release to the reported one"),
		[CELL_ROLE_WORKS] = N_("on the version said to work"),
		[CELL_ROLE_GIVEN] = N_("in the given environment"),
		[CELL_ROLE_DATED] = N_("on the newest release of the issue's day"),
		[CELL_ROLE_OTHER] = N_("on another release"),
	};

	return phrases[role];
}

char *role_environment(const struct cell *cell, const char *subject)
{
	const char *name = cell->environment.name;
	const char *version =
		subject ? package_version(&cell->environment.packages, subject) : NULL;

	if (version && streq(name, subject))
		return xformat("%s %s", subject, version);
	if (version && !strstr(name, version))
		return xformat("%s, %s %s", name, subject, version);
	return xstrdup(name);
}

static void add_row(struct str *out, const char *label, const struct cell *cell,
		    const char *subject)
{
	const char *role = _(role_phrase(cell->role));
	auto_free char *environment = role_environment(cell, subject);
	auto_free char *verdict = summary_verdict(cell);

	if (cell->verdict != VERDICT_REPRODUCED && *cell_line(cell))
		terminal_row(out, label, "%s %s (%s): %s", verdict, role, environment,
			     cell_line(cell));
	else
		terminal_row(out, label, "%s %s (%s)", verdict, role, environment);
}

void roles_render(struct str *out, const struct record *record, const char *subject)
{
	for (size_t i = 0; i < record->cells.count; i++)
		if (record->cells.items[i].role != CELL_ROLE_NONE)
			add_row(out, i ? "" : _("tried"), &record->cells.items[i], subject);
}
