/* What counts as a sighting of the expected text, or of NaN. */
#include "unit.h"

#include "verdict/watch.h"

/* Whether the output of `python overflow.py` has the one thing that `want` expects. */
static bool is_sighted(const struct expectation *want, const char *output)
{
	CLEANUP(sightings_clear) struct sightings sightings = { 0 };
	auto_signatures struct signatures printed = { 0 };
	auto_strv struct strv command = { 0 };
	struct watch watch = { .want = want, .sightings = &sightings };

	strv_add_each(&command, "python", "overflow.py", "my overflow test.py", NULL);
	sightings_init(&sightings, want);
	sightings.command = &command;
	scan_text(&printed, output, watch_listen, &watch);
	watch_finish(&watch);
	return sightings.items[0].line != NULL;
}

TEST(a_word_in_the_name_of_a_file_is_no_symptom_unless_the_file_is_asked_for)
{
	static const struct {
		bool counts;
		const char *expected, *output;
	} cases[] = {
		{ false, "overflow", "/workspace/overflow.py:2: UserWarning: harmless\n" },
		{ false, "overflow", "/opt/lib/overflow/check.py:7: UserWarning: harmless\n" },
		{ false, "42", "a.py:42: UserWarning: harmless\n" },
		{ false, "overflow", "usage: overflow.py [-h]\noverflow.py: error: no\n" },
		{ false, "overflow", "usage: my overflow test.py [-h]\n" },
		{ false, "overflow", "test_overflow.py ..   [100%]\n" },
		{ false, "overflow", "test_overflow (overflow.T.test_overflow) ... ok\n" },
		{ false, "overflow", "FAIL: test_sum (overflow.T.test_sum)\n" },
		{ false, "overflow", "INFO:overflow:started\n" },
		{ false, "overflow", "2026-01-02 03:04:05,678 - overflow - INFO - started\n" },
		{ false, "overflow", "03:04:05 | INFO | overflow:main:3 - started\n" },
		{ false, "overflow", "[INFO] [overflow.py:3] started\n" },
		{ false, "overflow", "saved to /tmp/overflow/run1 and overflow.npy\n" },
		{ true, "overflow", "overflow\n" },
		{ true, "overflow", "overflow.py:2: RuntimeWarning: overflow encountered\n" },
		{ true, "overflow", "INFO:overflow:overflow\n" },
		{ true, "overflow", "ERROR:root:overflow: too large\n" },
		{ true, "overflow", "ERROR: overflow: too large\n" },
		{ true, "overflow", "03:04:05 ERROR overflow in add\n" },
		{ true, "overflow", "an overflow/underflow.\n" },
		{ true, "overflow.py", "overflow.py:2: UserWarning: harmless\n" },
		{ true, "data/overflow", "no /workspace/data/overflow.csv\n" },
		{ true, "cannot open overflow", "cannot open overflow.csv\n" },
		{ true, "libcudart", "OSError: /usr/lib/libcudart.so.11: cannot open\n" },
	};

	for (size_t i = 0; i < COUNT(cases); i++) {
		CLEANUP(expectation_clear) struct expectation text = { 0 }, regex = { 0 };
		auto_free char *loose = xformat(".*%s.*", cases[i].expected);
		auto_error struct error err = { 0 };

		expectation_add_text(&text, cases[i].expected, &err);
		expectation_add_regex(&regex, loose, &err);
		if (is_sighted(&text, cases[i].output) != cases[i].counts ||
		    is_sighted(&regex, cases[i].output) != cases[i].counts)
			fail_msg("'%s' in %s", cases[i].expected, cases[i].output);
	}
}

/* As Paddle 2.6 and 3.1 print them. */
#define COUNTED(counts, mean)                                                                \
	"[PRECISION] [ERROR] in [device=cpu, op=log, tensor=, dtype=fp32], numel=2, " counts \
	", num_zero=0, max=inf, min=-inf, mean=" mean "\n"
#define STOPPED(counts)                                                    \
	"RuntimeError: (PreconditionNotMet) There are NAN or INF (" counts \
	", num_zero=0) in [device=cpu, op=log, tensor=, dtype=fp32].\n"

TEST(a_check_for_nan_that_found_only_infinities_is_no_nan)
{
	const struct expectation want = { .nan = true };

	assert_false(is_sighted(&want, COUNTED("num_nan=0, num_inf=2", "-nan")));
	assert_false(is_sighted(&want, STOPPED("num_nan=0, num_inf=1")));
	assert_true(is_sighted(&want, COUNTED("num_nan=1, num_inf=0", "-nan")));
	assert_true(is_sighted(&want, STOPPED("num_nan=10, num_inf=1")));
	assert_true(is_sighted(&want, COUNTED("num_nan=0, num_inf=1", "-inf") "loss: nan\n"));
}
