/* What the files that make a record public share. */
#pragma once

#include "record/public.h"

/* How the strings of a member with this key are read. Most are read as their parent is. */
enum text_kind member_text_kind(const char *key, enum text_kind parent);

/* teach_folder.c: learn from the credential files that the cell let in, and those at the folder's
 * top. */
void teach_credential_files(struct scrubber *scrubber, const struct record *record,
			    const struct cell *cell, const char *folder);
/* Learn from the sources and configuration that are nearest to the folder's top. */
void teach_small_files(struct scrubber *scrubber, const char *folder);
