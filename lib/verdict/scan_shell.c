#include "verdict/scan_formats.h"

static bool read_trace(struct scanner *scanner, const char *line)
{
	/* Within a message, "+ " is a diff. */
	if (!scanner->from_shell || scanner->message_lines || *line != '+' ||
	    line[strspn(line, "+")] != ' ')
		return false;
	scanner->kind = LINE_QUOTED;
	return true;
}

bool read_shell_start(struct scanner *scanner, const char *line)
{
	static struct wording failure = {
		.source =
			"^(?|\\S++ (?:line |{{zh-line}} ?)?\\d++: ((?:cd: |source: )?\\S++ (?:\\S++ bad interpreter: |cannot execute: required file )?(?:(?:command )?not found|No such file or directory|Permission denied)|cd: can't cd .*)$"
			"|\\S*(python[\\d.]*: (?:can't open file|No module named|Error while finding module).*)"
			"|ERROR: (No matching distribution found .*))"
	};
	auto_strv struct strv groups = { 0 };

	if (read_trace(scanner, line))
		return true;
	if (!pattern_capture(&groups, wording_pattern(&failure), line))
		return false;
	scanner->message_lines = 0;
	/* Libraries try commands such as nvidia-smi and manage without; a script that starts Python
	 * needs it. */
	signatures_add(&scanner->found,
		       &(struct signature){ .kind = SIGNATURE_LAUNCH,
					    .role = starts_with(groups.items[1], "python")
							    ? ROLE_TASK
							    : ROLE_PRINTED,
					    .message = xstrdup(groups.items[1]) });
	return true;
}
