/* The guest carries no catalog. Its own errors are rare, and reach the operator in English. */
#include "base/message.h"

const char *translate(const char *english)
{
	return english;
}
