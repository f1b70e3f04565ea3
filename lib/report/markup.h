/* Escaping a stranger's text for XML or HTML. */
#pragma once

#include "base/str.h"

/* Append `text`, escaped for use in an element or in a quoted attribute. */
void markup_add(struct str *out, const char *text);
/* Append a script's output in the same way. Unlike other text, it may hold NUL. */
void markup_add_bytes(struct str *out, const char *bytes, size_t len);
/* Append <name>text</name>, with the text escaped. */
void markup_add_element(struct str *out, const char *name, const char *text);
