/* Native stacks, written here as the guest lists them: innermost first. */
#include "unit.h"

#include "record/restore.h"
#include "triage/signature.h"
#include "unwind/demangle.h"
#include "verdict/fingerprint.h"
#include "verdict/scan.h"

#define SEGV "11\n"
#define PYTHON "python3.11\tcfunction_call\npython3.11\t_PyEval_EvalFrameDefault\nb.so\tcaller\n"
#define auto_stacks CLEANUP(native_stacks_clear)

static char *functions_of(const char *listing)
{
	auto_stacks struct native_stacks stacks = { 0 };
	auto_strv struct strv functions = { 0 };

	native_stacks_read(&stacks, listing);
	for (size_t i = 0; i < stacks.items->count; i++)
		strv_add(&functions, stacks.items->frames[i].function);
	return strv_join(&functions, " > ");
}

TEST(a_stack_is_outermost_first_and_ends_at_what_aborted)
{
	assert_text(functions_of(SEGV "libc.so.6\t\na.so\tcopy\n"), "copy > ");
	assert_text(functions_of(
			    "6\nlibc.so.6\t\nlibc.so.6\traise\nlibc.so.6\tabort\n"
			    "a.so\ton_terminate()\nlibstdc++.so.6\tstd::terminate()\n"
			    "libstdc++.so.6\t__cxa_throw\nlibstdc++.so.6\t\na.so\tat\na.so\tget\n"),
		    "get > at");
	assert_text(functions_of("6\nlibc.so.6\traise\n"), "raise");
}

TEST(a_long_name_loses_its_types_and_not_its_end)
{
	auto_free char *listing =
		xformat(SEGV "a.so\tns::Box<A<%0300d>>::operator()(B<%0300d>)\n", 0, 0);
	auto_free char *symbol = xformat("_ZN2ns12_GLOBAL__N_14longI1500%01500dEEvv", 0);

	assert_text(functions_of(listing), "ns::Box<...>::operator()(...)");
	set_owned(&symbol, demangle(symbol));
	assert_true(streq(symbol, "ns::long") || strstr(symbol, "::long<"));
	assert_text(demangle("_ZN2ns3sumEi.cold"), "ns::sum(int)");
	assert_text(demangle("sum.isra.0"), "sum");
}

/* Whether bisect, having seen the first crash, takes the second for the same. */
static bool follows(const char *first, const char *second)
{
	auto_stacks struct native_stacks a = { 0 }, b = { 0 };
	CLEANUP(expectation_clear) struct expectation want = { 0 };

	native_stacks_read(&a, first);
	native_stacks_read(&b, second);
	expect_same_crash(&want, &(struct recorded_failure){ .signal = 11, .native = *a.items });

	const struct signature seen = {
		.kind = SIGNATURE_SIGNAL, .signal = 11, .message = "", .recorded = b.items
	};

	return want.signal == 11 || signature_compare(want.logs->items, &seen) == SAME;
}

TEST(a_crash_stays_the_same_through_inlining_and_refactoring)
{
	static const struct {
		bool same;
		const char *a, *b;
	} cases[] = {
		{ false, "a.so\tread_header\na.so\tload\n", "a.so\tread_footer\na.so\tload\n" },
		{ false, "a.so\tn::Sort<int>::operator()(int)\n", "a.so\tn::Scan::operator()()\n" },
		{ false, "a.so\tn::basic_loop()\na.so\tn::add()\n",
		  "a.so\tn::basic_loop()\na.so\tn::pow()\n" },
		{ false, "libc.so.6\t\na.so\tpack\n", "libc.so.6\t\na.so\tpad\n" },
		{ false, "a.so\t__pyx_pw_3gen_17beta\n", "a.so\t__pyx_pw_3gen_19gamma\n" },
		{ true, "a.so\t__pyx_pw_3gen_17beta\n", "a.so\t__pyx_pf_3gen_20beta\n" },
		{ true, "a.so\tread_header\na.so\tload\n", "a.so\tload\n" },
		{ true, "python3.9\tPyErr_Occurred\na.so\tload\n", "libc.so.6\t\nc.so\tload\n" },
		{ true, "a.so\tvoid old::cpu_mix_rows<float>(int)\n",
		  "c.so\tfresh::(anonymous namespace)::MixRowsKernelImpl(long)\n" },
		{ true, "a.so\tDOUBLE_add_AVX2\n", "a.so\tFLOAT_add\n" },
		/* A stripped build, a corrupt heap and Python alone say nothing. */
		{ true, "a.so\t\na.so\tload\n", "a.so\tread_footer\n" },
		{ true, "libc.so.6\t\nlibc.so.6\tfree\na.so\tdrop\n", "a.so\tread_footer\n" },
		{ true, "", "a.so\tread_footer\n" },
	};

	for (size_t i = 0; i < COUNT(cases); i++) {
		auto_free char *a = xformat(SEGV "%s" PYTHON, cases[i].a);
		auto_free char *b = xformat(SEGV "%s" PYTHON, cases[i].b);

		if (follows(a, b) != cases[i].same || follows(b, a) != cases[i].same)
			fail_msg("%s\nand\n%s", cases[i].a, cases[i].b);
	}
}

TEST(an_overflow_is_the_same_wherever_in_the_recursion_it_ends)
{
	auto_str struct str cycle = { 0 };

	for (int i = 0; i < 60; i++)
		str_add_format(&cycle, "a.so\tstep%d\n", i % 6);

	auto_free char *a = xformat(SEGV "%s", cycle.data);
	auto_free char *b = xformat(SEGV "a.so\tleaf\n%s", strstr(cycle.data, "a.so\tstep3"));

	assert_true(follows(a, b));
	assert_false(follows(a, SEGV "a.so\tleaf\n"));
}

static enum likeness compare_with_log(const char *frames, const char *listing)
{
	auto_free char *text =
		xformat("Program received signal SIGSEGV, Segmentation fault.\n%s", frames);
	auto_stacks struct native_stacks stacks = { 0 };
	auto_signatures struct signatures log = { 0 };

	scan_text(&log, text, NULL, NULL);
	native_stacks_read(&stacks, listing);
	return signature_compare(log.items, &(struct signature){ .kind = SIGNATURE_SIGNAL,
								 .signal = 11,
								 .message = "",
								 .recorded = stacks.items });
}

TEST(a_debuggers_frames_are_compared_with_the_recorded_ones)
{
	const char *sorting = "#0  __memmove_avx () at ../sysdeps/x86_64/memmove.S:5\n"
			      "#1  0x7f in PyArray_Sort (a=0x1) at item.c:3";

	assert_int_equal(compare_with_log(sorting, SEGV "a.so\tPyArray_Sort\n"), SAME);
	assert_int_equal(compare_with_log(sorting, SEGV "a.so\t\n"), SAME);
	assert_int_equal(compare_with_log(sorting, SEGV "a.so\tPyArray_Take\n"), ALIKE_BUT_PLACE);
	assert_int_equal(compare_with_log(sorting, SEGV "python3\tos_kill\n"), ALIKE_BUT_PLACE);
	assert_int_equal(
		compare_with_log("#0  0x1 in ?? () from /a.so\n#1  0x2 in far () from /a.so\n",
				 SEGV "a.so\tnear\n"),
		SAME);
	assert_int_equal(compare_with_log("#0  list_dealloc (op=0x1) at Objects/listobject.c:3\n",
					  SEGV "python3\t\n"),
			 SAME);
}

TEST(printed_stacks_that_share_only_plumbing_differ)
{
	CLEANUP(signature_clear)
	struct signature sum = { .kind = SIGNATURE_SIGNAL, .message = xstrdup("") };
	CLEANUP(signature_clear)
	struct signature pad = { .kind = SIGNATURE_SIGNAL, .message = xstrdup("") };

	strv_add_each(&sum.native, "n::SumKernel(int)", "Eigen::Executor<int>::run()", NULL);
	strv_add_each(&pad.native, "n::PadKernel(int)", "Eigen::Executor<int>::run()", NULL);
	assert_int_equal(signature_compare(&sum, &sum), SAME);
	assert_int_equal(signature_compare(&sum, &pad), ALIKE_BUT_PLACE);
}

static struct fingerprint fingerprint_of_crash(const char *listing)
{
	CLEANUP(observation_clear) struct observation seen = { 0 };
	const struct judgement judgement = {
		.verdict = VERDICT_REPRODUCED,
		.failure = { .kind = FAILURE_SIGNAL, .summary = "SIGSEGV", .signal = 11 },
	};

	native_stacks_read(&seen.native, listing);
	return fingerprint_of(&seen, &judgement);
}

static bool may_replace(const char *target, const char *candidate)
{
	const struct fingerprint a = fingerprint_of_crash(target),
				 b = fingerprint_of_crash(candidate);

	return has_same_cause(&a, &b);
}

TEST(a_smaller_script_must_crash_in_the_same_native_code)
{
	assert_true(may_replace(SEGV "a.so\tvector_part\na.so\tadd\n", SEGV "a.so\tadd\n"));
	assert_true(may_replace(SEGV "libc.so.6\tfree\na.so\tdrop\n", SEGV "c.so\tadd\n"));
	assert_true(may_replace(SEGV "a.so\t\n", SEGV "a.so\t\n"));
	assert_false(may_replace(SEGV "a.so\t\n", SEGV "c.so\t\n"));
	assert_false(may_replace(SEGV "a.so\tadd\n", SEGV "a.so\tpow\n"));
	assert_false(may_replace(SEGV "a.so\tadd\n", SEGV PYTHON));
}

TEST(duplicate_crashes_are_grouped_by_their_native_function)
{
	auto_stacks struct native_stacks stacks = { 0 };

	native_stacks_read(&stacks, SEGV "libc.so.6\t\na.so\tvoid n::Sort<int>::run(int)\n" PYTHON);
	assert_text(duplicate_signature(
			    &(struct signature){ .signal = 11, .recorded = stacks.items }, NULL),
		    "python: SIGSEGV in Sort");
}
