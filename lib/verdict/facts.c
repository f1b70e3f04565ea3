#include "verdict/facts.h"

#include "base/pattern.h"
#include "base/text.h"

/* Python cuts a field well short of this, between words. */
#define LONGEST_FIELD 2000

static const char *const names[FACT_KIND_COUNT] = {
	[FACT_NO_MODULE] = "no-module",
	[FACT_NO_FILE] = "no-file",
	[FACT_NO_DATA] = "no-data",
	[FACT_NO_COMMAND] = "no-command",
	[FACT_NO_ARGUMENT] = "no-argument",
	[FACT_NO_VARIABLE] = "no-variable",
	[FACT_NO_GPU] = "no-gpu",
	[FACT_NO_SERVER] = "no-server",
	[FACT_BAD_SYNTAX] = "bad-syntax",
	[FACT_UNDEFINED_NAME] = "undefined-name",
	[FACT_NO_CODE] = "no-code",
	[FACT_ONLY_PRINTS] = "only-prints",
	[FACT_NOT_CALLED] = "not-called",
	[FACT_NOT_REACHED] = "not-reached",
	[FACT_REPORTED_NOT_RUN] = "reported-not-run",
	[FACT_SUSPECT_SKIP] = "suspect-skip",
	[FACT_CUT_SHORT] = "cut-short",
	[FACT_CAUGHT] = "caught",
	[FACT_SHOWN] = "shown",
	[FACT_SWALLOWED] = "swallowed",
	[FACT_RAISED] = "raised",
	[FACT_COMPUTED_NAN] = "computed-nan",
	[FACT_LABEL] = "label",
	[FACT_DEAD_WORKER] = "dead-worker",
	[FACT_TEST_RUNNER] = "test-runner",
	[FACT_TEST_PASSED] = "test-passed",
	[FACT_TEST_FAILED] = "test-failed",
	[FACT_TEST_SKIPPED] = "test-skipped",
	[FACT_PROGRESS] = "progress",
	[FACT_HEARTBEAT] = "heartbeat",
	[FACT_NO_PEER] = "no-peer",
	[FACT_PYTHON] = "python",
	[FACT_SCRIPT] = "script",
	[FACT_NEEDS_TRACE] = "needs-trace",
	[FACT_KEEPER] = "keeper",
	[FACT_NAN_IN_TRAINING] = "nan-in-training",
	[FACT_NAN_ORIGIN] = "nan-origin",
	[FACT_NAN_BECAME] = "nan-became",
};

static void read_line(struct facts *out, const char *line)
{
	static struct pattern form = { .source =
					       "^([a-z-]+)\\t([^\\t]*)\\t([^\\t]*)\\t(\\d{1,9})$" };
	auto_strv struct strv fields = { 0 };

	if (!pattern_capture(&fields, &form, line))
		return;
	for (enum fact_kind kind = 0; kind < FACT_KIND_COUNT; kind++)
		if (streq(fields.items[1], names[kind]))
			*APPEND(out->items, out->count) = (struct fact){
				.kind = kind,
				.subject = text_one_line(fields.items[2], LONGEST_FIELD),
				.file = text_one_line(fields.items[3], LONGEST_FIELD),
				.line = strtol(fields.items[4], NULL, 10),
			};
}

void facts_read(struct facts *out, const char *text)
{
	auto_strv struct strv lines = { 0 };

	strv_add_split(&lines, text ? text : "", "\n");
	strv_foreach(line, &lines)
		read_line(out, *line);
}

void fact_write(struct str *out, const char *kind, const char *subject, const char *file,
		int64_t line)
{
	static struct pattern separators = { .source = "[\\t\\n]" };
	auto_free char *field = pattern_replace(&separators, subject, " ");

	str_add_format(out, "%s\t%s\t%s\t%lld\n", kind, field, file, (long long)line);
}

const struct fact *facts_find(const struct facts *facts, enum fact_kind kind)
{
	facts_foreach(fact, facts)
		if (fact->kind == kind)
			return fact;
	return NULL;
}

size_t facts_count(const struct facts *facts, enum fact_kind kind)
{
	size_t count = 0;

	facts_foreach(fact, facts)
		count += fact->kind == kind;
	return count;
}

void facts_move(struct facts *to, struct facts *from)
{
	facts_foreach(fact, from)
		*APPEND(to->items, to->count) = *fact;
	free(from->items);
	*from = (struct facts){ 0 };
}

void facts_clear(struct facts *facts)
{
	facts_foreach(fact, facts) {
		free(fact->subject);
		free(fact->file);
	}
	free(facts->items);
	*facts = (struct facts){ 0 };
}
