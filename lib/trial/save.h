/* Bringing back the files that a script wrote. */
#pragma once

#include "trial/link.h"

/* Refuse a folder that is not new or empty, so that nothing of the user's is overwritten. */
int save_check_folder(const char *folder, struct error *err);
/*
 * Save the files and links that the script made under `source`, at most `limit` bytes. `left_out`
 * gets the links that lead out of it; if it is NULL, no link is saved. Even on
 * failure each file in the folder is whole, and `count` is their number. The cause is CAUSE_SAVE if
 * the fault is the folder's.
 */
int save_changes(int64_t *count, struct strv *left_out, struct link *link, const char *source,
		 const char *folder, int64_t limit, struct error *err);
