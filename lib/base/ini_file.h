/* INI text through inih, with line numbers, and errors that name them. */
#pragma once

#include "base/error.h"

struct ini_entry {
	const char *section;
	const char *key, *value; /* both NULL for the line that opens a section */
	int line;
	bool continues; /* this is more of the value that the key already has */
};

enum ini_dialect {
	INI_PLAIN,
	INI_PYTHON, /* pip's: an indented line continues a value, and comments take a whole line */
};

typedef int ini_visitor(void *context, const struct ini_entry *entry, struct error *err);

/* Call `visit` for each section and each key, until it fails. `origin` names the text in errors. */
int ini_file_parse(const char *text, const char *origin, enum ini_dialect, ini_visitor *visit,
		   void *context, struct error *err);
