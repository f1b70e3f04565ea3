/* The renderers, in both languages, on a released record of a matrix. */
#include "unit.h"

#include <ctype.h>

#include "base/text.h"
#include "report/format.h"
#include "report/table.h"

#define MATRIX "tests/formats/1/records/20261230-034554-25293ba6a.json"

/* Two scripts by two variants, of which the first unsets its variable and is clean once. */
static void load_matrix(struct public_record *out)
{
	auto_error struct error err = { 0 };
	auto_json json_t *json = NULL;

	assert_int_equal(json_read_file(&json, MATRIX, MIB, &err), 0);
	record_from_json(&out->record, json);

	struct cell *cells = out->record.cells.items;

	assert_int_equal(out->record.cells.count, 4);
	for (size_t i = 0; i < 4; i++) {
		set_owned(&cells[i].environment.name, xstrdup(i < 2 ? "old" : "new"));
		set_owned(&cells[i].script, xstrdup("a.py"));
		map_clear(&cells[i].vary);
		map_set(&cells[i].vary, "N", i % 2 ? "1" : "");
	}
	cells[2].verdict = VERDICT_NOT_REPRODUCED;
	cells[2].outcomes->items[0].verdict = VERDICT_NOT_REPRODUCED;
}

static char *table_in(enum language language)
{
	auto_public_record struct public_record matrix = { 0 };
	struct str text = { 0 };

	load_matrix(&matrix);
	messages_use(language);
	table_render(&text, &matrix.record, "a.json", false);
	messages_use(ENGLISH);
	return str_take(&text);
}

static char *file_in(enum language language, enum format format)
{
	auto_public_record struct public_record matrix = { 0 };
	struct str text = { 0 };

	load_matrix(&matrix);
	messages_use(language);
	format_render(&text, format, &matrix);
	messages_use(ENGLISH);
	return str_take(&text);
}

TEST(columns_and_labels_line_up_in_each_language)
{
	auto_free char *english = table_in(ENGLISH), *chinese = table_in(CHINESE);

	assert_contains(english, "       a.py, N unset               a.py, N=1\n"
				 "  old  reproduced [A] (0.2 s)      reproduced [A] (0.3 s)\n"
				 "  new  not-reproduced [B] (0.3 s)  reproduced [C] (0.3 s)\n");
	assert_contains(english, "\nreproduced: in 3 of 4 cells; 1 not-reproduced\n");
	assert_contains(english, "\n  record       a.json\n");
	assert_contains(chinese, "       a.py, N 未设置      a.py, N=1\n"
				 "  old  已复现 [A] (0.2 s)  已复现 [A] (0.3 s)\n"
				 "  new  未复现 [B] (0.3 s)  已复现 [C] (0.3 s)\n");
	assert_contains(chinese, "\n已复现: 4 个单元中有 3 个；1 个未复现\n");
	assert_contains(chinese, "\n  记录         a.json\n");
}

TEST(files_speak_chinese_and_keep_their_ids)
{
	auto_free char *markdown = file_in(CHINESE, FORMAT_MARKDOWN);
	auto_free char *page = file_in(CHINESE, FORMAT_HTML);
	auto_free char *junit = file_in(CHINESE, FORMAT_JUNIT);

	assert_contains(markdown, "| `new` | 未复现 [B] (0.3 s) | **已复现 [C]** (0.3 s) |");
	assert_contains(page, "<html lang=\"zh-CN\">");
	assert_contains(page,
			"<td class=\"reproduced\"><a href=\"#cell-1\">已复现 [A] (0.2 s)</a>");
	assert_contains(page, "<h3>标准错误</h3>");
	assert_contains(junit, "<testcase name=\"old, a.py, N unset\"");
	assert_contains(junit, "<failure type=\"reproduced\"");
}

/* The {1}, {p1} and {m1} of a sentence, sorted. */
static char *list_placeholders(const char *sentence)
{
	auto_strv struct strv found = { 0 };

	for (const char *open = sentence; (open = strchr(open, '{')); open++)
		if (isdigit((unsigned char)open[1]) || open[1] == 'p' || open[1] == 'm')
			strv_add_owned(&found, xstrndup(open, strcspn(open, "}")));
	strv_sort(&found, strcmp);
	return strv_join(&found, " ");
}

/* msgfmt checks only printf's formats. {m1} for {1} would let a stranger's text become markup. */
TEST(a_translation_keeps_the_placeholders_of_its_sentence)
{
	auto_error struct error err = { 0 };
	auto_str struct str catalog = { 0 };
	size_t checked = 0;

	assert_int_equal(text_read_file(&catalog, "po/zh/report.po", MIB, &err), 0);
	for (const char *entry = catalog.data; (entry = strstr(entry, "\nmsgid ")); entry++) {
		const char *translation = strstr(entry, "\nmsgstr");
		const char *end = strstr(translation, "\n\n");
		auto_free char *english = xstrndup(entry, (size_t)(translation - entry));
		auto_free char *chinese = end ? xstrndup(translation, (size_t)(end - translation))
					      : xstrdup(translation);
		auto_free char *expected = list_placeholders(english);

		assert_text(list_placeholders(chinese), expected);
		checked += *expected != '\0';
	}
	assert_true(checked > 30);
}
