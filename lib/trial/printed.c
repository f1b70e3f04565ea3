#include "trial/printed.h"

void printed_collect(void *context, bool is_stderr, const char *bytes, size_t len)
{
	struct printed *printed = context;
	struct str *stream = is_stderr ? &printed->errors : &printed->output;

	if (stream->len < PRINTED_LIMIT)
		str_add(stream, bytes, len);
}

void printed_clear(struct printed *printed)
{
	str_clear(&printed->output);
	str_clear(&printed->errors);
}
