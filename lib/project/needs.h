/* What a project's files ask for. They are read as data, and none of them is run. Pure. */
#pragma once

#include "base/str.h"

/* Gives the text of a file of the project, which the caller frees; NULL if it has none. */
typedef char *project_file_reader(const void *context, const char *path);

/* A zeroed one is empty. */
struct project_needs {
	char *name; /* of its distribution; may be NULL */
	struct strv requirements, build_requirements;
	bool has_extensions; /* so a part of it is missing unless it is built */
	struct strv notes;
};

/* Read pyproject.toml, setup.cfg, setup.py or requirements.txt: the first that has any. */
void project_needs_read(struct project_needs *out, project_file_reader *read, const void *context);
/* Free the members. */
void project_needs_clear(struct project_needs *needs);
#define auto_project_needs CLEANUP(project_needs_clear)
