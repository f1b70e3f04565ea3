#include "triage/signature.h"

#include "base/units.h"
#include "verdict/crash_site.h"
#include "verdict/verdict.h"

/* A message of this length tells bugs apart by itself. "index out of range" does not. */
#define TELLING_MESSAGE 30

/* The function that failed: a native one that crashed, the library's innermost, or the one that
 * the script calls. NULL if unknown. */
static char *failing_function(const struct signature *failure)
{
	static struct pattern call = { .source = ".*\\.(\\w+)\\(" };
	const struct frame *frame = signature_innermost(failure);
	auto_strv struct strv groups = { 0 }, recorded = { 0 };

	if (failure->signal)
		crash_functions(&recorded, failure->recorded);

	char *native = crash_name(recorded.len ? &recorded : &failure->native);

	if (native)
		return native;
	if (frame && frame->file && project_of_file(frame->file)) {
		if (frame->function && *frame->function)
			return xstrdup(frame->function);
	} else if (frame && frame->source && pattern_capture(&groups, &call, frame->source)) {
		return xstrdup(groups.items[1]);
	}
	return NULL;
}

char *duplicate_signature(const struct signature *failure, const struct project *subject)
{
	const char *package = subject ? subject->package : "python";
	auto_free char *family = failure_family(failure->message ? failure->message : "");
	auto_free char *function = failing_function(failure);

	if (failure->type && strlen(family) >= TELLING_MESSAGE)
		return xformat("%s: %s: %s", package, failure->type, family);
	if (failure->type && function)
		return xformat("%s: %s: %s in %s", package, failure->type, family, function);
	if (failure->signal && function)
		return xformat("%s: %s in %s", package, signal_text(failure->signal).text,
			       function);
	return NULL;
}
