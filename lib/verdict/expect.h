/* What the bug looks like. Everything that is set must hold. */
#pragma once

#include "base/pattern.h"
#include "verdict/signature.h"

#define LOG_LIMIT (16 * MIB)

struct expectation {
	struct strv texts, regexes;
	struct pattern *compiled; /* one for each regex */
	struct signatures *logs;  /* for each log its failures, of which one must be seen */
	size_t log_count;
	int signal; /* 0 for none */
	bool has_exit, hang, nan;
	int exit;
	bool exit_is_plain; /* and not by an exception, which gives status 1 too */
	bool leak;
	bool different; /* values diverge from those of another cell */
	double slower;	/* times as long as another environment takes; 0 for none */
};

/* Whether nothing is expected, so that any failure is the bug. */
bool expectation_is_empty(const struct expectation *want);
/* Whether at most a status or a hang is. A missing module exits 1, and a missing file can hang. */
bool expectation_names_no_error(const struct expectation *want);
/* Whether time or memory is measured, which only a cold trial can do. */
bool expectation_is_measured(const struct expectation *want);
/* Expect a text in the output. */
int expectation_add_text(struct expectation *want, const char *text, struct error *err);
/* Expect a match for a regular expression in the output. */
int expectation_add_regex(struct expectation *want, const char *regex, struct error *err);
/* Expect the failure of a log, which is UTF-8, as pasted. Fails if the log shows none. */
int expectation_add_log(struct expectation *want, const struct str *log, struct error *err);
/* Refuse what no run could satisfy. */
int expectation_check(const struct expectation *want, struct error *err);
/* Whether a text, a regular expression or a logged failure that is expected has these words. */
bool expectation_mentions(const struct expectation *want, struct pattern *words);
/* Append a phrase for each thing expected. They describe a case in its record, so they are English.
 */
void expectation_describe(struct strv *out, const struct expectation *want);
/* Free what an expectation holds. */
void expectation_clear(struct expectation *want);
