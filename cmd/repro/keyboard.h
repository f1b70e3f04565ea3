/* The operator's terminal, lent to a command in the sandbox. */
#pragma once

#include "trial/link.h"

/* It goes into raw mode only once the command starts, so that Ctrl-C can still stop a pull. */
struct terminal *keyboard_open(void);
/* Put the terminal back as it was. Safe to call if it was never opened. */
void keyboard_close(void);
