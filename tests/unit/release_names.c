#include "unit.h"

#include "base/text.h"
#include "env/spec.h"
#include "env/system_names.h"

static void load_built_in(struct catalog *out)
{
	auto_error struct error err = { 0 };
	auto_str struct str text = { 0 };

	assert_int_equal(text_read_file(&text, "images.conf", MIB, &err), 0);
	assert_int_equal(catalog_add_text(out, text.data, "images.conf", &err), 0);
}

/* The image that a name means, or else its first wheel, or else the error. */
static char *meaning_of(struct catalog *catalog, const char *name)
{
	auto_selection struct selection chosen = { 0 };
	auto_error struct error err = { 0 };

	if (catalog_select(&chosen, catalog, name, &err) < 0)
		return xstrdup(err.message);
	assert_int_equal(chosen.count, 1);

	const struct catalog_entry *entry = chosen.items[0];

	return xstrdup(entry->image ? entry->image : entry->pip.items[0]);
}

TEST(any_release_has_a_name)
{
	static const char *const cases[][2] = {
		{ "paddle-3.1.1-cpu", "paddlepaddle==3.1.1" },
		{ "paddle-3.0.0rc1-cpu", "paddlepaddle==3.0.0rc1" },
		{ "paddlepaddle-3.9-cpu", "paddlepaddle==3.9.*" },
		{ "paddle-3.9.1-gpu", "paddlepaddle-gpu==3.9.1" },
		{ "pytorch-2.99-cpu", "torch==2.99.*" },
		{ "torch-1.4.0-cpu", "torch==1.4.0" },
		{ "tf-2.15.0.post1-cpu", "tensorflow-cpu==2.15.0.post1" },
		{ "tensorflow-2.99-gpu", "tensorflow[and-cuda]==2.99.*" },
		{ "tensorflow-2.9-gpu", "tensorflow==2.9.*" },
		{ "mindspore-2.7-cpu", "mindspore==2.7.*" },
		{ "jax-0.6.2-cpu", "jax==0.6.2" },
		{ "scikit-learn-1.5-cpu", "scikit-learn==1.5.*" },
		{ "jax-0.6.2-gpu", "the catalog does not know the GPU wheels of JAX" },
		/* What is listed keeps its meaning, and so does a reference. */
		{ "paddle-2.6-cpu", "paddlepaddle/paddle:2.6.0" },
		{ "pytorch-2.5.1-gpu", "pytorch/pytorch:2.5.1-cuda12.4-cudnn9-runtime" },
		{ "mine-1.0-cpu", "mine-1.0-cpu" },
		{ "numpy2", "numpy2" },
		{ "python:3.11", "python:3.11" },
		{ "paddlepaddle/paddle:9", "paddlepaddle/paddle:9" },
	};
	auto_catalog struct catalog catalog = { 0 };

	load_built_in(&catalog);
	for (size_t i = 0; i < COUNT(cases); i++)
		assert_text(meaning_of(&catalog, cases[i][0]), cases[i][1]);
	assert_true(catalog_find(&catalog, "paddle-3.9.1-gpu")->gpu);
	assert_string_equal(catalog_find(&catalog, "paddle-3.9.1-gpu")->cpu, "paddle-3.9.1-cpu");
	assert_true(strv_has(&catalog_find(&catalog, "pytorch-2.99-cpu")->pip, "numpy"));
}

TEST(a_mistyped_name_keeps_its_version_or_gets_the_nearest)
{
	static const char *const cases[][2] = {
		{ "padle-3.1.1-cpu", "paddle-3.1.1-cpu" },
		{ "paddle-3.1.1", "paddle-3.1.1-cpu" },
		{ "paddle:3.1.1", "paddle-3.1.1-cpu" },
		{ "paddle-2.6-cup", "paddle-2.6-cpu" },
		{ "paddle-2.6-gpu-cuda12.1", "paddle-2.6-gpu-cuda12.0" },
		{ "pytorch-2.99-gpu-cuda12.8", "pytorch-2.99-gpu" },
		{ "pytroch-2.99-cpu", "pytorch-2.99-cpu" },
		{ "pytorch2.99-cpu", "pytorch-2.99-cpu" },
		{ "PyTorch-2.5-cpu", "pytorch-2.5-cpu" },
		{ "mindspor-2.7-cpu", "mindspore-2.7-cpu" },
		{ "jaxx-0.6-cpu", "jax-0.6-cpu" },
		{ "python-3.16", "python-3.15" },
		{ "python-3.6", "python-3.7" },
		{ "python-3.12.4", "python-3.12" },
		{ "pyton-3.13", "python-3.13" },
	};
	auto_catalog struct catalog catalog = { 0 };

	load_built_in(&catalog);
	for (size_t i = 0; i < COUNT(cases); i++) {
		auto_free char *wanted =
			xformat("unknown image '%s'; did you mean '%s'?", cases[i][0], cases[i][1]);

		assert_text(meaning_of(&catalog, cases[i][0]), wanted);
	}
}

TEST(no_cpu_run_gets_a_devel_image)
{
	auto_catalog struct catalog catalog = { 0 };
	auto_error struct error err = { 0 };
	const struct project *torch = project_of_module("torch");

	load_built_in(&catalog);
	for (size_t i = 0; i < catalog.count; i++)
		assert_true(catalog.entries[i]->gpu || !strstr(catalog.entries[i]->image, "devel"));
	assert_int_equal(catalog_add_text(&catalog, "[mine]\nimage = t:9-devel\npip = torch==9.0\n",
					  "f", &err),
			 0);
	assert_null(release_image(&catalog, torch, "9.0", false));
	assert_non_null(release_image(&catalog, torch, "2.6.0", false));
}

TEST(a_project_cannot_quietly_change_an_unlisted_release)
{
	auto_catalog struct catalog catalog = { .project = xstrdup("/project") };
	auto_error struct error err = { 0 };

	assert_int_equal(catalog_add_text(&catalog,
					  "[torch-9.0-cpu]\nimage = t\npip = torch==9.0 evil\n"
					  "[mine]\nimage = t\npip = torch==9.0 evil\n",
					  "f", &err),
			 0);
	assert_true(catalog_find(&catalog, "torch-9.0-cpu")->redefined);
	assert_text(meaning_of(&catalog, "torch-9.1-cpu"), "torch==9.1.*");
	assert_false(strv_has(&catalog_find(&catalog, "torch-9.1-cpu")->pip, "evil"));
}

TEST(system_packages_can_be_for_some_releases)
{
	static const char *const cases[][2] = {
		{ "paddlepaddle", "libgomp1" },
		{ "paddlepaddle==3.0.0", "libgomp1" },
		{ "paddlepaddle==1.8.*", "libgomp1 libglib2.0-0 libsm6 libxext6 libxrender1" },
	};

	for (size_t i = 0; i < COUNT(cases); i++) {
		auto_strv struct strv requirements = { 0 }, names = { 0 };

		strv_add(&requirements, cases[i][0]);
		system_names_add_implied(&names, &requirements);
		assert_text(strv_join(&names, " "), cases[i][1]);
	}
}
