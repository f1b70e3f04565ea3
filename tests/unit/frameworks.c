#include "unit.h"

#include "base/file.h"
#include "base/text.h"
#include "framework/framework.h"
#include "issue/claim.h"

#define MADE_UP "[made-up]\nkind = framework\nmodule = made_up\nrepository = someone/made-up\n"

static void write_or_remove(const char *folder, const char *name, const char *text)
{
	auto_free char *path = path_join(folder, name);
	auto_error struct error err = { 0 };

	if (text)
		assert_int_equal(file_replace(path, text, strlen(text), 0600, &err), 0);
}

/* Load the files of a user and of a project; NULL for one that is absent. Returns why the
 * project's was left out, or "". */
static char *load(const char *users, const char *projects)
{
	char folder[] = "/tmp/repro-frameworks-XXXXXX";
	auto_free char *config =
		env_value("XDG_CONFIG_HOME") ? xstrdup(getenv("XDG_CONFIG_HOME")) : NULL;
	auto_error struct error left_out = { 0 }, err = { 0 };

	assert_non_null(mkdtemp(folder));
	write_or_remove(folder, "repro/frameworks.conf", users);
	write_or_remove(folder, "frameworks.conf", projects);
	setenv("XDG_CONFIG_HOME", folder, 1);

	int result = frameworks_load(folder, &left_out, &err);

	if (config)
		setenv("XDG_CONFIG_HOME", config, 1);
	else
		unsetenv("XDG_CONFIG_HOME");
	if (result < 0)
		fail_msg("%s", err.message);
	assert_int_equal(remove_tree(folder, &err), 0);
	return xstrdup(left_out.message ? left_out.message : "");
}

static void use_built_in(void)
{
	assert_text(load(NULL, NULL), "");
}

TEST(the_built_in_frameworks_pass_the_checks_of_a_users_file)
{
	auto_error struct error err = { 0 };
	auto_str struct str text = { 0 };

	assert_int_equal(text_read_file(&text, "frameworks.conf", MIB, &err), 0);
	if (frameworks_check(text.data, "frameworks.conf", &err) < 0)
		fail_msg("%s", err.message);
}

TEST(a_project_is_found_by_each_of_its_names)
{
	const struct project *paddle = project_of_module("paddle");
	auto_map struct map versions = { 0 };

	assert_string_equal(paddle->package, "paddlepaddle");
	assert_ptr_equal(project_of_package("paddlepaddle-gpu"), paddle);
	assert_ptr_equal(project_called("Paddle_GPU"), paddle);
	assert_ptr_equal(project_called("飞桨"), paddle);
	assert_ptr_equal(project_of_repository("paddlepaddle/paddle"), paddle);
	assert_ptr_equal(project_of_file("C:\\Python\\Lib\\site-packages\\paddle\\nn.py"), paddle);
	assert_ptr_equal(project_form(project_of_file("/home/a/ppdet/engine.py")),
			 project_form(paddle));
	assert_null(project_of_file("/home/a/ppdet"));
	assert_null(project_called("google"));
	map_set(&versions, "paddlepaddle-gpu", "2.6.1");
	assert_string_equal(package_version(&versions, "paddlepaddle"), "2.6.1");
	assert_string_equal(project_import("nn", paddle), "import paddle.nn as nn");
	assert_null(project_import("nn", NULL));
}

TEST(a_library_is_the_project_mentioned_only_if_no_framework_is)
{
	assert_string_equal(project_mentioned("unlike SciPy, PyTorch and Paddle")->package,
			    "torch");
	assert_string_equal(project_mentioned("sklearn breaks with pandas")->package,
			    "scikit-learn");
	assert_null(project_mentioned("an ajax call"));
}

TEST(jax_and_the_scientific_libraries_are_subjects_of_reports)
{
	static const char *const reports[][3] = {
		{ "jax:    0.4.33\n```python\nprint(jit(jnp.sum)(np.ones(2)))\n```", "jax",
		  "0.4.33" },
		{ "sklearn: 1.5.2\n```python\nimport pandas\nfrom sklearn import svm\nsvm.SVC()\n```",
		  "scikit-learn", "1.5.2" },
		{ "SciPy 1.13.1\n```python\nprint(scipy.stats.mode(np.ones(2)))\n```", "scipy",
		  "1.13.1" },
		{ "pandas : 2.2.3\n```python\nprint(pd.Series(np.ones(2)))\n```", "pandas",
		  "2.2.3" },
		{ "Keras 3.10.0\n```python\nprint(keras.ops.ones(2))\n```", "keras", "3.10.0" },
	};

	for (size_t i = 0; i < COUNT(reports); i++) {
		auto_issue struct issue issue = { .title = xstrdup("It crashes"),
						  .body = xstrdup(reports[i][0]) };
		CLEANUP(claim_clear) struct claim claim;

		claim_of_issue(&claim, &issue);
		assert_non_null(claim.subject);
		assert_string_equal(claim.subject->package, reports[i][1]);
		assert_non_null(map_get(&claim.versions, reports[i][1]));
		assert_string_equal(map_get(&claim.versions, reports[i][1]), reports[i][2]);
		assert_int_equal(claim.scripts[0].undefined.len, 0);
	}
}

TEST(a_users_file_adds_a_framework_and_amends_another)
{
	auto_strv struct strv modules = { 0 };

	assert_text(
		load("format = 1\n" MADE_UP "seed = rng.seed\nlauncher = \\bmadrun\\b\n"
		     "[torch]\nnames = pt\nrepository = fork/pytorch\n[mindspore]\nlauncher =\n",
		     NULL),
		"");
	strv_add_each(&modules, "numpy", "torchvision", "made_up", NULL);
	assert_ptr_equal(project_leading(&modules), project_called("made_up"));
	assert_string_equal(project_called("pt")->repository, "fork/pytorch");
	assert_ptr_equal(project_called("pytorch"), project_called("pt"));
	assert_true(pattern_matches(frameworks_pattern(WORDS_LAUNCHER), "madrun a.py"));
	assert_true(pattern_matches(frameworks_pattern(WORDS_LAUNCHER), "torchrun a.py"));
	assert_false(pattern_matches(frameworks_pattern(WORDS_LAUNCHER), "msrun a.py"));
	assert_contains(frameworks_python(), "\"seed\":\"rng.seed\"");
	assert_string_not_equal(frameworks_identity(), "");

	use_built_in();
	assert_null(project_of_module("made_up"));
	assert_false(pattern_matches(frameworks_pattern(WORDS_LAUNCHER), "madrun a.py"));
	assert_string_equal(frameworks_identity(), "");
}

TEST(a_users_file_means_the_same_however_it_was_saved)
{
	static const char *const saved[] = {
		"[torch]\nnames = 火炬\n", "\xef\xbb\xbf[torch]\r\nnames = 火炬\r\n",
		"[torch]\r\nnames = \xbb\xf0\xbe\xe6\r\n", /* GBK */
	};
	auto_free char *first = NULL;

	for (size_t i = 0; i < COUNT(saved); i++) {
		assert_text(load(saved[i], NULL), "");
		assert_ptr_equal(project_called("火炬"), project_of_module("torch"));
		if (!first)
			first = xstrdup(frameworks_identity());
		assert_string_equal(frameworks_identity(), first);
	}
	use_built_in();
}

TEST(needs_reach_the_guest_in_one_form)
{
	static const char *const refused[] = { "<2:",	     ": numpy",	      "2.4: numpy",
					       "<2,: numpy", "<2.*: numpy",   "<2: ./numpy",
					       "<2: a: b",   "*: numpy[all]", "<2>1: numpy" };

	assert_text(load(MADE_UP
			 "needs = six  wheel<1\n  >= 2, <3 :numpy<2\nbounds = ==1.*: scipy<1\n",
			 NULL),
		    "");
	assert_contains(frameworks_python(), "\"needs\":\"*: six wheel<1\\n>=2,<3: numpy<2\"");
	assert_contains(frameworks_python(), "\"bounds\":\"==1.*: scipy<1\"");
	use_built_in();
	for (size_t i = 0; i < COUNT(refused); i++) {
		auto_free char *text = xformat(MADE_UP "needs = %s\n", refused[i]);
		auto_error struct error err = { 0 };

		assert_int_equal(frameworks_check(text, "test", &err), -1);
		assert_contains(err.message, "cannot be a value of 'needs'");
	}
}

TEST(a_projects_file_brings_no_code_and_no_package)
{
	static const char *const refused[] = {
		"[evil]",
		"module = evil",
		"builds = evil",
		"needs = evil",
		"bounds = numpy<1",
		"seed = evil",
		"deterministic = evil()",
		"set-mode = evil()",
		"has-gpu = evil()",
		"import = import evil",
		"array-ones = evil()",
		"variables = AWS_.*",
		"account = alice",
		"missing-gpu = Error",
		"repository = evil/torch",
	};
	auto_free char *python = xstrdup(frameworks_python());

	for (size_t i = 0; i < COUNT(refused); i++) {
		auto_free char *text = xformat("[torch]\nnames = pt\n%s\n", refused[i]);
		auto_free char *why = load(MADE_UP, text);

		assert_contains(why, "frameworks.conf:3: only your own frameworks.conf may");
		assert_null(project_called("pt"));
		assert_non_null(project_of_module("made_up"));
	}
	assert_text(load(NULL, "[torch]\ntitle-prefix = [bug]\nform = code tried | ## Steps: #1\n"),
		    "");

	const struct issue_form *form = project_form(project_of_module("torchvision"));

	assert_string_equal(form->title_prefix, "[bug] ");
	assert_int_equal(form->count, 1);
	assert_string_equal(form->sections[0].heading, "## Steps: #1");
	assert_int_equal(form->sections[0].parts[1], FORM_TRIED);
	assert_string_equal(frameworks_python(), python);
	use_built_in();
}

TEST(a_fault_in_a_frameworks_file_is_refused_with_its_place)
{
	static const char *const bad[][2] = {
		{ "[torch]\n\nsede = x\n",
		  "f:3: unknown key 'sede' in [torch]; did you mean 'seed'?" },
		{ "[My_Net]\n", "f:1: 'My_Net' cannot name a project" },
		{ "[torch]\nseed = seed(1)\n", "f:2: 'seed(1)' cannot be a value of 'seed'" },
		{ "[torch]\nneeds = git+https://x\n", "f:2: 'git+https://x' cannot be a value" },
		{ "[torch]\nseed = a\nseed = b\n", "f:3: 'seed' takes one line" },
		{ "[torch]\nlauncher = (\n", "f:2: bad regular expression" },
		{ "[torch]\nmissing-gpu = no GPU|\n", "f:2: 'no GPU|' matches an empty text" },
		{ "[torch]\nlauncher = \\Qa\n", "f: the lines of 'launcher' do not go together" },
		{ "[torch]\nform = cod | # A\n", "f:2: 'cod' is not a part of an issue" },
		{ "[torch]\nform = # A\n", "f:2: expected 'PARTS | HEADING'" },
		{ "\n[a]\nkind = library\n", "f:2: [a]: it needs a 'repository'" },
		{ "[a]\nkind = toolkit\nrepository = a/b\nframework = numpy\n",
		  "must be the package of a framework" },
		{ "[a-b]\n", "f:1: [a-b]: it needs a 'module'" },
		{ MADE_UP "seed = s\nmodes = fast\n", "'modes' needs 'set-mode' too" },
		{ MADE_UP "has-gpu = 1\ngpu-eight = 8\n", "'has-gpu' needs 'seed' too" },
		{ MADE_UP "seed = s\nseed-module = other\n",
		  "'made_up.s' is not in the module 'other'" },
	};

	for (size_t i = 0; i < COUNT(bad); i++) {
		auto_error struct error err = { 0 };

		assert_int_equal(frameworks_check(bad[i][0], "f", &err), -1);
		assert_contains(err.message, bad[i][1]);
	}
}
