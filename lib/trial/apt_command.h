/* Running apt, or another of an image's own programs, in a sandbox, and saying why it failed. */
#pragma once

#include "env/dpkg.h"
#include "trial/link.h"

/* What a program printed, up to a limit, and how it ended. */
struct apt_output {
	struct str out, errors;
	bool succeeded;
};

/* Free the output, and leave it empty. */
void apt_output_clear(struct apt_output *output);
#define auto_apt_output CLEANUP(apt_output_clear)

/*
 * Run a program in English and with no questions, with `variables` (may be NULL) added. What `out`
 * held is dropped. Only a broken sandbox is an error; the program's own failure is not.
 */
int apt_run(struct apt_output *out, struct link *link, const struct strv *args,
	    const struct strv *variables, struct error *err);
/* The same for a line of shell, which must have nothing in it from a user. */
int apt_run_shell(struct apt_output *out, struct link *link, const char *line, struct error *err);
/* The line that best says what went wrong: safe to show, and without credentials. */
char *apt_complaint(const struct apt_output *output);
/* List the packages that the sandbox has. Without dpkg, the listing stays empty. */
int apt_list_installed(struct dpkg_listing *out, struct link *link, struct error *err);
