#include "issue/passages.h"

#include "issue/vocabulary.h"

#define MOST_PASSAGES 400
/* No passage is added once there are so many values, which keeps the matching quick. */
#define MOST_VALUES_IN_ALL 4000

void passages_clear(struct passages *passages)
{
	for (size_t i = 0; i < passages->count; i++) {
		struct passage *passage = &passages->items[i];

		free(passage->text);
		free(passage->code);
		values_clear(&passage->values);
		free(passage->stances);
	}
	free(passages->items);
	*passages = (struct passages){ 0 };
}

static bool is_full(const struct passages *passages)
{
	size_t values = 0;

	passages_foreach(passage, passages)
		values += passage->values.count;
	return passages->count == MOST_PASSAGES || values >= MOST_VALUES_IN_ALL;
}

/* `like` has the kind, the stance and any code. */
static void add_passage(struct passages *out, struct passage like, const char *text,
			const struct viewpoint *viewpoint)
{
	if (!*skip_spaces(text) || is_full(out))
		return;
	like.text = xstrdup(text);
	like.code = copy_or_null(like.code);
	values_read(&like.values, text);
	stances_of_values(&like, viewpoint);
	*APPEND(out->items, out->count) = like;
}

void passages_add(struct passages *out, enum passage_kind kind, const char *text,
		  const struct viewpoint *viewpoint)
{
	add_passage(out, (struct passage){ .kind = kind }, text, viewpoint);
}

/* Whether a statement is only a string in triple quotes, as people paste an output into code. */
static bool is_pasted_string(const struct statement *statement)
{
	return statement->count == 1 && !statement->indent &&
	       (starts_with(statement->text.data, "'''") ||
		starts_with(statement->text.data, "\"\"\""));
}

/* The comments after each statement are one passage. `stance` is that of the whole code. */
static void add_remarks(struct passages *out, const char *source, enum stance stance,
			const struct viewpoint *viewpoint)
{
	auto_statement struct statement statement = { 0 };
	auto_str struct str comments = { 0 };
	auto_free char *code = NULL;
	struct passage comment = { .kind = PASSAGE_COMMENT, .stance = stance };

	for (; *source; source += statement.length) {
		statement_read(&statement, source);

		const char *text = str_text(&statement.text);
		const char *remark = strchr(text + statement.code_end, '#');

		if (statement.count) {
			auto_free char *untrimmed = xstrndup(text, statement.code_end);

			add_passage(out, comment, str_text(&comments), viewpoint);
			str_truncate(&comments, 0);
			set_owned(&code, trimmed(untrimmed));
			comment.code = code;
		}
		if (remark && statement.class != PYTHON_NOT)
			str_add_text(&comments, remark + 1);
		if (is_pasted_string(&statement)) {
			auto_free char *inside = xstrndup(text + 3, statement.tokens[0].len - 6);

			add_passage(out,
				    (struct passage){ .kind = PASSAGE_OUTPUT, .stance = stance },
				    inside, viewpoint);
		}
	}
	add_passage(out, comment, str_text(&comments), viewpoint);
}

/* What code prints is the right result if that code has only another framework in it. */
static enum stance stance_of_code(const char *source, const struct viewpoint *viewpoint)
{
	auto_strv struct strv modules = { 0 };

	python_imports(&modules, source);

	const struct project *leading = project_leading(&modules);
	bool is_another = leading && viewpoint->subject && leading->kind == PROJECT_FRAMEWORK &&
			  !strstr(source, viewpoint->subject->module);

	return is_another ? STANCE_RIGHT : STANCE_UNKNOWN;
}

void passages_add_pieces(struct passages *out, const struct pieces *pieces,
			 const struct viewpoint *viewpoint)
{
	enum stance of_code = STANCE_UNKNOWN;

	for (size_t i = 0; i < pieces->count && !is_full(out); i++) {
		const struct piece *piece = &pieces->items[i];
		const char *text = str_text(&piece->text);
		struct passage like = { .kind = PASSAGE_PROSE };

		if (piece->kind == PIECE_CODE) {
			if (!piece->continues)
				of_code = stance_of_code(text, viewpoint);
			add_remarks(out, text, of_code, viewpoint);
			continue;
		}
		like.stance = stance_of_piece(pieces, i, viewpoint);
		/* An environment's dump is no output of the script. */
		if (piece->kind == PIECE_OUTPUT &&
		    !pattern_matches(vocabulary(SAYS_ENVIRONMENT_HEADING), piece->heading))
			like.kind = PASSAGE_OUTPUT;
		if (like.kind == PASSAGE_OUTPUT && of_code == STANCE_RIGHT &&
		    pieces->items[i - 1].kind == PIECE_CODE)
			like.stance = STANCE_RIGHT;
		add_passage(out, like, text, viewpoint);
	}
}
