/* Changes to a reporter's script that runs call for. Each is listed among the script's repairs. */
#pragma once

#include "recognise/account.h"

/* Fill the zeroed `out` with a copy of the script. */
void script_copy(struct script *out, const struct script *script);
/* Have the script use the CPU wherever it asks for an accelerator. Returns whether it did ask. */
bool script_move_to_cpu(struct script *script);
/* Set each name that the script uses and never defines, so that a fragment can start. */
void script_add_placeholders(struct script *script);

/* What to change, by the lines of the script that was witnessed. */
struct script_edits {
	const struct account *account;
	int64_t drops_before;	 /* the statements that failed before this line are left out */
	bool drops_only_imports; /* that are needless */
	const struct event *const *shown; /* their values get printed, if they are not yet */
	size_t shown_count;
};

/* Fill the zeroed `out` with a plain script that does what the witnessed one did. */
void script_edit(struct script *out, const struct script *script, const struct script_edits *edits);

/* The statement that starts at a line, trimmed and without its comment; "" if none does. */
char *script_statement_at(const struct script *script, int64_t line);
/* Append the words of each fixed part of the script's strings, as plain_words() gives them. */
void script_list_phrases(struct strv *out, const struct script *script);
