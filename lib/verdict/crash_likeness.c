#include "verdict/crash_likeness.h"

#include "base/pattern.h"
#include "verdict/crash_site.h"

/* Without its namespace, which changes between releases; "operator" alone would name nothing. */
static char *symbol_name(const char *symbol)
{
	static struct pattern scope = { .source = "^.*::(?!operator)" };
	auto_free char *bare = symbol_without_types(symbol);

	return pattern_replace(&scope, bare, "");
}

/* A framework's handler prints only exported functions, so its logs are compared with each other.
 */
static bool printed_same_place(const struct signature *wanted, const struct signature *seen)
{
	auto_free char *innermost = symbol_name(wanted->native.items[wanted->native.len - 1]);

	for (size_t i = seen->native.len; i-- && i + SITE_DEPTH >= seen->native.len;) {
		auto_free char *name = symbol_name(seen->native.items[i]);

		if (streq(name, innermost))
			return true;
	}
	return false;
}

enum native_likeness compare_native(const struct signature *wanted, const struct signature *seen)
{
	if (!wanted->native.len)
		return NATIVE_UNKNOWN;

	struct crash_site logged = crash_site_of_functions(&wanted->native);
	struct crash_site printed = crash_site_of_functions(&seen->native);
	struct crash_site recorded = crash_site_of(seen->recorded);

	if (printed_same_place(wanted, seen) && !crash_sites_differ(&logged, &printed))
		return NATIVE_SAME;
	if (crash_sites_differ(&logged, &recorded))
		return NATIVE_OTHER;
	if (logged.count && recorded.count)
		return NATIVE_SAME;
	if (wanted->is_of_same_script)
		return NATIVE_UNKNOWN;
	/* The log names a library's function, and nothing shows that this crash was in a library.
	 */
	if (seen->native.len || (logged.count && !crash_own_frame(seen->recorded)))
		return NATIVE_OTHER;
	return NATIVE_UNKNOWN;
}
