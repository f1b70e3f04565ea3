#include "base/cause.h"

static const char *const names[CAUSE_COUNT] = {
	[CAUSE_NONE] = "",
	[CAUSE_ENGINE] = "engine",
	[CAUSE_PULL] = "pull",
	[CAUSE_INSTALL] = "install",
	[CAUSE_SANDBOX] = "sandbox",
	[CAUSE_GUEST_FAULT] = "sandbox",
	[CAUSE_WORKSPACE] = "workspace",
	[CAUSE_INTERRUPTED] = "interrupted",
	[CAUSE_DENIED] = "denied",
	[CAUSE_QUOTA] = "quota",
	[CAUSE_UNSCHEDULABLE] = "unschedulable",
	[CAUSE_EVICTED] = "evicted",
	[CAUSE_CONNECTION] = "connection",
	[CAUSE_GPU] = "gpu",
	[CAUSE_MEMORY] = "memory",
	[CAUSE_TIMEOUT] = "timeout",
	[CAUSE_LIMIT] = "limit",
	[CAUSE_MISSING_MODULE] = "missing-module",
	[CAUSE_MISSING_FILE] = "missing-file",
	[CAUSE_MISSING_LIBRARY] = "missing-file",
	[CAUSE_MISSING_COMMAND] = "missing-command",
	[CAUSE_MISSING_INPUT] = "missing-input",
	[CAUSE_MISSING_DISPLAY] = "missing-display",
	[CAUSE_NETWORK] = "network",
	[CAUSE_CREDENTIALS] = "credentials",
	[CAUSE_READ_ONLY] = "read-only",
	[CAUSE_PERMISSION] = "permission",
	[CAUSE_ENTRYPOINT] = "entrypoint",
	[CAUSE_IMPORT] = "import",
	[CAUSE_SCRIPT] = "script",
	[CAUSE_SKIPPED] = "skipped",
	[CAUSE_AMBIGUOUS] = "ambiguous",
	[CAUSE_SAVE] = "save",
};

const char *cause_name(enum cause cause)
{
	return names[cause];
}
