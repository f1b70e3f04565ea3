/* Making a bundle of a record, with nothing private in it. */
#pragma once

#include "bundle/check.h"
#include "bundle/packing.h"

struct pack_spec {
	const struct record *record;
	const char *output;	       /* the kind of archive follows from this name */
	const struct strv *kept;       /* values, names and files that are not private */
	const struct checker *checker; /* NULL to write a changed bundle unchecked */
};

/* Write the bundle, unless it fails its check. `out` says what went in; clear it either way. */
int bundle_pack(struct packing *out, const struct pack_spec *spec, struct error *err);
