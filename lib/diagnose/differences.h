/* How the host differs from the clean environment. Pure. */
#pragma once

#include "diagnose/host_facts.h"

enum difference_kind {
	DIFFERENT_FILE, /* a file beside the script hides a module */
	DIFFERENT_PACKAGE,
	DIFFERENT_VARIABLE
};

/* How likely a difference is to matter, the likeliest first. */
enum difference_rank {
	RANK_NAMED,    /* a hiding file, or an imported package that the error names */
	RANK_IMPORTED, /* an imported package with another version there */
	RANK_VARIABLE,
	RANK_ONLY_ON_HOST, /* an imported package that the clean environment lacks */
	RANK_NOT_IMPORTED, /* it has another version there, or native code may load it */
	RANK_UNUSED	   /* any other package */
};

/* Why a difference cannot be moved into the clean environment. */
enum hindrance {
	HINDRANCE_NONE,
	HINDRANCE_FROM_SOURCE,
	HINDRANCE_NO_WHEEL,
	HINDRANCE_SECRET,
	HINDRANCE_LOCAL_PATHS
};

/* Its texts are borrowed from the host and from the clean environment. */
struct difference {
	enum difference_kind kind;
	const char *name;
	const char *host, *clean; /* its values; each may be NULL */
	const char
		*requirements; /* the packages that a package needs, between spaces; may be NULL */
	enum difference_rank rank;
	enum hindrance hindrance;
};

struct differences {
	struct difference *items;
	size_t count;
};

/* Free the list. */
void differences_clear(struct differences *differences);
#define auto_differences CLEANUP(differences_clear)

/* List the differences, the likeliest first. `hidden` are the files that the clean runs lack. */
void differences_list(struct differences *out, const struct host *host,
		      const struct recorded_environment *clean, const struct strv *hidden);

/*
 * Add to the record what no run could take over from the host. Without `has_folder`, the clean runs
 * had only the script.
 */
void differences_record_unmoved(struct diagnosis_part *out, const struct differences *differences,
				const struct host *host, const struct recorded_environment *clean,
				bool has_folder);
