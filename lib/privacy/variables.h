/* How private the value of an environment variable is. */
#pragma once

enum variable_privacy {
	VARIABLE_SETTING, /* plainly a switch, a number or the like: shown everywhere */
	VARIABLE_PRIVATE, /* kept in the user's own record, and in nothing that is made public */
	VARIABLE_SECRET,  /* not even kept in the record */
};

/* Judge a variable by its name and its value. `setting` is NAME=VALUE. */
enum variable_privacy variable_privacy(const char *setting);
