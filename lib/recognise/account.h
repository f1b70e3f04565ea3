/* What a script did under the witness: cmd/guest/python/witness/. */
#pragma once

#include "issue/claim.h"
#include "record/cell.h"

enum event_kind {
	EVENT_BEGAN, /* an outermost statement did */
	/* These three have values. */
	EVENT_PRINTED,
	EVENT_EXPRESSION, /* a bare one, which a prompt would have shown */
	EVENT_ASSIGNED,
	/* These three made the witness pass over a statement. */
	EVENT_RAISED,
	EVENT_LACKED,	/* a module */
	EVENT_FOLLOWED, /* a name that an earlier failure left unset */
	EVENT_CAUGHT,	/* by a handler that prints */
	EVENT_WARNED,
	EVENT_KIND_COUNT
};

/* It owns its members. No text is NULL. */
struct event {
	enum event_kind kind;
	int64_t statement; /* the first line of the outermost statement */
	int64_t line;	   /* of the innermost one */
	char *text;	   /* what was shown, or an error's message */
	struct values values;
	char *code;		  /* for EVENT_ASSIGNED, the expression that has the value */
	char *type;		  /* of an error */
	char *cause_type, *cause; /* of the error that it passes on, or else its own */
	struct strv calls;	  /* the functions that the value comes from */

	bool is_conditional; /* it depends on a test or on an error whether the statement runs */
	bool is_import;
	bool is_needless; /* it is the failed import of a module that the issue does not speak of */
	bool is_check;	  /* an assertion of the script's own */
	bool is_of_handler;	/* it is the first thing printed after an error was caught */
	bool is_reference;	/* it comes from another library than the subject */
	bool is_computed;	/* it is more than an input */
	bool is_random;		/* so the reporter's value was another */
	bool is_measured;	/* it is a time or a size in memory, which no two runs share */
	const char *named_call; /* one of `calls` that the title names, or NULL */
};

/* A zeroed one is empty. */
struct account {
	struct event *items;
	size_t count;
	bool has_ended;	    /* every statement was tried */
	bool is_obstructed; /* its first failure was for want of something, or at a limit */
	bool has_named_call;
	int signal; /* that it crashed by; 0 for none */
};

/* NOLINTBEGIN(*-parentheses) */
#define events_foreach(each, list) \
	for (const struct event *each = (list)->items; each < (list)->items + (list)->count; each++)
/* NOLINTEND(*-parentheses) */

/* Fill the zeroed `out` from a witnessed run. */
void account_read(struct account *out, const struct cell *cell, const struct claim *claim);
/* Free the events, and leave the account empty. */
void account_clear(struct account *account);
#define auto_account CLEANUP(account_clear)

/* Whether the event made the witness pass over a statement. */
bool event_is_failure(const struct event *event);
/* Whether the reporter saw the event's text too, as against a variable's value. */
bool event_is_shown(const struct event *event);
/* Whether the event's values are a result of the subject's that the issue may be about. */
bool event_is_result(const struct event *event, const struct account *account);
/* Whether one of the event's calls matches. */
bool event_has_call(const struct event *event, struct pattern *name);
/* Whether a call does more than make, convert or print a value. */
bool call_computes(const char *call);

/* The first error that a statement of the subject's raised; NULL if there is none. */
const struct event *account_first_error(const struct account *account);
/* Whether a statement was passed over for want of a module. */
bool account_lacked_module(const struct account *account);
/* Whether every statement that uses the subject was run, and none failed. */
bool account_is_whole(const struct account *account);
