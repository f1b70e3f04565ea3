/* Versions of Python and of packages. Debian packages no C library for PEP 440. */
#pragma once

#include <stdbool.h>

/*
 * As strcmp(), in PEP 440's order: 2.0.dev1, 2.0a1, 2.0rc1, 2.0, 2.0.post1. Builds of one release
 * are equal, as "2.0" and "2.0.0+cpu" are. Epochs are not known.
 */
int version_compare(const char *a, const char *b);
/* Whether they differ at most in what follows the numbers, as "2.5.0a0+git1" and "2.5" do. */
bool version_has_same_numbers(const char *a, const char *b);
/* Whether "3.11.7" meets clauses such as ">=3.9, <3.12". */
bool version_is_allowed(const char *version, const char *clauses);
/* The name on the index: "2.1.2" of "2.1.2+cpu", and "2.4.1" of the CUDA build "2.4.1.post112". */
char *version_public(const char *version);
/* "3.11" of "3.11.7". */
char *version_minor(const char *version);
/* Whether a version is a nightly or a build from source, which no index serves. */
bool version_is_unreleased(const char *version);
/* Whether a version is an alpha, a beta or a release candidate. */
bool version_is_preview(const char *version);
