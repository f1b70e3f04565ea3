/* What stood in the way of a run. docs/record.md lists the names, which programs may rely on. */
#pragma once

enum cause {
	CAUSE_NONE,
	/* That part failed, and the guest gave no report. */
	CAUSE_ENGINE,
	CAUSE_PULL,
	CAUSE_INSTALL,
	CAUSE_SANDBOX,
	CAUSE_GUEST_FAULT, /* the guest gave up, and said why; a record calls this "sandbox" too */
	CAUSE_WORKSPACE,
	CAUSE_INTERRUPTED,
	/* A cluster would not start the pod, or lost it. */
	CAUSE_DENIED,
	CAUSE_QUOTA,
	CAUSE_UNSCHEDULABLE,
	CAUSE_EVICTED,
	CAUSE_CONNECTION,
	/* A GPU was asked for or needed, and could not be used. */
	CAUSE_GPU,
	/* A limit of the sandbox was reached. */
	CAUSE_MEMORY,
	CAUSE_TIMEOUT,
	CAUSE_LIMIT,
	/* The script lacked something. */
	CAUSE_MISSING_MODULE,
	CAUSE_MISSING_FILE,
	CAUSE_MISSING_LIBRARY, /* a shared one; a record calls this a missing file too */
	CAUSE_MISSING_COMMAND,
	CAUSE_MISSING_INPUT,
	CAUSE_MISSING_DISPLAY,
	CAUSE_NETWORK,
	CAUSE_CREDENTIALS,
	/* The sandbox denied the script something. */
	CAUSE_READ_ONLY,
	CAUSE_PERMISSION,
	/* The image's entrypoint did not pass its variables on. */
	CAUSE_ENTRYPOINT,
	/* A framework or library cannot be imported, even without the script. */
	CAUSE_IMPORT,
	/* The script has a syntax error or an undefined name. */
	CAUSE_SCRIPT,
	/* Its work, or its tests, did not run. */
	CAUSE_SKIPPED,
	/* The run could be read either way. */
	CAUSE_AMBIGUOUS,
	/* A file of --save could not be written. No cell has this cause. */
	CAUSE_SAVE,
	CAUSE_COUNT
};

/* The cause's id in a record, such as "missing-module"; "" for CAUSE_NONE. */
const char *cause_name(enum cause cause);
