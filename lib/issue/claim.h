/*
 * What an issue says, as a case. Pure, and repeatable. The text is a stranger's: all that comes out
 * is a script to run in a sandbox, what to look for, and names and versions of packages.
 *
 *   claim.c     the whole, from the body and the reporter's comments
 *   script.c    scripts, from pieces of code
 *   imports.c   the imports that go without saying
 *   symptom.c   what the bug may look like
 *   passages.c  where a run's result may be found; values.c and stance.c read them
 *   trigger.c   whether running the script is all that it takes
 *   versions.c  the versions that have it, and those said not to
 *   device.c    the hardware and the system
 *
 * The words that they look for are in vocabulary.conf.
 */
#pragma once

#include "base/map.h"
#include "framework/framework.h"
#include "issue/issue.h"
#include "issue/passages.h"
#include "verdict/expect.h"

#define MOST_SCRIPTS 4

/* Why a clean run of a script would prove nothing. */
enum defect {
	DEFECT_NONE,
	DEFECT_NO_CALL,	   /* it only defines things */
	DEFECT_INCOMPLETE, /* it has "..." for code, is cut off, or is from within a sentence */
};

struct script {
	struct str text;
	struct map files;      /* the texts of the files that go beside it, by their names */
	struct strv repairs;   /* in English; repair_text() translates one */
	struct strv undefined; /* names that it uses outside any function, and never sets */
	enum defect defect;
	size_t last_piece;
	int worth;
	bool is_reference; /* it uses only a framework that the report's own is compared with */
};

enum symptom {
	SYMPTOM_NONE,
	SYMPTOM_SOME_ERROR,
	SYMPTOM_EXCEPTION,
	SYMPTOM_SIGNAL,
	SYMPTOM_HANG,
	SYMPTOM_NAN,
	SYMPTOM_OUTPUT
};

enum device {
	DEVICE_UNSTATED,
	DEVICE_CPU,
	DEVICE_GPU,
	/* Other accelerators. */
	DEVICE_ASCEND,
	DEVICE_MPS,
	DEVICE_XPU,
	DEVICE_COUNT
};

enum platform {
	PLATFORM_UNSTATED, /* or Linux */
	PLATFORM_WINDOWS,
	PLATFORM_MACOS,
	PLATFORM_COUNT
};

struct claim {
	struct script scripts[MOST_SCRIPTS]; /* the likeliest first */
	size_t script_count;
	const struct project *subject; /* whose releases to try; may be NULL */

	enum symptom symptom;
	struct expectation expect; /* the failure that it names; empty for a wrong result */
	struct viewpoint viewpoint;
	struct passages passages;
	char *title;
	char *day;		/* on which it was filed; may be NULL */
	bool wants_error;	/* it says that an error is due */
	bool says_it_raises;	/* and speaks of no wrong result */
	bool minds_a_warning;	/* its title speaks of one */
	bool is_beyond_results; /* its title is of speed, memory or logging */
	bool sometimes, has_picture;
	bool is_vague; /* the symptom is read from a word or two, so its absence says nothing */
	bool has_outside_trigger; /* the bug seems to need something beyond the script */
	char *whole;		  /* all of the text */

	/* Each is by the project's own package, or else by the package as named. */
	struct map versions;	  /* said to have the bug */
	struct map good_versions; /* said not to */
	bool has_rival_version;	  /* it names several of the subject, and not which one it has */
	char *python;		  /* may be NULL */
	struct strv named;	  /* the packages of its `pip install` lines */

	enum device hardware;
	enum platform system;
	bool needs_device;	/* the script cannot even start without that hardware */
	bool platform_matters;	/* the title names a system or an architecture */
	enum language language; /* that the reporter writes in */
};

/* Read what an issue claims, from its title, body, comments and repository. */
void claim_of_issue(struct claim *out, const struct issue *issue);
/* Free a claim's members. */
void claim_clear(struct claim *claim);

/* Whether the issue names a failure, as against a wrong result or nothing. */
bool claim_names_failure(const struct claim *claim);
/* The failure that the issue's log ends in, or NULL. */
const struct signature *claim_logged_failure(const struct claim *claim);
/* The first result that the issue gives as seen, as it is spelt there; NULL if it gives none. */
char *claim_seen_output(const struct claim *claim);

/* A symptom's id in a record, such as "hang"; NULL for SYMPTOM_NONE. */
const char *symptom_name(enum symptom symptom);
/* A device's id in a record, such as "gpu" or "Ascend"; NULL for DEVICE_UNSTATED. */
const char *device_name(enum device device);
/* A platform's id in a record, such as "macOS"; NULL for PLATFORM_UNSTATED. */
const char *platform_name(enum platform platform);
/* One of a script's `repairs`, in `language`. The caller frees it. */
char *repair_text(enum language language, const char *repair);

/* Whether a script spells out a NaN, and so may print one in any release. */
bool script_has_nan_input(const struct script *script);
/* Append the top-level modules that a script and its files import, other than those files. */
void script_modules(struct strv *out, const struct script *script);

/* Between those files. */

/* Add the scripts of one text. `framework` is the one that the report is about, or NULL. */
void scripts_add(struct claim *, const struct pieces *, const struct project *framework);
/* If the claim has no script, add those of the title, or else the fragments of a comment. */
void scripts_add_last_resort(struct claim *, const char *title, const struct pieces *texts,
			     size_t text_count, const struct project *framework);
/* The project that a text is about, by its form or else by its words; may be NULL. */
const struct project *project_of_report(const char *text);
/* Free a script's members, and leave it zeroed. */
void script_clear(struct script *script);
/* The line that imports a name by convention; NULL if there is none. */
const char *conventional_import(const char *name, const struct project *framework);
/* The project that a conventional name such as `np` stands for, or NULL. */
const struct project *conventional_project(const char *name);
/* Read the symptom of a text whose script ends at piece `after`. Returns whether it has a clear
 * one. */
bool symptom_read(struct claim *, const char *title, const struct pieces *, size_t after);
/* Whether the bug seems to need an edit, an argument or a launcher. The script is from `pieces`. */
bool script_has_outside_trigger(const struct script *, const struct pieces *);
/* Read the versions and the `pip install` lines of `text_count` texts. */
void versions_read(struct claim *, const char *title, const struct pieces *, size_t text_count);
/* Read the hardware and the system, once the claim has its scripts and its subject. */
void device_read(struct claim *, const char *title, const char *text);
/* Whether the words introduce or describe what ought to happen, or what works. */
bool speaks_of_the_good(const char *words);
