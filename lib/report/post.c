#include "report/post.h"

#include "base/text.h"
#include "record/old.h"
#include "report/formats.h"

#undef say
#define say(sheet, english, ...)                                   \
	sheet_say(sheet, translate_to((sheet)->language, english), \
		  (const char *[]){ NULL, __VA_ARGS__ })

#include "record/owner.h"

/* Characters in the body of an issue or a comment on GitHub. */
#define POST_LIMIT 65536

#define MOST_ROOM (30 * KIB)
#define LONGEST_TITLE 140

static void post_outcome(struct post *post)
{
	say(&post->sheet, "**Expected:** ");
	post_expected(post);
	sheet_break(&post->sheet);
	say(&post->sheet, "**Actual:** ");
	post_actual(post);
}

struct section {
	const char *heading, *chinese; /* the second only where no template fixes the first */
	post_part *parts[7];
};

/* The headings are those of each project's own issue form. */
static const struct layout {
	const char *package; /* or a toolkit of it; NULL for any */
	const char *title_prefix;
	struct section sections[9];
} layouts[] = {
	/* clang-format off */
	{ "paddleocr", "", {
		{ "### 🐛 Bug (问题描述)", NULL, { post_summary, post_outcome, post_output, post_tried } },
		{ "### 🏃‍♂️ Environment (运行环境)", NULL, { post_environment } },
		{ "### 🌰 Minimal Reproducible Example (最小可复现问题的Demo)", NULL, { post_code, post_commands } } } },
	{ "paddlepaddle", "", {
		{ "### bug描述 Describe the Bug", NULL, { post_summary, post_code, post_outcome, post_output, post_commands } },
		{ "### 其他补充信息 Additional Supplementary Information", NULL, { post_environment, post_tried } } } },
	{ "torch", "", {
		{ "### 🐛 Describe the bug", NULL, { post_summary, post_code, post_outcome, post_output, post_commands, post_tried } },
		{ "### Versions", NULL, { post_environment } } } },
	{ "mindspore", "", {
		{ "## Environment", NULL, { 0 } },
		{ "### Hardware Environment(`Ascend`/`GPU`/`CPU`):", NULL, { post_device } },
		{ "### Software Environment:", NULL, { post_environment } },
		{ "## Describe the current behavior", NULL, { post_summary, post_actual } },
		{ "## Describe the expected behavior", NULL, { post_expected } },
		{ "## Steps to reproduce the issue", NULL, { post_code, post_commands } },
		{ "## Related log / screenshot", NULL, { post_output } },
		{ "## Special notes for this issue", NULL, { post_tried } } } },
	{ "numpy", "BUG: ", {
		{ "### Describe the issue:", NULL, { post_summary, post_outcome } },
		{ "### Reproduce the code example:", NULL, { post_code, post_commands } },
		{ "### Error message:", NULL, { post_output } },
		{ "### Python and NumPy Versions:", NULL, { post_environment } },
		{ "### Context for the issue:", NULL, { post_tried } } } },
	{ "gym", "[Bug Report] ", {
		{ "**Describe the bug**", NULL, { post_summary, post_outcome } },
		{ "**Code example**", NULL, { post_code, post_output, post_commands } },
		{ "**System Info**", NULL, { post_environment } },
		{ "**Additional context**", NULL, { post_tried } } } },
	{ NULL, "", {
		{ "### The bug", "### 问题描述", { post_summary, post_outcome, post_output } },
		{ "### To reproduce", "### 复现步骤", { post_code, post_commands } },
		{ "### Environment", "### 运行环境", { post_environment, post_tried } } } },
	/* clang-format on */
};

static const struct layout *layout_of(const struct project *owner)
{
	const struct layout *layout = layouts;

	while (layout->package && !(owner && (streq(layout->package, owner->package) ||
					      streq(layout->package, owner->framework))))
		layout++;
	return layout;
}

/* The library's function that the script called, or else the script's own line. */
static const char *place_of(const json_t *failure)
{
	const json_t *frames = json_object_get(failure, "frames"), *frame;
	const char *source = NULL;
	size_t i;

	json_array_foreach(frames, i, frame) {
		const char *function = json_get_text(frame, "function");

		if (!project_of_file(json_get_text(frame, "file")))
			source = json_get_string(frame, "source");
		else if (*function != '<' && *function != '_' && !strstr(function, "wrapper") &&
			 !streq(function, "fun"))
			return function;
	}
	return source && strlen(source) < 60 ? source : NULL;
}

static char *make_title(struct post *post, const struct layout *layout)
{
	const json_t *failure = json_object_get(post->run, "failure"),
		     *packages = old_record_cell_packages(post->cell);
	const char *version =
		post->project ? package_version(packages, post->project->package) : NULL;
	const char *kind = json_get_text(failure, "kind"), *place = place_of(failure);
	const char *evidence =
		json_string_value(json_array_get(json_object_get(post->run, "evidence"), 0));
	const char *whole = *kind ? json_get_text(failure, "summary") : evidence;
	auto_free char *summary = text_one_line(whole ? whole : "", LONGEST_TITLE);
	struct sheet title = { .language = post->sheet.language };

	sheet_add(&title, layout->title_prefix);
	if (place && !strstr(summary, place))
		say(&title, "{1}: {m2}", place, "");
	if (streq(kind, "signal"))
		say(&title, "crash with {p1}", summary);
	else if (streq(kind, "timeout"))
		say(&title, "hang");
	else if (*kind)
		say(&title,
		    strpbrk(summary, "_[]<>*@#`") || title.language == CHINESE ? "{1}" : "{p1}",
		    summary);
	else if (evidence && json_object_get(json_object_get(post->bug, "expect"), "nan"))
		say(&title, "NaN in the result");
	else if (evidence)
		say(&title, "wrong result, {1}", summary);
	else if (old_record_verdict(post->cell) != VERDICT_NOT_REPRODUCED)
		say(&title, "{1} could not be checked in a clean environment",
		    json_get_text(post->bug, "path"));
	else
		say(&title, "{1} does not fail in a clean environment",
		    json_get_text(post->bug, "path"));
	if (version)
		say(&title, " ({p1} {p2})", post->project->package, version);
	return str_take(&title.text);
}

static void write_body(struct post *post, const struct layout *layout, const struct project *owner)
{
	struct sheet *sheet = &post->sheet;

	for (const struct section *section = layout->sections; section->heading; section++) {
		sheet_add(sheet, section->chinese
					 ? sheet_pick(sheet, section->heading, section->chinese)
					 : section->heading);
		sheet_break(sheet);
		for (post_part *const *part = section->parts; *part; part++) {
			(*part)(post);
			sheet_break(sheet);
		}
	}
	if (owner)
		say(sheet, "Written by `repro report` for {1}. ", owner->repository);
	else
		say(sheet,
		    "Written by `repro report`. The traceback points at no library, so this is for the author of the script's own code. ");
	sheet_add_removals(sheet, post->spec->record);
	sheet_add(sheet, "\n");
}

json_t *post_write(const struct post_spec *spec)
{
	const json_t *record = spec->record->json, *cell = old_record_shown_cell(record),
		     *host = json_object_get(record, "host");
	auto_strv struct strv modules = { 0 };
	struct post post = { { .language = spec->language, .is_for_strangers = true },
			     spec,
			     record,
			     cell,
			     old_record_case_of(record, cell),
			     host && old_record_verdict(cell) != VERDICT_REPRODUCED ? host : cell,
			     .room = 2 * MOST_ROOM };
	const char *script = json_get_text(post.bug, "script");
	const struct project *owner =
		old_failure_owner(json_object_get(post.run, "failure"), script);

	python_imports(&modules, script);
	post.project = owner ? owner : project_leading(&modules);
	auto_free char *title = make_title(&post, layout_of(owner));

	/* Bytes are never fewer than characters. The title may be pasted with the body. */
	do {
		post.room /= 2;
		str_truncate(&post.sheet.text, 0);
		write_body(&post, layout_of(owner), owner);
	} while (post.sheet.text.len + strlen(title) + 4 > POST_LIMIT && post.room);
	auto_free char *body = str_take(&post.sheet.text);

	return must(json_pack("{so so so}", "title", json_text(title), "repository",
			      json_text(owner ? owner->repository : NULL), "body",
			      json_text(body)));
}
