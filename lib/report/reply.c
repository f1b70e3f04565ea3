#include "report/reply.h"

#include <strings.h>

#include "record/old.h"
#include "report/formats.h"

/* Three blocks of this size, and all else, fit in a comment. */
#define LONGEST_BLOCK (12 * KIB)
#define LONGEST_OUTPUT (3 * KIB)

/* clang-format off */
static const struct phrase requests[] = {
	{ "script", "A short script, as text, that shows the problem when it is run by itself.", "一段可以单独运行并复现问题的简短代码（请用文本）。" },
	{ "names", "The code for what the script uses and never defines: {1}.", "定义 {1} 的代码：脚本用到了它们，但没有给出定义。" },
	{ "call", "The call that fails, with its inputs: the script only has definitions.", "出错的那次调用及其输入：脚本中只有定义。" },
	{ "whole-script", "The whole script: a part of it seems to be left out.", "完整的脚本：现有代码似乎省略了一部分。" },
	{ "trigger", "A script that shows the problem when it is run just as it is, with no arguments, variables or edits.", "一段不需要参数、环境变量或任何修改，直接运行就能复现问题的脚本。" },
	{ "standalone", "A script that runs by itself. This one stops with {1}.", "一段可以独立运行的脚本。现有脚本停在：{1}。" },
	{ "module", "A script without the module that was missing here, or the package and version that provide it: {1}.", "不依赖所缺模块的脚本，或提供该模块的包及其版本：{1}。" },
	{ "data", "A script that makes its own data, in place of a file or input: {1}.", "自行构造数据、不依赖文件或输入的脚本：{1}。" },
	{ "download", "A script that downloads nothing, as it is run without a network: {1}.", "不需要下载任何内容的脚本（运行时没有网络）：{1}。" },
	{ "smaller", "A smaller example: {1}.", "一个规模更小的例子：{1}。" },
	{ "assertion", "A script that ends in an error when the problem shows, as with an `assert` and no `except`; or the exact output that you get and that you expect.", "一段出现问题时会报错退出的脚本（例如使用 `assert`，且不用 `except` 捕获），或实际输出和期望输出的原文。" },
	{ "symptom", "What goes wrong: the whole error message, or the output that you get and the one that you expect.", "具体现象：完整的报错信息，或实际输出与期望输出。" },
	{ "text", "The error message or the output as text: pictures are not read.", "文本形式的报错信息或输出：图片无法读取。" },
	{ "version", "The exact version of {1} that you use (`pip list` shows it).", "您使用的 {1} 的完整版本号（可用 `pip list` 查看）。" },
	{ "same-script", "Whether this very script fails for you: the traceback is from other code.", "这段脚本本身在您那里是否出错：报错的调用栈来自其他代码。" },
	{ "platform", "Whether it also happens on x86-64 Linux, where this was run.", "该问题在 x86-64 Linux（本次运行的平台）上是否也会出现。" },
	{ "retest", "Whether you also see it with {1}: your exact versions could not be installed.", "使用 {1} 时是否也会出现：未能安装与您完全一致的版本。" },
};

/* By how the English starts. One that is not here stays in English. */
static const struct phrase repairs[] = {
	{ .english = "added the missing ", .chinese = "补上了缺少的 " },
	{ .english = "took the script from the reporter's later comment", .chinese = "脚本取自报告者后来的评论" },
	{ .english = "took out notebook magics and shell commands", .chinese = "去掉了 notebook 魔法命令和 shell 命令" },
	{ .english = "replaced full-width punctuation and typographic quotes", .chinese = "替换了全角标点和弯引号" },
	{ .english = "printed the values that a prompt would have shown", .chinese = "打印了交互式环境会显示的值" },
	{ .english = "removed the indentation of a whole block", .chinese = "去掉了整段代码的缩进" },
	{ .english = "took out output that was pasted into the code", .chinese = "去掉了夹在代码中的输出" },
	{ .english = "made a comment of prose among the code", .chinese = "把代码中的说明文字改成了注释" },
	{ .english = "took the code out of a 'python -c' command", .chinese = "从 python -c 命令中取出了代码" },
	{ .english = "replaced tabs by spaces, as the indentation had both", .chinese = "缩进混用了制表符和空格，已统一为空格" },
	{ .english = "took the imports from an earlier block", .chinese = "沿用了前一段代码的 import" },
	{ .english = "joined several blocks of code", .chinese = "合并了多段代码" },
	{ .english = "took the code from within a sentence", .chinese = "代码取自正文中的一句话" },
	{ .english = "took out the prompts and output of a transcript", .chinese = "去掉了交互记录中的提示符和输出" },
	{ .english = "left out input that was mistyped, or was not Python", .chinese = "略去了输错的或不是 Python 的输入" },
	{ .english = "ignored the script's own list of packages", .chinese = "忽略了脚本自带的依赖列表" },
};
/* clang-format on */

void reply_add_request(struct sheet *sheet, const json_t *missing)
{
	for (const struct phrase *one = requests; one < requests + COUNT(requests); one++)
		if (streq(one->id, json_get_string(missing, "id")))
			say(sheet, one->english, one->chinese, json_get_text(missing, "detail"));
}

static void add_confirmation(struct sheet *sheet, const json_t *finding)
{
	const char *package = json_get_string(finding, "package"),
		   *first = json_get_string(finding, "first"),
		   *before = json_get_string(finding, "before"),
		   *after = json_get_string(finding, "after");

	if (after && json_is_true(json_object_get(finding, "exact")))
		say(sheet, "**Confirmed, and fixed in {p1} {p2}.** Please upgrade.",
		    "**已复现，并已在 {p1} {p2} 中修复。** 请升级。", package, after);
	else if (after)
		say(sheet, "**Confirmed, and fixed in {p1} {p2} or earlier.** Please upgrade.",
		    "**已复现，并已在 {p1} {p2} 或更早的版本中修复。** 请升级。", package, after);
	else if (before)
		say(sheet, "**Confirmed: a regression between {p1} {p2} and {p3}.**",
		    "**已复现：这是 {p1} {p2} 与 {p3} 之间引入的回归问题。**", package, before,
		    first);
	else if (package)
		say(sheet, "**Confirmed** in a clean environment, with {p1} {p2}.",
		    "**已复现**：在干净的环境中使用 {p1} {p2} 可以复现。", package, first);
	else
		say(sheet, "**Confirmed** in a clean environment.",
		    "**已复现**：在干净的环境中可以复现。", NULL);
	auto_strv struct strv changes = { 0 };

	json_get_texts(&changes, finding, "also");
	auto_free char *list = strv_join(&changes, ", ");

	if (changes.len)
		say(sheet, " That run also differed from yours in having {p1}.",
		    "那次运行的其他依赖也与您的不同：{p1}。", list);
	if (!after)
		say(sheet, " Whether it is intended is for a maintainer to say.",
		    "是否符合预期有待维护者判断。", NULL);
}

static void add_conclusion(struct sheet *sheet, const json_t *record)
{
	const json_t *claimed = json_object_get(json_object_get(record, "case"), "claimed");
	const char *id = json_get_text(record, "conclusion"),
		   *device = json_get_text(claimed, "device");

	if (streq(id, "not-reproduced"))
		say(sheet,
		    "**This does not reproduce in a clean environment.** The cause may be in yours: `repro diagnose SCRIPT` looks for it.",
		    "**在干净的环境中未能复现。** 原因可能在您的环境中：可用 `repro diagnose 脚本` 查找。",
		    NULL);
	else if (streq(id, "fails-differently"))
		say(sheet,
		    "**The script fails, but not as reported.** Please check that it is the one that you ran.",
		    "**脚本会出错，但与报告中的现象不同。** 请确认这正是您运行的脚本。", NULL);
	else if (streq(id, "needs-gpu"))
		say(sheet, "**This needs {p1} to be checked.** A run on a CPU cannot rule it out.",
		    "**需要 {p1} 才能验证。** 在 CPU 上的运行结果不能排除该问题。",
		    *device && !streq(device, "gpu") && !streq(device, "cpu")
			    ? device
			    : sheet_pick(sheet, "a GPU", "GPU"));
	else if (streq(id, "needs-information"))
		say(sheet, "**More information is needed** to check this.",
		    "**需要更多信息** 才能验证。", NULL);
	else
		add_confirmation(sheet, json_object_get(record, "finding"));
	const char *python = json_get_text(
		json_object_get(old_record_main_cell(record), "environment"), "python");

	if (json_get_string(claimed, "python") && streq(id, "not-reproduced") &&
	    !starts_with(python, json_get_text(claimed, "python")))
		say(sheet, " It was run on Python {p1}, and the report mentions {p2}.",
		    "本次运行使用 Python {p1}，而报告中提到的是 {p2}。", python,
		    json_get_text(claimed, "python"));
	if (json_get_string(claimed, "platform") &&
	    (streq(id, "not-reproduced") || streq(id, "fails-differently")))
		say(sheet, " It was run on Linux, and the report mentions {p1}.",
		    "本次运行在 Linux 上进行，而报告中提到了 {p1}。",
		    json_get_text(claimed, "platform"));
	sheet_break(sheet);
}

static void add_requests(struct sheet *sheet, const json_t *all)
{
	const json_t *missing;
	size_t i;

	json_array_foreach(all, i, missing) {
		sheet_add(sheet,
			  i ? "\n- " : sheet_pick(sheet, "Please add:\n\n- ", "请补充：\n\n- "));
		reply_add_request(sheet, missing);
	}
	sheet_break(sheet);
}

static void add_findings(struct sheet *sheet, const json_t *record)
{
	const char *owner = json_get_string(record, "repository"),
		   *filed_at = json_get_string(json_object_get(record, "issue"), "repository");

	if (json_array_size(json_object_get(record, "cells")) ||
	    json_array_size(json_object_get(record, "hints")))
		say(sheet, "What was found:\n\n", "检查结果：\n\n", NULL);
	sheet_add_roles(sheet, record, json_get_string(record, "subject"));
	sheet_add_boundaries(sheet, record);
	sheet_add_hints(sheet, record);
	sheet_break(sheet);
	if (owner && filed_at && strcasecmp(owner, filed_at) != 0)
		say(sheet, "The failure comes from {1}, so this may belong in that repository.",
		    "错误来自 {1}，该问题可能更适合提交到那个仓库。", owner);
	sheet_break(sheet);
}

static void add_output(struct sheet *sheet, const json_t *record)
{
	const json_t *cell = old_record_main_cell(record);
	auto_free char *place = role_place(cell, json_get_string(record, "subject"));
	const char *errors = json_get_text(cell, "stderr");
	auto_free char *output = xformat("%s%s", json_get_text(cell, "stdout"), errors);

	if (!json_get_integer(cell, "runs"))
		return;
	if (old_record_verdict(cell) == VERDICT_REPRODUCED)
		say(sheet, "What was seen: {1}", "观察到的现象：{1}", old_record_cell_line(cell));
	sheet_break(sheet);
	if (!*skip_spaces(output))
		return;
	say(sheet, "The output with {1}:", "在 {1} 中的输出：", place);
	sheet_add_block(sheet, "text", output, LONGEST_OUTPUT);
}

static void add_repair(struct sheet *sheet, const char *repair)
{
	auto_free char *text = xstrdup(repair);

	for (const struct phrase *one = repairs;
	     sheet->language == CHINESE && one < repairs + COUNT(repairs); one++)
		if (starts_with(repair, one->english))
			set_owned(&text,
				  xformat("%s%s", one->chinese, repair + strlen(one->english)));
	say(sheet, "- {p1}\n", "- {p1}\n", text);
}

static void add_script(struct sheet *sheet, const json_t *record)
{
	const json_t *bug = json_object_get(record, "case"),
		     *minimal = json_object_get(record, "minimal");
	auto_strv struct strv made = { 0 };

	if (minimal) {
		say(sheet, "This is enough to show it:", "以下代码即可复现：", NULL);
		sheet_add_block(sheet, "python", json_get_text(minimal, "script"), LONGEST_BLOCK);
		if (strstr(json_get_text(minimal, "script"), REMOVED))
			say(sheet, "Put the issue's own value back in place of `" REMOVED "`.\n\n",
			    "请把 `" REMOVED "` 换回 issue 中原来的值。\n\n", NULL);
	}
	if (!json_get_string(bug, "script"))
		return;
	say(sheet, "<details><summary>The script, as it was read from the issue</summary>",
	    "<details><summary>从 issue 中提取的脚本</summary>", NULL);
	sheet_add_block(sheet, "python", json_get_text(bug, "script"), LONGEST_BLOCK);
	json_get_texts(&made, bug, "repairs");
	if (made.len)
		say(sheet, "What was changed:\n\n", "所做的改动：\n\n", NULL);
	strv_foreach(repair, &made)
		add_repair(sheet, *repair);
	sheet_break(sheet);
	sheet_add(sheet, "</details>\n\n");
}

char *reply_write(const struct old_public_record *public, enum language language, const char *mark)
{
	const json_t *record = public->json;
	struct sheet sheet = { .language = language, .is_for_strangers = true };

	str_add_format(&sheet.text, "%s\n\n", mark);
	add_conclusion(&sheet, record);
	add_requests(&sheet, json_object_get(record, "missing"));
	add_findings(&sheet, record);
	add_output(&sheet, record);
	add_script(&sheet, record);
	say(&sheet,
	    "Written by `repro triage`, a program. If it misread the issue, edit the issue or post the script in a comment.\n",
	    "本回复由程序 `repro triage` 自动生成。如有误读，请修改 issue 或在评论中贴出脚本。\n",
	    NULL);
	return str_take(&sheet.text);
}
