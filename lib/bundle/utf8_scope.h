/* libarchive converts names by the locale. This thread's is UTF-8 between these two calls. */
#pragma once

#include "base/base.h"

#include <locale.h>

struct utf8_scope {
	locale_t ours, before;
};

/* Switch this thread to a UTF-8 locale. */
struct utf8_scope utf8_scope_enter(void);
/* Give this thread back the locale that it had. */
void utf8_scope_leave(struct utf8_scope *scope);
#define auto_utf8_scope CLEANUP(utf8_scope_leave) __attribute__((unused))
