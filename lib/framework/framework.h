/*
 * What frameworks.conf says of each project that repro knows by name. No other C names a framework.
 * An issue's text may have only these projects installed.
 *
 * The built-in table works by itself. Every pointer into it lasts until the next frameworks_load().
 */
#pragma once

#include "base/map.h"
#include "base/pattern.h"

/* In the order in which a project is taken for a script's subject. */
enum project_kind {
	PROJECT_FRAMEWORK,
	PROJECT_TOOLKIT,
	PROJECT_LIBRARY,
	PROJECT_HELPER
};

/* What can go under a heading of a project's issue form. */
enum form_part {
	FORM_SUMMARY,
	FORM_OUTCOME, /* the expected and the actual result, each with a label */
	FORM_EXPECTED,
	FORM_ACTUAL,
	FORM_CODE,
	FORM_OUTPUT,
	FORM_COMMANDS,
	FORM_ENVIRONMENT,
	FORM_DEVICE,
	FORM_TRIED,
	FORM_PART_COUNT
};

struct form_section {
	char *heading; /* a line of Markdown, the same in every language */
	enum form_part parts[FORM_PART_COUNT];
	size_t part_count;
};

struct issue_form {
	char *title_prefix; /* empty, or with a space at its end */
	struct form_section *sections;
	size_t count;
};

struct project {
	const char *package, *module;
	const char *title; /* as written in a sentence */
	enum project_kind kind;
	const char *repository; /* on GitHub; NULL for a helper, and only for a helper */
	const char *tag_prefix;
	const char *framework;	     /* the package that a toolkit is built for; otherwise NULL */
	struct strv builds;	     /* its other distributions */
	struct strv names;	     /* what else people call it */
	struct strv system;	     /* lines of "RELEASES: PACKAGE...", for Debian and Ubuntu */
	struct strv compiler_system; /* the system packages that its compiler needs */
	struct strv offline;	    /* NAME=VALUE for each variable that keeps it off the network */
	struct strv to_cpu;	    /* lines of "EXPRESSION => REPLACEMENT" */
	struct strv clone_folders;  /* that hold its code when it is run from a clone */
	struct strv modes;	    /* for --vary mode= */
	struct strv compiler_modes; /* likewise; these act only on a script that compiles */
	struct strv stages, stage_cures; /* lines of "MODE NAME", to blame a part of its compiler */
	struct strv imports, own_imports; /* read them through project_import() */
	const char *versions_below; /* a number from this one up is something else's version */
	bool headline;		    /* a summary of an environment gives its version */

	const char *seed;	 /* its seeding function, within `module`; may be NULL */
	const char *seed_module; /* what a cell lists as seeded once that function was called */
	const char *alias;	 /* the short name that `module` is imported as; may be NULL */

	/*
	 * For frameworks_pattern(): how a report shows that it has the GPU build. NULL unless the
	 * project uses a GPU whenever its build can.
	 */
	const char *gpu_build;
	struct issue_form form; /* read it through project_form() */
};

/* ---- Loading */

/*
 * Extend the built-in table by the user's frameworks.conf, and then by the one in `project_folder`
 * (the current folder if NULL). Call it once, before any thread starts or any project is looked up.
 * A fault in the user's file is an error. A project's file that is faulty or oversteps is left out,
 * and `left_out` says why.
 */
int frameworks_load(const char *project_folder, struct error *left_out, struct error *err);
/* Check `text` as a user's file named `origin`, without using it. */
int frameworks_check(const char *text, const char *origin, struct error *err);

/* ---- Finding a project. Each of these may return NULL. */

/* All projects, sorted by kind. The one after the last is a helper with a NULL package. */
const struct project *projects_all(void);
/* NOLINTBEGIN(*-parentheses) */
#define project_foreach(each) \
	for (const struct project *each = projects_all(); each->package; each++)
/* The same over frameworks only. */
#define framework_foreach(each) \
	for (const struct project *each = projects_all(); each->kind == PROJECT_FRAMEWORK; each++)
/* NOLINTEND(*-parentheses) */

/* The project of a normalised package name, which may be any of its builds. */
const struct project *project_of_package(const char *package);
/* The project of a top-level module. */
const struct project *project_of_module(const char *module);
/* The project with this among its names, in any case. */
const struct project *project_called(const char *name);
/* The project of the package in which a traceback's file lies. */
const struct project *project_of_file(const char *path);
/* The project of a GitHub repository, "owner/name" in any case. */
const struct project *project_of_repository(const char *repository);
/* The first project, by kind, among those of some modules. Never a helper. */
const struct project *project_leading(const struct strv *modules);
/* The project that a report's text speaks of first. */
const struct project *project_mentioned(const char *text);
/* The project that has this value of --vary mode=. */
const struct project *project_with_mode(const char *mode);
/* Whether the project has that mode, of either kind. */
bool project_has_mode(const struct project *project, const char *mode);

/* ---- Asking about projects */

/* The name under which `packages` has a build of the project; NULL if it has none. */
const char *project_installed_as(const struct project *project, const struct map *packages);
/* The version of `package` in `packages`, or of another build of it; NULL if there is none. */
const char *package_version(const struct map *packages, const char *package);
/* The project's issue form, or else its framework's; NULL if neither has one or for NULL. */
const struct issue_form *project_form(const struct project *project);
/*
 * The import statement that scripts leave out for a name such as "np"; NULL if no project has one.
 * Names such as "nn" mean something only to a `framework`, which may be NULL.
 */
const char *project_import(const char *name, const struct project *framework);
/* Append every value of --vary mode=, each once. */
void frameworks_modes(struct strv *out);

/* What messages give as an example. */
enum framework_example {
	EXAMPLE_IMAGE,	      /* the name of an image */
	EXAMPLE_LARGE_WHEELS, /* the title of a project whose wheels take 6 GB */
};

/* The example of that kind. Never NULL. */
const char *frameworks_example(enum framework_example kind);

/* ---- The projects' wording, for use inside a regular expression */

/*
 * The expression `source`, with each WORDS_* in it standing for a group of every project's
 * alternatives. It is compiled once and kept. Safe from any thread.
 *
 *	pattern_matches(frameworks_pattern("\\bmpirun\\b|" WORDS_LAUNCHER), text)
 */
struct pattern *frameworks_pattern(const char *source);

#define WORDS_FRAMEWORK_MODULE "{{framework-module}}" /* the module of a framework */
#define WORDS_NON_ASCII_NAME "{{non-ascii-name}}"     /* a project's name in another script */
#define WORDS_ACCOUNT "{{account}}"		      /* a user name that is nobody's own */
#define WORDS_VARIABLE "{{variables}}"		      /* the name of a variable that one reads */
#define WORDS_LAUNCHER "{{launcher}}"		      /* a command that starts several workers */
#define WORDS_PRINTED_VALUE "{{printed-value}}"	      /* how a printed value starts */
#define WORDS_INTERNAL_ERROR "{{internal-error}}"     /* an error that is no caller's fault */
#define WORDS_COMPILES "{{compiles}}"		      /* code that uses a compiler */
#define WORDS_GPU_CODE "{{gpu-code}}"		      /* code that asks for a GPU */
#define WORDS_GPU_TEXT "{{gpu-text}}"		      /* a log or a form that shows a GPU in use */
#define WORDS_CPU_CODE "{{cpu-code}}"		      /* code that can do with a CPU */
#define WORDS_CPU_TEXT "{{cpu-text}}"		      /* a log or a form that shows a CPU in use */
#define WORDS_BLANK_FORM "{{blank-form}}"	      /* devices that an unfilled form lists */
#define WORDS_NATIVE_ERROR "{{native-error}}"	  /* the start of a type that native code raises */
#define WORDS_NATIVE_MESSAGE "{{native-message}}" /* a message that native code wrote */
#define WORDS_MESSAGE_NOISE "{{message-noise}}"	  /* the part of a message that varies by build */
#define WORDS_CHECK_WITHOUT_NAN "{{check-without-nan}}" /* a check for NaN that found none */
#define WORDS_MISSING_GPU "{{missing-gpu}}"		/* an error for want of a GPU */
#define WORDS_CUDA_VERSION "{{cuda-version}}" /* a build's CUDA: major and minor are groups */

/* ---- For the sandbox */

/* The table as the Python module _repro_frameworks. A cache of what that Python did hashes this. */
const char *frameworks_python(void);
/* For the key of a stored result: a hash of the user's own file, or "" if there is none. */
const char *frameworks_identity(void);

/* Append the top-level modules that Python source imports by absolute name, each once. */
void python_imports(struct strv *out, const char *source);
