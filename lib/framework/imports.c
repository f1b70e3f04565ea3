/* What a Python source imports. */
#include "framework/framework.h"

void python_imports(struct strv *out, const char *source)
{
	static struct pattern statement = {
		.source =
			"(?m)(?:^|;)[ \\t]*(?:from[ \\t]+\\K[A-Za-z_]\\w*(?=[\\w.]*[ \\t]+import\\b)|import[ \\t]+\\K[\\w.][\\w., \\t]*)"
	};
	const size_t len = strlen(source), most = 500;
	struct span found = { 0 };

	while (out->len < most &&
	       pattern_search(&found, &statement, source, len, found.end) == SEARCH_FOUND) {
		auto_free char *list = xstrndup(source + found.start, found.end - found.start);
		auto_strv struct strv items = { 0 };

		strv_add_split(&items, list, ",");
		strv_foreach(item, &items) {
			const char *start = skip_spaces(*item);
			auto_free char *name = xstrndup(start, strcspn(start, ". \t"));

			if (*name && !strv_has(out, name))
				strv_add(out, name);
		}
	}
}
