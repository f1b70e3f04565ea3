/* The Model Context Protocol on standard input and output: its messages, and the calls in flight.
 */
#pragma once

#include "mcp_tools.h"

/* Serve until the input ends or an interrupt comes. Nothing that it started outlives it. */
void mcp_serve(const struct grants *grants);
