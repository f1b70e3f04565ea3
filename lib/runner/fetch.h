/* The environments that a runner has been asked for: fetched once, used by many trials, then
 * dropped. */
#pragma once

#include "base/hash.h"
#include "trial/trial.h"

/* What an environment has on the engine, as far as trials have seen. */
struct holdings {
	char *store; /* of its packages; may be NULL */
	bool store_is_new;
	char *new_image; /* the reference that had to be pulled; may be NULL */
	char *new_copy;	 /* the reference of one that was made for system packages; may be NULL */
};

/* Add what a prepared trial found or fetched. */
void holdings_add_trial(struct holdings *holdings, const struct trial *trial);
/* Add `more`, and leave that empty. */
void holdings_merge(struct holdings *holdings, struct holdings *more);
/* Free the names, and leave the holdings empty. Nothing is removed from the engine. */
void holdings_clear(struct holdings *holdings);

enum fetch_state {
	FETCH_NEEDED,
	FETCH_RUNNING,
	FETCH_DONE
};

/* One distinct environment. */
struct fetch {
	struct hash identity;
	const struct catalog_entry *entry; /* only ever compared */
	char *engine;			   /* its name in the settings; may be NULL */
	enum fetch_state state;
	struct holdings holdings;
	bool was_installed; /* once already, so that --reinstall has been obeyed */
	bool is_released;

	/* For the batch that is running. */
	struct error failure; /* has a message if the fetch failed */
	size_t cells_left;
	bool is_last_use;
};

struct fetches {
	struct fetch **items;
	size_t count;
	const struct guest_kit *guest;
	struct progress *progress; /* for trouble in dropping */
	int cancel;
};

/* The fetch of that environment, or NULL. */
struct fetch *fetches_find(const struct fetches *fetches, const struct env_spec *environment);
/* The fetch of that environment, which is added if it is new. */
struct fetch *fetches_add(struct fetches *fetches, const struct env_spec *environment,
			  const char *engine);
/* Forget the failures of a batch, so that the next batch tries again. */
void fetches_end_batch(struct fetches *fetches);
/* Free the list. Nothing is removed from the engine. */
void fetches_clear(struct fetches *fetches);

/*
 * Pull and install the plan's environment, on any thread. `failure` gets a message if that fails.
 */
void fetch_run(struct holdings *out, const struct trial_plan *plan, struct error *failure);
/* Take over what a fetch or a cell has found on the engine. */
void fetch_hold(struct fetch *fetch, struct holdings *found);

/*
 * Remove the environment's packages from the engine. Fails with ERROR_PASSING if they are in use.
 */
int fetch_remove_packages(const struct fetches *fetches, struct fetch *fetch, struct error *err);
/*
 * Remove the packages that were fetched for an environment. Unless `keep_image`, remove its image
 * too once every environment on that image is released. Trouble is a notice.
 */
void fetch_drop(const struct fetches *fetches, struct fetch *fetch, bool keep_image);
