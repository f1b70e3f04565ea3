/* repro triage: the first hour of a maintainer's work on an issue. */
#include "triage/triage.h"

#include "board.h"
#include "conclude.h"
#include "console.h"
#include "issue/github.h"
#include "output.h"
#include "report/backlog.h"
#include "report/reply.h"
#include "report/triage.h"
#include "setup.h"
#include "triage/backlog.h"
#include "triage/pictures.h"

struct triage_options {
	struct cell_options shared;
	struct strv labels, allowed_packages;
	const char *api, *output; /* each may be NULL */
	const char *day;	  /* of an issue in a file; may be NULL */
	bool no_attachments;
	bool dry_run, post, bisect, minimize, quick;
	int64_t budget_ms; /* 0 for the default */
};

static void clear_options(void *options)
{
	struct triage_options *own = options;

	cell_options_clear(&own->shared);
	strv_clear(&own->labels);
	strv_clear(&own->allowed_packages);
}

static int allow_package(void *allowed, const char *value, struct error *err)
{
	static struct pattern name = { .source = "^[A-Za-z0-9][\\w.-]*\\z" };

	if (!pattern_matches(&name, value))
		return error_usage(err, "expected the name of a package, not '%s'", value);
	strv_add(allowed, value);
	return 0;
}

/* clang-format off */
static const struct cli_option own_options[] = {
	{ "dry-run", 'n', NULL, HEADING_ISSUES, N_("show the case and the plan, and run nothing"),
	  FLAG(struct triage_options, dry_run) },
	{ "label", 0, "NAME", HEADING_ISSUES, N_("only a repository's open issues with this label"),
	  LIST(struct triage_options, labels) },
	{ "post", 0, NULL, HEADING_ISSUES, N_("post the reply, or update the earlier one"),
	  FLAG(struct triage_options, post) },
	{ "api", 0, "URL", HEADING_ISSUES, N_("GitHub's API (GITHUB_API_URL, or github.com's)"),
	  TEXT(struct triage_options, api) },
	{ "date", 0, "DAY", HEADING_ISSUES, N_("when the issue in a file was filed, as YYYY-MM-DD"),
	  TEXT(struct triage_options, day) },
	{ "no-attachments", 0, NULL, HEADING_ISSUES, N_("open no attachment or picture"),
	  FLAG(struct triage_options, no_attachments) },
	{ "bisect", 0, NULL, HEADING_ISSUES, N_("find every release where a confirmed bug came and went"),
	  FLAG(struct triage_options, bisect) },
	{ "minimize", 0, NULL, HEADING_ISSUES, N_("cut a confirmed bug's script down, however long that takes"),
	  FLAG(struct triage_options, minimize) },
	{ "quick", 0, NULL, HEADING_ISSUES, N_("stop at the conclusion: no bisecting, locating or minimizing"),
	  FLAG(struct triage_options, quick) },
	{ "budget", 0, "TIME", HEADING_ISSUES, N_("the time for more releases, and again for those steps (2m)"),
	  TIME(struct triage_options, budget_ms) },
	{ "fresh", 0, NULL, HEADING_ISSUES, N_("do not resume; among many, run unchanged ones too"),
	  FLAG(struct triage_options, shared.runner.fresh) },
	{ "allow-package", 0, "NAME", HEADING_PACKAGES, N_("let an issue have this one too, beyond the known ones"),
	  PLACE(allow_package, struct strv, struct triage_options, allowed_packages) },
	{ "output", 'o', "FILE", HEADING_OUTPUT, N_("write the reply here; - for standard output"),
	  TEXT(struct triage_options, output) },
	{ "html", 0, "FILE", HEADING_OUTPUT, N_("write the table as a page, with each reply"),
	  TEXT(struct triage_options, shared.reports[FORMAT_HTML]) },
	{ 0 },
};
/* clang-format on */

/* One `repro triage` command, over all of its issues. */
struct triaging {
	const struct triage_options *own;
	struct cell_options *options; /* the shared part of those */
	struct source *sources;	      /* one for each operand */
	bool is_bulk;		      /* there may be several issues */
	struct github github;	      /* opened only if a source needs it */
	struct downloader downloader;

	struct catalog catalog;
	struct selection images;
	struct hint_rules rules;
	struct guest_kit guest, reducer;
	struct triage_spec spec;
	struct runner *runner;

	/* Of the issues so far. */
	struct triage_memory memory;
	struct map signatures;
	struct backlog_table table;
	enum verdict verdict;
	bool had_trouble;	/* that no verdict tells of */
	struct error no_engine; /* has a message if the engine was lost, which stops the rest */
};

static void triaging_clear(struct triaging *triaging)
{
	runner_close(&triaging->runner);
	for (size_t i = 0; triaging->sources && i < triaging->options->line.operands.len; i++)
		source_clear(&triaging->sources[i]);
	free(triaging->sources);
	github_close(&triaging->github);
	downloader_close(&triaging->downloader);
	hint_rules_clear(&triaging->rules);
	selection_clear(&triaging->images);
	catalog_clear(&triaging->catalog);
	triage_memory_clear(&triaging->memory);
	map_clear(&triaging->signatures);
	backlog_table_clear(&triaging->table);
	error_clear(&triaging->no_engine);
}

static int read_operands(struct triaging *triaging, struct error *err)
{
	const struct cell_options *options = triaging->options;
	bool needs_github = false, has_list = false;

	if (!options->line.operands.len || options->line.after_dashes.len)
		return error_usage(
			err,
			"an issue is needed: a file, - for standard input, a URL or OWNER/REPO#NUMBER");
	triaging->sources = xcalloc(options->line.operands.len, sizeof(*triaging->sources));
	for (size_t i = 0; i < options->line.operands.len; i++) {
		struct source *source = &triaging->sources[i];

		if (source_parse(source, options->line.operands.items[i], err) < 0)
			return -1;
		if (triaging->own->post && !source->repository)
			return error_usage(err,
					   "--post needs an issue on GitHub, and '%s' is a file",
					   options->line.operands.items[i]);
		if (triaging->own->day && source->repository)
			return error_usage(err, "--date is for a file, and '%s' is on GitHub",
					   options->line.operands.items[i]);
		needs_github |= source->repository != NULL;
		has_list |= source->repository && !source->number;
	}
	triaging->is_bulk = has_list || options->line.operands.len > 1;
	if (triaging->own->labels.len && !has_list)
		return error_usage(err, "--label needs a repository, as OWNER/REPO");
	if (needs_github && github_open(&triaging->github, triaging->own->api, console_progress(),
					interrupts_fd(), err) < 0)
		return -1;
	if (triaging->own->post && !triaging->github.token)
		return error_usage(err, "--post needs a token in GITHUB_TOKEN");
	return 0;
}

static int check_triage_options(const struct triaging *triaging, struct error *err)
{
	struct cell_options *options = triaging->options;
	const char *typed_day = triaging->own->day;
	auto_free char *day = typed_day ? issue_day(typed_day) : NULL;

	if (typed_day && !streq(day, typed_day))
		return error_usage(err, "expected a day such as 2024-06-01, not '%s'", typed_day);
	if (triaging->own->dry_run && (triaging->own->post || triaging->own->output))
		return error_usage(err,
				   "--dry-run runs nothing, so it has no reply to post or write");
	if (triaging->own->output && triaging->is_bulk)
		return error_usage(err,
				   "-o takes one issue's reply; --json and --html have them all");
	if (triaging->own->minimize && options->trial.settings.seed == NO_SEED)
		return error_usage(err, "--minimize needs a seed");
	if (streq(triaging->own->output, "-") &&
	    (options->line.json || streq(options->reports[FORMAT_HTML], "-")))
		return error_usage(err, "only one format can go to standard output");
	if (triaging->own->output && !streq(triaging->own->output, "-") &&
	    output_check(triaging->own->output, &options->line.operands, err) < 0)
		return -1;
	if (cell_options_finish(options, err) < 0 || output_check_reports(options, err) < 0)
		return -1;
	return recipe_check(&options->trial.recipe, err);
}

static int triaging_open(struct triaging *triaging, struct error *err)
{
	const struct cell_options *options = triaging->options;

	if (read_operands(triaging, err) < 0 || check_triage_options(triaging, err) < 0 ||
	    load_catalog(&triaging->catalog, &options->trial.mirrors, err) < 0)
		return -1;
	strv_foreach(name, &options->trial.where.images)
		if (catalog_select(&triaging->images, &triaging->catalog, *name, err) < 0)
			return -1;
	load_hint_rules(&triaging->rules, &triaging->catalog);
	downloader_open(&triaging->downloader, triaging->own->api, triaging->own->dry_run,
			interrupts_fd());
	triaging->guest = embedded_guest();
	triaging->reducer = embedded_reducing_guest();
	triaging->runner = board_open_runner("triage", &triaging->guest, options);
	triaging->spec = (struct triage_spec){
		.settings = &options->trial.settings,
		.reducer = &triaging->reducer,
		.catalog = &triaging->catalog,
		.rules = &triaging->rules,
		.images = &triaging->images,
		.recipe = &options->trial.recipe,
		.allowed = &triaging->own->allowed_packages,
		.seeds = options->seeds,
		.budget_ms = triaging->own->budget_ms,
		.gpus_given = options->trial.gpus_given,
		.dry_run = triaging->own->dry_run,
		.bisect = triaging->own->bisect,
		.minimize = triaging->own->minimize,
		.is_quick = triaging->own->quick,
	};
	if (options->trial.seed_given && options->trial.settings.seed != NO_SEED)
		triaging->spec.seeds =
			(struct seeds){ .first = options->trial.settings.seed, .count = 1 };
	return 0;
}

static void post_reply(struct triaging *triaging, struct triage_part *part,
		       const struct issue *issue)
{
	static const enum comment_action actions[] = {
		[POSTING_FAILED] = COMMENT_FAILED,
		[POSTING_CREATED] = COMMENT_CREATED,
		[POSTING_UPDATED] = COMMENT_UPDATED,
		[POSTING_UNCHANGED] = COMMENT_UNCHANGED,
	};
	auto_error struct error err = { 0 };
	struct posting posting = { 0 };
	int result = github_post_reply(&posting, &triaging->github, issue, part->reply, &err);

	part->posted = xcalloc(1, sizeof(*part->posted));
	*part->posted =
		(struct recorded_comment){ .action = actions[posting.action], .url = posting.url };
	if (result < 0) {
		part->posted->error = xstrdup(err.message);
		error_add_context(&err, "cannot post to %s", issue->name);
		console_report(&err);
		triaging->had_trouble = true;
	}
}

static void add_reply(struct triaging *triaging, struct record *record, const struct issue *issue)
{
	const struct cell_options *options = triaging->options;
	struct triage_part *part = record->triage;
	enum language language =
		options->line.language_given ? messages_language() : part->language;
	auto_public_record struct public_record public = { 0 };

	if (!triage_is_answer(record))
		return;
	record_make_public(&public, record, &options->kept);
	set_owned(&part->reply, reply_write(&public, language, REPLY_MARK));
	if (triaging->own->post)
		post_reply(triaging, part, issue);
}

static int write_reply(const char *path, const char *reply, struct error *err)
{
	auto_str struct str text = { 0 };

	str_add_text(&text, reply);
	return output_write(path, &text, err);
}

/* Count a record towards the totals, and print it. `saved_at` may be NULL. */
static int show(struct triaging *triaging, const struct record *record, const char *saved_at,
		struct error *err)
{
	const struct cell_options *options = triaging->options;
	const char *page_path = options->reports[FORMAT_HTML];
	const char *reply = record->triage->reply;
	auto_public_record struct public_record public = { 0 };
	auto_str struct str text = { 0 };

	record_make_public(&public, record, &options->kept);

	const struct backlog_row *row =
		backlog_add_row(&triaging->table, &public, page_path != NULL);

	triaging->verdict = verdict_of_both(triaging->verdict, record->verdict);
	triaging->had_trouble |=
		triaging->own->dry_run && record->triage->conclusion == CONCLUSION_UNKNOWN;
	if (triaging->own->output && reply && write_reply(triaging->own->output, reply, err) < 0)
		return -1;
	if (options->line.json)
		return print_record_json(record, triaging->is_bulk, err);
	/* Standard output is the page's, or the reply's. */
	if (streq(page_path, "-") || (streq(triaging->own->output, "-") && reply))
		return 0;
	if (triaging->is_bulk)
		backlog_render_row(&text, row);
	else
		triage_render(&text, record, saved_at, console_has_colour(STDOUT_FILENO));
	return console_print(text.data, err);
}

/* Fail with `err`; but among many issues, show it as that one's record and go on. */
static int refuse(struct triaging *triaging, const char *name, struct error *err)
{
	auto_record struct record record = { 0 };

	if (!triaging->is_bulk || err->code == ERROR_CANCELLED)
		return -1;
	triage_refusal(&record, name, err);
	error_clear(err);
	return show(triaging, &record, NULL, err);
}

static int take_issue(struct triaging *triaging, struct issue *issue, struct error *err)
{
	const struct cell_options *options = triaging->options;
	bool may_recall = triaging->is_bulk && !options->runner.fresh && !triaging->own->dry_run;
	auto_record struct record record = { 0 };
	auto_free char *path = NULL;

	if (issue->repository && github_read_comments(issue, &triaging->github, err) < 0)
		return refuse(triaging, issue->name, err);
	if (!triaging->own->no_attachments) {
		attachments_add(issue, &triaging->downloader);
		pictures_read(issue, &triaging->downloader, triaging->runner, &triaging->spec);
	}

	bool is_new = !may_recall || !backlog_recall(&record, issue, &triaging->spec);

	if (is_new) {
		triage(&record, triaging->runner, &triaging->memory, issue, &triaging->spec);
		strv_add_all(&record.notes, &issue->notes);
	}
	/* After an interrupt there is no record, and the runner's journal is left to resume from.
	 */
	if (pause_for(0, interrupts_fd(), err) < 0)
		return -1;
	backlog_mark_duplicate(record.triage, &triaging->signatures);
	add_reply(triaging, &record, issue);
	if (is_new && !triaging->own->dry_run)
		path = save_or_warn(&record);
	if (path)
		backlog_remember(&record, issue, &triaging->spec);
	runner_finish(triaging->runner);
	if (show(triaging, &record, path, err) < 0)
		return -1;
	return triaging->is_bulk && is_new ? record_check_engine(&record, &triaging->no_engine) : 0;
}

/* Append a source's issues. After a failure, `out` has those that could be read. */
static int read_issues(struct issues *out, struct triaging *triaging, const char *operand,
		       const struct source *source, struct error *err)
{
	struct issue issue = { 0 };

	if (source->repository) {
		if (github_list_issues(out, &triaging->github, source, &triaging->own->labels,
				       err) < 0)
			return error_wrap(err, "cannot read %s", operand);
		return 0;
	}
	if (issue_load_file(&issue, operand, err) < 0)
		return -1;
	if (triaging->own->day)
		set_owned(&issue.day, xstrdup(triaging->own->day));
	*APPEND(out->items, out->count) = issue;
	return 0;
}

static int take_operand(struct triaging *triaging, const char *operand, const struct source *source,
			struct error *err)
{
	auto_issues struct issues issues = { 0 };

	if (read_issues(&issues, triaging, operand, source, err) < 0 &&
	    refuse(triaging, operand, err) < 0)
		return -1;
	for (size_t i = 0; i < issues.count; i++)
		if (take_issue(triaging, &issues.items[i], err) < 0)
			return -1;
	return 0;
}

/* Print the totals and write the page. Returns the exit status. */
static int finish(const struct triaging *triaging, struct error *err)
{
	const struct cell_options *options = triaging->options;
	const char *page_path = options->reports[FORMAT_HTML];
	auto_str struct str page = { 0 };
	auto_str struct str totals = { 0 };

	if (page_path)
		backlog_render_page(&page, &triaging->table);
	if (triaging->is_bulk && !options->line.json && !streq(page_path, "-"))
		backlog_render_totals(&totals, &triaging->table);
	if (console_print(str_text(&totals), err) < 0 ||
	    (page_path && output_write(page_path, &page, err) < 0))
		return -1;
	if (triaging->had_trouble)
		return EXIT_NO_ANSWER;
	return triaging->own->dry_run ? EXIT_FINE : exit_status_of(triaging->verdict);
}

static int run_triage(void *parsed, struct error *err)
{
	struct triage_options *own = parsed;
	struct cell_options *options = &own->shared;
	CLEANUP(triaging_clear)
	struct triaging triaging = { .own = own,
				     .options = options,
				     .verdict = VERDICT_NOT_REPRODUCED };

	if (triaging_open(&triaging, err) < 0)
		return -1;
	for (size_t i = 0; i < options->line.operands.len && !triaging.no_engine.message; i++)
		if (take_operand(&triaging, options->line.operands.items[i], &triaging.sources[i],
				 err) < 0 &&
		    !triaging.no_engine.message)
			return -1;

	/* The page and the totals still show what was done before the engine was lost. */
	int status = finish(&triaging, err);

	return status >= 0 && triaging.no_engine.message ? error_move(err, &triaging.no_engine)
							 : status;
}

const struct cli_command triage_command = {
	.name = "triage",
	.summary = N_("Read an issue, run its script, and draft the reply."),
	.usage = "ISSUE... [OPTIONS]\nOWNER/REPO [--label NAME] [OPTIONS]",
	.epilogue = N_(
		"ISSUE is OWNER/REPO#NUMBER, its URL, a Markdown file, a notebook, or - for standard input.\n"
		"The reply is in the reporter's language, unless --lang is given.\n"
		"GITHUB_TOKEN is used if it is set, and is needed for --post.\n"
		"Exit status: 1 if any is reproduced, 0 if all are not-reproduced or after --dry-run,\n"
		"2 for a bad command line, and otherwise 125."),
	.tables = TABLES({ own_options, 0 }, { seeds_option, 0 }, KEEP_TABLE,
			 { hide_cells_option, 0 }, CELL_TABLES),
	.options_size = sizeof(struct triage_options),
	.init = cell_options_init,
	.clear = clear_options,
	.run = run_triage,
};
