/* OLD: include bundle/check.h, and call the typed functions. */
#pragma once

#include "bundle/check.h"

void list_case_changes(struct strv *out, const json_t *record,
		       const struct old_public_record *public);
void check_public_script(struct check *out, const json_t *record,
			 const struct old_public_record *public, const struct checker *checker);
