/* A set prints its members in an order that changes from one process to the next. */
#pragma once

/* A copy of a message with the members of each set sorted, and those of each list of names. */
char *sort_unordered(const char *message);
