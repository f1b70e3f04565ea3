#include "bundle/utf8_scope.h"

struct utf8_scope utf8_scope_enter(void)
{
	locale_t ours = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);

	return (struct utf8_scope){ ours, uselocale(ours) };
}

void utf8_scope_leave(struct utf8_scope *scope)
{
	uselocale(scope->before);
	if (scope->ours)
		freelocale(scope->ours);
}
