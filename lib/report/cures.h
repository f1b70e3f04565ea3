/* The changes that make a minimised script's bug go away, in words. */
#pragma once

/*
 * The English for one of a result's `cures`, such as "with 64-bit types", for the caller to
 * translate. NULL for a cure such as "16 to 1", which only names a change.
 */
const char *cure_phrase(const char *name);
