/* The text in an issue's pictures, which an OCR package reads in a sandbox with no network. */
#pragma once

#include "issue/links.h"
#include "runner/runner.h"
#include "triage/spec.h"

/*
 * Fill `issue->picture_texts`, in the order of the pictures. One that cannot be fetched or read
 * becomes a note of the issue. Does nothing in a dry run, or for an issue with no script.
 */
void pictures_read(struct issue *issue, struct downloader *downloader, struct runner *runner,
		   const struct triage_spec *spec);
