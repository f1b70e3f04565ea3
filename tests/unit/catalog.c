#include "unit.h"

#include "engine/docker/internal.h"
#include "env/catalog.h"
#include "env/mirror.h"
#include "env/spec.h"

TEST(a_project_that_takes_a_known_name_is_marked)
{
	static const char *const projects[] = { "[short]\nimage = b\n",
						"[b]\nimage = b\naliases = short\n",
						"[a]\npython = 3.8\n",
						"[a]\npip-otherwise = other\n" };

	for (size_t i = 0; i < COUNT(projects); i++) {
		auto_catalog struct catalog catalog = { 0 };
		auto_error struct error err = { 0 };

		assert_int_equal(
			catalog_add_text(&catalog, "[a]\nimage = a\naliases = short\n", "f", &err),
			0);
		assert_false(catalog_find(&catalog, "short")->redefined);
		catalog.project = xstrdup("/project");
		assert_int_equal(catalog_add_text(&catalog, projects[i], "g", &err), 0);
		assert_true(catalog_find(&catalog, "short")->redefined);
	}
}

TEST(catalog_errors_name_their_line)
{
	static const char *const cases[][2] = {
		{ "image = a\n", "f:1: 'image' comes before any [section]" },
		{ "[a]\nimage = a\n\njunk\n", "f:4: expected '[section]' or 'key = value'" },
		{ "[a\nimage = a\n", "f:1: expected '[section]'" },
		{ "# note\n[a]\n", "f:2: [a] needs a line 'image = REFERENCE'" },
		{ "[a]\nimage = A B\n", "f:2: 'A B' is not an image reference" },
		{ "[a]\nimage = a\ngpu = maybe\n", "f:3: 'gpu' must be yes or no" },
		{ "[a]\nimage = a\nimage = b\n", "f:3: 'image' is in [a] twice" },
		{ "[a]\nimage = a\n[a]\n", "f:3: [a] is in this file twice" },
		{ "[a]\nimage = a\n[b]\naliases = a\n", "f:4: the alias 'a' is already" },
		{ "[a]\nimage = a\nfallback = host\n", "f:3: 'host' is not a registry" },
		{ "[a]\nimage = a\noldest-gpu = sm_75\n", "f:3: 'oldest-gpu' must be a compute" },
		{ "[a]\nimage = a\nwith = --index-url=x\n",
		  "f:3: '--index-url=x' is not a requirement" },
		{ "[mirrors]\ndocker.io = no host\n", "f:2: 'no host' is not a mirror" },
	};

	for (size_t i = 0; i < COUNT(cases); i++) {
		auto_catalog struct catalog catalog = { 0 };
		auto_error struct error err = { 0 };

		assert_int_equal(catalog_add_text(&catalog, cases[i][0], "f", &err), -1);
		assert_contains(err.message, cases[i][1]);
	}
}

TEST(lines_and_names_longer_than_inihs_defaults_are_whole)
{
	auto_free char *name = xformat("n%090d", 0), *image = xformat("a/%0250d:1", 0);
	auto_free char *text = xformat("#%0300d\n[%s]\nimage = %s\n", 0, name, image);
	auto_catalog struct catalog catalog = { 0 };
	auto_error struct error err = { 0 };

	assert_int_equal(catalog_add_text(&catalog, text, "f", &err), 0);
	assert_string_equal(catalog_find(&catalog, name)->image, image);
}

TEST(a_bare_reference_asks_for_gpus_only_if_its_name_says_so)
{
	static const char *const cases[] = { "a/b:2.6-gpu",
					     "nvidia/cuda:12.1",
					     "a/b:cuda11.8",
					     "nvcr.io/nvidia/pytorch:24.12-py3",
					     "mirror.example.com/nvidia/paddlepaddle:24.12-py3",
					     "a/barracuda:1",
					     "gpu.example.com/a:1" };
	auto_catalog struct catalog catalog = { 0 };
	auto_selection struct selection chosen = { 0 };
	auto_error struct error err = { 0 };

	for (size_t i = 0; i < COUNT(cases); i++) {
		assert_int_equal(catalog_select(&chosen, &catalog, cases[i], &err), 0);
		assert_int_equal(chosen.items[i]->gpu, i < 5);
	}
}

TEST(a_mirror_serves_only_its_own_registry)
{
	auto_catalog struct catalog catalog = { 0 };
	auto_reference struct reference hub = { 0 }, other = { 0 };
	auto_error struct error err = { 0 };

	reference_parse(&hub, "python:3", &err);
	reference_parse(&other, "quay.io/a/b:1", &err);
	assert_int_equal(catalog_set_mirror(&catalog, "https://m.example.com/hub/", &err), 0);
	assert_text(mirrored_reference(&catalog.registry_mirrors, &hub),
		    "m.example.com/hub/library/python:3");
	assert_text(mirrored_reference(&catalog.registry_mirrors, &other), "quay.io/a/b:1");
}

TEST(a_pull_stream_is_read_wherever_it_is_split)
{
	static const char stream[] =
		"{\"status\":\"Downloading\",\"id\":\"a\",\"progressDetail\":{\"current\":5,\"total\":10}}\r\n"
		"not json\n"
		"{\"status\":\"Extracting\",\"id\":\"b\",\"progressDetail\":{\"current\":1,\"total\":4}}\n"
		"{\"errorDetail\":{\"message\":\"broken\"},\"error\":\"deprecated\"}";

	for (size_t split = 0; split < sizeof(stream); split++) {
		CLEANUP(pull_log_clear) struct pull_log log = { 0 };

		pull_log_feed(&log, stream, split);
		pull_log_feed(&log, stream + split, sizeof(stream) - 1 - split);

		struct pull_totals totals = pull_log_totals(&log);
		assert_true(totals.size == 14 && totals.downloaded == 9 && totals.extracted == 1);
		assert_string_equal(log.failure, "broken");
	}
}

TEST(seconds_of_unpacking_are_not_taken_for_bytes)
{
	static const char stream[] =
		"{\"status\":\"Downloading\",\"id\":\"a\",\"progressDetail\":{\"current\":5,\"total\":10}}\n"
		"{\"status\":\"Extracting\",\"id\":\"a\",\"progressDetail\":{\"current\":30,\"units\":\"s\"}}\n";
	CLEANUP(pull_log_clear) struct pull_log log = { 0 };

	pull_log_feed(&log, stream, sizeof(stream) - 1);

	struct pull_totals totals = pull_log_totals(&log);
	assert_true(totals.size == 10 && totals.downloaded == 10 && totals.extracted == 0);
}

TEST(a_release_past_the_catalog_still_gets_what_goes_with_its_framework)
{
	auto_catalog struct catalog catalog = { 0 };
	auto_error struct error err = { 0 };
	auto_env_spec struct env_spec venue = { 0 };

	assert_int_equal(
		catalog_add_text(
			&catalog,
			"[torch-1.0-cpu]\nimage = t:1\npip = torch==1.0.0 numpy<2\n[torch-2.0-cpu]\nimage = t:2\npip = torch==2.0.0 numpy\n",
			"test", &err),
		0);
	env_spec_add_newest(&venue, &catalog, "torch", NULL, "3.1.0");
	assert_text(strv_join(&venue.recipe.requirements, " "), "numpy torch<=3.1.0");
}
