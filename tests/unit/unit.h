/* Each file defines its tests with TEST(name), and main.c runs them all. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/error.h"
#include "base/str.h"

void register_test(const char *name, CMUnitTestFunction function);

#define TEST(name)                                                     \
	static void name(void);                                        \
	static void run_##name(void **state)                           \
	{                                                              \
		(void)state;                                           \
		name();                                                \
	}                                                              \
	__attribute__((constructor)) static void register_##name(void) \
	{                                                              \
		register_test(#name, run_##name);                      \
	}                                                              \
	static void name(void)

/* Compares, and frees `owned`. */
#define assert_text(owned, expected)                    \
	do {                                            \
		auto_free char *actual_ = (owned);      \
		assert_string_equal(actual_, expected); \
	} while (0)

#define assert_contains(text, part)                                  \
	do {                                                         \
		if (!strstr(text, part))                             \
			fail_msg("'%s' is not in '%s'", part, text); \
	} while (0)
