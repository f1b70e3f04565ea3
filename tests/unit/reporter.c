/* The pure parts of diagnose and report. */
#include "unit.h"

#include "env/version.h"
#include "record/owner.h"
#include "report/post_code.h"
#include "report/sheet.h"
#include "search/culprit.h"

struct suspects {
	size_t one, other;
	int tests;
};

static bool has_both(void *context, const bool *made)
{
	struct suspects *suspects = context;

	suspects->tests++;
	return made[suspects->one] && made[suspects->other];
}

TEST(any_one_or_two_culprits_among_32_are_found_in_few_tests)
{
	for (size_t one = 0; one < 32; one++) {
		for (size_t other = one; other < 32; other++) {
			struct suspects suspects = { one, other, 0 };
			bool made[32];

			memset(made, true, sizeof(made));
			culprit_narrow(
				made, &(struct culprit_search){ COUNT(made), has_both, &suspects });
			for (size_t i = 0; i < COUNT(made); i++)
				assert_int_equal(made[i], i == one || i == other);
			/* For each: five steps out, five back, and a check. A pair is checked
			 * again. */
			assert_in_range(suspects.tests, 1, one == other ? 11 : 24);
		}
	}
}

static const char *owner(const char *type, const char *message, const char *files,
			 const char *script)
{
	struct frame frames[4];
	struct recorded_failure failure = { .kind = type ? FAILURE_EXCEPTION : FAILURE_SIGNAL,
					    .type = (char *)type,
					    .message = (char *)message,
					    .frames = frames };
	auto_strv struct strv names = { 0 };

	strv_add_split(&names, files, " ");
	assert_in_range(names.len, 0, COUNT(frames));
	strv_foreach(file, &names) {
		char *function = strchr(*file, ':');

		if (function)
			*function++ = '\0';
		frames[failure.frame_count++] =
			(struct frame){ .file = *file, .function = function ? function : "f" };
	}
	const struct project *project = failure_owner(&failure, script);

	return project ? project->repository : "own";
}

TEST(the_repository_follows_from_the_frames)
{
	assert_string_equal(
		owner("ValueError", "", "a.py x/ppdet/head.py /site-packages/paddle/t.py", ""),
		"PaddlePaddle/Paddle");
	assert_string_equal(
		owner("KeyError", "", "a.py /site-packages/paddle/nn.py x/ppdet/head.py", ""),
		"PaddlePaddle/PaddleDetection");
	assert_string_equal(
		owner("KeyError", "", "a.py /site-packages/parl/a.py /usr/lib/python3/json.py", ""),
		"PaddlePaddle/PARL");
	assert_string_equal(
		owner("AttributeError", "",
		      "/site-packages/gym/a.py /site-packages/numpy/__init__.py:__getattr__", ""),
		"openai/gym");
	assert_string_equal(
		owner("NameError", "", "a.py /site-packages/torch/module.py a.py", "import torch"),
		"own");
	assert_string_equal(owner("RuntimeError", "", "a.py", "import numpy, torch"),
			    "pytorch/pytorch");
	assert_string_equal(owner(NULL, "", "", "import mindspore"), "mindspore-ai/mindspore");
	assert_string_equal(
		owner("ModuleNotFoundError", "No module named 'paddle.fluid'", "a.py", ""),
		"PaddlePaddle/Paddle");
	assert_string_equal(owner("RuntimeError", "", "a.py", "import os"), "own");
}

TEST(seeding_goes_after_the_frameworks_import_and_takes_no_name)
{
	auto_cell struct cell cell = { .seed = 3 };

	strv_add_each(&cell.seeded, "random", "numpy.random", "torch", NULL);
	assert_text(
		script_with_seeding(
			"\"\"\"\nimport torch\n\"\"\"\nimport os\nos.environ['A'] = '1'\nimport torch\nfrom numpy import (\n random)\nfrom numpy import random\nf()\n",
			&cell),
		"\"\"\"\nimport torch\n\"\"\"\nimport os\nos.environ['A'] = '1'\nimport torch\nfrom numpy import (\n random)\nfrom numpy import random\n\n"
		"torch.manual_seed(3)\nimport numpy; numpy.random.seed(3)\n__import__(\"random\").seed(3)\nf()\n");
	assert_text(
		script_with_seeding(
			"import numpy as np, random\nnp.random.seed(1)\nrandom.seed(1)\nimport torch\n",
			&cell),
		"import numpy as np, random\nnp.random.seed(1)\nrandom.seed(1)\nimport torch\n\ntorch.manual_seed(3)\n");
}

TEST(prose_cannot_mention_link_or_mark_up)
{
	CLEANUP(sheet_clear) struct sheet sheet = { 0 };

	sheet_add_prose(&sheet, "ask @me, see #1 or www.a.b; 请@你 <b> `x` use --with");
	assert_string_equal(
		sheet.text.data,
		"ask `@me`, see `#1` or `www.a.b`; 请`@`你 `<b>` `` `x` `` use `--with`");
}

TEST(versions_compare_by_their_numbers)
{
	assert_true(version_compare("1.10", "1.9") > 0);
	assert_int_equal(version_compare("2.0", "2.0.0+cpu"), 0);
	assert_text(version_public("2.4.1.post112"), "2.4.1");
	assert_true(version_is_unreleased("2.5.0a0+git32f585d"));
	assert_false(version_is_unreleased("3.0.0rc1"));
}
