/* Each file of tests/logs starts with the failure that it shows and that failure's innermost
 * function. */
#include "unit.h"

#include "base/file.h"
#include "base/pattern.h"
#include "verdict/log.h"
#include "verdict/scan.h"

#define LOGS "tests/logs"

static int read_log(struct signatures *out, const char *text, struct error *err)
{
	const struct str log = { .data = (char *)text, .len = strlen(text) };

	return log_read_failures(out, &log, err);
}

static void check_each_log(const char *pattern, const char *replacement)
{
	auto_error struct error err = { 0 };
	auto_strv struct strv names = { 0 };
	CLEANUP(pattern_clear) struct pattern change = { 0 };

	assert_int_equal(list_folder(&names, LOGS, &err), 0);
	assert_int_equal(pattern_compile(&change, pattern, &err), 0);
	assert_true(names.len > 20);
	strv_foreach(name, &names) {
		auto_free char *path = path_join(LOGS, *name);
		auto_signatures struct signatures found = { 0 };
		auto_str struct str file = { 0 };

		assert_int_equal(file_read(&file, path, MIB, &err), 0);

		char *body = strstr(file.data, "\n\n");
		*body = '\0';

		auto_free char *log = pattern_replace(&change, body + 2, replacement);
		if (read_log(&found, log, &err) < 0)
			fail_msg("%s: %s", path, err.message);

		const struct frame *frame = signature_innermost(signatures_final(&found));
		auto_free char *summary = signature_summary(signatures_final(&found));
		assert_text(xformat("failure: %s\nin: %s", summary, frame ? frame->function : ""),
			    file.data);
	}
}

TEST(logs_of_every_format_give_their_failure)
{
	check_each_log("\\A", "");
}

TEST(logs_give_the_same_with_crlf_blank_lines_and_trailing_spaces)
{
	check_each_log("\n", "  \r\n\r\n");
}

TEST(logs_give_the_same_when_quoted_indented_or_stamped)
{
	check_each_log("^", "> ");
	check_each_log("^", "    ");
	check_each_log("^", "2026-01-31T12:00:00.1234567Z ");
}

TEST(a_log_with_no_failure_or_an_interrupt_is_refused)
{
	auto_signatures struct signatures found = { 0 };
	auto_error struct error err = { 0 };

	assert_int_equal(
		read_log(&found, "loss: 0.1\nError: 0.02\nthe worker was killed early\n", &err),
		-1);
	assert_int_equal(
		read_log(
			&found,
			"Traceback (most recent call last):\n  File \"a\", line 1, in f\nKeyboardInterrupt\n",
			&err),
		-1);
	assert_contains(err.advice, "--expect-hang");
}

static enum likeness compare(const char *wanted, const char *seen)
{
	auto_signatures struct signatures a = { 0 }, b = { 0 };
	auto_error struct error err = { 0 };

	if (read_log(&a, wanted, &err) < 0)
		fail_msg("no failure in: %s", wanted);
	scan_text(&b, seen, NULL, NULL);
	return signature_compare(signatures_final(&a), signatures_final(&b));
}

TEST(messages_are_compared_without_what_varies_between_machines)
{
	static const struct {
		enum likeness likeness;
		const char *wanted, *seen;
	} cases[] = {
		{ SAME, "OSError: no 'C:\\\\My Files\\\\a.h'", "OSError: no '/opt/x/a.h'" },
		{ SAME, "OSError: cannot load /home/u/lib/a.so: bad",
		  "OSError: cannot load /opt/conda/a.so: bad" },
		{ SAME, "OSError: at csrc/ops/a.cpp:12", "OSError: at ..\\ops\\a.cpp:99" },
		{ SAME, "TypeError: <A at 0x7f00deadbeef> at 2024-01-02 03:04:05",
		  "TypeError: <A at 0x55aa00112233> at 2026-11-12 13:14:15" },
		{ SAME, "AttributeError: no 'a'. Did you mean: 'b'?", "AttributeError: no 'a'" },
		{ SAME, "TypeError: Net.__init__() missing 1 argument",
		  "TypeError: __init__() missing 1 argument" },
		{ SAME, "ValueError: (InvalidArgument) bad (at ..\\paddle\\a.cc:118)",
		  "ValueError: InvalidArgumentError: bad (at /paddle/b.cc:116)" },
		{ SAME, "RuntimeError: worker (pid 12) is kil\nled by signal",
		  "RuntimeError: worker (pid 9876) is killed by signal" },
		{ SAME, "numpy.AxisError: axis 1", "numpy.exceptions.AxisError: axis 1" },
		{ ALIKE_BUT_NUMBERS, "ValueError: shapes (2,3) and (4,5)",
		  "ValueError: shapes (2,3) and (3,5)" },
		{ ALIKE_BUT_NUMBERS, "ValueError: ratio 1/2", "ValueError: ratio 3/2" },
		{ UNLIKE, "OSError: no '/x/a.h'", "OSError: no '/x/b.h'" },
		{ UNLIKE, "KeyError: 'conv1/weight'", "KeyError: 'fc/weight'" },
		{ SAME, "报错：ValueError: bad [2] 请问这是什么原因？", "ValueError: bad [2]" },
		{ SAME, "**ValueError: bad**", "ValueError: bad" },
		{ SAME, "ValueError: cannot load C:\\Users\\Zhang San\\m.pdparams",
		  "ValueError: cannot load /workspace/m.pdparams" },
		{ SAME, "ZeroDivisionError: float division by zero",
		  "ZeroDivisionError: division by zero" },
		{ SAME, "进程已结束，退出代码为 -1073741819 (0xC0000005)", "Segmentation fault" },
		{ UNLIKE, "ValueError: bad", "TypeError: bad" },
		{ UNLIKE, "RuntimeError: Errors in Net:\n\tsize mismatch",
		  "RuntimeError: Errors in Net:\n\tMissing key" },
		{ UNLIKE, "ValueError: bad", "ValueError: bad axis" },
		{ UNLIKE, "Segmentation fault", "Aborted" },
	};

	for (size_t i = 0; i < COUNT(cases); i++)
		if (compare(cases[i].wanted, cases[i].seen) != cases[i].likeness)
			fail_msg("'%s' against '%s'", cases[i].wanted, cases[i].seen);
}

TEST(measured_numbers_and_the_order_of_sets_do_not_tell_failures_apart)
{
	static const struct {
		enum likeness likeness;
		const char *wanted, *seen;
	} cases[] = {
		{ SAME, "max diff 0.00119", "max diff 3.1e-03" },
		{ SAME, "got [ 0.25 -1.    3.5 ]", "got [0.5 2.  3.25]" },
		{ SAME, "loss 7.25 at step 37 after 1203 ms", "loss 9.5 at step 41 after 88 ms" },
		{ SAME, "Mismatched elements: 3 / 100 (3%)",
		  "Mismatched elements: 12 / 100 (12%)" },
		{ SAME, "unknown keys {'a', 'b, c', 'd'}", "unknown keys {'d', 'a', 'b, c'}" },
		{ SAME, "mixed {lib.half, lib.float32}", "mixed {lib.float32, lib.half}" },
		{ SAME, "{'x': {('a', 1), ('b', 2)}, 'y': 0}",
		  "{'y': 0, 'x': {('b', 2), ('a', 1)}}" },
		{ SAME, "\"['b', 'a'] not in index\"", "\"['a', 'b'] not in index\"" },
		{ SAME, "can't find \"b\", \"a\" here", "can't find \"a\", \"b\" here" },
		{ UNLIKE, "unknown keys {'a', 'b'}", "unknown keys {'a', 'c'}" },
		{ UNLIKE, "dims ('x', 'y')", "dims ('y', 'x')" },
		{ UNLIKE, "{'a': 'x', 'b': 'y'}", "{'a': 'y', 'b': 'x'}" },
		{ UNLIKE, "max diff 0.5", "max diff nan" },
		{ UNLIKE, "got float32", "got float64" },
		{ ALIKE_BUT_NUMBERS, "max diff 4.5", "max diff 1.2e-07" },
		{ ALIKE_BUT_NUMBERS, "std is 0.0", "std is 0.5" },
		{ ALIKE_BUT_NUMBERS, "sizes {2, 3}", "sizes {3, 2}" },
		{ ALIKE_BUT_NUMBERS, "shape [2, 3] at 0.5", "shape [2, 3, 1] at 0.6" },
		{ ALIKE_BUT_NUMBERS, "index 5 is out of bounds.", "index 6 is out of bounds." },
		{ ALIKE_BUT_NUMBERS, "got 3. Try again", "got 4. Try again" },
		{ ALIKE_BUT_NUMBERS, "error code 700", "error code 719" },
		{ ALIKE_BUT_NUMBERS, "needs CUDA 11.8", "needs CUDA 12.1" },
		{ ALIKE_BUT_NUMBERS, "found 1.2.3", "found 1.2.4" },
		{ ALIKE_BUT_NUMBERS, "no layers.0.1.weight", "no layers.0.2.weight" },
		{ ALIKE_BUT_NUMBERS, "not within rtol=1e-07", "not within rtol=1e-05" },
	};

	for (size_t i = 0; i < COUNT(cases); i++) {
		auto_free char *wanted = xformat("ValueError: %s", cases[i].wanted);
		auto_free char *seen = xformat("ValueError: %s", cases[i].seen);

		if (compare(wanted, seen) != cases[i].likeness)
			fail_msg("'%s' against '%s'", wanted, seen);
	}
}

static void check_joined(const char *log, const char *other)
{
	static const char *const joins[][2] = { { "\\n", " " }, { "\\s+", " " }, { "\\n", "" } };

	for (size_t i = 0; i < COUNT(joins); i++) {
		CLEANUP(pattern_clear) struct pattern breaks = { .source = joins[i][0] };
		auto_free char *line = pattern_replace(&breaks, log, joins[i][1]);

		if (compare(line, log) != SAME || compare(line, other) == SAME)
			fail_msg("%s", line);
	}
}

#define HEADING "Traceback (most recent call last):\n"
#define AT(function, source) "  File \"/a/b.py\", line 3, in " function "\n    " source "\n"

TEST(a_log_that_lost_its_line_breaks_matches_its_own_failure_alone)
{
	static const char *const logs[] = {
		HEADING AT("<module>", "f(a)\n    ~^^^") "ValueError: shapes (3,) (4,) \n",
		"step 3\n" HEADING AT("main", "f()")
			AT("f", "g(x)") "lib.linalg.LinAlgError: Singular\n",
		HEADING AT("f", "raise KeyError(\"TypeError: x\")") "KeyError: 'TypeError: x'\n",
		HEADING AT("<module>", "assert f(a)") "AssertionError\n",
		HEADING AT("f", "g(x)") "ValueError: bad axis\n(base) PS D:\\work> \n",
		HEADING AT("f", "g(x)") "ValueError: bad axis\n(venv) me@host:~/work$ ls\n",
		HEADING AT("f", "raise NotImplementedError()") "NotImplementedError\n",
		HEADING AT("f",
			   "g(x)") "RuntimeError: Errors in Net:\n\tsize mismatch for w\n\tand b\n",
		HEADING AT("f",
			   "g(x)") "ValueError: bad axis\n  [Hint: Expected 1, got 2.]\nmore\n",
		HEADING AT("f", "g(x)") "ValueError: the axes do not fit (2, 3)\n\nWhy is that?\n",
		HEADING AT("f",
			   "g(x)") "AssertionError: \nNot equal\n\nMismatched elements: 1 / 3\n",
		HEADING AT("f", "d[k]") "KeyError: 1\n\nDuring handling of the above exception, "
					"another exception occurred:\n\n" HEADING AT(
						"f", "g()") "TypeError: no g\n",
		"ValueError     Traceback (most recent call last)\nCell In[3], line 2\n"
		"      1 import a\n----> 2 a.f()\n\nValueError: bad axis\n",
		"Fatal Python error: Segmentation fault\n\nCurrent thread 0x7f (most recent call first):\n"
		"  File \"/a/b.py\", line 3 in f\n  File \"/a/b.py\", line 9 in <module>\n",
		"C++ Traceback (most recent call last):\n----------------\n0   divide(Tensor const&)\n"
		"1   void phi::Kernel<int>(int)\n\n----------------\nError Message Summary:\n----------------\n"
		"FatalError: `Segmentation fault` is detected by the operating system.\n"
		"  [TimeInfo: *** Aborted at 1708000000 (unix time) ***]\n",
		"terminate called after throwing an instance of 'c::E'\n  what():  bad axis\n",
	};

	for (size_t i = 0; i < COUNT(logs); i++)
		check_joined(logs[i], HEADING AT("f", "g(x)") "ValueError: bad\n");
	assert_int_equal(compare(HEADING "File \"b.py\", line 3, in f g(x) lib.Refused: no room",
				 HEADING AT("f", "g(x)") "lib.Refused: no room\n"),
			 SAME);
	assert_int_equal(
		compare("File \"b.py\", line 3, in f g(x) OSError: no room at all (28) Any idea?",
			HEADING AT("f", "g(x)") "OSError: no room at all (28)\n"),
		SAME);
	assert_int_equal(compare("File \"b.py\", line 3, in f raise e ValueError: x",
				 HEADING AT("g", "raise e") "ValueError: x\n"),
			 ALIKE_BUT_PLACE);
}

TEST(logs_of_real_shapes_match_themselves_on_one_line)
{
	static const char *const names[] = {
		"chained",	 "compiler",	 "cxx-terminate",     "exception-group",
		"faulthandler",	 "heading-cut",	 "ipython-7",	      "ipython-8",
		"launcher",	 "mindspore",	 "paddle-call-stack", "paddle-static",
		"pytest-assert", "syntax-error", "unittest",
	};
	static struct pattern line_break = { .source = "\\n" };

	for (size_t i = 0; i < COUNT(names); i++) {
		auto_free char *path = xformat(LOGS "/%s.txt", names[i]);
		auto_error struct error err = { 0 };
		auto_str struct str file = { 0 };

		assert_int_equal(file_read(&file, path, MIB, &err), 0);

		const char *log = strstr(file.data, "\n\n") + 2;
		auto_free char *line = pattern_replace(&line_break, log, " ");

		if (compare(line, log) != SAME)
			fail_msg("%s", line);
	}
}

TEST(a_notebook_error_is_read_as_valid_json_as_a_file_has_it_and_cut_short)
{
	static const char *const logs[] = {
		"{\"name\": \"KeyError\", \"message\": \"\\\"a'\\\"\", \"stack\": \"\\u001b[0;31mKeyError"
		"\\u001b[39;49;00m  Traceback (most recent call last)\\nCell In[1], line 1\\n"
		"----> 1 d[k]\\n\\nKeyError: \\\"a'\\\"\"}",
		"{\n \"ename\": \"KeyError\",\n \"evalue\": \"\\\"a'\\\"\",\n \"output_type\": \"error\",\n"
		" \"traceback\": [\n  \"KeyError  Traceback (most recent call last)\",\n"
		"  \"Cell In[1], line 1\\n----> 1 d[k]\\n\",\n  \"KeyError: \\\"a'\\\"\"\n ]\n}",
		("{\n\t\"name\": \"KeyError\",\n\t\"message\": \"\\\"a'\\\"\",\n\t\"stack\": \"-----\n"
		 "KeyError  Traceback (most recent call last)\nCell In[1], li"),
	};

	for (size_t i = 0; i < COUNT(logs); i++)
		if (compare(logs[i], "KeyError: \"a'\"") != SAME)
			fail_msg("%s", logs[i]);
}

#define FRAME(file, function, source) \
	"  File \"" file "\", line 1, in " function "\n    " source "\n"
#define SCRIPT(function, source) FRAME("/a/b.py", function, source)
#define HELPER FRAME("/x/site-packages/numpy/testing/utils.py", "assert_allclose", "raise e")
#define LIBRARY(function) FRAME("/x/site-packages/lib/m.py", function, "return native(x)")

TEST(frames_allow_for_renamed_scripts_and_releases_but_not_for_another_place)
{
	static const struct {
		enum likeness likeness;
		const char *wanted, *seen;
	} cases[] = {
		{ SAME, LIBRARY("in1d") "ValueError: x", LIBRARY("_in1d") "ValueError: x" },
		{ SAME, LIBRARY("solve") LIBRARY("check") "ValueError: x",
		  LIBRARY("solve") LIBRARY("validate") "ValueError: x" },
		{ SAME, LIBRARY("topk") "ValueError: x",
		  SCRIPT("<module>", "lib.topk(a)") "ValueError: x" },
		{ SAME, SCRIPT("forward", "y = lib.conv(self.x)") "ValueError: x",
		  SCRIPT("main", "lib.conv(a)") "ValueError: x" },
		{ ALIKE_BUT_PLACE,
		  SCRIPT("a", "self.assertTrue(a)") "AssertionError: False is not true",
		  SCRIPT("b", "self.assertTrue(b)") "AssertionError: False is not true" },
		{ ALIKE_BUT_PLACE, SCRIPT("<module>", "close(a)") HELPER "AssertionError: x",
		  SCRIPT("<module>", "close(b)") HELPER "AssertionError: x" },
		{ ALIKE_BUT_PLACE, LIBRARY("solve") "ValueError: x",
		  LIBRARY("invert") "ValueError: x" },
		{ ALIKE_BUT_PLACE, SCRIPT("load", "raise ValueError(m)") "ValueError: x",
		  SCRIPT("train", "raise ValueError(m)") "ValueError: x" },
		{ ALIKE_BUT_PLACE, SCRIPT("<module>", "assert a") "AssertionError",
		  SCRIPT("<module>", "assert b") "AssertionError" },
	};

	for (size_t i = 0; i < COUNT(cases); i++)
		if (compare(cases[i].wanted, cases[i].seen) != cases[i].likeness)
			fail_msg("'%s' against '%s'", cases[i].wanted, cases[i].seen);
}
