/* The tools of `repro mcp`: their schemas, and the command line that a call stands for. */
#pragma once

#include "base/json.h"
#include "command.h"

/* What the operator has granted. A caller can add nothing to it. */
struct grants {
	struct strv options; /* each as "--NAME" or "--NAME=VALUE" */
	bool has_gpus, has_network;
	bool reads_github, posts;
};

/* A call, checked. It owns its members. */
struct tool_call {
	const struct cli_command *command;
	struct strv options;   /* all but those that name a file */
	struct strv operands;  /* a record's id, an image's name or an issue on GitHub */
	struct strv arguments; /* of the script */
	char *text;	       /* of the script or the issue; may be NULL */
	char *log;	       /* for --expect-log; may be NULL */
};

/* A new list of the tools, as the protocol describes them. */
json_t *tools_describe(const struct grants *grants);
/* The command of a tool; NULL if there is no such tool. */
const struct cli_command *tool_named(const char *name);
/* Fill `out`, which has only its command. Fails with what to tell the caller. */
int tool_call_read(struct tool_call *out, json_t *arguments, const struct grants *grants,
		   struct error *err);
/* Whether the command answers with a record. */
bool tool_gives_record(const struct cli_command *command);
/* Free a call's members. */
void tool_call_clear(struct tool_call *call);
