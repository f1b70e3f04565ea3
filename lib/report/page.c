#include "report/page.h"

#include "base/embed.h"
#include "base/message.h"

EMBED(page, "lib/report/page.html");

/* What page.html has in place of its language and of its body. */
#define LANGUAGE_MARK "lang=\"en\""
#define BODY_MARK "<!-- body -->"

void page_open(struct str *out)
{
	const char *language = strstr(page_start, LANGUAGE_MARK);
	const char *rest = language + strlen(LANGUAGE_MARK);

	str_add(out, page_start, (size_t)(language - page_start));
	str_add_text(out, messages_language() == CHINESE ? "lang=\"zh-CN\"" : LANGUAGE_MARK);
	str_add(out, rest, (size_t)(strstr(rest, BODY_MARK) - rest));
}

void page_close(struct str *out)
{
	str_add_text(out, strstr(page_start, BODY_MARK) + strlen(BODY_MARK));
}
