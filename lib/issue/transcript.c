#include "issue/pieces.h"
#include "issue/vocabulary.h"

struct session {
	struct pieces *pieces;
	struct str input, output;
	bool started;
	bool uses_last_value; /* some input reads `_` */
};

/* At a prompt, `_` is the value that was last shown. */
static void add_keeping_value(struct piece *piece, const struct statement *expression)
{
	auto_free char *line = xformat("_ = %s", expression->text.data);
	auto_statement struct statement s = { 0 };

	statement_read(&s, line);
	s.repaired = expression->repaired;
	piece_add_statement(piece, &s, false);
	statement_read(&s, "_\n");
	piece_add_statement(piece, &s, true);
	piece_note_repair(piece, N_("kept each shown value in '_', as a prompt does"));
}

static void add_input(struct piece *piece, const struct session *session, bool shown)
{
	auto_statement struct statement s = { 0 };

	piece_note_repair(piece, N_("took out the prompts and output of a transcript"));
	for (const char *input = str_text(&session->input); *input; input += s.length) {
		statement_read(&s, input);
		bool is_shown = shown && !*skip_spaces(input + s.length);

		if (is_shown && session->uses_last_value && statement_shows_value(&s))
			add_keeping_value(piece, &s);
		else
			piece_add_statement(piece, &s, is_shown);
	}
}

static void flush(struct session *session)
{
	static struct pattern slip = {
		.source = "(?m)^(?:Name|Syntax|Indentation)Error: |^Object `.*` not found"
	};
	static struct pattern aside = {
		.source = "^(?:%%(?!time)|(?:exit|quit)(?:\\(\\))?\\s*$|[\\w.]+\\?)"
	};
	const char *input = str_text(&session->input), *output = str_text(&session->output);
	struct pieces *pieces = session->pieces;

	if (*skip_spaces(input)) {
		bool follows =
			session->started && pieces->items[pieces->count - 1].kind == PIECE_CODE;
		struct piece *piece = pieces_open(pieces, PIECE_CODE, !follows);

		piece->continues |= session->started && !follows;
		session->started = true;
		if (pattern_matches(&slip, output) || pattern_matches(&aside, input))
			piece_note_repair(
				piece, N_("left out input that was mistyped, or was not Python"));
		else
			add_input(piece, session,
				  *skip_spaces(output) &&
					  !pattern_matches(vocabulary(SAYS_PROMPT_FAILED), output));
	}
	if (*skip_spaces(output) && !pattern_matches(&slip, output)) {
		struct piece *piece = pieces_open(pieces, PIECE_OUTPUT, true);

		str_add_text(&piece->text, output);
		if (*input)
			set_owned(&piece->lead, trimmed(input));
	}
	str_truncate(&session->input, 0);
	str_truncate(&session->output, 0);
}

/* With no fence, a blank line and then ordinary words end a session. */
static bool is_prose(const char *line, const struct session *session)
{
	return !session->input.len ||
	       (ends_with(str_text(&session->output), "\n\n") &&
		pattern_matches(vocabulary(SAYS_PROSE_AFTER_SESSION), line)) ||
	       (streq(session->output.data, "\n") &&
		pattern_matches(vocabulary(SAYS_PROSE_AFTER_SESSION), line));
}

bool pieces_add_transcript(struct pieces *pieces, const char *text, bool fenced)
{
	static struct pattern any_prompt = {
		.source = "(?m)^[ \\t]*(?:>>> ?[A-Za-z_]|In ?\\[[\\d ]*\\]: )"
	};
	static struct pattern prompt = { .source =
						 "(?s)^[ \\t]*(?:>>> ?|In ?\\[[\\d ]*\\]: ?)(.*)" };
	static struct pattern more = { .source = "(?s)^[ \\t]*\\.\\.\\.+:?(?: |(?=\\n))(.*)" };
	static struct pattern result = { .source = "^[ \\t]*Out ?\\[\\d*\\]: ?" };
	/* A script whose docstring has examples, or that marks its output so. */
	static struct pattern script_first = {
		.source =
			"\\A(?:\\s*+#.*+)*+\\s*+(?:import|from|def|class) |\\A(?:(?![ \\t]*(?:>>>|In ?\\[)).*\\n)*?(?![ \\t]*(?:>>>|In ?\\[)).*(?:\"\"\"|''')"
	};
	/* `_` as a value, and not as the target of an assignment or a loop. */
	static struct pattern last_value = {
		.source =
			"(?m)^[ \\t]*(?:>>>|In ?\\[|\\.\\.\\.).*(?<![\\w.'\"])_(?![\\w'\"]|(?:, *\\w+)* *(?:=[^=]|in\\b))"
	};
	struct session session = { .pieces = pieces };
	auto_strv struct strv groups = { 0 };

	if (!pattern_matches(&any_prompt, text) || (fenced && pattern_matches(&script_first, text)))
		return false;
	session.uses_last_value = pattern_matches(&last_value, text);
	while (*text) {
		auto_free char *line = xformat("%.*s\n", (int)strcspn(text, "\n"), text),
			       *bare = pattern_replace(&result, line, "");

		text += strlen(line) - !text[strlen(line) - 1];
		if (pattern_capture(&groups, &prompt, line)) {
			/* Some put a prompt on every line of a block. */
			if (*skip_spaces(str_text(&session.output)) ||
			    !strchr(" \t)]}", *groups.items[1]))
				flush(&session);
			str_truncate(&session.output, 0);
			str_add_text(&session.input, groups.items[1]);
		} else if (session.input.len && !session.output.len &&
			   pattern_capture(&groups, &more, line)) {
			str_add_text(&session.input, groups.items[1]);
		} else if (!fenced && is_prose(line, &session)) {
			flush(&session);
			pieces_add_prose(pieces, line);
		} else {
			str_add_text(&session.output, bare);
		}
	}
	flush(&session);
	str_clear(&session.input);
	str_clear(&session.output);
	return true;
}
