#include "mcp_tools.h"

#include "base/pattern.h"
#include "env/recipe.h"

#define MOST_VALUES 200

static const struct cli_command *const tools[] = { &run_command,      &matrix_command,
						   &bisect_command,   &compare_command,
						   &minimize_command, &triage_command,
						   &images_command,   &report_command };

/* The options that grant nothing, and those of them that may be given more than once. */
static struct pattern harmless = {
	.source = "^(?:image|seeds?|deterministic|env|vary|across|pre|yanked|cold|with|system|"
		  "exclude-newer|no-deps|expect(?:-\\w+)?|timeout|bad|good|confidence|budget|date|"
		  "dry-run|quick|bisect|minimize|lang)\\z"
};
static struct pattern repeatable = {
	.source = "^(?:image|env|vary|across|with|system|expect|expect-regex)\\z"
};

const struct cli_command *tool_named(const char *name)
{
	for (size_t i = 0; i < COUNT(tools); i++)
		if (streq(tools[i]->name, name))
			return tools[i];
	return NULL;
}

bool tool_gives_record(const struct cli_command *command)
{
	return command != &images_command && command != &report_command;
}

static bool takes_script(const struct cli_command *command)
{
	return tool_gives_record(command) && command != &triage_command;
}

/* The name of the one argument that stands for the command's operand. */
static const char *operand_name(const struct cli_command *command)
{
	if (command == &triage_command)
		return "issue";
	if (command == &report_command)
		return "id";
	return command == &images_command ? "name" : "script";
}

static const char *operand_help(const struct cli_command *command, const struct grants *grants)
{
	if (command == &triage_command && grants->reads_github)
		return "the issue as Markdown, with '# TITLE' first; or OWNER/REPO#NUMBER";
	if (command == &triage_command)
		return "the issue as Markdown, with '# TITLE' first";
	if (command == &report_command)
		return "the id of a record that this server gave";
	return command == &images_command ? "list only these, such as 'python-*'"
					  : "the text of the Python script";
}

static bool is_offered(const struct cli_option *row, const struct cli_command *command,
		       const struct grants *grants)
{
	if (streq(row->name, "post"))
		return grants->posts;
	return pattern_matches(&harmless, row->name) &&
	       (tool_gives_record(command) || streq(row->name, "lang"));
}

static json_t *describe_option(const struct cli_option *row)
{
	auto_free char *help =
		row->value ? xformat("%s: %s", row->value, row->help) : xstrdup(row->help);

	if (streq(row->name, "expect-log"))
		return json_pack("{ssss}", "type", "string", "description",
				 "the text of a pasted log, whose failure is the bug");
	if (pattern_matches(&repeatable, row->name))
		return json_pack("{sss{ss}ss}", "type", "array", "items", "type", "string",
				 "description", help);
	return json_pack("{ssss}", "type", row->value ? "string" : "boolean", "description", help);
}

static json_t *describe_tool(const struct cli_command *command, const struct grants *grants)
{
	auto_command_options struct command_options options = command_list_options(command);
	json_t *properties = json_pack("{s{ssss}}", operand_name(command), "type", "string",
				       "description", operand_help(command, grants));
	json_t *required = json_array();

	if (command != &images_command)
		json_array_append_new(required, json_string(operand_name(command)));
	if (takes_script(command))
		json_object_set_new(properties, "arguments",
				    json_pack("{sss{ss}ss}", "type", "array", "items", "type",
					      "string", "description", "the script's own"));
	for (size_t i = 0; i < options.count; i++)
		if (is_offered(options.items[i].row, command, grants))
			json_object_set_new(properties, options.items[i].row->name,
					    describe_option(options.items[i].row));
	return json_pack("{sssss{sssososb}}", "name", command->name, "description",
			 command == &images_command ? "List the named images." : command->summary,
			 "inputSchema", "type", "object", "properties", properties, "required",
			 required, "additionalProperties", false);
}

json_t *tools_describe(const struct grants *grants)
{
	json_t *list = json_array();

	for (size_t i = 0; i < COUNT(tools); i++)
		json_array_append_new(list, must(describe_tool(tools[i], grants)));
	return list;
}

/* The command's row of that name, or NULL. */
static const struct cli_option *find_row(const struct cli_command *command, const char *name)
{
	auto_command_options struct command_options options = command_list_options(command);

	for (size_t i = 0; i < options.count; i++)
		if (streq(options.items[i].row->name, name))
			return options.items[i].row;
	return NULL;
}

/* A text, a number, or a list of those. */
static int read_values(struct strv *out, const char *name, const json_t *value, struct error *err)
{
	size_t count = json_is_array(value) ? json_array_size(value) : 1;

	if (count > MOST_VALUES)
		return error_set(err, "'%s' has more than %d values", name, MOST_VALUES);
	for (size_t i = 0; i < count; i++) {
		const json_t *item = json_is_array(value) ? json_array_get(value, i) : value;

		if (json_is_number(item))
			strv_add_format(out, "%.15g", json_number_value(item));
		else if (json_is_string(item))
			strv_add(out, json_string_value(item));
		else
			return error_set(err, "'%s' takes text", name);
	}
	return 0;
}

static int refuse_grant(const char *what, struct error *err)
{
	return error_set(err, "'%s' is for the operator to grant, on the server's command line",
			 what);
}

/* A value could name a file, a URL, a registry or a device. */
static int check_value(const char *name, const char *value, const struct grants *grants,
		       struct error *err)
{
	bool names_environment = streq(name, "image") || streq(name, "good") || streq(name, "bad");

	if ((streq(name, "with") && !requirement_is_plain(value)) ||
	    (names_environment && (strpbrk(value, "/:@") || ends_with(value, ".whl"))) ||
	    (streq(name, "vary") && starts_with(skip_spaces(value), "device") && !grants->has_gpus))
		return refuse_grant(value, err);
	return 0;
}

static int read_option(struct tool_call *call, const char *name, const json_t *value,
		       const struct grants *grants, struct error *err)
{
	const struct cli_option *row = find_row(call->command, name);
	auto_strv struct strv values = { 0 };

	if (!row)
		return error_set(err, "this tool has no argument '%s'", name);
	if (!is_offered(row, call->command, grants))
		return refuse_grant(name, err);
	if (!row->value && !json_is_boolean(value))
		return error_set(err, "'%s' is true or false", name);
	if (!row->value) {
		if (json_is_true(value))
			strv_add_format(&call->options, "--%s", name);
		return 0;
	}
	if (read_values(&values, name, value, err) < 0)
		return -1;
	strv_foreach(each, &values) {
		if (check_value(name, *each, grants, err) < 0)
			return -1;
		if (streq(name, "expect-log"))
			set_owned(&call->log, xstrdup(*each));
		else
			strv_add_format(&call->options, "--%s=%s", name, *each);
	}
	return 0;
}

static int read_operand(struct tool_call *call, const char *text, const struct grants *grants,
			struct error *err)
{
	static struct pattern on_github = { .source = "^\\w[\\w.-]*/\\w[\\w.-]*#\\d+\\z" };
	static struct pattern name = { .source = "^\\w[\\w.*-]*\\z" };
	const struct cli_command *command = call->command;

	if (command == &images_command)
		strv_add(&call->operands, "list");
	if (!text && command == &images_command)
		return 0;
	if (!text)
		return error_set(err, "'%s' is needed, as text", operand_name(command));
	if (!tool_gives_record(command) && !pattern_matches(&name, text))
		return error_set(err, "'%s' is not a name", operand_name(command));

	bool is_on_github = command == &triage_command && pattern_matches(&on_github, text);

	if (is_on_github && !grants->reads_github)
		return refuse_grant(text, err);
	if (is_on_github || !tool_gives_record(command))
		strv_add(&call->operands, text);
	else
		call->text = xstrdup(text);
	return 0;
}

static void add_grants(struct tool_call *call, const struct grants *grants)
{
	strv_foreach(option, &grants->options) {
		auto_free char *name =
			xstrndup(*option + strlen("--"), strcspn(*option, "=") - strlen("--"));

		if (find_row(call->command, name))
			strv_add(&call->options, *option);
	}
	/* A GPU image would get them unasked. */
	if (!grants->has_gpus && find_row(call->command, "gpus"))
		strv_add(&call->options, "--gpus=none");
	if (call->command == &triage_command && !grants->has_network && !grants->reads_github)
		strv_add(&call->options, "--no-attachments");
}

int tool_call_read(struct tool_call *out, json_t *arguments, const struct grants *grants,
		   struct error *err)
{
	const char *operand = operand_name(out->command), *name;
	json_t *value;

	json_object_foreach(arguments, name, value) {
		int result = 0;

		if (streq(name, "arguments") && takes_script(out->command))
			result = read_values(&out->arguments, name, value, err);
		else if (!streq(name, operand) && !json_is_null(value))
			result = read_option(out, name, value, grants, err);
		if (result < 0)
			return -1;
	}
	add_grants(out, grants);
	return read_operand(out, json_get_string(arguments, operand), grants, err);
}

void tool_call_clear(struct tool_call *call)
{
	strv_clear(&call->options);
	strv_clear(&call->operands);
	strv_clear(&call->arguments);
	free(call->text);
	free(call->log);
	*call = (struct tool_call){ 0 };
}
