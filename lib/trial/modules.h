/* The modules and shell scripts beside a script get the same repairs as the script. */
#pragma once

#include "trial/case.h"
#include "trial/tree.h"
#include "verdict/observation.h"

struct repaired_modules {
	struct map texts; /* by their paths in the folder */
	char *misread;	  /* the script or a module in use whose encoding was a guess; or NULL */
};

/* Repair the sources that are to be copied from the case's folder, and append notes that say so. */
void modules_repair(struct repaired_modules *out, struct strv *notes, const struct bug_case *bug,
		    const struct node *tree);
/* Put a finished run in doubt if a wrong guess at an encoding could explain its result. */
void modules_doubt(struct observation *seen, const struct repaired_modules *modules,
		   const struct expectation *want);
/* Free what the modules hold. */
void modules_clear(struct repaired_modules *modules);
