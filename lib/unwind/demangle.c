#include "unwind/demangle.h"

#include "base/str.h"

char *cxx_demangle(const char *symbol, char *buffer, size_t *len,
		   int *status) __asm__("__cxa_demangle");

/* The C++ library refuses a symbol of over 1,024 bytes. "_ZN2ns4nameI..." is still "ns::name". */
static char *leading_names(const char *symbol)
{
	const char *rest = symbol + strspn(symbol, "_ZNKL");
	auto_strv struct strv names = { 0 };

	while (*rest >= '1' && *rest <= '9') {
		char *name;
		size_t len = strtoul(rest, &name, 10);

		if (strnlen(name, len) < len)
			break;
		if (!starts_with(name, "_GLOBAL__N"))
			strv_add_owned(&names, xstrndup(name, len));
		rest = name + len;
	}
	return names.len ? strv_join(&names, "::") : xstrdup(symbol);
}

char *demangle(const char *symbol)
{
	auto_free char *original = xstrndup(symbol, strcspn(symbol, ".@"));
	int status;

	if (!starts_with(original, "_Z"))
		return TAKE(original);

	char *name = cxx_demangle(original, NULL, NULL, &status);

	return name ? name : leading_names(original);
}
