/* repro triage: the first hour of a maintainer's work on an issue. */
#include "triage/triage.h"

#include "board.h"
#include "cli.h"
#include "console.h"
#include "issue/github.h"
#include "report/backlog.h"
#include "report/reply.h"
#include "report/triage.h"
#include "triage/backlog.h"

/* One `repro triage` command, over all of its issues. */
struct triaging {
	const struct options *options;
	struct source *sources; /* one for each operand */
	bool is_bulk;		/* there may be several issues */
	struct github github;	/* opened only if a source needs it */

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
	for (size_t i = 0; triaging->sources && i < triaging->options->operands.len; i++)
		source_clear(&triaging->sources[i]);
	free(triaging->sources);
	github_close(&triaging->github);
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
	const struct options *options = triaging->options;
	bool needs_github = false, has_list = false;

	if (!options->operands.len || options->after_dashes.len)
		return error_usage(
			err,
			"an issue is needed: a file, - for standard input, a URL or OWNER/REPO#NUMBER");
	triaging->sources = xcalloc(options->operands.len, sizeof(*triaging->sources));
	for (size_t i = 0; i < options->operands.len; i++) {
		struct source *source = &triaging->sources[i];

		if (source_parse(source, options->operands.items[i], err) < 0)
			return -1;
		if (options->post && !source->repository)
			return error_usage(err,
					   "--post needs an issue on GitHub, and '%s' is a file",
					   options->operands.items[i]);
		needs_github |= source->repository != NULL;
		has_list |= source->repository && !source->number;
	}
	triaging->is_bulk = has_list || options->operands.len > 1;
	if (options->labels.len && !has_list)
		return error_usage(err, "--label needs a repository, as OWNER/REPO");
	if (needs_github && github_open(&triaging->github, options->api, console_progress(),
					interrupts_fd(), err) < 0)
		return -1;
	if (options->post && !triaging->github.token)
		return error_usage(err, "--post needs a token in GITHUB_TOKEN");
	return 0;
}

static int check_options(const struct triaging *triaging, struct error *err)
{
	const struct options *options = triaging->options;

	if (options->dry_run && (options->post || options->output))
		return error_usage(err,
				   "--dry-run runs nothing, so it has no reply to post or write");
	if (options->output && triaging->is_bulk)
		return error_usage(err,
				   "-o takes one issue's reply; --json and --html have them all");
	if (options->minimize && options->settings.seed == NO_SEED)
		return error_usage(err, "--minimize needs a seed");
	if (streq(options->output, "-") &&
	    (options->json || streq(options->reports[FORMAT_HTML], "-")))
		return error_usage(err, "only one format can go to standard output");
	if (options->output && !streq(options->output, "-") &&
	    output_check(options->output, options, err) < 0)
		return -1;
	if (options_check(options, err) < 0 || conclusion_check(options, err) < 0)
		return -1;
	return recipe_check(&options->recipe, err);
}

static int triaging_open(struct triaging *triaging, struct error *err)
{
	const struct options *options = triaging->options;

	if (read_operands(triaging, err) < 0 || check_options(triaging, err) < 0 ||
	    options_load_catalog(&triaging->catalog, options, err) < 0)
		return -1;
	strv_foreach(name, &options->where.images)
		if (catalog_select(&triaging->images, &triaging->catalog, *name, err) < 0)
			return -1;
	load_hint_rules(&triaging->rules, &triaging->catalog);
	triaging->guest = embedded_guest();
	triaging->reducer = embedded_reducing_guest();
	triaging->runner = board_open_runner("triage", &triaging->guest, options);
	triaging->spec = (struct triage_spec){
		.settings = &options->settings,
		.reducer = &triaging->reducer,
		.catalog = &triaging->catalog,
		.rules = &triaging->rules,
		.images = &triaging->images,
		.recipe = &options->recipe,
		.allowed = &options->allowed_packages,
		.seeds = options->seeds,
		.budget_ms = options->budget_ms,
		.gpus_given = options->gpus_given,
		.dry_run = options->dry_run,
		.bisect = options->bisect,
		.minimize = options->minimize,
	};
	if (options->seed_given && options->settings.seed != NO_SEED)
		triaging->spec.seeds =
			(struct seeds){ .first = options->settings.seed, .count = 1 };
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
	const struct options *options = triaging->options;
	struct triage_part *part = record->triage;
	enum language language = options->language_given ? options->language : part->language;
	auto_public_record struct public_record public = { 0 };

	if (!triage_is_answer(record))
		return;
	record_make_public(&public, record, &options->kept);
	set_owned(&part->reply, reply_write(&public, language, REPLY_MARK));
	if (options->post)
		post_reply(triaging, part, issue);
}

static int write_reply(const char *path, const char *reply, struct error *err)
{
	auto_str struct str text = { 0 };

	str_add_text(&text, reply);
	return output_write(path, &text, err);
}

static int print_json(const struct record *record, bool as_line, struct error *err)
{
	auto_json json_t *json = record_to_json(record);

	return as_line ? console_print_json_line(json, err) : console_print_json(json, err);
}

/* Count a record towards the totals, and print it. `saved_at` may be NULL. */
static int show(struct triaging *triaging, const struct record *record, const char *saved_at,
		struct error *err)
{
	const struct options *options = triaging->options;
	const char *page_path = options->reports[FORMAT_HTML];
	const char *reply = record->triage->reply;
	auto_public_record struct public_record public = { 0 };
	auto_str struct str text = { 0 };

	record_make_public(&public, record, &options->kept);

	const struct backlog_row *row =
		backlog_add_row(&triaging->table, &public, page_path != NULL);

	triaging->verdict = verdict_of_both(triaging->verdict, record->verdict);
	triaging->had_trouble |=
		options->dry_run && record->triage->conclusion == CONCLUSION_UNKNOWN;
	if (options->output && reply && write_reply(options->output, reply, err) < 0)
		return -1;
	if (options->json)
		return print_json(record, triaging->is_bulk, err);
	/* Standard output is the page's, or the reply's. */
	if (streq(page_path, "-") || (streq(options->output, "-") && reply))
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
	const struct options *options = triaging->options;
	bool may_recall = triaging->is_bulk && !options->fresh && !options->dry_run;
	auto_record struct record record = { 0 };
	auto_free char *path = NULL;

	if (issue->repository && github_read_comments(issue, &triaging->github, err) < 0)
		return refuse(triaging, issue->name, err);

	bool is_new = !may_recall || !backlog_recall(&record, issue, &triaging->spec);

	if (is_new)
		triage(&record, triaging->runner, &triaging->memory, issue, &triaging->spec);
	/* After an interrupt there is no record, and the runner's journal is left to resume from.
	 */
	if (pause_for(0, interrupts_fd(), err) < 0)
		return -1;
	backlog_mark_duplicate(record.triage, &triaging->signatures);
	add_reply(triaging, &record, issue);
	if (is_new && !options->dry_run)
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
		if (github_list_issues(out, &triaging->github, source, &triaging->options->labels,
				       err) < 0)
			return error_wrap(err, "cannot read %s", operand);
		return 0;
	}
	if (issue_load_file(&issue, operand, err) < 0)
		return -1;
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
	const struct options *options = triaging->options;
	const char *page_path = options->reports[FORMAT_HTML];
	auto_str struct str page = { 0 };
	auto_str struct str totals = { 0 };

	if (page_path)
		backlog_render_page(&page, &triaging->table);
	if (triaging->is_bulk && !options->json && !streq(page_path, "-"))
		backlog_render_totals(&totals, &triaging->table);
	if (console_print(str_text(&totals), err) < 0 ||
	    (page_path && output_write(page_path, &page, err) < 0))
		return -1;
	if (triaging->had_trouble)
		return EXIT_NO_ANSWER;
	return options->dry_run ? EXIT_FINE : exit_status_of(triaging->verdict);
}

static int run_triage(struct options *options, struct error *err)
{
	CLEANUP(triaging_clear)
	struct triaging triaging = { .options = options, .verdict = VERDICT_NOT_REPRODUCED };

	if (triaging_open(&triaging, err) < 0)
		return -1;
	for (size_t i = 0; i < options->operands.len && !triaging.no_engine.message; i++)
		if (take_operand(&triaging, options->operands.items[i], &triaging.sources[i], err) <
			    0 &&
		    !triaging.no_engine.message)
			return -1;

	/* The page and the totals still show what was done before the engine was lost. */
	int status = finish(&triaging, err);

	return status >= 0 && triaging.no_engine.message ? error_move(err, &triaging.no_engine)
							 : status;
}

const struct cli_command triage_command = {
	.id = FOR_TRIAGE,
	.name = "triage",
	.summary = "Read an issue, run its script, and draft the reply.",
	.usage = "ISSUE... [OPTIONS]\nOWNER/REPO [--label NAME] [OPTIONS]",
	.epilogue =
		"ISSUE is OWNER/REPO#NUMBER, its URL, a Markdown file, a notebook, or - for standard input.\n"
		"GITHUB_TOKEN is used if it is set, and is needed for --post.\n"
		"Exit status: 1 if any is reproduced, 0 if all are not-reproduced or after --dry-run,\n"
		"2 for a bad command line, and otherwise 125.",
	.run = run_triage,
};
