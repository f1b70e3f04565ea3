/* A notebook as a script that does what running all of its cells would. Pure. */
#pragma once

#include "trial/case.h"

/* As case_load(), but a notebook becomes a script beside it. */
int case_load_any(struct bug_case *bug, const char *script, const char *folder,
		  const struct strv *args, struct error *err);
/* Append the script. Whatever of the notebook it leaves out is listed in `repairs`. */
int notebook_to_script(struct str *out, struct strv *repairs, const struct str *notebook,
		       struct error *err);
