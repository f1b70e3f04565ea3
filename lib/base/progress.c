#include "base/progress.h"

void progress_notice(struct progress *progress, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	auto_free char *text = xvformat(format, args);
	va_end(args);
	progress->notice(progress, text);
}
