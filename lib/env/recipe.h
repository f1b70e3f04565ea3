/* The pip packages to add to an image. */
#pragma once

#include "base/error.h"
#include "base/str.h"

/* One state of the git checkout of --project. A zeroed one stands for none. */
struct recipe_project {
	char *source; /* its path, or its URL without credentials */
	char *commit;
	bool has_changes; /* beyond that commit */
	char *archive;	  /* of its files, in the cache */
	char *name;	  /* of its distribution; may be NULL */
	char *known_as;	  /* its package in frameworks.conf; may be NULL */
	bool is_built;
};

struct recipe {
	struct strv requirements; /* PEP 508, or the absolute path of a wheel */
	struct strv chosen;	  /* those of them that the operator gave */
	struct strv indexes;	  /* URLs of package indexes beside those of pip's settings */
	char *python;		  /* the versions that a script's header allows, or NULL */
	char *exclude_newer;	  /* YYYY-MM-DD, or NULL */
	bool allow_source, reinstall;
	bool no_deps;	    /* install only the requirements, whatever they say they need */
	struct strv spares; /* pins to keep aside in SPARES_FOLDER/NAME, off the path */
	struct strv system; /* Debian or Ubuntu packages, added through system_names_add() */
	struct recipe_project project;
	struct strv notes;

	/* Only while files are read. They may include nothing outside `confined_to`, if it is set.
	 */
	const char *confined_to;
	int files_read;
};

/* Add a requirement of the operator's own, which may also be a URL or a wheel file. */
int recipe_add(struct recipe *recipe, const char *requirement, struct error *err);
/* Add a requirement that is data: it can name a package, but no index, URL or path. */
int recipe_add_plain(struct recipe *recipe, const char *requirement, struct error *err);
/* Add the requirements of a requirements.txt and of the files that it includes, as data. */
int recipe_add_file(struct recipe *recipe, const char *path, struct error *err);
/* Add what a script's PEP 723 header asks for, as data. `script` is the script's text. */
int recipe_add_script_header(struct recipe *recipe, const char *script, struct error *err);

/* Add a package index of the operator's. Fails with ERROR_USAGE. */
int recipe_add_index(struct recipe *recipe, const char *url, struct error *err);

/* Drop what files say of a project whose version the operator gave. */
void recipe_prefer_chosen(struct recipe *recipe);
/* Forget all that the recipe says of the requirement's project. */
void recipe_drop_project(struct recipe *recipe, const char *requirement);
/* Leave out releases later than `date`, a day such as 2024-06-01. Fails with ERROR_USAGE. */
int recipe_set_date(struct recipe *recipe, const char *date, struct error *err);
/* Refuse a recipe that would build from source without --allow-source-builds. */
int recipe_check(const struct recipe *recipe, struct error *err);
/* Add all of `recipe` to `out`. */
void recipe_copy(struct recipe *out, const struct recipe *recipe);
/* Everything in a recipe that decides what gets installed. */
char *recipe_identity(const struct recipe *recipe);
/* Free the recipe, and leave it empty. */
void recipe_clear(struct recipe *recipe);

/*
 * Whether a requirement is only a name with any extras, versions and marker: no URL, path or
 * option.
 */
bool requirement_is_plain(const char *requirement);
/* The project that a requirement names, normalised. */
char *requirement_name(const char *requirement);
/* Whether one of `requirements` names the same project as `requirement`. */
bool requirements_name_project(const struct strv *requirements, const char *requirement);
/* Text without the passwords and queries of its URLs. */
char *without_credentials(const char *text);
