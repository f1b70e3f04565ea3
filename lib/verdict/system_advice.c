#include "verdict/system_advice.h"

#include "env/system_names.h"

static const char *advice_without_package(enum system_source source)
{
	if (source == SYSTEM_OF_HOST)
		return _("install the package that has it on this machine, or use Docker");
	if (source == SYSTEM_FIXED)
		return _("choose an image that has it");
	return _(
		"choose an image that has it, or add its Debian or Ubuntu package with --system PACKAGE");
}

char *system_advice(const char *file, enum system_source source)
{
	const char *packages = system_names_with_file(file);

	if (!packages)
		return xstrdup(advice_without_package(source));

	auto_free char *options = system_names_as_options(packages);

	if (source == SYSTEM_OF_HOST)
		return xformat(
			_("install it on this machine ('sudo apt-get install %s'), or use Docker and add %s"),
			packages, options);
	if (source == SYSTEM_FIXED)
		return xformat(_("choose an image that has it, or use Docker and add %s"), options);
	return xformat(_("add %s"), options);
}
