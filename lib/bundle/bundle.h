/*
 * A bundle: one archive with all that is needed to run a case again. docs/sharing.md has the
 * format. pack.h makes one, this header opens one, and replay.h runs it.
 */
#pragma once

#include "bundle/manifest.h"
#include "bundle/unpack.h"
#include "env/recipe.h"

/* The folder of the archive that is the workspace. */
#define BUNDLE_FILES "files"

/* An opened bundle, or a plain archive of a reporter's folder. */
struct bundle {
	char *scratch; /* where it was unpacked */
	struct unpacked contents;
	struct manifest *manifest; /* NULL for a plain archive */
	struct bug_case bug;
	struct expectation expect; /* the manifest's */
	struct recipe recipe;	   /* of a plain archive's requirements.txt */
};

/*
 * Unpack an archive, and check it. `script` chooses among a plain archive's files, and may be NULL.
 * `args` replace the bundle's own arguments, if there are any. Clear `out` either way.
 */
int bundle_open(struct bundle *out, const char *path, const char *script, const struct strv *args,
		int cancel, struct error *err);
/* Fill `expect` from the manifest: what was expected, or else the failure that was recorded. */
int bundle_restore_expectation(struct bundle *bundle, struct error *err);
/* Remove the bundle's files, and release the rest. */
void bundle_clear(struct bundle *bundle);
#define auto_bundle CLEANUP(bundle_clear)
