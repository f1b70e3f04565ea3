#include "trial/import_check.h"

#include "trial/printed.h"
#include "verdict/failed_import.h"

/* The script may have left settings in its home folder. */
#define IN_NEW_HOME "import os, tempfile; os.environ['HOME'] = tempfile.mkdtemp()"
#define LEAST_PATIENCE_MS (60 * SECONDS)

int import_check_run(struct trial *trial, const struct trial_plan *plan, struct error *err)
{
	const struct failed_import failed = find_failed_import(&trial->seen, &plan->bug->expect);
	struct session *session = &trial->session;

	if (!failed.project || !session->inventory.interpreter)
		return 0;

	auto_free char *program = xformat(IN_NEW_HOME "\nimport %s", failed.project->module);
	auto_strv struct strv args = { 0 };
	auto_str struct str report = { 0 };
	auto_printed struct printed printed = { 0 };
	const struct command command = {
		.args = &args,
		.env = &session->env,
		.dir = "/",
		.timeout_ms = LEAST_PATIENCE_MS + trial->seen.duration_ms,
		.on_output = printed_collect,
		.context = &printed,
	};

	strv_add_each(&args, session->inventory.interpreter, "-c", program, NULL);
	if (link_run(&report, &session->link, &command, err) < 0)
		return -1;
	if (wire_get(&report, "timeout") || wire_get_number(&report, "exit", -1) == 0)
		return 0;
	if (import_fails_alone(&failed, (int)wire_get_number(&report, "signal", 0),
			       str_text(&printed.errors)))
		trial->seen.broken_import = failed.project->module;
	return 0;
}
