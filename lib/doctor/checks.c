#include "doctor/checks.h"

void checks_add(struct checks *checks, const char *name, enum check_status status, const char *fix,
		const char *format, ...)
{
	va_list args;

	va_start(args, format);
	char *text = xvformat(format, args);
	va_end(args);
	*APPEND(checks->items, checks->count) = (struct machine_check){
		.name = name, .status = status, .text = text, .fix = fix ? xstrdup(fix) : NULL
	};
}

void checks_add_error(struct checks *checks, const char *name, enum check_status status,
		      const struct error *err)
{
	checks_add(checks, name, status, err->advice, "%s", err->message);
}

bool checks_have_problem(const struct checks *checks)
{
	for (size_t i = 0; i < checks->count; i++)
		if (checks->items[i].status == CHECK_PROBLEM)
			return true;
	return false;
}

void checks_clear(struct checks *checks)
{
	for (size_t i = 0; i < checks->count; i++) {
		free(checks->items[i].text);
		free(checks->items[i].fix);
	}
	free(checks->items);
	*checks = (struct checks){ 0 };
}

const char *check_status_name(enum check_status status)
{
	static const char *const names[] = { [CHECK_OK] = N_("ok"),
					     [CHECK_WARNING] = N_("warning"),
					     [CHECK_PROBLEM] = N_("problem") };

	return names[status];
}
