/* repro triage: the first hour of a maintainer's work on an issue. */
#include "triage/triage.h"

#include "board.h"
#include "cli.h"
#include "console.h"
#include "issue/github.h"
#include "record/old.h"
#include "report/reply.h"

struct desk {
	const struct options *options;
	struct source *sources;
	struct setup setup;
	struct selection images;
	struct hint_rules rules;
	struct guest_kit reducer;
	struct triage_spec spec;
	struct github github; /* opened only if a source needs it */
	bool is_bulk, troubled;
	struct error no_engine; /* has a message if the engine was lost, which stops the rest */
	enum verdict verdict;
	json_t *rows, *signatures;
};

static void desk_clear(struct desk *desk)
{
	for (size_t i = 0; desk->sources && i < desk->options->operands.len; i++)
		source_clear(&desk->sources[i]);
	free(desk->sources);
	github_close(&desk->github);
	error_clear(&desk->no_engine);
	hint_rules_clear(&desk->rules);
	selection_clear(&desk->images);
	setup_clear(&desk->setup);
	json_decref(desk->spec.memory);
	json_decref(desk->rows);
	json_decref(desk->signatures);
}

static int read_operands(struct desk *desk, struct error *err)
{
	const struct options *options = desk->options;
	bool needs_github = false, has_list = false;

	if (!options->operands.len || options->after_dashes.len)
		return error_usage(
			err,
			"an issue is needed: a file, - for standard input, a URL or OWNER/REPO#NUMBER");
	desk->sources = xcalloc(options->operands.len, sizeof(*desk->sources));
	for (size_t i = 0; i < options->operands.len; i++) {
		struct source *source = &desk->sources[i];

		if (source_parse(source, options->operands.items[i], err) < 0)
			return -1;
		if (options->post && !source->repository)
			return error_usage(err,
					   "--post needs an issue on GitHub, and '%s' is a file",
					   options->operands.items[i]);
		needs_github |= source->repository != NULL;
		has_list |= source->repository && !source->number;
	}
	desk->is_bulk = has_list || options->operands.len > 1;
	if (options->labels.len && !has_list)
		return error_usage(err, "--label needs a repository, as OWNER/REPO");
	if (needs_github &&
	    github_open(&desk->github, options->api, console_progress(), interrupts_fd(), err) < 0)
		return -1;
	return options->post && !desk->github.token
		       ? error_usage(err, "--post needs a token in GITHUB_TOKEN")
		       : 0;
}

static int check_options(const struct desk *desk, struct error *err)
{
	const struct options *options = desk->options;

	if (options->dry_run && (options->post || options->output))
		return error_usage(err,
				   "--dry-run runs nothing, so it has no reply to post or write");
	if (options->output && desk->is_bulk)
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
	return options_check(options, err) < 0 || conclusion_check(options, err) < 0
		       ? -1
		       : recipe_check(&options->recipe, err);
}

static int desk_open(struct desk *desk, struct error *err)
{
	const struct options *options = desk->options;
	struct setup *setup = &desk->setup;

	if (read_operands(desk, err) < 0 || check_options(desk, err) < 0 ||
	    options_load_catalog(&setup->catalog, options, err) < 0)
		return -1;
	strv_foreach(name, &options->where.images)
		if (catalog_select(&desk->images, &setup->catalog, *name, err) < 0)
			return -1;
	setup_plan(setup, options);
	load_hint_rules(&desk->rules, &setup->catalog);
	desk->reducer = embedded_reducing_guest();
	desk->rows = must(json_array());
	desk->signatures = must(json_object());
	desk->spec = (struct triage_spec){
		.plan = &setup->plan,
		.reducer = &desk->reducer,
		.catalog = &setup->catalog,
		.rules = &desk->rules,
		.images = &desk->images,
		.recipe = &options->recipe,
		.allowed = &options->allowed_packages,
		.seeds = options->seed_given && options->settings.seed != NO_SEED
				 ? (struct seeds){ options->settings.seed, 1 }
				 : options->seeds,
		.budget_ms = options->budget_ms,
		.gpus_given = options->gpus_given,
		.dry_run = options->dry_run,
		.bisect = options->bisect,
		.minimize = options->minimize,
		.drop = options->drop,
		.memory = must(json_object()),
		.on_cell = options->quiet ? NULL : board_print_cell,
	};
	return 0;
}

static void post_reply(struct desk *desk, json_t *record, const json_t *issue)
{
	auto_error struct error err = { 0 };
	json_t *outcome = NULL;

	if (github_post(&outcome, &desk->github, issue, json_get_text(record, "reply"), &err) < 0) {
		outcome = json_pack("{ss so}", "action", "failed", "error", json_text(err.message));
		error_add_context(&err, "cannot post to %s", json_get_text(issue, "name"));
		console_report(&err);
		desk->troubled = true;
	}
	json_object_set_new(record, "posted", outcome);
}

static void add_reply(struct desk *desk, json_t *record, const json_t *issue)
{
	const struct options *options = desk->options;
	enum language language = options->language_given
					 ? options->language
					 : language_of_locale(json_get_string(record, "language"));
	old_auto_public_record struct old_public_record public = { 0 };

	old_record_make_public(&public, record, &options->kept);

	auto_free char *reply =
		triage_is_answer(record) ? reply_write(&public, language, REPLY_MARK) : NULL;

	json_object_set_new(record, "reply", json_text(reply));
	if (options->post && reply)
		post_reply(desk, record, issue);
}

static int show(struct desk *desk, json_t *record, const char *saved_at, struct error *err)
{
	const struct options *options = desk->options;
	old_auto_public_record struct old_public_record public = { 0 };
	auto_str struct str text = { 0 }, reply = { 0 };

	old_record_make_public(&public, record, &options->kept);

	json_t *row = backlog_row(&public, options->reports[FORMAT_HTML]);

	json_array_append_new(desk->rows, row);
	desk->verdict = verdict_of_both(desk->verdict, old_record_verdict(record));
	desk->troubled |=
		streq(json_get_string(record, "conclusion"), "unknown") && options->dry_run;
	str_add_text(&reply, json_get_text(record, "reply"));
	if (options->output && reply.len && output_write(options->output, &reply, err) < 0)
		return -1;
	if (options->json)
		return (desk->is_bulk ? console_print_json_line : console_print_json)(record, err);
	if (streq(options->reports[FORMAT_HTML], "-") || (streq(options->output, "-") && reply.len))
		return 0;
	if (desk->is_bulk)
		backlog_render_row(&text, row);
	else
		triage_render(&text, record, saved_at, console_has_colour(STDOUT_FILENO));
	return console_print(text.data, err);
}

/* Among many, one issue's trouble does not stop the rest. */
static int refuse(struct desk *desk, const char *name, struct error *err)
{
	if (!desk->is_bulk || err->code == ERROR_CANCELLED)
		return -1;
	auto_json json_t *record = triage_refusal(name, err);

	error_clear(err);
	return show(desk, record, NULL, err);
}

static int take_issue(struct desk *desk, json_t *issue, struct error *err)
{
	const struct options *options = desk->options;
	auto_free char *path = NULL;

	if (json_get_string(issue, "repository") &&
	    github_add_comments(issue, &desk->github, err) < 0)
		return refuse(desk, json_get_text(issue, "name"), err);
	auto_json json_t *record = desk->is_bulk && !options->fresh && !options->dry_run
					   ? backlog_recall(issue, &desk->spec)
					   : NULL;
	bool is_new = !record;

	if (is_new)
		record = triage(issue, &desk->spec);
	if (pause_for(0, interrupts_fd(), err) < 0)
		return -1;
	backlog_mark_duplicate(record, desk->signatures);
	add_reply(desk, record, issue);
	if (is_new && !options->dry_run && (path = save_record(record)))
		backlog_remember(record, issue, &desk->spec);
	if (show(desk, record, path, err) < 0)
		return -1;
	return desk->is_bulk && is_new ? old_record_check_engine(record, &desk->no_engine) : 0;
}

static int take_operand(struct desk *desk, const char *operand, const struct source *source,
			struct error *err)
{
	auto_json json_t *issues = must(json_array());
	json_t *issue = NULL;
	int result = source->repository ? github_list(issues, &desk->github, source,
						      &desk->options->labels, err)
					: issue_read_file(&issue, operand, err);
	size_t i;

	if (issue)
		json_array_append_new(issues, issue);
	if (result < 0 && source->repository)
		error_add_context(err, "cannot read %s", operand);
	if (result < 0 && refuse(desk, operand, err) < 0)
		return -1;
	json_array_foreach(issues, i, issue)
		if (take_issue(desk, issue, err) < 0)
			return -1;
	return 0;
}

static int finish(const struct desk *desk, struct error *err)
{
	const struct options *options = desk->options;
	const char *page_path = options->reports[FORMAT_HTML];
	auto_str struct str page = { 0 }, totals = { 0 };

	if (page_path)
		backlog_render_page(&page, desk->rows, embedded_page());
	if (desk->is_bulk && !options->json && !streq(page_path, "-"))
		backlog_render_totals(&totals, desk->rows);
	if (console_print(str_text(&totals), err) < 0 ||
	    (page_path && output_write(page_path, &page, err) < 0))
		return -1;
	return desk->troubled	  ? EXIT_NO_ANSWER
	       : options->dry_run ? EXIT_FINE
				  : exit_status_of(desk->verdict);
}

static int run_triage(struct options *options, struct error *err)
{
	CLEANUP(desk_clear)
	struct desk desk = { .options = options, .verdict = VERDICT_NOT_REPRODUCED };

	if (desk_open(&desk, err) < 0)
		return -1;
	for (size_t i = 0; i < options->operands.len && !desk.no_engine.message; i++)
		if (take_operand(&desk, options->operands.items[i], &desk.sources[i], err) < 0 &&
		    !desk.no_engine.message)
			return -1;

	/* The page and the totals still show what was done. */
	int status = finish(&desk, err);
	return status >= 0 && desk.no_engine.message ? error_move(err, &desk.no_engine) : status;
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
