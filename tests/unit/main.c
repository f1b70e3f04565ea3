#include "unit.h"

static struct CMUnitTest *tests;
static size_t test_count;

void register_test(const char *name, CMUnitTestFunction function)
{
	*APPEND(tests, test_count) = (struct CMUnitTest){ .name = name, .test_func = function };
}

int main(void)
{
	return _cmocka_run_group_tests("unit", tests, test_count, NULL, NULL) != 0;
}
