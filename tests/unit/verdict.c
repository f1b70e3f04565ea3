#include "unit.h"

#include <signal.h>
#include <sys/param.h>

#include "trial/observe.h"
#include "verdict/verdict.h"
#include "wire/wire.h"

#define TRACEBACK \
	"Traceback (most recent call last):\n  File \"a.py\", line 1, in <module>\n    f()\n"

#define RAISED \
	"Traceback (most recent call last):\n  File \"a.py\", line 1, in <module>\n    raise e\n"

/* Judge a run that printed `output`, `step` bytes at a time, and ended as the field `ending` says.
 */
static char *judged(const struct expectation *want, const char *output, size_t step,
		    const char *ending)
{
	CLEANUP(observation_clear) struct observation seen = { .is_python = true };
	CLEANUP(judgement_clear) struct judgement judgement = { 0 };
	auto_str struct str report = { 0 };
	struct observer observer;
	size_t len = strlen(output);

	observer_start(&observer, &seen, want);
	for (size_t at = 0; at < len; at += step)
		observer_feed(&observer, true, output + at, MIN(step, len - at));
	str_add(&report, ending, strlen(ending) + 1);
	wire_put_number(&report, "oom_kills", 0);
	observer_finish(&observer, &report);
	judge(&judgement, &seen, want);
	return xstrdup(judgement.obstacle.cause ? cause_name(judgement.obstacle.cause)
						: verdict_name(judgement.verdict));
}

TEST(nan_counts_as_a_value_and_not_as_a_word)
{
	static const char *const values[] = {
		"nan",
		"tensor([1., nan])",
		"loss: NaN acc: 0",
		"loss=-nan",
		"step 3 loss nan lr 0.1",
		"[0 nan 0]",
		"(nan+nanj)",
		"损失：nan",
		"NaN detected",
		"loss is nan.",
		"loss nan acc: 0",
		"loss nan lr=0",
		"grad for weight nan",
		"has_nan: True",
		"是否有 NaN: True",
		"  File \"a.py\", line 1, in f\n    stack()\n41 nan\n"
	};
	static const char *const words[] = { "isnan: False",
					     "5 nanoseconds",
					     "nan_to_num",
					     "no NaN found",
					     "has nan: False",
					     "NaN count: 0",
					     "checking for NaN",
					     "/home/nan/a.py",
					     "any nan? tensor(False)",
					     "NaN in the output: False",
					     "a.py:1: UserWarning: may produce NaN values\n",
					     "结果中没有 NaN",
					     "是否包含 NaN 值: False",
					     "NaN 数量: 0",
					     "loss不是nan",
					     "Namespace(fill=nan)" };
	const struct expectation want = { .nan = true };

	for (size_t i = 0; i < COUNT(values) + COUNT(words); i++) {
		const char *line = i < COUNT(values) ? values[i] : words[i - COUNT(values)];
		auto_free char *verdict = judged(&want, line, 1, "exit=0");

		if (streq(verdict, "reproduced") != (i < COUNT(values)))
			fail_msg("'%s' is %s", line, verdict);
	}
}

TEST(text_is_found_across_every_boundary_of_a_long_stream)
{
	CLEANUP(expectation_clear) struct expectation want = { 0 }, anchored = { 0 };
	auto_error struct error err = { 0 };

	expectation_add_text(&want, "first\r\nsecond", &err);
	expectation_add_regex(&anchored, "^0+$", &err);
	for (int padding = 60000; padding < 600000; padding += 16381) {
		auto_free char *output = xformat("x%0*dfirst\nsecond", padding, 0);

		assert_text(judged(&want, output, 4099, "exit=0"), "reproduced");
		assert_text(judged(&anchored, output, 4099, "exit=0"), "not-reproduced");
	}
}

TEST(a_name_in_a_deprecation_warning_is_no_symptom_but_the_warning_can_be)
{
	const char *output =
		"a.py:3: DeprecationWarning: `np.bool8` is a deprecated alias\n  x = np.bool8\n";
	CLEANUP(expectation_clear) struct expectation name = { 0 }, warning = { 0 };
	auto_error struct error err = { 0 };

	expectation_add_text(&name, "bool8", &err);
	expectation_add_text(&warning, "is a deprecated alias", &err);
	assert_text(judged(&name, output, 7, "exit=0"), "not-reproduced");
	assert_text(judged(&warning, output, 7, "exit=0"), "reproduced");
}

TEST(a_regex_that_runs_away_is_no_answer)
{
	CLEANUP(expectation_clear) struct expectation want = { 0 };
	auto_error struct error err = { 0 };
	auto_free char *output = xformat("%080dx\n", 0);

	expectation_add_regex(&want, "^(0+)+$", &err);
	assert_text(judged(&want, output, 100, "exit=0"), "ambiguous");
}

TEST(only_a_missing_prerequisite_excuses_a_failure)
{
	static const char *const cases[][2] = {
		{ "ImportError: libGL.so.1: cannot open shared object file: No such file or directory",
		  "missing-file" },
		{ "ImportError: Missing optional dependency 'openpyxl'.", "missing-module" },
		{ "AssertionError: Torch not compiled with CUDA enabled", "gpu" },
		{ "requests.exceptions.ConnectionError: Max retries exceeded with url: /x",
		  "network" },
		{ "ValueError: The ``path`` (model.pdparams) to load model not exists.",
		  "missing-file" },
		{ "KeyError: 'x'\n\nThe above exception was the direct cause of the following exception:\n\n" TRACEBACK
		  "OSError: y",
		  "reproduced" },
		{ "socket.gaierror: -3\n\nDuring handling of the above exception, another exception occurred:\n\n" RAISED
		  "OSError: y",
		  "network" },
		{ "ModuleNotFoundError: No module named 'cPickle'\n\nDuring handling of the above exception, another exception occurred:\n\n" TRACEBACK
		  "IndexError: y",
		  "reproduced" },
		{ "AssertionError: 文件不存在", "missing-file" },
		{ "ImportError: cannot import name 'x' from 'y'", "reproduced" },
		{ "RuntimeError: CUDA error: no kernel image is available for execution on the device",
		  "gpu" },
		{ "XlaRuntimeError: RESOURCE_EXHAUSTED: Out of memory while trying to allocate 8 bytes.",
		  "gpu" },
		{ "DistBackendError: NCCL error\nncclInvalidUsage: x\nLast error:\nDuplicate GPU detected : rank 1",
		  "gpu" },
		{ "OSError: [Errno 24] Too many open files: 'a'", "limit" },
		{ "RuntimeError: (NotFound) There are no kernels which are registered in the foo operator.",
		  "reproduced" },
		{ "ValueError: key 'a' not found", "reproduced" },
		{ "RuntimeError: paddle.linspace kernel not found", "reproduced" },
		{ "AssertionError: no GPU memory was freed", "reproduced" },
	};
	const struct expectation nothing = { 0 };

	for (size_t i = 0; i < COUNT(cases); i++) {
		auto_free char *output = xformat(TRACEBACK "%s\n", cases[i][0]);
		auto_free char *verdict = judged(&nothing, output, 5, "exit=1");

		if (!streq(verdict, cases[i][1]))
			fail_msg("'%s' is %s", cases[i][0], verdict);
	}
}

TEST(a_script_that_gives_up_is_no_all_clear)
{
	const struct expectation nothing = { 0 }, status = { .has_exit = true, .exit = 1 };

	assert_text(judged(&nothing, "", 9, "facts=test-passed\t\t\t1\ntest-skipped\tslow\t\t2\n"),
		    "skipped");
	assert_text(judged(&nothing, "", 9, "facts=test-runner\t\t\t0\n"), "skipped");
	assert_text(judged(&nothing, "Ran 0 tests in 0.001s\n", 9, "facts=test-passed\t\t\t1\n"),
		    "not-reproduced");
	assert_text(judged(&nothing, "", 9, "facts=no-gpu\tnot a fact\nno-such-kind\t\t\t1\n"),
		    "not-reproduced");
	assert_text(judged(&status, TRACEBACK "ModuleNotFoundError: No module named 'a'\n", 9,
			   "exit=1"),
		    "missing-module");
	assert_text(judged(&nothing, "", 9, "signal=7"), "limit");
	assert_text(judged(&nothing, "starting\nplease install einops\n", 9, "exit=1"),
		    "missing-module");
}

TEST(a_plain_exit_is_not_an_exceptions_status)
{
	const struct expectation plain = { .has_exit = true, .exit = 1, .exit_is_plain = true };

	assert_text(judged(&plain, "mismatch\n", 9, "exit=1"), "reproduced");
	assert_text(judged(&plain, TRACEBACK "AttributeError: gone\n", 9, "exit=1"),
		    "different-failure");
}

TEST(a_launchers_rank_varies_and_a_tensors_does_not)
{
	assert_text(message_normalise("Rank 3 failed on rank 2, local_rank: 1"),
		    "Rank N failed on rank N, local_rank: N");
	assert_text(message_normalise("Shape must be rank 2 but is rank 3"),
		    "Shape must be rank 2 but is rank 3");
}

TEST(a_broken_sandbox_is_never_evidence)
{
	CLEANUP(observation_clear)
	struct observation seen = { .ending = ENDED_BY_SIGNAL, .status = SIGKILL };
	CLEANUP(judgement_clear) struct judgement judgement = { 0 };

	error_fill(&seen.broken, ERROR_OTHER, "gone");
	judge(&judgement, &seen, &(struct expectation){ .signal = SIGKILL });
	assert_int_equal(judgement.verdict, VERDICT_INCONCLUSIVE);
}

#define LOST_WORKER(how)                                                                  \
	TRACEBACK                                                                         \
	"RuntimeError: DataLoader worker (pid 7) is killed by signal: " how ". \n\n"      \
	"The above exception was the direct cause of the following exception:\n\n" RAISED \
	"RuntimeError: DataLoader worker (pid(s) 7) exited unexpectedly\n"

TEST(a_loaders_workers_are_told_apart_by_their_signals)
{
	CLEANUP(expectation_clear) struct expectation want = { 0 };
	auto_error struct error err = { 0 };
	auto_str struct str log = { 0 };

	str_add_text(&log, LOST_WORKER("Segmentation fault"));
	assert_int_equal(expectation_add_log(&want, &log, &err), 0);
	assert_text(
		signature_summary(signatures_final(want.logs)),
		"RuntimeError: DataLoader worker (pid 7) is killed by signal: Segmentation fault.");
}
