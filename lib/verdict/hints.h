/* Likely causes, from the rules of hints.conf. A hint never changes a verdict. */
#pragma once

#include "base/map.h"
#include "base/pattern.h"
#include "verdict/cuda.h"
#include "verdict/hint.h"
#include "verdict/observation.h"

/* What the rules are asked about: a run, or a report of one. */
struct situation {
	const char *output;
	enum failure_kind failure_kind;
	const struct map *versions; /* of the packages; may be NULL */
	struct gpu_facts gpu;	    /* what the output says is added */
	bool graph_mode_only;
};

/* One section of hints.conf. docs/configuration.md explains each key. */
struct hint_rule {
	char *id, *origin;
	char *text, *zh, *source;
	char *output, *when, *failure, *unless_package, *unless_hint; /* each may be NULL */
	struct strv packages;
	struct pattern compiled; /* of `output` */
};

struct hint_rules {
	struct hint_rule *items;
	size_t count;
};

/*
 * Read the rules of the built-in text, then of the user's file, then of the project's. The rules
 * that came before an error are kept.
 */
int hint_rules_load(struct hint_rules *out, const char *built_in, const struct catalog *,
		    struct error *err);
/* Extend the rules by one file's text. A rule replaces an earlier one with its id. */
int hint_rules_add_text(struct hint_rules *rules, const char *text, const char *origin,
			struct error *err);
/* Free the rules. */
void hint_rules_clear(struct hint_rules *rules);
/* Whether a rule's `when` may have this name. */
bool hint_condition_exists(const char *name);

/* Append a hint for each rule that fires and is not in `hints` yet. */
void hints_add_found(struct hints *hints, const struct hint_rules *, const struct catalog *,
		     const struct situation *);
/* Free the hints. */
void hints_clear(struct hints *hints);
