#include "base/error.h"

void error_clear(struct error *err)
{
	free(err->message);
	free(err->advice);
	*err = (struct error){ 0 };
}

void error_fill(struct error *err, enum error_code code, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	char *message = xvformat(_(format), args);
	va_end(args);
	error_clear(err);
	err->code = code;
	err->message = message;
}

void error_fill_errno(struct error *err, const char *format, ...)
{
	int number = errno;
	va_list args;

	va_start(args, format);
	auto_free char *subject = xvformat(_(format), args);
	va_end(args);
	error_fill(err, ERROR_OTHER, "%s: %s", subject, strerror(number));
}

void error_add_context(struct error *err, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	auto_free char *context = xvformat(_(format), args);
	va_end(args);
	set_owned(&err->message, xformat("%s: %s", context, err->message));
}

void error_add_detail(struct error *err, const char *detail)
{
	if (detail && *detail)
		set_owned(&err->message, xformat("%s: %s", err->message, detail));
}

void error_add_advice(struct error *err, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	set_owned(&err->advice, xvformat(_(format), args));
	va_end(args);
}

int error_copy(struct error *to, const struct error *from)
{
	error_clear(to);
	*to = (struct error){ .code = from->code,
			      .cause = from->cause,
			      .message = xstrdup(from->message),
			      .advice = copy_or_null(from->advice) };
	return -1;
}
