#include "report/format.h"

#include "report/html.h"
#include "report/junit.h"
#include "report/markdown.h"

typedef void renderer(struct str *out, const struct public_record *public);

static renderer *const renderers[FORMAT_COUNT] = {
	[FORMAT_MARKDOWN] = markdown_render,
	[FORMAT_JUNIT] = junit_render,
	[FORMAT_HTML] = html_render,
};

void format_render(struct str *out, enum format format, const struct public_record *public)
{
	renderers[format](out, public);
}
