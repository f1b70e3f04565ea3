/* The next step for a run that missed a shared library or a command. */
#pragma once

/* Where a sandbox's system packages come from. */
enum system_source {
	SYSTEM_INSTALLABLE, /* an image, to which --system can add */
	SYSTEM_OF_HOST,	    /* this machine */
	SYSTEM_FIXED,	    /* an image that the engine cannot change */
};

/* How to get that library or command, by its package if that is known. In the operator's language.
 */
char *system_advice(const char *file, enum system_source source);
