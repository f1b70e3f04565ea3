#include "base/units.h"

#include <ctype.h>
#include <signal.h>
#include <strings.h>

#include "base/message.h"
#include "base/str.h"

static const char *const signal_names[] = {
	[SIGHUP] = "HUP",   [SIGINT] = "INT",	[SIGQUIT] = "QUIT", [SIGILL] = "ILL",
	[SIGTRAP] = "TRAP", [SIGABRT] = "ABRT", [SIGBUS] = "BUS",   [SIGFPE] = "FPE",
	[SIGKILL] = "KILL", [SIGUSR1] = "USR1", [SIGSEGV] = "SEGV", [SIGUSR2] = "USR2",
	[SIGPIPE] = "PIPE", [SIGALRM] = "ALRM", [SIGTERM] = "TERM", [SIGXCPU] = "XCPU",
	[SIGXFSZ] = "XFSZ", [SIGSYS] = "SYS",
};

static PRINTF(1, 2) struct short_text short_format(const char *format, ...)
{
	struct short_text result;
	va_list args;

	va_start(args, format);
	vsnprintf(result.text, sizeof(result.text), format, args);
	va_end(args);
	return result;
}

struct short_text size_text(int64_t bytes)
{
	static const char *const units[] = { N_("bytes"), "KiB", "MiB", "GiB", "TiB" };
	double value = (double)bytes;
	size_t unit = 0;

	for (; value >= 1024 && unit + 1 < COUNT(units); unit++)
		value /= 1024;

	bool needs_decimal = value < 100 && value != (double)(int64_t)value;
	return short_format("%.*f %s", needs_decimal ? 1 : 0, value, _(units[unit]));
}

struct short_text duration_text(int64_t ms)
{
	return short_format("%.*f s", ms % 1000 != 0, (double)ms / 1000);
}

struct short_text signal_text(int number)
{
	if (number > 0 && (size_t)number < COUNT(signal_names) && signal_names[number])
		return short_format("SIG%s", signal_names[number]);
	return short_format("SIG%d", number);
}

/* Read a plain decimal, and return the unit after it; NULL if there is no number. */
static const char *split_number(double *value, const char *text)
{
	size_t len = strspn(text, "0123456789.");
	auto_free char *digits = xstrndup(text, len);
	char *end;

	*value = strtod(digits, &end);
	return len && !*end ? skip_spaces(text + len) : NULL;
}

static bool scale(int64_t *out, double value, int64_t factor)
{
	if (value * (double)factor >= 0x1p60)
		return false;
	*out = (int64_t)(value * (double)factor);
	return true;
}

bool parse_size(int64_t *bytes, const char *text)
{
	static const char prefixes[] = "kmgt";
	double value;
	const char *unit = split_number(&value, text);
	int64_t factor = 1;

	if (!unit)
		return false;

	const char *prefix = *unit ? strchr(prefixes, tolower((unsigned char)*unit)) : NULL;
	if (prefix) {
		factor <<= 10 * (prefix - prefixes + 1);
		unit += unit[1] == 'i' || unit[1] == 'I' ? 2 : 1;
	}
	return (!*unit || strcasecmp(unit, "b") == 0) && scale(bytes, value, factor);
}

bool parse_duration(int64_t *ms, const char *text)
{
	double value;
	const char *unit = split_number(&value, text);

	if (streq(unit, "") || streq(unit, "s"))
		return scale(ms, value, 1000);
	if (streq(unit, "m"))
		return scale(ms, value, 60000);
	return streq(unit, "h") && scale(ms, value, 3600000);
}

int parse_signal(const char *text)
{
	int64_t number;

	if (strncasecmp(text, "SIG", 3) == 0)
		text += 3;
	if (parse_integer(&number, text, 1, 64))
		return (int)number;
	for (size_t i = 0; i < COUNT(signal_names); i++)
		if (signal_names[i] && strcasecmp(text, signal_names[i]) == 0)
			return (int)i;
	return 0;
}
