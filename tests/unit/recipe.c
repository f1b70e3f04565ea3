#include "unit.h"

#include "env/recipe.h"
#include "env/version.h"
#include "trial/ignore.h"

TEST(a_strangers_requirement_cannot_be_an_option_a_url_or_a_file)
{
	static const char *const plain[] = { "numpy", "A.b_c[x, y] >=1.0, <2", "torch==2.1.2+cpu",
					     "a (==1.*)", "a; python_version < '3.9'" };
	static const char *const other[] = { "--index-url=x",
					     "-e .",
					     "./dir",
					     "a @ https://x/a.whl",
					     "git+https://x/a",
					     "a.tar.gz",
					     "a.zip[x]",
					     "a\n--pre",
					     "a b",
					     "" };

	for (size_t i = 0; i < COUNT(plain); i++)
		assert_true(requirement_is_plain(plain[i]));
	for (size_t i = 0; i < COUNT(other); i++)
		assert_false(requirement_is_plain(other[i]));
}

TEST(a_url_that_is_no_wheel_needs_leave_to_build)
{
	CLEANUP(recipe_clear) struct recipe recipe = { 0 };
	auto_error struct error err = { 0 };

	assert_int_equal(recipe_add(&recipe, "a @ https://u:p@x/a-1-py3-none-any.whl?t=1", &err),
			 0);
	assert_int_equal(recipe_check(&recipe, &err), 0);
	assert_text(without_credentials(recipe.requirements.items[0]),
		    "a @ https://x/a-1-py3-none-any.whl");
	assert_int_equal(recipe_add(&recipe, "b @ https://x/b.tar.gz?name=b.whl", &err), 0);
	assert_int_equal(recipe_check(&recipe, &err), -1);
}

TEST(a_script_header_gives_its_own_keys_and_no_tools)
{
	CLEANUP(recipe_clear) struct recipe recipe = { 0 };
	auto_error struct error err = { 0 };

	assert_int_equal(
		recipe_add_script_header(
			&recipe,
			"#!/usr/bin/env python\r\n# /// script\r\n# requires-python = '>=3.9'\r\n# dependencies = [ # \"no\"\r\n"
			"#   \"a[x]; os_name == \\\"posix\\\"\", 'b<2',\r\n#\r\n# ]\r\n# [tool.uv]\r\n# dependencies = ['c']\r\n# ///\r\n",
			&err),
		0);
	assert_text(strv_join(&recipe.requirements, "|"), "a[x]; os_name == \"posix\"|b<2");
	assert_string_equal(recipe.python, ">=3.9");
	assert_int_equal(recipe_add_script_header(
				 &recipe,
				 "# /// script\n# dependencies = ['z @ https://x/z.whl']\n# ///\n",
				 &err),
			 -1);
	assert_int_equal(recipe_add_script_header(
				 &recipe, "# /// script\n# dependencies = [z]\n# ///\n", &err),
			 -1);
}

TEST(a_script_header_may_use_any_spelling_that_toml_allows)
{
	static const char *const spellings[] = {
		"# \"dependencies\" = [\"numpy<2\"]\n# tool.uv.exclude-newer = 2024-06-01T00:00:00Z\n",
		"# dependencies = ['numpy<2']\r# exclude-newer = '2024-06-01'\r",
		"# 'dependencies' = [\'\'\'numpy<2\'\'\']\n# tool = { uv = { exclude-newer = '2024-06-01' } }\n",
		"#\tdependencies = [\"numpy\\u003c2\"]\n# [\"tool\" . uv]\n# exclude-newer = 2024-06-01\n",
		"# note = \"\"\"\n# dependencies = ['other']\n# \"\"\"\n# dependencies = ['numpy<2']\n# exclude-newer = '2024-06-01'\n",
	};

	for (size_t i = 0; i < COUNT(spellings); i++) {
		auto_free char *script = xformat("# /// script\n%s# ///\n", spellings[i]);
		CLEANUP(recipe_clear) struct recipe recipe = { 0 };
		auto_error struct error err = { 0 };

		assert_int_equal(recipe_add_script_header(&recipe, script, &err), 0);
		assert_text(strv_join(&recipe.requirements, "|"), "numpy<2");
		assert_string_equal(recipe.exclude_newer, "2024-06-01");
	}
}

TEST(a_bad_header_is_refused_with_its_line)
{
	auto_str struct str deep = { 0 }, dotted = { 0 };

	for (int i = 0; i < 7000; i++) {
		str_add_char(&deep, '[');
		str_add_text(&dotted, "a.");
	}

	const char *const cases[][2] = {
		{ "dependencies = ['a' 'b']", "'dependencies = ['a' 'b']' is not valid TOML" },
		{ "dependencies = 'numpy'", "not a list of strings" },
		{ "dependencies = [1]", "not a list of strings" },
		{ deep.data, "more than 200" },
		{ dotted.data, "more than 200" },
	};

	for (size_t i = 0; i < COUNT(cases); i++) {
		auto_free char *script = xformat("# /// script\n# %s\n# ///\n", cases[i][0]);
		CLEANUP(recipe_clear) struct recipe recipe = { 0 };
		auto_error struct error err = { 0 };

		assert_int_equal(recipe_add_script_header(&recipe, script, &err), -1);
		assert_contains(err.message, cases[i][1]);
	}
}

TEST(versions_sort_as_pip_sorts_them)
{
	/* Rising; the spellings in a row are equal. */
	static const char *const rows[][3] = {
		{ "1.9.10", "1.9.10.0", "1.9.10+cpu" },
		{ "2.0.0.dev9", "2.0dev9", "2-DEV-9" },
		{ "2.0.0.dev20240101", "2.0.0.dev20240101+cu121", "2.dev20240101" },
		{ "2.0.0a0", "2.0.0a0+git1", "2.0-alpha" },
		{ "2.0.0b2.dev1", "2.0b2dev1", "2.0.beta.2.dev1" },
		{ "2.0.0b2", "2.0.0-beta2", "2b2" },
		{ "2.0.0rc1", "2.0.0-rc.1", "2.0c1" },
		{ "2.0.0rc10", "2.0RC10", "2.0pre10" },
		{ "2.0.0", "2", "2.0.0.post112" },
		{ "2.0.0.post1.dev1", "2.0post1dev1", "2.0-1.dev1" },
		{ "2.0.0.post1", "2.0.0-1", "2.0.rev1" },
		{ "2.0.1rc1", "2.0.1c1", "2.0.1.rc1" },
		{ "2.10", "2.10.0", "2.010" },
	};

	for (size_t i = 0; i < COUNT(rows) * 3; i++)
		for (size_t j = 0; j < COUNT(rows) * 3; j++)
			assert_int_equal(version_compare(rows[i / 3][i % 3], rows[j / 3][j % 3]),
					 (i / 3 > j / 3) - (i / 3 < j / 3));
}

TEST(only_a_real_day_is_a_date)
{
	CLEANUP(recipe_clear) struct recipe recipe = { 0 };
	auto_error struct error err = { 0 };

	assert_int_equal(recipe_set_date(&recipe, "2024-2-9", &err), 0);
	assert_string_equal(recipe.exclude_newer, "2024-02-09");
	assert_int_equal(recipe_set_date(&recipe, "2023-02-29", &err), -1);
	assert_int_equal(recipe_set_date(&recipe, "01/02/2024", &err), -1);
}

TEST(ignore_rules_read_as_gits_do)
{
	auto_strv struct strv rules = { 0 };

	strv_add_each(&rules, "*.log", "!keep.log", "/top", "cache/", "a/**/z", NULL);
	assert_true(is_ignored(&rules, "x/y.log", false) &&
		    !is_ignored(&rules, "x/keep.log", false));
	assert_true(is_ignored(&rules, "top", false) && !is_ignored(&rules, "x/top", false));
	assert_true(is_ignored(&rules, "x/cache", true) && !is_ignored(&rules, "x/cache", false));
	assert_true(is_ignored(&rules, "a/z", false) && is_ignored(&rules, "a/b/c/z", false) &&
		    !is_ignored(&rules, "b/z", false));
}

TEST(a_headers_python_clauses_are_read_as_people_mean_them)
{
	static const char *const met[] = { ">=3.9", ">= 3.11, <3.12", "==3.11.*", "<=3.11",
					   "~=3.9", "~=3.11.2",	      "!=3.1",	  ">3.11" };
	static const char *const unmet[] = { ">=3.12",	 "<3.11",     ">=3.7,<3.9", "==3.1.*",
					     "!=3.11.*", ">=3.11.10", "~=3.9.0",    "~=2.7" };

	for (size_t i = 0; i < COUNT(met); i++)
		assert_true(version_is_allowed("3.11.7", met[i]));
	for (size_t i = 0; i < COUNT(unmet); i++)
		assert_false(version_is_allowed("3.11.7", unmet[i]));
}
