#include "report/post.h"

#include "record/owner.h"
#include "report/post_draft.h"

/* Characters in the body of an issue or a comment on GitHub. */
#define POST_LIMIT 65536
#define MOST_ROOM (30 * KIB)

/* clang-format off */
const struct type post_type = STRUCT_TYPE(struct post,
	FIELD(struct post, title, 0),
	FIELD(struct post, repository, NULLABLE),
	FIELD(struct post, body, 0));

/* For a project with no issue form in frameworks.conf. Only this form's headings are translated. */
static struct form_section plain_sections[] = {
	{ .heading = N_("### The bug"), .parts = { FORM_SUMMARY, FORM_OUTCOME, FORM_OUTPUT }, .part_count = 3 },
	{ .heading = N_("### To reproduce"), .parts = { FORM_CODE, FORM_COMMANDS }, .part_count = 2 },
	{ .heading = N_("### Environment"), .parts = { FORM_ENVIRONMENT, FORM_TRIED }, .part_count = 2 },
};
/* clang-format on */

static const struct issue_form plain_form = {
	.title_prefix = "",
	.sections = plain_sections,
	.count = COUNT(plain_sections),
};

static const char *first_or_null(const struct strv *texts)
{
	return texts->len ? texts->items[0] : NULL;
}

/* A diagnosis whose clean run lacks the bug has it only on the host. */
static struct described_run choose_run(const struct record *record, const struct cell *cell)
{
	if (record->diagnosis && cell->verdict != VERDICT_REPRODUCED) {
		const struct recorded_host *host = &record->diagnosis->host;

		return (struct described_run){
			.is_on_host = true,
			.failure = host->failure,
			.evidence = first_or_null(&host->evidence),
			.output = str_text(&host->output),
			.errors = str_text(&host->errors),
			.duration_ms = host->duration_ms,
		};
	}
	return (struct described_run){
		.failure = cell->failure,
		.evidence = first_or_null(&cell->evidence),
		.output = str_text(&cell->output),
		.errors = str_text(&cell->errors),
		.duration_ms = cell->duration_ms,
	};
}

static const struct project *imported_project(const char *script)
{
	auto_strv struct strv modules = { 0 };

	python_imports(&modules, script);
	return project_leading(&modules);
}

/* `removed` has the kinds of what was taken out of the record. */
static void add_removals(struct sheet *sheet, unsigned removed)
{
	static const struct {
		enum private_kind kind;
		const char *name;
	} kinds[] = {
		{ PRIVATE_PATH, N_("home paths") },
		{ PRIVATE_NAME, N_("user names") },
		{ PRIVATE_TOKEN, N_("tokens") },
		{ PRIVATE_LOGIN, N_("URL credentials") },
	};
	auto_sheet struct sheet list = { .language = sheet->language };

	for (size_t i = 0; i < COUNT(kinds); i++) {
		const char *name = translate_to(sheet->language, kinds[i].name);

		if (!(removed & kinds[i].kind))
			continue;
		if (list.text.len)
			say(&list, ", {m1}", name);
		else
			sheet_add(&list, name);
	}
	if (list.text.len)
		say(sheet, "Private details were removed from this text: {p1}.", list.text.data);
	else
		say(sheet,
		    "Home paths, user names, tokens and URL credentials are removed; none was found.");
}

static void write_body(struct draft *draft, const struct issue_form *form,
		       const struct project *owner)
{
	struct sheet *sheet = &draft->sheet;

	for (size_t i = 0; i < form->count; i++) {
		const struct form_section *section = &form->sections[i];

		if (form == &plain_form)
			say(sheet, section->heading);
		else
			sheet_add(sheet, section->heading);
		sheet_break(sheet);
		for (size_t j = 0; j < section->part_count; j++) {
			draft_add_part(draft, section->parts[j]);
			sheet_break(sheet);
		}
	}
	if (owner)
		say(sheet, "Written by `repro report` for {1}. ", owner->repository);
	else
		say(sheet,
		    "Written by `repro report`. The traceback points at no library, so this is for the author of the script's own code. ");
	add_removals(sheet, draft->spec->record->removed);
	sheet_add(sheet, "\n");
}

void post_write(struct post *out, const struct post_spec *spec)
{
	const struct record *record = &spec->record->record;
	const struct cell *cell = record_shown_cell(record);
	struct draft draft = {
		.sheet = { .language = spec->language, .is_for_strangers = true },
		.spec = spec,
		.record = record,
		.cell = cell,
		.bug = record_case_of(record, cell),
		.run = choose_run(record, cell),
		.room = MOST_ROOM,
	};
	const char *script = str_text(&draft.bug->script);
	const struct project *owner = failure_owner(draft.run.failure, script);
	const struct issue_form *form = project_form(owner) ? project_form(owner) : &plain_form;
	char *title =
		draft_title(&draft, form->title_prefix, owner ? owner : imported_project(script));

	/* Bytes are never fewer than characters. The title may be pasted with the body. */
	write_body(&draft, form, owner);
	while (draft.sheet.text.len + strlen(title) + strlen("# \n\n") > POST_LIMIT && draft.room) {
		draft.room /= 2;
		str_truncate(&draft.sheet.text, 0);
		write_body(&draft, form, owner);
	}
	*out = (struct post){
		.title = title,
		.repository = owner ? xstrdup(owner->repository) : NULL,
		.body = str_take(&draft.sheet.text),
	};
}

void post_clear(struct post *post)
{
	value_clear(&post_type, post);
}
