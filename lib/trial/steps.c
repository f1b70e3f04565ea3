#include "trial/steps.h"

#include <fcntl.h>

#include "base/embed.h"
#include "base/file.h"
#include "base/text.h"
#include "base/units.h"
#include "trial/printed.h"

#define STEP_PROGRAM GUEST_RUNTIME "/step.py"
#define STEP_ARCHIVE GUEST_RUNTIME "/step.tar"
#define PROJECT_FOLDER GUEST_RUNTIME "/project"
#define PROJECT_SITE GUEST_RUNTIME "/project-site"
#define STEP_TIMEOUT_MS (3600 * SECONDS)
#define DOWNLOAD_CUT_SHORT 3 /* an exit status of unpack.py */
#define LONGEST_REASON 400
#define MOST_LACKING 40

EMBED(unpack, "cmd/guest/python/steps/unpack.py");
EMBED(lacking, "cmd/guest/python/steps/lacking.py");

/* One run of one of those programs. */
struct step {
	const char *program;
	struct strv arguments;
	struct draft *draft; /* gets standard output, if it is not NULL */
	int64_t room;	     /* in that */
	struct error unwritten;
	struct printed printed;
	int64_t exit;
};

static void step_clear(struct step *step)
{
	strv_clear(&step->arguments);
	error_clear(&step->unwritten);
	printed_clear(&step->printed);
}
#define auto_step CLEANUP(step_clear)

static void take_output(void *context, bool is_stderr, const char *bytes, size_t len)
{
	struct step *step = context;

	if (is_stderr || !step->draft) {
		printed_collect(&step->printed, is_stderr, bytes, len);
		return;
	}
	step->room -= (int64_t)len;
	if (step->room < 0)
		error_fill(&step->unwritten, ERROR_OTHER, "it is more than the sandbox's memory");
	if (!step->unwritten.message)
		draft_write(step->draft, bytes, len, &step->unwritten);
}

/* Fails only if the sandbox is lost, or has no Python. */
static int run_step(struct step *step, struct trial *trial, const struct trial_plan *plan,
		    struct error *err)
{
	struct session *session = &trial->session;
	auto_strv struct strv args = { 0 }, env = { 0 };
	auto_str struct str report = { 0 };
	const struct command command = { .args = &args,
					 .env = &env,
					 .dir = GUEST_WORKSPACE,
					 .timeout_ms = STEP_TIMEOUT_MS,
					 .on_output = take_output,
					 .context = step };

	if (inventory_needs_python(&session->inventory, err) < 0)
		return -1;
	strv_add_each(&args, session->inventory.interpreter, STEP_PROGRAM, NULL);
	strv_add_all(&args, &step->arguments);
	strv_add_all(&env, &session->env);
	strv_add_all(&env, &plan->settings->env);
	/* The project's files could hide the modules of Python's own that unpacking needs. */
	if (step->program == lacking_start)
		steps_add_variables(&env, plan);
	if (link_send_file(&session->link, STEP_PROGRAM, 0600,
			   (struct blob){ step->program, strlen(step->program) }, err) < 0 ||
	    link_run(&report, &session->link, &command, err) < 0)
		return -1;
	step->exit = wire_get_number(&report, "exit", -1);
	return 0;
}

/* A compiler's first error, or else the last line. */
static char *reason_of(const struct step *step)
{
	static struct pattern compilers = { .source = "(?m)^.*: (?:fatal )?error: .*" };
	static struct pattern last = { .source = "(.*\\S)\\s*\\z" };
	auto_free char *all =
		xformat("%s%s", str_text(&step->printed.output), str_text(&step->printed.errors));
	auto_strv struct strv groups = { 0 };

	if (!pattern_capture(&groups, &compilers, all) && !pattern_capture(&groups, &last, all))
		return xstrdup(_("it failed, and did not say why"));
	return text_one_line(groups.items[0], LONGEST_REASON);
}

static int send_archive(struct link *link, const char *path, struct error *err)
{
	auto_close int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return error_errno(err, "cannot read '%s'", path);
	if (link_send_entry(link, "file", STEP_ARCHIVE, 0600, 0, NULL, err) < 0)
		return -1;
	return link_send_content(link, fd, path, err);
}

/* A case that has no folder of its own runs among the project's files. */
static const char *project_folder(const struct trial_plan *plan)
{
	return plan->bug->folder ? PROJECT_FOLDER : GUEST_WORKSPACE;
}

static int unpack_project(struct trial *trial, const struct trial_plan *plan, struct error *err)
{
	const struct recipe_project *project = &plan->environment->recipe.project;
	auto_step struct step step = { .program = unpack_start };

	strv_add_each(&step.arguments, "project", STEP_ARCHIVE, project_folder(plan),
		      project->name ? project->name : "", project->is_built ? "build" : "-", NULL);
	if (send_archive(&trial->session.link, project->archive, err) < 0 ||
	    run_step(&step, trial, plan, err) < 0)
		return -1;
	if (step.exit == 0)
		return 0;

	auto_free char *reason = reason_of(&step);

	if (!project->is_built) {
		error_fill(err, ERROR_OTHER, "the project could not be unpacked: %s", reason);
		error_add_advice(err, "if it does not fit, give a larger --scratch");
		return error_blame(err, CAUSE_WORKSPACE);
	}
	error_fill(err, ERROR_OTHER, "the project does not build: %s", reason);
	error_add_advice(
		err,
		"add a missing compiler or library with --system; if this is the bug, give the build as the command");
	return error_blame(err, CAUSE_INSTALL);
}

static int unpack_downloads(struct trial *trial, const struct trial_plan *plan, struct error *err)
{
	auto_step struct step step = { .program = unpack_start };

	strv_add_each(&step.arguments, "downloads", STEP_ARCHIVE, NULL);
	if (send_archive(&trial->session.link, plan->settings->downloads, err) < 0 ||
	    run_step(&step, trial, plan, err) < 0)
		return -1;
	if (step.exit == 0)
		return 0;

	auto_free char *reason = reason_of(&step);

	error_fill(err, ERROR_OTHER, "the downloads could not be unpacked: %s", reason);
	error_add_advice(err, "if it does not fit, give a larger --scratch");
	return error_blame(err, CAUSE_WORKSPACE);
}

bool steps_bring_files(const struct trial_plan *plan)
{
	return plan->environment->recipe.project.archive || plan->settings->downloads;
}

void steps_add_variables(struct strv *env, const struct trial_plan *plan)
{
	const char *folder = project_folder(plan);

	if (plan->environment->recipe.project.archive)
		strv_add_format(env, "PYTHONPATH+=%s:%s/src:" PROJECT_SITE, folder, folder);
	if (plan->settings->downloads)
		project_foreach(project)
			strv_add_all(env, &project->offline);
}

int steps_before_script(struct trial *trial, const struct trial_plan *plan, struct error *err)
{
	auto_step struct step mark = { .program = unpack_start };

	if (plan->environment->recipe.project.archive && unpack_project(trial, plan, err) < 0)
		return -1;
	if (plan->settings->downloads && unpack_downloads(trial, plan, err) < 0)
		return -1;
	if (!plan->settings->downloads_to)
		return 0;
	strv_add(&mark.arguments, "mark");
	return run_step(&mark, trial, plan, err);
}

static int pack_downloads(struct trial *trial, const struct trial_plan *plan, struct error *err)
{
	auto_draft struct draft draft = { 0 };
	auto_step struct step step = { .program = unpack_start,
				       .draft = &draft,
				       .room = trial->seen.limits.memory };

	strv_add(&step.arguments, "pack");
	if (draft_open(&draft, plan->settings->downloads_to, 0600, err) < 0)
		return error_blame(err, CAUSE_SAVE);
	if (run_step(&step, trial, plan, err) < 0)
		return -1;
	if (step.exit == 0 && !step.unwritten.message)
		return draft_finish(&draft, err) < 0 ? error_blame(err, CAUSE_SAVE) : 0;

	auto_free char *reason =
		step.unwritten.message ? xstrdup(step.unwritten.message) : reason_of(&step);

	if (step.exit == DOWNLOAD_CUT_SHORT)
		error_fill(err, ERROR_OTHER, "a download was cut short: %s", reason);
	else
		error_fill(err, ERROR_OTHER, "the downloads could not be kept: %s", reason);
	return error_blame(err, CAUSE_SAVE);
}

/* The file that the case's command runs, or NULL. */
static const char *python_file_of(const struct bug_case *bug)
{
	strv_foreach(word, &bug->command)
		if (ends_with(*word, ".py"))
			return *word;
	return NULL;
}

/* `line` is the sandbox's word, and ends up in a command for the operator to paste. */
static void add_lacking_package(struct strv *out, const char *line)
{
	static struct pattern pair = { .source = "^(\\w+) ([A-Za-z][\\w.-]*(?:<\\d+)?)\\z" };
	auto_strv struct strv groups = { 0 };

	if (!pattern_capture(&groups, &pair, line) || out->len == MOST_LACKING)
		return;

	const struct project *known = project_of_module(groups.items[1]);
	const char *package = known ? known->package : groups.items[2];

	if (!strv_has(out, package))
		strv_add(out, package);
}

static int find_lacking(struct trial *trial, const struct trial_plan *plan, const char *module,
			struct error *err)
{
	auto_step struct step step = { .program = lacking_start };
	auto_strv struct strv lines = { 0 };

	strv_add_each(&step.arguments, module, python_file_of(plan->bug), NULL);
	if (run_step(&step, trial, plan, err) < 0)
		return -1;
	strv_add_split(&lines, str_text(&step.printed.output), "\n");
	strv_foreach(line, &lines)
		add_lacking_package(&trial->lacking_packages, *line);
	return 0;
}

int steps_after_script(struct trial *trial, const struct trial_plan *plan, struct error *err)
{
	const struct fact *no_module = facts_find(&trial->seen.facts, FACT_NO_MODULE);

	if (plan->settings->downloads_to && pack_downloads(trial, plan, err) < 0)
		return -1;
	if (!no_module || !plan->checks_imports || !trial->session.inventory.interpreter)
		return 0;
	return find_lacking(trial, plan, no_module->subject, err);
}
