/* What the operator's Python has, and the variables that frameworks heed. */
#pragma once

#include "record/diagnosis.h"

/* The operator's machine. Packages go by their normalised names. */
struct host {
	struct recorded_host recorded;
	struct map providers;	 /* for each module, the packages that provide it, between spaces */
	struct map requirements; /* for each package, those that it needs, between spaces */
	struct map shadows;	/* for each module that a file beside the script hides, that file */
	struct map from_source; /* the set of packages that no index can give back */

	/* From the script's run. */
	struct strv sought;  /* the top-level modules that it imported, or tried to */
	struct map imported; /* the set of packages that provide those */
	enum verdict verdict;
	char *doubt;	   /* why that is inconclusive, if the script did not fail; else NULL */
	enum cause lacked; /* what it lacked, by the rules for a sandbox */
};

/* Free a host's members. */
void host_clear(struct host *host);

/* How to ask an interpreter for its facts. */
struct facts_request {
	const char *program;	  /* the path of facts.py */
	const char *script;	  /* absolute */
	const struct strv *given; /* the operator's variables, which the clean runs have too */
	int cancel;
};

/* Fill in all that does not come from the script's run. On failure `out` is left as it was. */
int host_read_facts(struct host *out, const char *python, const struct facts_request *request,
		    struct error *err);

/* The host's version of a package; "" if it has none. */
const char *host_version(const struct host *host, const char *package);
/* The host's package that provides a module, or NULL. The caller frees it. */
char *host_package_of(const struct host *host, const char *module);
/* The package that the script called when it failed on the host, or NULL. The caller frees it. */
char *host_failing_package(const struct host *host);
