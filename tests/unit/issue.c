/* Reading an issue. The texts were written for these tests, in the shapes that real reports have.
 */
#include "unit.h"

#include "issue/claim.h"
#include "issue/links.h"
#include "issue/source.h"
#include "issue/vocabulary.h"

#define auto_claim CLEANUP(claim_clear)
#define CODE(text) "```python\n" text "\n```\n"
#define LOG(text) "```\n" text "\n```\n"
#define TORCH CODE("import torch\nprint(torch.ones(2))")
#define PADDLE CODE("import paddle\nprint(paddle.ones([2]))")

struct example {
	const char *title, *body, *wanted;
};

static void read_issue(struct claim *out, const char *title, const char *body, const char *comment)
{
	auto_issue struct issue issue = { .title = xstrdup(title), .body = xstrdup(body) };

	if (comment)
		strv_add(&issue.comments, comment);
	claim_of_issue(out, &issue);
}

static void check(const struct example *examples, size_t count,
		  char *(*describe)(const struct claim *))
{
	for (const struct example *one = examples; one < examples + count; one++) {
		auto_claim struct claim claim;

		read_issue(&claim, one->title, one->body, NULL);
		auto_free char *got = describe(&claim);

		if (!streq(got, one->wanted))
			fail_msg("%s\n%s\ngives:\n%s\nand not:\n%s", one->title, one->body, got,
				 one->wanted);
	}
}

static char *script_of(const struct claim *claim)
{
	static const char *const needs[] = { [DEFECT_NONE] = "",
					     [DEFECT_NO_CALL] = " needs call",
					     [DEFECT_INCOMPLETE] = " needs whole-script" };
	const struct script *script = claim->scripts;
	auto_free char *text = trimmed(str_text(&script->text)),
		       *names = strv_join(&script->undefined, ",");

	return xformat("%s%s%s%s", text, *names ? " lacks " : "", names, needs[script->defect]);
}

TEST(a_script_is_found_in_each_shape_and_repaired_only_mechanically)
{
	static const struct example examples[] = {
		{ "", "```bash\nimport torch\ntorch.ones(0).max()\n```",
		  "import torch\ntorch.ones(0).max()" },
		{ "",
		  "运行下面的代码：\nimport paddle\nx = paddle.ones（[2，3]）\nprint（'好，的'）\n就会出错。",
		  "import paddle\nx = paddle.ones([2,3])\nprint('好，的')" },
		{ "", CODE("x = np.ones(2)\nF.relu(torch.tensor(x))"),
		  "import numpy as np\nimport torch.nn.functional as F\nimport torch\nx = np.ones(2)\nF.relu(torch.tensor(x))" },
		{ "", CODE("import torch\nx = torch.ones(2)") "and then\n" CODE("x.view(3)"),
		  "import torch\nx = torch.ones(2)\nx.view(3)" },
		{ "", CODE("    import torch\n    if True:\n        torch.ones(1)"),
		  "import torch\nif True:\n    torch.ones(1)" },
		{ "",
		  LOG(">>> import torch\n>>> for i in (1, 2):\n...     x = torch.ones(i)\n...\n>>> x.sum()\ntensor(2.)"),
		  "import torch\nfor i in (1, 2):\n    x = torch.ones(i)\n\nprint(repr(x.sum()))" },
		{ "",
		  LOG("In [1]: import torch\n\nIn [2]: %time torch.ones(1)\n\nIn [3]: !rm -rf data"),
		  "import torch\ntorch.ones(1)\n# !rm -rf data" },
		{ "", LOG("$ python -c \"import torch; torch.ones(-1)\""),
		  "import torch; torch.ones(-1)" },
		{ "",
		  CODE("import torch\nx = torch.ones(1)\n1 / x\ntensor([1.], dtype=torch.float32)"),
		  "import torch\nx = torch.ones(1)\nprint(repr(1 / x))" },
		{ "", CODE("import torch\nmodel(torch.ones(batch))"),
		  "import torch\nmodel(torch.ones(batch)) lacks model,batch" },
		{ "", CODE("import torch\ndef f(x):\n    return torch.abs(x)"),
		  "import torch\ndef f(x):\n    return torch.abs(x) needs call" },
		{ "", CODE("import torch\nx = ...\ntorch.abs(x)"),
		  "import torch\nx = ...\ntorch.abs(x) needs whole-script" },
		{ "",
		  "This works:\n" CODE("import torch\ntorch.ones(1)") "This fails:\n" CODE(
			  "import torch\ntorch.ones(-1)"),
		  "import torch\ntorch.ones(-1)" },
		{ "", CODE("# /// script\n# dependencies = ['x']\n# ///\nimport os\nos.abort()"),
		  "# script\n# dependencies = ['x']\n# ///\nimport os\nos.abort()" },
		{ "",
		  LOG("Traceback (most recent call last):\n  File \"a.py\", line 3, in <module>\n    loss.backward()\nRuntimeError: no"),
		  "" },
		{ "", CODE("s = \"\"\"\n>>> hello\n\"\"\"\nprint(s)"),
		  "s = \"\"\"\n>>> hello\n\"\"\"\nprint(s)" },
		{ "", LOG("pip install torch\npython train.py --lr 0.1"), "" },
		{ "", "<!-- " CODE("import os\nos.abort()") " -->", "" },
	};

	check(examples, COUNT(examples), script_of);
}

/* Each candidate in order, with the names of its files. */
static char *candidates_of(const struct claim *claim)
{
	auto_strv struct strv all = { 0 };

	for (size_t i = 0; i < claim->script_count; i++) {
		const struct script *script = &claim->scripts[i];
		struct str text = { 0 };

		str_add_text(&text, script->text.data);
		map_foreach(name, &script->files)
			str_add_format(&text, "+%s ", name);
		strv_foreach(name, &script->undefined)
			str_add_format(&text, "?%s ", *name);
		if (script->is_reference)
			str_add_text(&text, "reference ");
		strv_add_owned(&all, str_take(&text));
	}
	return strv_join(&all, "| ");
}

TEST(code_in_quotations_and_sentences_is_proposed)
{
	static const struct example examples[] = {
		{ "", "See:\n> import torch\n> if 1:\n>     torch.ones(-1)  # here\n\nThanks",
		  "import torch\nif 1:\n    torch.ones(-1)  # here\n" },
		{ "", "> >>> import os\n> >>> os.sep\n> '/'", "import os\nprint(repr(os.sep))\n" },
		{ "", "先`import parl`，再写`class A(parl.Agent)`就不行了",
		  "import parl\nclass A(parl.Agent): pass\n" },
		{ "", "`torch.flip(x, [3])` with `dim=2` fails if `x = torch.ones(2)`.",
		  "import torch\nx = torch.ones(2)\nprint(repr(torch.flip(x, [3])))\n" },
		{ "", "Both `np.ones(-1)` and np.eye(2).sum(5) die, as does `np.sum(a, axis=0)`.",
		  "import numpy as np\nprint(repr(np.ones(-1)))\nprint(repr(np.eye(2).sum(5)))\n"
		  "| import numpy as np\nprint(repr(np.eye(2).sum(5)))\n" },
		{ "", "### Demo\nf = Taskflow(\n    'ner',\n  home=HOME)\n",
		  "from paddlenlp import Taskflow\nf = Taskflow(\n    'ner',\n  home=HOME)\n?HOME " },
		{ "import paddle 就报错", "如题", "import paddle\n" },
		{ "", CODE("import os\nx = {}") "Then `x['a']` fails.\n`x.get(1)` works.",
		  "import os\nx = {}\n| import os\nx = {}\nx['a']\n" },
		{ "", CODE("import os\ndef f(n):\n    os.read(n, 1)") "Call `f(9)`.",
		  "import os\ndef f(n):\n    os.read(n, 1)\nf(9)\n| import os\ndef f(n):\n    os.read(n, 1)\n" },
		/* What only names a function, or is compared with, or is quoted by a traceback. */
		{ "",
		  "`torch.abs()`, `torch.sum(input, dim=0)`, `torch.cat(..., 1)`. I import data.",
		  "" },
		{ "", TORCH "`np.ones(2)` gives another.", "import torch\nprint(torch.ones(2))\n" },
		{ "", "  File \"a.py\", line 3, in f\n    y = torch.ones(2)\nKeyError: 1", "" },
	};

	check(examples, COUNT(examples), candidates_of);
}

TEST(what_is_only_defined_is_called)
{
	static const struct example examples[] = {
		{ "", CODE("def f(n: int = 1, *a):\n    os.abort()"),
		  "import os\ndef f(n: int = 1, *a):\n    os.abort()\nf()\n" },
		{ "", CODE("import os\ndef f(a, b=1):\n    pass"),
		  "import os\ndef f(a, b=1):\n    pass\n" },
		{ "", CODE("import os\n@pytest.fixture\ndef f():\n    pass"),
		  "import pytest\nimport os\n@pytest.fixture\ndef f():\n    pass\n" },
		{ "", CODE("def f():\n    os.stat(path)"),
		  "import os\ndef f():\n    os.stat(path)\nf()\n?path " },
		{ "", CODE("class T(TestCase):\n    def test(self):\n        pass"),
		  "from unittest import TestCase\nimport unittest\nclass T(TestCase):\n    def test(self):\n        pass\nunittest.main()\n" },
		{ "", CODE("def test_a(self):\n    self.fail()"),
		  "import unittest\ndef test_a(self):\n    self.fail()\ntest_a(unittest.TestCase())\n" },
		{ "", CODE("def f():\n    pass\nprint(1)"),
		  "def f():\n    pass\nprint(1)\n| def f():\n    pass\nprint(1)\nf()\n" },
	};

	check(examples, COUNT(examples), candidates_of);
}

#define MODULE CODE("import torch\ndef f(x):\n    return x")

TEST(named_files_go_beside_the_script_that_needs_them)
{
	static const struct example examples[] = {
		{ "", "`net.py`:\n" MODULE "**main.py**\n" CODE("from net import f\nf(1)"),
		  "from net import f\nf(1)\n+net.py " },
		{ "",
		  CODE("# run.py\nimport a\na.f()\n# a.py\nfrom p import b\n# file: p/b.py\nx = 1"),
		  "# run.py\nimport a\na.f()\n+a.py +p/b.py " },
		{ "", "a.csv:\n" LOG("x,y\n1,2") CODE("print(open('a.csv').read())"),
		  "print(open('a.csv').read())\n+a.csv " },
		{ "",
		  CODE("print(open('a.csv').read())") "It fails for a.csv:\n" LOG("KeyError: 1"),
		  "print(open('a.csv').read())\n" },
		{ "",
		  "../a.csv:\n" LOG("1") "/b.csv:\n" LOG("1")
			  CODE("print(open('../a.csv'), open('/b.csv'))"),
		  "print(open('../a.csv'), open('/b.csv'))\n" },
		{ "",
		  CODE("import torch.nn\nprint(1)") "In torch/nn.py:\n" CODE("def g(x):\n    pass"),
		  "import torch.nn\nprint(1)\n" },
	};
	auto_claim struct claim claim;

	check(examples, COUNT(examples), candidates_of);
	read_issue(&claim, "", examples[0].body, NULL);
	assert_string_equal(claim.subject->module, "torch");
	assert_string_equal(map_get(&claim.scripts[0].files, "net.py"),
			    "import torch\ndef f(x):\n    return x\n");
}

TEST(the_subjects_script_comes_before_the_one_it_is_compared_with)
{
	static const char wanted[] =
		"import paddle\nprint(paddle.ones([2]))\n| import torch\nprint(torch.ones(2))\nreference ";
	static const struct example examples[] = {
		{ "Paddle gives other ones", TORCH PADDLE, wanted },
		{ "Differs from PyTorch", "Mine is paddle.\n" TORCH PADDLE, wanted },
		{ "torch 是对的", "### bug描述 Describe the Bug\n" TORCH PADDLE, wanted },
	};

	check(examples, COUNT(examples), candidates_of);
}

TEST(a_transcript_keeps_its_last_value_only_if_it_is_used)
{
	static const struct example examples[] = {
		{ "", LOG(">>> abs(-2)\n2\n>>> _ + 1\n3"),
		  "_ = abs(-2)\nprint(repr(_))\n_ = _ + 1\nprint(repr(_))\n" },
		{ "", LOG(">>> _, a = 1, 2\n>>> [a for _ in 'x']\n[2]"),
		  "_, a = 1, 2\nprint(repr([a for _ in 'x']))\n" },
	};

	check(examples, COUNT(examples), candidates_of);
}

TEST(the_reporters_newest_script_wins_if_it_stands_alone)
{
	auto_claim struct claim whole, fragment;

	read_issue(&whole, "", TORCH, "Shorter:\n" CODE("import torch\ntorch.ones(-1)"));
	assert_text(script_of(&whole), "import torch\ntorch.ones(-1)");
	read_issue(&fragment, "", TORCH, "It is in\n" CODE("self.head(features)"));
	assert_text(script_of(&fragment), "import torch\nprint(torch.ones(2))");
}

static char *list_versions(const struct map *versions)
{
	auto_strv struct strv pairs = { 0 };

	map_foreach(package, versions)
		strv_add_owned(&pairs, xformat("%s:%s", package, map_get(versions, package)));
	strv_sort(&pairs, strcmp);
	return strv_join(&pairs, ",");
}

static char *versions_of(const struct claim *claim)
{
	auto_free char *bad = list_versions(&claim->versions),
		       *good = list_versions(&claim->good_versions);

	return xformat("%s {%s} {%s} %s%s", claim->subject ? claim->subject->module : "-", bad,
		       good, claim->python ? claim->python : "-",
		       claim->has_rival_version ? " unsure" : "");
}

TEST(versions_come_from_dumps_lists_and_prose_and_not_from_decoys)
{
	static const struct example examples[] = {
		{ "",
		  TORCH
		  "PyTorch version: 2.3.0+cu121\nCUDA used to build PyTorch: 12.1\nPython version: 3.10.4 (main)\n[pip3] numpy==1.26.1",
		  "torch {numpy:1.26.1,torch:2.3.0} {} 3.10.4" },
		{ "", PADDLE "paddle版本：3.0.0-rc1，python 3.9",
		  "paddle {paddlepaddle:3.0.0rc1} {} 3.9" },
		{ "", PADDLE "paddlepaddle-gpu   2.4.1.post112",
		  "paddle {paddlepaddle:2.4.1} {} -" },
		{ "", PADDLE "paddle 2.5没有这个问题，paddle2.6.1 会报错",
		  "paddle {paddlepaddle:2.6.1} {paddlepaddle:2.5} -" },
		{ "Crash on 2.2.0", TORCH "It worked in 2.1.2.",
		  "torch {torch:2.2.0} {torch:2.1.2} -" },
		{ "", TORCH "After upgrading from torch 2.0.1 to 2.1.0 it fails.",
		  "torch {torch:2.1.0} {torch:2.0.1} -" },
		{ "",
		  TORCH "torch 2.2.1 is broken.\n\n**Working version:**\nPyTorch version: 2.1.0",
		  "torch {torch:2.2.1} {torch:2.1.0} -" },
		{ "Differs from PyTorch",
		  "- **MindSpore version (source or binary)**: 2.3.1\n- **Python version (e.g., Python 3.7.5)**: 3.9.2",
		  "mindspore {mindspore:2.3.1} {} 3.9.2" },
		{ "",
		  TORCH
		  "The docs for torch 2.0.1 allow it. I'm on 2.1.2. Python 3.9. It works for my colleague.",
		  "torch {torch:2.1.2} {} 3.9" },
		{ "", PADDLE "以前 paddle 2.5.2 是好的，现在用的是 paddle 2.6.1",
		  "paddle {paddlepaddle:2.6.1} {paddlepaddle:2.5.2} -" },
		{ "", TORCH "Going back to torch 2.0.1 did not help. I am on torch 2.1.2.",
		  "torch {torch:2.1.2} {} -" },
		{ "", TORCH "Workaround: pip install torch==2.0.1. My version is torch 2.1.2.",
		  "torch {torch:2.1.2} {torch:2.0.1} -" },
		{ "", TORCH "A friend has torch 2.0.1. The server has torch 2.1.2.",
		  "torch {torch:2.0.1} {} - unsure" },
		{ "", "paddleocr3.0", "paddle {paddleocr:3.0} {} -" },
		{ "", "**parl版本:2.2.1**", "paddle {parl:2.2.1} {} -" },
		{ "", "**paddle-gpu版本**:2.6.1,conda\n\n把paddle退回2.5就好了",
		  "paddle {paddlepaddle:2.6.1} {paddlepaddle:2.5} -" },
		{ "", LOG("paddlenlp     3.0.0b4"), "paddle {paddlenlp:3.0.0b4} {} -" },
		{ "", TORCH "| PyTorch | Python | CUDA |\n|---|---|---|\n| 2.3 | 3.10 | 12.1 |",
		  "torch {torch:2.3} {} 3.10" },
		{ "", TORCH "| Package | Version |\n|-|-|\n| torch | 2.3 |\n| gcc | 1.2.0 |",
		  "torch {torch:2.3} {} -" },
		{ "", TORCH "version | result\n--|--\n2.0.1 | ✅\n2.1.0 | ❌",
		  "torch {torch:2.1.0} {torch:2.0.1} -" },
		{ "", TORCH "| torch | Reproduces? |\n|-|-|\n| 2.1 | yes |\n| 2.0 | no |",
		  "torch {torch:2.1} {torch:2.0} -" },
		{ "",
		  PADDLE "| | 2.5.2 | 2.6.1 |\n|-|-|-|\n| a | 正常 | 正常 |\n| b | 正常 | 报错 |",
		  "paddle {paddlepaddle:2.6.1} {paddlepaddle:2.5.2} -" },
		{ "", TORCH "| | Working | Broken |\n|-|-|-|\n| torch | 2.0.1 | 2.1.0 |",
		  "torch {torch:2.1.0} {torch:2.0.1} -" },
		{ "", TORCH "| x | torch | numpy |\n|-|-|-|\n| 1.5 | 2.25 | 2.5 |",
		  "torch {} {} -" },
		{ "", TORCH "PyTorch\u00a0version:\u30002.3.1", "torch {torch:2.3.1} {} -" },
		{ "", TORCH "It is in envs/pytorch-3.11/lib.", "torch {} {} -" },
		{ "", TORCH "The loss is 2.5 with CUDA 11.8 on Ubuntu 22.04; it needs torch>=1.0.",
		  "torch {} {} -" },
	};

	check(examples, COUNT(examples), versions_of);
}

static char *symptom_of(const struct claim *claim)
{
	auto_strv struct strv words = { 0 };
	auto_free char *seen = claim_seen_output(claim);

	strv_add(&words, claim->symptom ? symptom_name(claim->symptom) : "none");
	if (seen && !claim_names_failure(claim))
		strv_add(&words, seen);
	else if (!claim->expect.regexes.len)
		expectation_describe(&words, &claim->expect);
	if (claim->wants_error)
		strv_add(&words, "wants an error");
	if (claim->sometimes)
		strv_add(&words, "sometimes");
	return strv_join(&words, "; ");
}

TEST(a_symptom_is_what_is_said_to_happen_and_not_what_should)
{
	static const struct example examples[] = {
		{ "",
		  TORCH LOG(
			  "Traceback (most recent call last):\n  File \"a.py\", line 2, in <module>\nValueError: odd"),
		  "exception; ValueError: odd" },
		{ "", CODE("import torch\ntorch.ones(1)\n# RuntimeError: it went wrong"),
		  "exception; RuntimeError: it went wrong" },
		{ "",
		  TORCH
		  "I get Traceback (most recent call last): File \"a.py\", line 2, in <module> torch.ones(2) ValueError: odd",
		  "exception; ValueError: odd" },
		{ "",
		  CODE("import torch\ntorch.ones(2)\n{\n\t\"name\": \"KeyError\",\n\t\"message\": \"\\\"a\\\"\",\n"
		       "\t\"stack\": \"KeyError Traceback (most recent call last)\\nCell In[1], line 2\\n\\nKeyError: \\\"a\\\"\"\n}"),
		  "exception; KeyError: \"a\"" },
		{ "", TORCH "It was fine with 2.0.\n" LOG("ValueError: odd"),
		  "exception; ValueError: odd" },
		{ "", TORCH "On a GPU it correctly raises\n" LOG("ValueError: odd"), "error" },
		{ "Segfault in ones", TORCH "It should raise a ValueError.",
		  "signal; SIGSEGV; wants an error" },
		{ "", PADDLE "偶尔会卡住", "hang; a hang; sometimes" },
		{ "", TORCH "There is no error. After ten minutes there is no response.",
		  "hang; a hang" },
		{ "", TORCH "### Versions\nVulnerability Tsx async abort:  Not affected", "none" },
		{ "", TORCH "It does not hang or crash.", "none" },
		{ "ones gives NaN", TORCH, "nan; NaN" },
		{ "Gives 0 for NaN",
		  CODE("import torch\nprint(torch.tensor(float('nan')).sign())") LOG("tensor(0.)"),
		  "output; 0" },
		{ "Wrong sum",
		  TORCH "Actual:\n" LOG("tensor([1., 0.])") "Expected:\n" LOG("tensor([1., 1.])"),
		  "output; tensor([1., 0.])" },
		{ "结果不对", PADDLE "输出：\nTensor(shape=[2],\n  [1., 0.])\n\n用的是 3.0",
		  "output; Tensor(shape=[2],\n  [1., 0.])" },
		{ "结果全为0",
		  CODE("import paddle\nprint(paddle.ones([2]).tolist())\n# 输出结果：[0.0, 0.0]"),
		  "output; 0" },
		{ "Wrong sum",
		  TORCH "I am stuck, and it will crash my training.\n\nActual: tensor(4)",
		  "output; tensor(4)" },
		{ "Wrong", LOG(">>> round(3.5)\n4") "This is what I expect, but I get three.",
		  "output" },
		{ "", TORCH "It throws an error, see the picture.", "error" },
	};

	check(examples, COUNT(examples), symptom_of);
}

static char *device_of(const struct claim *claim)
{
	return xformat("%s%s%s", claim->hardware ? device_name(claim->hardware) : "-",
		       claim->needs_device ? " only" : "", claim->language == CHINESE ? " zh" : "");
}

TEST(a_device_counts_only_if_the_bug_may_need_it)
{
	static const struct example examples[] = {
		{ "", TORCH "Is CUDA available: True\nGPU 0: Tesla T4", "-" },
		{ "", CODE("import torch\ntorch.ones(1).cuda()"), "gpu only" },
		{ "", CODE("import torch\ntorch.ones(1, device='mps')"), "MPS only" },
		{ "", PADDLE "装的是 paddlepaddle-gpu", "gpu zh" },
		{ "", PADDLE LOG("0  void phi::AbsKernel<float, phi::GPUContext>()"), "gpu" },
		{ "", "### bug描述 Describe the Bug\nIt fails on the CPU only.\n" PADDLE, "cpu" },
		{ "", PADDLE "It works on GPU.", "-" },
		{ "", PADDLE "It does not work on GPU.", "gpu" },
		{ "", "mindspore\n> `/device ascend`\n> `/device gpu`\n> `/device cpu`", "-" },
	};

	check(examples, COUNT(examples), device_of);
}

static char *trigger_of(const struct claim *claim)
{
	return xstrdup(claim->has_outside_trigger ? "outside" : "inside");
}

TEST(a_script_that_may_need_an_edit_or_an_argument_is_known_for_that)
{
	static const struct example examples[] = {
		{ "",
		  CODE("import os\nd = 1\nprint(1 / d)") "Here `1 / d` fails, as does `os.getpid(1)`.",
		  "inside" },
		{ "", CODE("import os\nd = 1\nprint(1 / d)") "With `d = 0` it fails.", "outside" },
		{ "", CODE("import os\nx = {}") "And then `x['a']` fails.", "outside" },
		{ "", CODE("import os\nx = {}") "然后调用 os.stat(len(x)) 就报错", "outside" },
		{ "",
		  CODE("import os\nx = {}\nos.stat(x)") "调用 os.stat(x) 就报错，os.stat() 也是",
		  "inside" },
		{ "", "This works:\n" TORCH, "outside" },
		{ "", CODE("import sys\nprint(sys.argv)"), "outside" },
		{ "", TORCH LOG("$ FLAGS_x=0 python a.py"), "outside" },
		{ "", CODE("import os\n# uncomment to see it\n# os.abort()\nprint(1)"), "outside" },
		{ "", CODE("def main():\n    1 / 0\nprint(1)"), "outside" },
	};

	check(examples, COUNT(examples), trigger_of);
}

TEST(an_operand_is_an_issue_a_repository_or_a_file)
{
	static const char *const cases[][2] = {
		{ "a/b#12", "a/b 12" },
		{ "a/b.js", "a/b.js 0" },
		{ "https://github.com/a/b/issues/7#issuecomment-1", "a/b 7" },
		{ "github.com/a/b/", "a/b 0" },
		{ "bugs/12.md", "- 0" },
		{ "a/..#1", "- 0" },
		{ "tests/unit", "- 0" },
		{ "https://github.com/a/b/pull/7", "refused" },
		{ "a/b#0", "refused" },
		{ "https://github.com/a/b/issues?q=label:bug", "refused" },
	};

	for (size_t i = 0; i < COUNT(cases); i++) {
		CLEANUP(source_clear) struct source source;
		auto_error struct error err = { 0 };
		int result = source_parse(&source, cases[i][0], &err);

		assert_text(result < 0
				    ? xstrdup("refused")
				    : xformat("%s %d", source.repository ? source.repository : "-",
					      (int)source.number),
			    cases[i][1]);
	}
}

TEST(each_expression_of_the_vocabulary_compiles_and_needs_some_text)
{
	for (enum words words = 0; words < VOCABULARY_SIZE; words++) {
		CLEANUP(pattern_clear) struct pattern compiled = { 0 };
		auto_error struct error err = { 0 };
		const char *source = vocabulary(words)->source;

		if (pattern_compile(&compiled, source, &err) < 0)
			fail_msg("%s", err.message);
		/* A stray '|' would match everywhere. */
		if (words != SAYS_NOT_COMMON_ENGLISH && pattern_matches(&compiled, "~"))
			fail_msg("%s matches anything", source);
	}
}

TEST(a_repair_is_translated_with_its_detail)
{
	assert_text(repair_text(ENGLISH, "added the missing 'import os'"),
		    "added the missing 'import os'");
	assert_text(repair_text(CHINESE, "added the missing 'import os'"),
		    "补上了缺少的 'import os'");
	assert_text(repair_text(CHINESE, "joined several blocks of code"), "合并了多段代码");
}

TEST(front_matter_gives_the_day_and_the_title)
{
	static const char *const cases[][2] = {
		{ "---\ndate: 2024-02-29 # leap\n---\n# Odd\nBody", "2024-02-29|Odd|Body" },
		{ "---\ntitle: 'Odd'\nlabels:\n- bug\ncreated: \"2023-01-02T03:04:05Z\"\n---\nBody",
		  "2023-01-02|Odd|Body" },
		{ "---\ndate: 2023-02-29\n---\nBody", "refused" },
		{ "---\nA rule.\ndate: 2023-01-02\n---\n",
		  "-||---\nA rule.\ndate: 2023-01-02\n---\n" },
	};

	for (size_t i = 0; i < COUNT(cases); i++) {
		auto_issue struct issue issue = { 0 };
		auto_error struct error err = { 0 };
		auto_str struct str text = { 0 };

		str_add_text(&text, cases[i][0]);
		if (issue_from_markdown(&issue, &text, &err) < 0)
			assert_string_equal("refused", cases[i][1]);
		else
			assert_text(xformat("%s|%s|%s", issue.day ? issue.day : "-", issue.title,
					    issue.body),
				    cases[i][1]);
	}
}

TEST(pictures_and_attachments_are_told_from_other_links)
{
	static const char text[] =
		"![a](one \"title\") <img width=\"9\" src=\"two?a=1&amp;b=2\"> [shot](three.PNG) ![](badge.svg)\n"
		"<!-- ![](example.png) [a](example.py) --> layers[0](x.log)\n"
		"[a.py](https://h/files/1/a.py) https://h/o/r/files/2/b.log. [c](c.zip?raw=1) [d](d.pyc)\n"
		"[source](https://h/o/r/blob/main/e.py#L3) wget https://h/data.zip";
	auto_strv struct strv pictures = { 0 }, attachments = { 0 };

	links_to_pictures(&pictures, text);
	links_to_attachments(&attachments, text);
	assert_text(strv_join(&pictures, " "), "one two?a=1&b=2 three.PNG");
	assert_text(strv_join(&attachments, " "),
		    "https://h/files/1/a.py https://h/o/r/files/2/b.log c.zip?raw=1");
}

TEST(only_githubs_own_hosts_may_be_asked_for_a_file)
{
	static const char *const allowed[] = {
		"https://GitHub.com/user-attachments/assets/1",
		"https://user-images.githubusercontent.com/1/a.png",
		"https://github-production-user-asset-6210df.s3.amazonaws.com/1",
	};
	static const char *const refused[] = {
		"http://github.com/a",
		"https://github.com:8443/a",
		"https://github.com.example.org/a",
		"https://github.com@example.org/a",
		"https://me@github.com/a",
		"https://notgithubusercontent.com/a",
		"https://github-production-user-asset-1.s3.amazonaws.com/1",
		"file:///etc/hosts",
	};
	CLEANUP(downloader_close) struct downloader public, own;

	downloader_open(&public, "https://api.github.com/", false, -1);
	downloader_open(&own, "https://code.example.org/api/v3", false, -1);
	for (size_t i = 0; i < COUNT(allowed); i++)
		assert_true(downloader_allows(&public, allowed[i]) &&
			    !downloader_allows(&own, allowed[i]));
	for (size_t i = 0; i < COUNT(refused); i++)
		assert_false(downloader_allows(&public, refused[i]));
	assert_true(downloader_allows(&own, "https://code.example.org/storage/1"));
}

TEST(an_attachment_reads_as_if_it_were_pasted)
{
	auto_str struct str bytes = { 0 }, markdown = { 0 };
	auto_error struct error err = { 0 };
	auto_claim struct claim claim;

	str_add_text(&bytes, "import os\r\nos.stat(\"\"\"\r\n~~~~\r\n\"\"\")");
	assert_int_equal(attachment_to_markdown(&markdown, "a.py.txt", &bytes, &err), 0);
	str_truncate(&bytes, 0);
	while (bytes.len < 2 * MIB)
		str_add_text(&bytes, "still going\n");
	str_add_text(&bytes, "KeyError: 'the end'\n");
	assert_int_equal(attachment_to_markdown(&markdown, "a.log", &bytes, &err), 0);
	assert_true(markdown.len < 200 * KIB && strstr(markdown.data, "'the end'"));
	read_issue(&claim, "", markdown.data, NULL);
	assert_text(script_of(&claim), "import os\nos.stat(\"\"\"\n~~~~\n\"\"\")");
	assert_int_equal(attachment_to_markdown(&markdown, "a.py", &bytes, &err), -1);
}
