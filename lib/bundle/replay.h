/* Running bundles again. Each gets a record, whose `replay` compares it with the recorded run. */
#pragma once

#include "bundle/bundle.h"
#include "bundle/replay_spec.h"
#include "runner/runner.h"

/* Replay one opened bundle, and overwrite `out` with its record. `name` is what to call it. */
void replay_bundle(struct record *out, struct runner *runner, const struct bundle *bundle,
		   const char *name, const struct replay_spec *spec);

/* Gets the record of one file, and may change it. An error ends the replay. */
typedef int replay_handler(void *context, struct record *record, struct error *err);

/*
 * Open and replay files side by side, and hand over their records in the order of `paths`. A file
 * that cannot be opened gets a record with no cell. Fails on an interrupt, or if the engine is out
 * of reach.
 */
int replay_files(struct runner *runner, const struct strv *paths, const struct replay_spec *spec,
		 replay_handler *on_record, void *context, struct error *err);
