/* OLD: include framework/framework.h, and pass versions in a struct map. */
#pragma once

#include "framework/framework.h"

#define known_projects projects_all()

#define OLD_AS_MAP(packages) \
	_Generic((packages),                                       \
		json_t *: &(struct map){ (json_t *)(packages) },       \
		const json_t *: &(struct map){ (json_t *)(packages) }, \
		default: (packages))
#define project_installed_as(project, packages) project_installed_as(project, OLD_AS_MAP(packages))
#define package_version(packages, package) package_version(OLD_AS_MAP(packages), package)
